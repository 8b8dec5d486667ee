/* SPDX-License-Identifier: MIT */
/* An agent's name, which is the common name in its certificate and its folder in a store. */
#ifndef AUXTAP_AGENT_BASE_AGENT_NAME_H
#define AUXTAP_AGENT_BASE_AGENT_NAME_H

#include <stdbool.h>

#define AGENT_NAME_MAX 64
#define AGENT_NAME_RULE \
	"1 to 64 letters, digits, dots, dashes and underscores, led by no dot or dash"

/* Whether it is safe as the name of a folder, in a log and on a command line. */
bool agent_name_valid(const char *name);

#endif
