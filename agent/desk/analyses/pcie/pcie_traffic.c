// SPDX-License-Identifier: MIT
#include "agent/desk/analyses/pcie/pcie_traffic.h"

#include "agent/desk/analyses/pcie/caveats.h"

static void open_traffic(struct analysis *analysis)
{
	struct pcie_traffic *pcie = analysis->state;

	pcie->context = analysis->context;
}

static void take_tlp(struct analysis *analysis, const struct tlp_decoder *decoder)
{
	struct pcie_traffic *pcie = analysis->state;

	if (decoder->pair.step)
		reads_count(&pcie->reads, decoder);
	if (decoder->selected)
		traffic_count(&pcie->traffic, decoder);
}

static void take_open_request(struct analysis *analysis, const struct flow *flow,
			      const struct request *request)
{
	struct pcie_traffic *pcie = analysis->state;

	reads_leave_open(&pcie->reads, flow, request);
}

static void finish(struct analysis *analysis)
{
	struct analysis_context *context = analysis->context;
	struct pcie_traffic *pcie = analysis->state;

	traffic_finish(&pcie->traffic);
	reads_finish(&pcie->reads, context->tlps, &context->findings);
	context->out_of_memory |= pcie->reads.out_of_memory;
}

static void close_traffic(struct analysis *analysis)
{
	struct pcie_traffic *pcie = analysis->state;

	reads_free(&pcie->reads);
}

const struct analysis_row pcie_traffic_analysis = {
	.finding_kinds = (const struct finding_kind *const[]){ &unanswered_read_finding, NULL },
	.state_bytes = sizeof(struct pcie_traffic),
	.open = open_traffic,
	.take_tlp = take_tlp,
	.take_open_request = take_open_request,
	.finish = finish,
	.list_not_seen = pcie_list_not_seen,
	.write_text = pcie_traffic_write_text,
	.write_json = pcie_traffic_write_json,
	.close = close_traffic,
};
