/* SPDX-License-Identifier: MIT */
/* Looks in the PCIe trace for the headers that AER logged, and the DMA that an IOMMU refused. */
#ifndef AUXTAP_AGENT_DESK_ANALYSES_AER_HEADER_SEARCH_H
#define AUXTAP_AGENT_DESK_ANALYSES_AER_HEADER_SEARCH_H

#include "agent/desk/analyses/analysis.h"

/* Adds the outcome to the findings of the row's first kind. It reads the capture again if it must.
 */
enum status find_logged_headers(struct analysis *analysis);

#endif
