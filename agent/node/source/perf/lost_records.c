// SPDX-License-Identifier: MIT
#include "agent/node/source/perf/lost_records.h"

#include "agent/node/source/perf/buffer.h"

bool lost_records_note_full(struct buffer *buffer, uint64_t tail)
{
	uint64_t head = perf_map_data_head(&buffer->map);
	/* The kernel keeps one byte of the buffer free. */
	bool is_full = head - tail + buffer->lost.largest_record >= buffer->map.data.bytes;

	if (is_full)
		buffer->lost.full_head = head;
	return is_full;
}

uint64_t lost_records_announced(struct lost_records *lost, uint64_t count)
{
	uint64_t repeated = MIN(count, lost->unannounced);

	lost->unannounced -= repeated;
	lost->listed += count - repeated;
	return count - repeated;
}

/* Returns GAP_UNKNOWN on a kernel whose events do not count their losses. */
static uint64_t read_counts(const struct buffer *buffer)
{
	uint64_t total = 0, lost;

	for_each_handle(handle, buffer) {
		uint64_t read_format = handle->event->attr.read_format;

		if (!(read_format & PERF_FORMAT_LOST))
			return GAP_UNKNOWN;
		if (handle->fd >= 0 && !perf_event_lost(handle->fd, read_format, &lost))
			total += lost;
	}
	return total;
}

void lost_records_count(struct buffer *buffer, struct recorder *recorder)
{
	struct lost_records *lost = &buffer->lost;
	struct gap gap = { .cause = GAP_KERNEL_LOSS, .aux_offset = GAP_UNKNOWN };
	uint64_t tail = buffer->map.data.tail, total;

	if (!buffer->map.control)
		return;
	total = read_counts(buffer);
	lost_records_note_full(buffer, tail);
	if (total == GAP_UNKNOWN) {
		/*
		 * If any record had followed the one that filled the buffer, a LOST record would
		 * have told of the loss.
		 */
		gap.records = lost->full_head && lost->full_head == tail ? GAP_UNKNOWN : 0;
	} else if (total > lost->listed) {
		gap.records = total - lost->listed;
		lost->listed = total;
		lost->unannounced += lost->full_head ? gap.records : 0;
	}
	if (!lost->full_head) {
		gap.flags = GAP_HAD_ROOM;
		gap.since_ns = lost->counted_ns;
	}
	if (gap.records)
		recorder_gap(recorder, buffer->source, gap);
	if (lost->full_head <= tail)
		lost->full_head = 0;
	lost->counted_tail = tail;
	lost->counted_ns = recorder_now(recorder);
}
