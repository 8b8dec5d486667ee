/* SPDX-License-Identifier: MIT */
/* The options that address hardware by its name. */
#ifndef AUXTAP_AGENT_CLI_OPTIONS_DEVICE_OPTIONS_H
#define AUXTAP_AGENT_CLI_OPTIONS_DEVICE_OPTIONS_H

#include "agent/cli/options/options.h"

/* Rows for struct plan_settings. */
extern const struct option device_options[];

option_parser option_device; /* struct device *, a list */

#endif
