// SPDX-License-Identifier: MIT
#include "proto/format/receipt.h"

#include <errno.h>

void receipt_put(struct packer *packer, const struct receipt *receipt, uint32_t run)
{
	uint8_t meta[RECEIPT_META_BYTES], encoded[RECEIPT_FRAME_BYTES];
	struct packer fields = packer_over(meta, sizeof(meta));
	struct frame frame = { .header = { .type = FRAME_RECEIPT, .run = run } };

	put_u64(&fields, receipt->collector_ns);
	put_u64(&fields, receipt->agent_ns);
	frame.meta = packer_span(&fields);
	put_bytes(packer, encoded, frame_encode(&frame, CODEC_HINT_BYTES, NULL, encoded));
}

int receipt_decode(struct receipt *receipt, struct span meta)
{
	struct cursor cursor = cursor_over(meta);

	if (meta.bytes < RECEIPT_META_BYTES)
		return -EBADMSG;
	receipt->collector_ns = take_u64(&cursor);
	receipt->agent_ns = take_u64(&cursor);
	return 0;
}
