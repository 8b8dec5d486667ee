// SPDX-License-Identifier: MIT
#include "proto/format/receipt.h"

#include <errno.h>

#define FIRST_META_BYTES 16	    /* Earlier collectors measured no offset. */
#define NO_OFFSET	 UINT64_MAX /* In the place of the error. */

void receipt_measure(struct receipt *receipt, uint64_t agent_ns, uint64_t earliest_ns,
		     uint64_t latest_ns)
{
	uint64_t middle_ns = earliest_ns + (latest_ns - earliest_ns) / 2;

	/* The collector's own clock may have been stepped back meanwhile. */
	if (latest_ns < earliest_ns)
		return;
	receipt->has_offset = true;
	receipt->offset_ns = (int64_t)(agent_ns - middle_ns);
	receipt->error_ns = latest_ns - middle_ns;
}

void receipt_put(struct packer *packer, const struct receipt *receipt, uint32_t run)
{
	uint8_t meta[RECEIPT_META_BYTES], encoded[RECEIPT_FRAME_BYTES];
	struct packer fields = packer_over(meta, sizeof(meta));
	struct frame frame = { .header = { .type = FRAME_RECEIPT, .run = run } };

	put_u64(&fields, receipt->collector_ns);
	put_u64(&fields, receipt->agent_ns);
	put_u64(&fields, (uint64_t)receipt->offset_ns);
	put_u64(&fields, receipt->has_offset ? receipt->error_ns : NO_OFFSET);
	put_u64(&fields, receipt->uptime_ns);
	frame.meta = packer_span(&fields);
	put_bytes(packer, encoded, frame_encode(&frame, CODEC_HINT_BYTES, NULL, encoded));
}

int receipt_decode(struct receipt *receipt, struct span meta)
{
	struct cursor cursor = cursor_over(meta);

	if (meta.bytes < FIRST_META_BYTES)
		return -EBADMSG;
	receipt->collector_ns = take_u64(&cursor);
	receipt->agent_ns = take_u64(&cursor);
	receipt->offset_ns = (int64_t)take_u64(&cursor);
	receipt->error_ns = take_u64(&cursor);
	receipt->has_offset = !cursor.overrun && receipt->error_ns != NO_OFFSET;
	receipt->uptime_ns = take_u64(&cursor);
	return 0;
}
