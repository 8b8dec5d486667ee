// SPDX-License-Identifier: MIT
#include "agent/store/decoder.h"

#include <errno.h>

#include "proto/format/counter.h"
#include "proto/format/log_line.h"
#include "proto/perf/perf_record.h"

bool decoder_frame(struct decoder *decoder, const struct frame_scan *scan, struct frame *frame)
{
	int error;

	frame->header = scan->header;
	error = frame_decode(frame, frame_scan_body(scan), decoder->scratch, decoder->raw);
	if (error == -ENOTSUP && !decoder->codec_reported) {
		say("%s has frames in codec %u, which this auxtap lacks; they count as damage",
		    scan->input->name, frame->header.codec);
		hint("read it with the auxtap that recorded it, or a newer one");
		decoder->codec_reported = true;
	}
	return !error;
}

static bool holds_whole_records(struct span data)
{
	struct cursor cursor = cursor_over(data);
	struct perf_record record;

	while (perf_record_take(&cursor, &record))
		continue;
	return !cursor.left;
}

bool decoder_piece(struct decoder *decoder, const struct frame_scan *scan, struct piece *piece)
{
	const struct frame_header *header = &scan->header;
	struct frame frame;
	bool whole;

	*piece = (struct piece){ .type = header->type,
				 .flags = header->flags,
				 .source = header->source,
				 .seq = header->seq,
				 .time_ns = header->time_ns };
	if (!piece_has_content(piece))
		return true;
	if (decoder->skips_data && (header->type == FRAME_RECORDS || header->type == FRAME_AUX))
		return true;
	if (!decoder_frame(decoder, scan, &frame))
		return false;
	piece->data = frame.data;
	if (header->type == FRAME_AUX)
		return !aux_place_decode(&piece->place, frame.meta);
	if (header->type == FRAME_GAP)
		return !gap_decode(&piece->gap, frame.meta);
	if (header->type == FRAME_NOTE)
		return !note_decode(&piece->note, frame.meta);
	if (header->type == FRAME_LOG)
		return log_line_count(frame.data, &whole) && whole;
	if (header->type == FRAME_COUNTERS)
		return frame.data.bytes % COUNTER_READING_BYTES == 0;
	return header->type == FRAME_TLP_PLACES || holds_whole_records(frame.data);
}
