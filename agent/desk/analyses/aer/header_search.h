/* SPDX-License-Identifier: MIT */
/* Looks in the PCIe trace for the headers that AER logged. */
#ifndef AUXTAP_AGENT_DESK_ANALYSES_AER_HEADER_SEARCH_H
#define AUXTAP_AGENT_DESK_ANALYSES_AER_HEADER_SEARCH_H

#include "agent/desk/analyses/analysis.h"

/* Adds the outcome to each finding that has a header. It reads the capture again if it must. */
enum status find_logged_headers(struct analysis *analysis);

#endif
