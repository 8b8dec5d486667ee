// SPDX-License-Identifier: MIT
#include "proto/format/frame.h"

#include <errno.h>

#include "proto/base/crc32c.h"

#define CHECKED_BYTES (FRAME_HEADER_BYTES - sizeof(uint32_t))

void frame_header_encode(const struct frame_header *header, uint8_t out[FRAME_HEADER_BYTES])
{
	struct packer packer = packer_over(out, FRAME_HEADER_BYTES);

	put_u32(&packer, FRAME_SYNC);
	put_u8(&packer, FRAME_VERSION);
	put_u8(&packer, header->type);
	put_u8(&packer, header->codec);
	put_u8(&packer, header->flags);
	put_u32(&packer, header->run);
	put_u16(&packer, header->source);
	put_u16(&packer, header->meta_bytes);
	put_u64(&packer, header->seq);
	put_u64(&packer, header->time_ns);
	put_u32(&packer, header->raw_bytes);
	put_u32(&packer, header->body_bytes);
	put_u32(&packer, header->body_crc);
	put_u32(&packer, crc32c(0, out, CHECKED_BYTES));
}

int frame_header_decode(struct frame_header *header, const uint8_t in[FRAME_HEADER_BYTES])
{
	if (load_le32(in) != FRAME_SYNC ||
	    load_le32(in + CHECKED_BYTES) != crc32c(0, in, CHECKED_BYTES))
		return -EBADMSG;
	if (in[4] != FRAME_VERSION)
		return -EPROTONOSUPPORT;
	/* A cursor would take most of the time of a listing that steps through the headers. */
	*header = (struct frame_header){
		.type = in[5],
		.codec = in[6],
		.flags = in[7],
		.run = load_le32(in + 8),
		.source = load_le16(in + 12),
		.meta_bytes = load_le16(in + 14),
		.seq = load_le64(in + 16),
		.time_ns = load_le64(in + 24),
		.raw_bytes = load_le32(in + 32),
		.body_bytes = load_le32(in + 36),
		.body_crc = load_le32(in + 40),
	};

	if (header->meta_bytes > FRAME_MAX_META_BYTES || header->raw_bytes > FRAME_MAX_RAW_BYTES ||
	    header->body_bytes < header->meta_bytes ||
	    header->body_bytes - header->meta_bytes > header->raw_bytes)
		return -EMSGSIZE;
	return 0;
}

size_t frame_encode(struct frame *frame, enum codec_hint hint, void *scratch, uint8_t *out)
{
	struct frame_header *header = &frame->header;
	uint8_t *body = out + FRAME_HEADER_BYTES;
	struct packer packer = packer_over(body, frame->meta.bytes + frame->data.bytes);

	header->codec = CODEC_NONE;
	put_bytes(&packer, frame->meta.data, frame->meta.bytes);
	if (scratch && frame->data.bytes)
		packer.bytes += codec_encode(scratch, hint, frame->data, body + packer.bytes,
					     &header->codec);
	else
		put_bytes(&packer, frame->data.data, frame->data.bytes);

	header->meta_bytes = (uint16_t)frame->meta.bytes;
	header->raw_bytes = (uint32_t)frame->data.bytes;
	header->body_bytes = (uint32_t)packer.bytes;
	header->body_crc = crc32c(0, body, packer.bytes);
	frame_header_encode(header, out);
	return frame_bytes(header);
}

bool frame_body_intact(const struct frame_header *header, const uint8_t *body)
{
	return crc32c(0, body, header->body_bytes) == header->body_crc;
}

int frame_decode(struct frame *frame, const uint8_t *body, void *scratch, uint8_t *raw)
{
	const struct frame_header *header = &frame->header;
	struct span stored = { body + header->meta_bytes, header->body_bytes - header->meta_bytes };

	frame->meta = (struct span){ body, header->meta_bytes };
	if (header->codec == CODEC_NONE && stored.bytes == header->raw_bytes) {
		frame->data = stored;
		return 0;
	}
	frame->data = (struct span){ raw, header->raw_bytes };
	return codec_decode(scratch, header->codec, stored, raw, header->raw_bytes);
}
