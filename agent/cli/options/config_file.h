/* SPDX-License-Identifier: MIT */
/* --config: a command's long options, from a file. */
#ifndef AUXTAP_AGENT_CLI_OPTIONS_CONFIG_FILE_H
#define AUXTAP_AGENT_CLI_OPTIONS_CONFIG_FILE_H

#include "agent/cli/options/options.h"

/* Its settings are a const char *, which takes the file's name. */
extern const struct option config_options[];

/*
 * For options_parse(), with what it found on the command line. An option from there takes the
 * place of every line with its key. A NULL path does nothing.
 */
enum status config_file_apply(const char *path, const struct option_table *tables,
			      struct operands *found);

#endif
