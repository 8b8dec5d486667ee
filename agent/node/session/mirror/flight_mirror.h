/* SPDX-License-Identifier: MIT */
/* Keeps a flight recorder's mirror up to date, and delivers what earlier recorders left in it. */
#ifndef AUXTAP_AGENT_NODE_SESSION_MIRROR_FLIGHT_MIRROR_H
#define AUXTAP_AGENT_NODE_SESSION_MIRROR_FLIGHT_MIRROR_H

#include "agent/node/session/flight/mirror_row.h"

extern const struct mirror_ops flight_mirror_ops;

#endif
