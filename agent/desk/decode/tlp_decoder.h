/* SPDX-License-Identifier: MIT */
/*
 * Yields the TLPs of a capture. It names their devices, pairs requests with completions, and marks
 * those that are selected.
 */
#ifndef AUXTAP_AGENT_DESK_DECODE_TLP_DECODER_H
#define AUXTAP_AGENT_DESK_DECODE_TLP_DECODER_H

#include "agent/desk/base/selection.h"
#include "agent/desk/base/slice_info.h"
#include "agent/desk/decode/pci_names.h"
#include "agent/desk/decode/tlp_pairing.h"

struct tlp_decoder {
	const struct selection *selection;
	struct ptt_reader ptt;
	struct slice_info slice;
	uint16_t paired_traits; /* Those of the TLPs that are paired. In some slices none is. */
	struct pairing pairing;
	struct pci_names names;
	/* If set, this is called for each request that is still open when the trace breaks. */
	request_visitor *on_break;
	void *context;

	/* These describe the TLP that tlp_decoder_next() last found. */
	struct traced_tlp traced;
	struct pair pair;
	bool selected;
};

/* Borrows the capture and the selection. Close the decoder even if this fails. */
enum status tlp_decoder_open(struct tlp_decoder **opened, const struct capture *capture,
			     const struct selection *selection);
/* Pass every piece to this, each after tlp_decoder_next() has returned false for the one before. */
enum status tlp_decoder_take(struct tlp_decoder *decoder, const struct piece *piece);
void tlp_decoder_close(struct tlp_decoder *decoder);

/* This leaves pair as it is. */
PER_ENTRY bool tlp_decoder_next_unpaired(struct tlp_decoder *decoder)
{
	struct traced_tlp *traced = &decoder->traced;

	if (!ptt_reader_next(&decoder->ptt, traced))
		return false;
	decoder->selected =
		!decoder->selection->text[0] ||
		selection_has_tlp(decoder->selection, &traced->tlp, traced->entry, traced->ticks);
	return true;
}

PER_ENTRY bool tlp_decoder_next(struct tlp_decoder *decoder)
{
	struct traced_tlp *traced = &decoder->traced;

	if (!tlp_decoder_next_unpaired(decoder))
		return false;
	decoder->pair.step = PAIR_NOTHING;
	if (tlp_is(&traced->tlp, decoder->paired_traits))
		pairing_take(&decoder->pairing, traced, decoder->selected, &decoder->pair);
	return true;
}

/* Whether it is of no known type, a failed completion, poisoned, or an error message. */
static inline bool tlp_is_faulty(const struct tlp *tlp)
{
	/* Success is status 0. Multiplying avoids a branch that a busy link makes unpredictable. */
	bool failed = tlp_status(tlp) * (tlp->traits & TLP_IS_COMPLETION) != 0;

	return !tlp->type || failed || tlp_has(tlp, TLP_POISONED) || tlp_is_error_message(tlp);
}

/* Whether the current TLP, which is a request, is on its way down to a device. */
static inline bool tlp_is_from_host(const struct tlp_decoder *decoder)
{
	const struct tracer *tracer = decoder->traced.tracer;

	return tracer_is_outbound(tracer) ||
	       pci_names_is_host(&decoder->names, tlp_requester(&decoder->traced.tlp));
}

/* Whether the current TLP writes one word to where its requester is known to send interrupts. */
static inline bool tlp_is_known_interrupt(const struct tlp_decoder *decoder)
{
	const struct tlp *tlp = &decoder->traced.tlp;

	return tlp->type == TLP_MWR && tlp_length(tlp) == 1 &&
	       pci_window_has(pci_setup_of(&decoder->names, tlp_requester(tlp))->interrupts,
			      tlp_address(tlp));
}

/* Whether the current TLP answers a known request, which a slice may have left out. */
static inline bool tlp_decoder_has_latency(const struct tlp_decoder *decoder)
{
	const struct tlp_place *place = &decoder->ptt.place;

	return decoder->pair.step >= PAIR_PART ||
	       (place->latency && place->entry == decoder->traced.entry);
}

/* The same, if it is the last answer to that request. */
static inline bool tlp_decoder_ends_request(const struct tlp_decoder *decoder)
{
	return tlp_decoder_has_latency(decoder) && tlp_is_last_completion(&decoder->traced.tlp);
}

/* Returns the ticks since the request that the current TLP answers. */
static inline uint64_t tlp_decoder_latency(const struct tlp_decoder *decoder)
{
	return decoder->pair.step ? decoder->traced.ticks - decoder->pair.request.ticks
				  : decoder->ptt.place.latency - 1;
}

/* Nanoseconds if the length of a tick is known, or else ticks. */
static inline uint64_t shown_time(const struct selection *selection, uint64_t ticks)
{
	double ns = (double)ticks * selection->tick_ns + 0.5;

	return !selection_knows_tick(selection) ? ticks
	       : ns < (double)INT64_MAX		? (uint64_t)ns
						: INT64_MAX;
}

static inline const char *shown_unit(const struct selection *selection)
{
	return selection_knows_tick(selection) ? "ns" : "ticks";
}

#endif
