// SPDX-License-Identifier: MIT
#include "agent/node/recorder/compress.h"

#include "proto/codec/trace_kind.h"

struct compressed_piece piece_compress(const struct piece *piece, void *scratch, uint8_t *out)
{
	enum codec_hint hint =
		piece->type == FRAME_RECORDS ? CODEC_HINT_PERF_RECORDS : CODEC_HINT_BYTES;
	uint8_t meta[MAX(AUX_PLACE_BYTES, NOTE_BYTES)];
	struct frame frame = {
		.header = { .type = piece->type, .flags = piece->flags, .source = piece->source },
		.data = piece->data,
	};

	if (piece->type == FRAME_AUX) {
		aux_place_encode(&piece->place, meta);
		frame.meta = (struct span){ meta, AUX_PLACE_BYTES };
		hint = trace_kind(piece->place.kind)->hint;
	} else if (piece->type == FRAME_NOTE) {
		note_encode(&piece->note, meta);
		frame.meta = (struct span){ meta, NOTE_BYTES };
	}
	frame_encode(&frame, hint, scratch, out);
	return (struct compressed_piece){ frame.header, out };
}
