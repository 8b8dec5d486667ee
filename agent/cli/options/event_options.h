/* SPDX-License-Identifier: MIT */
/* The options that say what to trace, spelled as in perf record. */
#ifndef AUXTAP_AGENT_CLI_OPTIONS_EVENT_OPTIONS_H
#define AUXTAP_AGENT_CLI_OPTIONS_EVENT_OPTIONS_H

#include "agent/cli/options/options.h"
#include "agent/node/plan/event.h"

/* Rows for struct plan_settings. */
extern const struct option event_options[];
/* These apply to a replay too. */
extern const struct option aux_options[];

/* Checks the options against each other, and settles the scope. */
enum status event_options_finish(struct plan_settings *settings, bool has_command);

/* Both append to an array in the heap. The text is a list such as "412,977". */
enum status task_ids_add(int **ids, size_t *count, int id);
enum status task_ids_parse(const struct option *option, const char *text, int **ids, size_t *count);

option_parser option_device; /* struct device *, the head of a list */

#endif
