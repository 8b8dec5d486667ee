// SPDX-License-Identifier: MIT
#include "agent/store/frame_scan.h"

#include <errno.h>

/*
 * Damaged frames may overlap, and checking them all could take quadratic time. The bytes in bodies
 * with a bad checksum are limited to this many times the bytes read, plus the allowance. Past that
 * limit, a damaged frame is skipped whole.
 */
#define WASTE_FACTOR	      4
#define WASTE_ALLOWANCE_BYTES (16 * MIB)

static void pass_over(struct frame_scan *scan, size_t bytes)
{
	scan->stray_bytes += bytes;
	input_skip(scan->input, bytes);
}

static void pass_to_next_sync(struct frame_scan *scan)
{
	const struct input *input = scan->input;
	const uint8_t *next = memchr(input->unread + 1, FRAME_SYNC & UINT8_MAX, input->held - 1);

	pass_over(scan, next ? (size_t)(next - input->unread) : input->held);
}

/* Whether the unread bytes start with a header of this run, followed by its whole body. */
static bool at_candidate(struct frame_scan *scan, struct frame_header *header)
{
	struct input *input = scan->input;
	int error;

	if (input->held < FRAME_HEADER_BYTES)
		return false;
	error = frame_header_decode(header, input->unread);
	scan->other_version |= error == -EPROTONOSUPPORT;
	if (error || (scan->run_known && header->run != scan->header.run))
		return false;
	return input_peek(input, frame_bytes(header)).bytes >= frame_bytes(header);
}

static bool at_unfinished_tail(const struct frame_scan *scan)
{
	const struct input *input = scan->input;
	struct frame_header header;

	return input->held < FRAME_HEADER_BYTES ||
	       (!frame_header_decode(&header, input->unread) && input->ended &&
		input->held < frame_bytes(&header));
}

bool frame_scan_find(struct frame_scan *scan)
{
	struct input *input = scan->input;
	struct frame_header header;

	while (!scan->found && input_peek(input, FRAME_HEADER_BYTES).bytes &&
	       (scan->run_known || scan->stray_bytes <= FRAME_SCAN_FIRST_BYTES)) {
		if (!at_candidate(scan, &header)) {
			if (scan->growing && at_unfinished_tail(scan))
				break;
			pass_to_next_sync(scan);
		} else if (frame_body_intact(&header, frame_scan_body(scan))) {
			scan->header = header;
			scan->found = scan->run_known = true;
		} else if (scan->wasted_bytes <
			   WASTE_FACTOR * input->position + WASTE_ALLOWANCE_BYTES) {
			/*
			 * If this frame lost bytes, the next one starts inside the length that it
			 * claims.
			 */
			scan->wasted_bytes += header.body_bytes;
			pass_to_next_sync(scan);
		} else {
			pass_over(scan, frame_bytes(&header));
		}
	}
	return scan->found;
}

const uint8_t *frame_scan_body(const struct frame_scan *scan)
{
	return scan->input->unread + FRAME_HEADER_BYTES;
}

void frame_scan_accept(struct frame_scan *scan)
{
	input_skip(scan->input, frame_bytes(&scan->header));
	scan->found = false;
}

void frame_scan_reject(struct frame_scan *scan)
{
	scan->stray_bytes += frame_bytes(&scan->header);
	frame_scan_accept(scan);
}
