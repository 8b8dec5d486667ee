/* SPDX-License-Identifier: MIT */
/* How fast each PCIe link is, how fast it could be, and how much of it a device uses. */
#ifndef AUXTAP_AGENT_DESK_ANALYSES_PCIE_LINKS_H
#define AUXTAP_AGENT_DESK_ANALYSES_PCIE_LINKS_H

#include "agent/desk/analyses/analysis.h"
#include "agent/desk/analyses/pcie/traffic.h"

extern const struct finding_kind slow_link_finding;

/* Means over the selected time. The megabytes, of a million bytes, are those of payloads. */
struct device_rates {
	double tlps_per_s, written_mb_per_s, read_mb_per_s;
	bool has_link;
	double link_share; /* Of the busier direction, from 0 to 1. */
};

/* Returns false if the length of a tick is unknown, or no time passed. */
bool device_rates_find(const struct analysis_context *context, const struct device_traffic *device,
		       struct device_rates *rates);

struct short_text link_text(struct pci_link link); /* "8 GT/s x4", or "-" if it is unknown. */

/*
 * Adds a finding for each link that runs below what both its ends can do. Returns how many it could
 * not judge, or 0 if it judged none and has listed the whole check as not done.
 */
size_t links_check(struct analysis *analysis);

#endif
