// SPDX-License-Identifier: MIT
#include "proto/ring_image.h"

#include <errno.h>

#include "proto/crc32c.h"
#include "proto/frame_meta.h"
#include "proto/perf_record.h"
#include "proto/section.h"

struct unroller {
	struct byte_sink sink;
	struct frame_ring ring;
	struct frame_header last; /* Of the ring's frames. */
	bool is_flight;
	int error;
};

const struct ring_image_header *ring_image_header(struct span image)
{
	const struct ring_image_header *header = (const void *)image.data;

	if (image.bytes < sizeof(*header) ||
	    memcmp(header->magic, RING_IMAGE_MAGIC, sizeof(header->magic)) != 0)
		return NULL;
	return header;
}

static void emit(struct unroller *unroller, struct span bytes)
{
	if (!unroller->error)
		unroller->error = unroller->sink.write(unroller->sink.context, bytes);
}

static void emit_frame(struct unroller *unroller, struct frame_header header, struct span body)
{
	uint8_t encoded[FRAME_HEADER_BYTES];

	header.codec = CODEC_NONE;
	header.body_bytes = (uint32_t)body.bytes;
	header.raw_bytes = header.body_bytes - header.meta_bytes;
	header.body_crc = crc32c(0, body.data, body.bytes);
	frame_header_encode(&header, encoded);
	emit(unroller, (struct span){ encoded, sizeof(encoded) });
	emit(unroller, body);
}

static void emit_range(struct unroller *unroller, uint64_t at, uint64_t end)
{
	while (at < end) {
		struct span part = frame_ring_peek(&unroller->ring, at, end);

		emit(unroller, part);
		at += part.bytes;
	}
}

/* A flight recorder's capture starts at its oldest frame, and has an id for each extent. */
static void move_start(const struct unroller *unroller, uint8_t *identity)
{
	struct packer packer = packer_over(identity, sizeof(struct identity));
	struct cursor old = cursor_over((struct span){ identity, packer.capacity });
	struct frame_header first;
	uint64_t wall_lead_ns;

	if (!unroller->is_flight ||
	    frame_ring_header(&unroller->ring, frame_ring_tail(&unroller->ring), &first))
		return;
	put_u64(&packer, take_u64(&old));
	put_u64(&packer, take_u64(&old) + frame_ring_head(&unroller->ring));
	take_u64(&old);
	wall_lead_ns = -take_u64(&old);
	wall_lead_ns += take_u64(&old);
	put_u64(&packer, first.seq);
	put_u64(&packer, first.time_ns);
	put_u64(&packer, first.time_ns + wall_lead_ns);
}

static void emit_description(struct unroller *unroller, struct cursor frames)
{
	uint8_t body[SECTION_PART_BYTES + 2 * sizeof(struct identity)] = { 0 };
	struct span encoded = take_span(&frames, FRAME_HEADER_BYTES);
	struct frame_header header;

	if (frames.overrun || frame_header_decode(&header, encoded.data) ||
	    header.body_bytes > MIN(frames.left, sizeof(body)) ||
	    header.meta_bytes > header.body_bytes || !frame_body_intact(&header, frames.at)) {
		unroller->error = -EBADMSG;
		return;
	}
	memcpy(body, take_span(&frames, header.body_bytes).data, header.body_bytes);
	move_start(unroller, body + SECTION_PART_BYTES);
	emit_frame(unroller, header, (struct span){ body, header.body_bytes });
	emit(unroller, (struct span){ frames.at, frames.left });
}

/* History goes on behind a window that is being delivered, so its end frame becomes a note. */
static void emit_frames(struct unroller *unroller)
{
	uint64_t at = frame_ring_tail(&unroller->ring), head = frame_ring_head(&unroller->ring);
	struct frame_header header;
	uint8_t meta[NOTE_BYTES];

	while (!frame_ring_header(&unroller->ring, at, &header) &&
	       frame_bytes(&header) <= head - at) {
		uint64_t end = at + frame_bytes(&header);

		if (header.type == FRAME_END && end < head) {
			note_encode(&(struct note){ NOTE_WINDOW_ENDED, header.time_ns, 0 }, meta);
			header.type = FRAME_NOTE;
			header.meta_bytes = sizeof(meta);
			emit_frame(unroller, header, (struct span){ meta, sizeof(meta) });
		} else {
			emit_range(unroller, at, end);
		}
		unroller->last = header;
		at = end;
	}
	emit_range(unroller, at, head);
	if (at < head)
		unroller->last.type = FRAME_END;
}

static void emit_names(struct unroller *unroller, struct cursor names)
{
	struct frame_header header = { .type = FRAME_RECORDS,
				       .run = unroller->last.run,
				       .seq = unroller->last.seq,
				       .time_ns = unroller->last.time_ns };
	struct span records;

	while ((records = perf_records_take(&names, FRAME_MAX_RAW_BYTES)).bytes) {
		header.seq++;
		emit_frame(unroller, header, records);
	}
}

int ring_image_unroll(struct span image, struct byte_sink sink)
{
	const struct ring_image_header *header = ring_image_header(image);
	struct unroller unroller = { .sink = sink, .last.type = FRAME_END };
	struct cursor rest = cursor_over(image);
	struct span names, ring, description;
	uint64_t head, tail;

	if (!header || MAX(header->names_capacity,
			   MAX(header->ring_bytes, header->description_bytes)) > image.bytes)
		return -EBADMSG;
	take_span(&rest, sizeof(*header));
	names = take_span(&rest, (size_t)header->names_capacity);
	ring = take_span(&rest, (size_t)header->ring_bytes);
	description = take_span(&rest, (size_t)header->description_bytes);
	/* In this order, since the agent may be alive. */
	head = header->marks.head;
	tail = header->marks.tail;
	tail = MIN(tail, head);
	if (rest.overrun || ring.bytes < FRAME_HEADER_BYTES || head - tail > ring.bytes)
		return -EBADMSG;
	frame_ring_init(&unroller.ring, (void *)ring.data, ring.bytes);
	unroller.ring.head = head;
	unroller.ring.tail = tail;
	unroller.is_flight = names.bytes;

	emit_description(&unroller, cursor_over(description));
	emit_frames(&unroller);
	names.bytes = (size_t)MIN(header->names_bytes, names.bytes);
	if (tail && unroller.last.type != FRAME_END)
		emit_names(&unroller, cursor_over(names));
	return unroller.error;
}
