/* SPDX-License-Identifier: MIT */
/* The options that say what a sample holds, spelled as in perf record. */
#ifndef AUXTAP_AGENT_CLI_OPTIONS_SAMPLE_OPTIONS_H
#define AUXTAP_AGENT_CLI_OPTIONS_SAMPLE_OPTIONS_H

#include "agent/cli/options/options.h"

/* Rows for struct plan_settings. */
extern const struct option sample_options[];

option_parser option_registers; /* uint64_t, a bit for each that is named, or for all */

#endif
