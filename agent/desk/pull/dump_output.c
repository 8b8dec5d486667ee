// SPDX-License-Identifier: MIT
#include "agent/desk/pull/dump_output.h"

#include <inttypes.h>
#include <stdio.h>

#include "proto/base/text.h"
#include "proto/format/frame.h"

#define RANGES_PER_ROW 8

static struct short_text range_text(struct line_range range)
{
	struct short_text out;

	if (range.last == LINES_TO_THE_END)
		snprintf(out.text, sizeof(out.text), "%" PRIu32 " to the end", range.first);
	else if (range.last == range.first)
		snprintf(out.text, sizeof(out.text), "%" PRIu32, range.first);
	else
		snprintf(out.text, sizeof(out.text), "%" PRIu32 "-%" PRIu32, range.first,
			 range.last);
	return out;
}

static void report_missing(const struct line_ranges *missing)
{
	for (size_t at = 0; at < missing->count; at += RANGES_PER_ROW) {
		char row[RANGES_PER_ROW * sizeof(struct short_text)] = "";

		for (size_t i = at; i < MIN(at + RANGES_PER_ROW, missing->count); i++)
			list_append(row, sizeof(row), range_text(missing->items[i]).text);
		hint("missing lines: %s", row);
	}
}

/* The frames that precede the numbered ones. */
struct opening {
	size_t bytes;
	bool described;
	struct frame_header next; /* All zeros if no numbered frame follows. */
};

static struct opening opening_of(const struct rebuilt *rebuilt)
{
	struct opening opening = { 0 };
	struct frame_header header;
	uint64_t parts = 0;

	for (; opening.bytes < rebuilt->byte_count; opening.bytes += frame_bytes(&header)) {
		frame_header_decode(&header, rebuilt->bytes + opening.bytes);
		if (frame_is_numbered(&header)) {
			opening.next = header;
			break;
		}
		if (header.type == FRAME_DESCRIPTION && header.seq == parts++)
			opening.described |= header.flags & FRAME_ENDS_DESCRIPTION;
	}
	return opening;
}

static bool is_whole(const struct rebuilt *rebuilt)
{
	return !rebuilt->missing.count && !rebuilt->dropped_bytes && rebuilt->frames;
}

/* If the first frames were lost, a hole marks that. Without it, this looks like a segment. */
static void write_frames(const struct rebuilt *rebuilt, struct writer *writer)
{
	struct opening opening = opening_of(rebuilt);

	write_bytes(writer, rebuilt->bytes, opening.bytes);
	if (!is_whole(rebuilt) && opening.next.seq) {
		struct frame_header hole = { .type = FRAME_HOLE, .run = opening.next.run };
		uint8_t encoded[FRAME_HEADER_BYTES];

		frame_header_encode(&hole, encoded);
		write_bytes(writer, encoded, sizeof(encoded));
	}
	write_bytes(writer, rebuilt->bytes + opening.bytes, rebuilt->byte_count - opening.bytes);
}

static enum status report_loss(const struct rebuilt *rebuilt)
{
	if (is_whole(rebuilt))
		return STATUS_OK;
	say("dump %06" PRIx32 " is damaged past repair: %s", rebuilt->dump.tag,
	    rebuilt->frames ? "only its whole frames were kept"
			    : "no frame is whole, so it gets no file");
	report_missing(&rebuilt->missing);
	if (rebuilt->dropped_bytes)
		hint("%s arrived in frames that are not intact",
		     size_text(rebuilt->dropped_bytes).text);
	if (rebuilt->frames && !opening_of(rebuilt).described)
		hint("the description of its events is not whole, so some frames may not be readable");
	hint("another log of the same dump can fill the holes: give auxtap recover both");
	return STATUS_LOSS;
}

enum status dump_write(const struct rebuilt *rebuilt, struct output_file *file)
{
	const struct dump *dump = &rebuilt->dump;

	if (rebuilt->frames) {
		write_frames(rebuilt, &file->writer);
		if (output_file_commit(file))
			return STATUS_FAILED;
		say("dump %06" PRIx32 ": wrote %s to %s (%" PRIu32 " lines read, %" PRIu32
		    " repaired)",
		    dump->tag, size_text(rebuilt->byte_count).text, file->name, dump->lines,
		    rebuilt->repaired_lines);
	}
	if (dump->disputed)
		say("dump %06" PRIx32 ": %" PRIu32 " of its lines came in versions that contradict "
		    "each other; only frames whose own checksum holds are kept",
		    dump->tag, dump->disputed);
	return report_loss(rebuilt);
}
