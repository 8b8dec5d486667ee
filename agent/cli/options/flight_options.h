/* SPDX-License-Identifier: MIT */
#ifndef AUXTAP_AGENT_CLI_OPTIONS_FLIGHT_OPTIONS_H
#define AUXTAP_AGENT_CLI_OPTIONS_FLIGHT_OPTIONS_H

#include "agent/cli/options/options.h"
#include "agent/node/session/flight/flight.h"

#define FLIGHT_DEFAULT_AFTER_NS NS_PER_S

/* Rows for struct flight_settings. */
extern const struct option flight_options[];

#endif
