// SPDX-License-Identifier: MIT
#include "agent/desk/export/slice/tlp_cut.h"

enum status tlp_cut_take(struct tlp_cut *cut, const struct piece *piece)
{
	enum status status = tlp_decoder_take(cut->decoder, piece);

	cut->unbroken &= ~cut->decoder->ptt.broken;
	cut->whole = *piece;
	cut->offset = piece->place.offset;
	return status;
}

/* The latency of the current TLP plus one, if a reader of the slice could not work it out. */
static uint64_t lone_latency(const struct tlp_cut *cut)
{
	const struct tlp_decoder *decoder = cut->decoder;

	if (!tlp_decoder_has_latency(decoder) ||
	    (cut->is_paired && decoder->pair.step && decoder->pair.request.selected))
		return 0;
	return tlp_decoder_latency(decoder) + 1;
}

static void begin_pieces(struct tlp_cut *cut, struct packer *places, struct piece *entries)
{
	const struct tracer *tracer = cut->decoder->traced.tracer;
	struct tlp_places_head head = { (uint8_t)tracer->width, (uint8_t)tracer->clock.kind,
					!(cut->unbroken >> tracer->index & 1) };

	put_bytes(places, &head, sizeof(head));
	cut->unbroken |= (uint64_t)1 << tracer->index;
	*entries = cut->whole;
	entries->flags = FRAME_ENDS_COMMIT;
	entries->place.offset = cut->offset;
}

bool tlp_cut_next(struct tlp_cut *cut, struct piece *places, struct piece *entries)
{
	struct packer kept = packer_over(cut->entries, sizeof(cut->entries));
	struct packer noted = packer_over(cut->places, sizeof(cut->places));
	const struct traced_tlp *traced = &cut->decoder->traced;
	struct tlp_place last = { 0 };
	uint64_t following = UINT64_MAX; /* The entry that needs no place. */

	while (kept.capacity - kept.bytes >= PTT_WIDE &&
	       noted.capacity - noted.bytes >= TLP_PLACE_MAX_BYTES &&
	       tlp_decoder_next(cut->decoder)) {
		size_t width = traced->tracer->width;

		if (cut->decoder->selected) {
			struct tlp_place place = { kept.bytes / width, traced->entry, traced->ticks,
						   lone_latency(cut) };

			if (!kept.bytes)
				begin_pieces(cut, &noted, entries);
			if (place.entry != following || place.latency) {
				tlp_place_put(&noted, &last, &place);
				last = place;
			}
			put_bytes(&kept, traced->bytes, width);
			/* An entry of no known type may have no time to count on from. */
			following = traced->tlp.type ? place.entry + 1 : UINT64_MAX;
		}
		cut->offset += width;
	}
	if (!kept.bytes)
		return false;
	entries->data = packer_span(&kept);
	*places = (struct piece){ .type = FRAME_TLP_PLACES,
				  .source = entries->source,
				  .time_ns = entries->time_ns,
				  .data = packer_span(&noted) };
	return true;
}

bool tlp_cut_is_within(const struct tlp_cut *cut)
{
	const struct tlp_decoder *decoder = cut->decoder;

	return range_holds(decoder->selection->entries, decoder->ptt.entries) &&
	       range_holds(decoder->selection->ticks, ptt_reader_break_ticks(&decoder->ptt));
}
