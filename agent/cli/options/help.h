/* SPDX-License-Identifier: MIT */
#ifndef AUXTAP_AGENT_CLI_OPTIONS_HELP_H
#define AUXTAP_AGENT_CLI_OPTIONS_HELP_H

#include "agent/cli/options/options.h"

enum status help_show_command(const struct command *command, const struct option_table *tables);

#endif
