/* SPDX-License-Identifier: MIT */
/* The options that say where a capture goes, for record and send. */
#ifndef AUXTAP_AGENT_CLI_OPTIONS_LINK_OPTIONS_H
#define AUXTAP_AGENT_CLI_OPTIONS_LINK_OPTIONS_H

#include "agent/cli/options/options.h"
#include "agent/node/link/link.h"

/* Rows for struct link_settings. */
extern const struct option link_options[];
/* More of them, which only record can honour. */
extern const struct option live_link_options[];

#endif
