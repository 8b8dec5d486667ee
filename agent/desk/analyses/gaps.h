/* SPDX-License-Identifier: MIT */
/* What is missing from the capture? */
#ifndef AUXTAP_AGENT_DESK_ANALYSES_GAPS_H
#define AUXTAP_AGENT_DESK_ANALYSES_GAPS_H

#include "agent/desk/analyses/analysis.h"

extern const struct finding_kind gap_finding;

/* text starts as all zeros. */
void describe_gap(char text[FINDING_TEXT_SIZE], const struct capture *capture,
		  const struct piece *piece);

#endif
