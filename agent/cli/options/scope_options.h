/* SPDX-License-Identifier: MIT */
/* The options that say whom to record and from when, spelled as in perf record. */
#ifndef AUXTAP_AGENT_CLI_OPTIONS_SCOPE_OPTIONS_H
#define AUXTAP_AGENT_CLI_OPTIONS_SCOPE_OPTIONS_H

#include "agent/node/plan/scope.h"

/* Checks them, and finds the processes of -t and -u. It goes before event_options_finish(). */
enum status scope_options_finish(struct plan_settings *settings, uint64_t duration_ns);

#endif
