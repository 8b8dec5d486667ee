/* SPDX-License-Identifier: MIT */
/* What a PCIe trace could not see and what was assumed of it, in words for text and JSON alike. */
#ifndef AUXTAP_AGENT_DESK_ANALYSES_PCIE_CAVEATS_H
#define AUXTAP_AGENT_DESK_ANALYSES_PCIE_CAVEATS_H

#include "agent/desk/analyses/pcie/pcie_traffic.h"

#define CAVEAT_SIZE 320

void pcie_list_not_seen(struct analysis *analysis, sentence_writer *write, void *to);
void describe_clock(const struct pcie_traffic *pcie, char sentence[CAVEAT_SIZE]);

const char *tracer_format_name(const struct tracer *tracer);
const char *tracer_direction_name(const struct tracer *tracer); /* NULL if it is not known. */

#endif
