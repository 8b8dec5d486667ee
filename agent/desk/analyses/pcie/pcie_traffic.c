// SPDX-License-Identifier: MIT
#include "agent/desk/analyses/pcie/pcie_traffic.h"

#include "agent/desk/analyses/pcie/caveats.h"
#include "agent/desk/analyses/pcie/links.h"

static void count_traffic(struct piece_queue *queue, void *state)
{
	struct pcie_traffic *pcie = state;
	struct tlp_decoder *decoder = pcie->decoder;
	struct piece piece;

	while (piece_queue_take(queue, &piece) && !ptt_reader_take(&decoder->ptt, &piece))
		while (tlp_decoder_next_unpaired(decoder))
			if (decoder->selected)
				traffic_count(&pcie->traffic, decoder);
}

static void open_traffic(struct analysis *analysis)
{
	struct pcie_traffic *pcie = analysis->state;

	pcie->context = analysis->context;
	/* A read of a slice is overdue only if it would be in the whole. */
	for (size_t i = 0; i < MAX_TRACERS; i++)
		pcie->reads.slowest[i] = pcie->context->tlps->slice.slowest_ticks;
}

/* The thread starts with the first piece of a PCIe trace. */
static void take_piece(struct analysis *analysis, const struct piece *piece)
{
	struct analysis_context *context = analysis->context;
	struct pcie_traffic *pcie = analysis->state;

	if (!pcie->decoder && (context->tlps->ptt.tracer_count || piece->type == FRAME_TLP_PLACES))
		context->out_of_memory |=
			tlp_decoder_open(&pcie->decoder, context->capture, context->selection) ||
			piece_queue_open(&pcie->queue, count_traffic, pcie);
	if (pcie->queue && !context->out_of_memory)
		piece_queue_put(pcie->queue, piece);
}

static void take_tlp(struct analysis *analysis, const struct tlp_decoder *decoder)
{
	struct pcie_traffic *pcie = analysis->state;

	if (decoder->pair.step)
		reads_count(&pcie->reads, decoder);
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

	piece_queue_close(pcie->queue);
	pcie->queue = NULL;
	traffic_finish(&pcie->traffic);
	pcie->unjudged_links = links_check(analysis);
	reads_finish(&pcie->reads, context->tlps, &context->findings);
	context->out_of_memory |= pcie->reads.out_of_memory;
}

static void list_limits(struct analysis *analysis, sentence_writer *write, void *to)
{
	const struct pcie_traffic *pcie = analysis->state;

	list_count(write, to, "PCIe links whose speed was not judged", pcie->unjudged_links,
		   ". An end was unknown or asleep, or may have been saving power.");
}

static void close_traffic(struct analysis *analysis)
{
	struct pcie_traffic *pcie = analysis->state;

	piece_queue_close(pcie->queue);
	tlp_decoder_close(pcie->decoder);
	reads_free(&pcie->reads);
}

const struct analysis_row pcie_traffic_analysis = {
	.finding_kinds = (const struct finding_kind *const[]){ &unanswered_read_finding,
							       &slow_link_finding, NULL },
	.state_bytes = sizeof(struct pcie_traffic),
	.open = open_traffic,
	.take_piece = take_piece,
	.take_tlp = take_tlp,
	.take_open_request = take_open_request,
	.finish = finish,
	.list_not_seen = pcie_list_not_seen,
	.list_limits = list_limits,
	.write_text = pcie_traffic_write_text,
	.write_json = pcie_traffic_write_json,
	.close = close_traffic,
};
