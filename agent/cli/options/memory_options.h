/* SPDX-License-Identifier: MIT */
/* The options for sampling memory accesses, and for the fields that precise samples can fill. */
#ifndef AUXTAP_AGENT_CLI_OPTIONS_MEMORY_OPTIONS_H
#define AUXTAP_AGENT_CLI_OPTIONS_MEMORY_OPTIONS_H

#include "agent/cli/options/options.h"

/* Rows for struct plan_settings. */
extern const struct option memory_options[];

#endif
