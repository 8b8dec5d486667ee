/* SPDX-License-Identifier: MIT */
/* The tracepoints that tracefs lists. They are named "system:event". */
#ifndef AUXTAP_AGENT_NODE_DEVICE_TRACEFS_H
#define AUXTAP_AGENT_NODE_DEVICE_TRACEFS_H

#include "agent/base/message.h"
#include "platform/fs/folder.h"

/* Finds or mounts tracefs once, and says what stands in the way. Call it before the rest. */
enum status tracefs_require(void);

/* Reads a file below tracefs into the heap. */
int tracefs_load(const char *file, char **text, size_t *bytes);
/* The same for a file of one tracepoint. */
int tracepoint_load(const char *name, const char *file, char **text, size_t *bytes);

/* Says that something in tracefs could not be read, and how to get the right to. */
enum status tracefs_unreadable(const char *what, int error);

#define EVERY_TRACEPOINT "*:*"

typedef enum status tracepoint_visitor(const char *name, void *context);

/* Visits each tracepoint that matches a glob such as "sched:*", until a visit fails. */
enum status tracepoints_visit(const char *pattern, tracepoint_visitor *visit, void *context);

#endif
