/* SPDX-License-Identifier: MIT */
/* A path on the command line that is to be read, where "-" is stdin. */
#ifndef AUXTAP_AGENT_BASE_INPUT_PATH_H
#define AUXTAP_AGENT_BASE_INPUT_PATH_H

#include "agent/base/message.h"
#include "platform/fs/file.h"

/* For messages. */
const char *input_path_name(const char *path);
int input_path_status(const char *path, struct file_status *status);
/*
 * Refuses an output that is the same file as this input, even with --force, since a trace cannot be
 * taken again.
 */
enum status input_path_protect(const char *path, const char *output);

#endif
