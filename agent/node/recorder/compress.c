// SPDX-License-Identifier: MIT
#include "agent/node/recorder/compress.h"

struct compressed_piece piece_compress(const struct piece *piece, void *scratch, uint8_t *out)
{
	uint8_t meta[PIECE_MAX_META_BYTES];
	struct frame frame = piece_frame(piece, meta);

	frame_encode(&frame, piece_codec_hint(piece), scratch, out);
	return (struct compressed_piece){ frame.header, out };
}
