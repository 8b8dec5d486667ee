// SPDX-License-Identifier: MIT
#include "agent/desk/analyses/aer/header_search.h"

#include <inttypes.h>

#include "agent/desk/base/wording.h"

/* What a 4DW entry keeps of the first word. */
#define REDUCED_BITS (0x7f0003ffu | TLP_T9 | TLP_T8 | TLP_TH)

#define HEADER_SEARCH_BITS 12
#define PAGE_BITS	   12

#define for_each_header(finding, errors)                                     \
	for (struct finding *finding = (errors)->kept;                       \
	     (finding) < (errors)->kept + (errors)->kept_count; (finding)++) \
		if ((finding)->has_header || (finding)->dma.bytes)

struct header_search {
	bool is_slice;
	struct finding_list *errors;
	bool wanted[1 << HEADER_SEARCH_BITS]; /* By hash_of() or hash_of_page(). */
	uint64_t read_ns[MAX_TRACERS];	      /* When the last block was read. */
	uint64_t commit_ns[MAX_TRACERS];      /* What follows was traced after this time. */
};

static uint32_t hash_of(const uint32_t word[TLP_WORDS])
{
	return hash_to_bits((uint64_t)word[1] << 32 | word[2], HEADER_SEARCH_BITS);
}

static uint32_t hash_of_page(uint16_t requester, uint64_t address)
{
	return hash_to_bits((address >> PAGE_BITS) + requester, HEADER_SEARCH_BITS);
}

static bool is_dma(const struct tlp *tlp, struct refused_dma dma)
{
	uint64_t address = tlp_address(tlp);

	return tlp_is(tlp, TLP_IS_MEMORY | TLP_IS_ATOMIC) && tlp_requester(tlp) == dma.requester &&
	       (address <= dma.address ? dma.address - address < tlp_bytes(tlp)
				       : address - dma.address < dma.bytes);
}

static bool matches(const struct tlp *tlp, const struct finding *finding)
{
	const uint32_t *header = finding->header;

	if (finding->dma.bytes)
		return is_dma(tlp, finding->dma);
	return tlp->word[0] == (header[0] & (tlp->reduced ? REDUCED_BITS : UINT32_MAX)) &&
	       !memcmp(tlp->word + 1, header + 1, (tlp_header_words(tlp) - 1) * sizeof(*header));
}

/* If several TLPs match, the likeliest is the last that can have come before the error. */
static void try_tlp(struct header_search *search, const struct traced_tlp *traced)
{
	uint64_t after_ns = search->commit_ns[traced->tracer->index];

	for_each_header(finding, search->errors) {
		if (!matches(&traced->tlp, finding) ||
		    (finding->has_time && after_ns > finding->time_ns))
			continue;
		finding->header_matches++;
		finding->has_entry = true;
		finding->entry = traced->entry;
		finding->ticks = traced->ticks;
	}
}

static void search_piece(void *state, struct tlp_decoder *decoder, const struct piece *piece)
{
	struct header_search *search = state;
	struct ptt_reader *ptt = &decoder->ptt;
	const struct identity *identity = &ptt->capture->identity;
	bool has_tlps = ptt_reader_has_tlps(ptt);
	struct traced_tlp traced;

	while (ptt_reader_next(ptt, &traced))
		if (traced.tlp.type && (search->wanted[hash_of(traced.tlp.word)] ||
					search->wanted[hash_of_page(tlp_requester(&traced.tlp),
								    tlp_address(&traced.tlp))]))
			try_tlp(search, &traced);
	/*
	 * The tracer fills a block before it is read, and goes on into the next meanwhile. So the
	 * next block's TLPs are only known to have come after the read of the block before this
	 * one.
	 */
	if (has_tlps && piece->flags & FRAME_ENDS_COMMIT && identity->origin == ORIGIN_LIVE) {
		unsigned int index = ptt->tracer->index;

		search->commit_ns[index] = search->read_ns[index];
		search->read_ns[index] = capture_since_start(ptt->capture, piece->time_ns);
	}
}

static void describe_outcomes(struct header_search *search)
{
	for_each_header(finding, search->errors) {
		if (finding->header_matches > 1)
			text_append(finding->text, sizeof(finding->text),
				    "; the trace has it %" PRIu64
				    " times, the last as entry %" PRIu64,
				    finding->header_matches, finding->entry);
		else if (finding->header_matches)
			text_append(finding->text, sizeof(finding->text),
				    "; the trace has it as entry %" PRIu64, finding->entry);
		else
			text_append(finding->text, sizeof(finding->text),
				    "; the %s does not have it",
				    search->is_slice ? "slice" : "trace");
	}
}

enum status find_logged_headers(struct analysis *analysis)
{
	const struct analysis_context *context = analysis->context;
	struct header_search search = { .errors = findings_of(&context->findings,
							      analysis->row->finding_kinds[0]),
					.is_slice = context->tlps->slice.is_slice };
	enum status status;
	bool any = false;

	for_each_header(finding, search.errors)
		any = search.wanted[finding->has_header ? hash_of(finding->header)
							: hash_of_page(finding->dma.requester,
								       finding->dma.address)] =
			true;
	if (!any || !context->tlps->ptt.entries)
		return STATUS_OK;
	status = analysis_reread_tlps(context, search_piece, &search);
	describe_outcomes(&search);
	return status;
}
