/* SPDX-License-Identifier: MIT */
#ifndef AUXTAP_AGENT_CLI_VERSION_H
#define AUXTAP_AGENT_CLI_VERSION_H

#include "agent/base/writer.h"

/* The version, the board, its PMU rows and the libraries. */
void version_write(struct writer *out);

#endif
