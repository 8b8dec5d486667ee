/* SPDX-License-Identifier: MIT */
/* The TLPs of a capture as every reader wants them: named, paired, and selected or not. */
#ifndef AUXTAP_AGENT_DESK_DECODE_TLP_STREAM_H
#define AUXTAP_AGENT_DESK_DECODE_TLP_STREAM_H

#include "agent/desk/base/selection.h"
#include "agent/desk/decode/pci_names.h"
#include "agent/desk/decode/tlp_pairing.h"

struct tlp_stream {
	const struct selection *selection;
	struct walk walk;
	struct pairing pairing;
	struct pci_names names;
	request_visitor *on_break; /* If set, it hears of the requests that a gap leaves open. */
	void *context;

	/* The current one. */
	struct traced_tlp traced;
	struct pair pair;
	bool selected;
};

/* Borrows both. Close it even if this fails. */
enum status tlp_stream_open(struct tlp_stream **opened, const struct capture *capture,
			    const struct selection *selection);
/* Takes every piece, after tlp_stream_next() has run out. */
enum status tlp_stream_take(struct tlp_stream *stream, const struct piece *piece);
void tlp_stream_close(struct tlp_stream *stream);

PER_ENTRY bool tlp_stream_next(struct tlp_stream *stream)
{
	struct traced_tlp *traced = &stream->traced;

	if (!walk_next(&stream->walk, traced))
		return false;
	stream->selected =
		!stream->selection->text[0] ||
		selection_has_tlp(stream->selection, &traced->tlp, traced->entry, traced->ticks);
	stream->pair.step = PAIR_NOTHING;
	if (tlp_is(&traced->tlp, TLP_IS_NON_POSTED | TLP_IS_COMPLETION))
		pairing_take(&stream->pairing, traced, stream->selected, &stream->pair);
	return true;
}

/* From the request that the current TLP answers. */
static inline uint64_t tlp_stream_latency(const struct tlp_stream *stream)
{
	return stream->traced.ticks - stream->pair.request.ticks;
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
