// SPDX-License-Identifier: MIT
#include "proto/format/ring_image.h"

#include <errno.h>

#include "proto/base/crc32c.h"
#include "proto/format/frame_meta.h"
#include "proto/perf/perf_record.h"

#define VERSION_1_HEADER_BYTES offsetof(struct ring_image_header, window)

struct unroller {
	struct byte_sink sink;
	struct frame_ring ring;
	size_t ring_held; /* The bytes of its storage that the image has: fewer if that was cut. */
	const struct ring_image_window *window; /* If that is the part to write. */
	struct frame_header last;		/* Of the ring's frames. */
	uint32_t run;
	bool is_flight;
	int error;
};

const struct ring_image_header *ring_image_header(struct span image)
{
	const struct ring_image_header *header = (const void *)image.data;

	if (image.bytes < VERSION_1_HEADER_BYTES ||
	    memcmp(header->magic, RING_IMAGE_MAGIC, sizeof(header->magic)) != 0)
		return NULL;
	if (header->version == '1' ||
	    (header->version == RING_IMAGE_VERSION && image.bytes >= sizeof(*header)))
		return header;
	return NULL;
}

bool ring_image_has_window(struct span image)
{
	const struct ring_image_header *header = ring_image_header(image);

	return header && header->version == RING_IMAGE_VERSION &&
	       header->marks.tail < header->window.end && header->window.end <= header->marks.head;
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

static size_t offset_of(const struct unroller *unroller, uint64_t position)
{
	return (size_t)(position % unroller->ring.capacity);
}

/* Leaves out what a cut has taken, which a reader then finds as damage. */
static void emit_range(struct unroller *unroller, uint64_t at, uint64_t end)
{
	while (at < end) {
		size_t offset = offset_of(unroller, at);
		size_t bytes = (size_t)MIN(end - at, unroller->ring.capacity - offset);

		if (offset < unroller->ring_held)
			emit(unroller, (struct span){ unroller->ring.storage + offset,
						      MIN(bytes, unroller->ring_held - offset) });
		at += bytes;
	}
}

static bool has_header(const struct unroller *unroller, uint64_t at, struct frame_header *header)
{
	return (unroller->ring_held == unroller->ring.capacity ||
		offset_of(unroller, at) + FRAME_HEADER_BYTES <= unroller->ring_held) &&
	       !frame_ring_header(&unroller->ring, at, header);
}

/* Moves *at on to the next frame that lies before the head, past any damage. */
static bool find_frame(const struct unroller *unroller, uint64_t *at, struct frame_header *header)
{
	for (uint64_t head = frame_ring_head(&unroller->ring); *at < head; (*at)++) {
		if (offset_of(unroller, *at) >= unroller->ring_held)
			*at += unroller->ring.capacity - offset_of(unroller, *at);
		if (*at < head && has_header(unroller, *at, header) &&
		    header->run == unroller->run && frame_bytes(header) <= head - *at)
			return true;
	}
	return false;
}

/* A flight recorder's history starts at its oldest frame, and has an id for each extent. */
static void move_start(const struct unroller *unroller, uint8_t *identity)
{
	const struct ring_image_window *window = unroller->window;
	struct packer packer = packer_over(identity, sizeof(struct identity));
	struct cursor old = cursor_over((struct span){ identity, packer.capacity });
	uint64_t tail = frame_ring_tail(&unroller->ring), wall_lead_ns;
	struct frame_header first;

	if (window) {
		put_bytes(&packer, window->id.bytes, sizeof(window->id.bytes));
		put_u64(&packer, window->first_seq);
		put_u64(&packer, window->start_ns);
		put_u64(&packer, window->start_wall_ns);
	}
	if (window || !unroller->is_flight || tail == frame_ring_head(&unroller->ring) ||
	    !has_header(unroller, tail, &first))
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
	unroller->run = header.run;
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

	for (uint64_t found = at; find_frame(unroller, &found, &header); found = at) {
		uint64_t end = found + frame_bytes(&header);

		emit_range(unroller, at, found);
		if (header.type == FRAME_END && end < head) {
			note_encode(&(struct note){ NOTE_WINDOW_ENDED, header.time_ns, 0 }, meta);
			header.type = FRAME_NOTE;
			header.meta_bytes = sizeof(meta);
			emit_frame(unroller, header, (struct span){ meta, sizeof(meta) });
		} else {
			emit_range(unroller, found, end);
		}
		unroller->last = header;
		at = end;
	}
	emit_range(unroller, at, head);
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

/* Takes as much of a part of the image as a cut has left. */
static struct span take_part(struct cursor *rest, uint64_t bytes)
{
	return take_span(rest, (size_t)MIN(bytes, rest->left));
}

int ring_image_unroll(struct span image, enum ring_image_part part, struct byte_sink sink)
{
	const struct ring_image_header *header = ring_image_header(image);
	struct unroller unroller = { .sink = sink, .last.type = FRAME_END };
	struct cursor rest = cursor_over(image);
	struct span names, ring, description = { 0 };
	uint64_t head, tail;

	if (!header || header->ring_bytes < FRAME_HEADER_BYTES ||
	    MAX(header->names_capacity, MAX(header->ring_bytes, header->description_bytes)) >
		    MIN(RING_IMAGE_MAX_BYTES, SIZE_MAX))
		return -EBADMSG;
	take_span(&rest, header->version == '1' ? VERSION_1_HEADER_BYTES : sizeof(*header));
	if (header->version != '1')
		description = take_part(&rest, header->description_bytes);
	names = take_part(&rest, header->names_capacity);
	ring = take_part(&rest, header->ring_bytes);
	if (header->version == '1')
		description = take_part(&rest, header->description_bytes);
	/* In this order, since the agent may be alive. */
	head = header->marks.head;
	tail = header->marks.tail;
	tail = MIN(tail, head);
	if (head - tail > header->ring_bytes || head > INT64_MAX)
		return -EBADMSG;
	if (part != RING_IMAGE_WHOLE && ring_image_has_window(image)) {
		uint64_t end = header->window.end;

		*(part == RING_IMAGE_WINDOW ? &head : &tail) = MAX(tail, MIN(end, head));
		unroller.window = part == RING_IMAGE_WINDOW ? &header->window : NULL;
		if (tail == head)
			return 0;
	}
	frame_ring_init(&unroller.ring, (void *)ring.data, (size_t)header->ring_bytes);
	unroller.ring_held = ring.bytes;
	unroller.ring.head = head;
	unroller.ring.tail = tail;
	unroller.is_flight = header->names_capacity;

	emit_description(&unroller, cursor_over(description));
	emit_frames(&unroller);
	names.bytes = (size_t)MIN(header->names_bytes, names.bytes);
	if ((tail || header->version != '1') && !unroller.window && unroller.last.type != FRAME_END)
		emit_names(&unroller, cursor_over(names));
	return unroller.error;
}
