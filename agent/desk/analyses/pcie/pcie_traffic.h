/* SPDX-License-Identifier: MIT */
/* Who uses the PCIe link, for what, and how long do their reads take? */
#ifndef AUXTAP_AGENT_DESK_ANALYSES_PCIE_PCIE_TRAFFIC_H
#define AUXTAP_AGENT_DESK_ANALYSES_PCIE_PCIE_TRAFFIC_H

#include "agent/desk/analyses/analysis.h"
#include "agent/desk/analyses/pcie/reads.h"
#include "agent/desk/analyses/pcie/traffic.h"
#include "agent/desk/base/piece_queue.h"

struct pcie_traffic {
	const struct analysis_context *context;
	/* The traffic needs no pairing, so a thread counts it meanwhile, with its own decoder. */
	struct piece_queue *queue;
	struct tlp_decoder *decoder;
	struct traffic traffic;
	struct reads reads;
	size_t unjudged_links;
};

extern const struct analysis_row pcie_traffic_analysis;

/* By Little's law, over the whole of the selected time. */
static inline double mean_reads_in_flight(const struct pcie_traffic *pcie,
					  const struct read_totals *reads)
{
	struct range ticks = pcie->context->ticks;

	return reads->latency.sum / (double)MAX(ticks.last - ticks.first, 1);
}

void pcie_traffic_write_text(struct analysis *analysis, struct writer *out);
void pcie_traffic_write_json(struct analysis *analysis, struct json *json, size_t most_rows);

#endif
