// SPDX-License-Identifier: MIT
#include "agent/node/link/console/printer.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#include "platform/fs/file.h"
#include "platform/net/serial.h"
#include "proto/base/crc32c.h"

#define LINE_END_CHARS 2 /* CR and LF, whether we add the CR or the terminal does. */
#define WIRE_CHARS     (ARMOUR_LINE_CHARS + LINE_END_CHARS)
#define PLAIN_LINES    2 /* The first and the last. */
#define USUAL_BAUD     115200
#define MS_PER_S       (NS_PER_S / NS_PER_MS)
/* A late wake-up is made up for, but a stall must not end in a burst that overruns the relay. */
#define CATCH_UP_NS (20 * NS_PER_MS)

uint64_t printer_capacity(const struct printer *printer)
{
	uint64_t lines = printer->budget_ns / NS_PER_MS * printer->pace / MS_PER_S / WIRE_CHARS;
	unsigned int parity = printer->encoder.parity;
	uint64_t bytes = 0;

	lines = printer->budget_ns ? MIN(lines, ARMOUR_MAX_LINES) : ARMOUR_MAX_LINES;
	for (uint64_t step = GIB; step; step /= 2) {
		uint64_t more = bytes + step;

		if (armour_line_count(more, parity, armour_stride(more, parity)) + PLAIN_LINES <=
		    lines)
			bytes = more;
	}
	return bytes;
}

/* Where a position of the ring lies in the dump. */
static uint64_t offset_of(const struct printer *printer, uint64_t position)
{
	return printer->io->delivery.description.bytes + position - printer->first_at;
}

static uint64_t bytes_so_far(const struct printer *printer)
{
	return offset_of(printer, frame_ring_head(printer->io->delivery.ring));
}

void printer_begin(struct printer *printer, struct sink_io *io)
{
	bool whole = sink_io_is_complete(io);
	uint64_t most_bytes;

	printer->io = io;
	printer->first_at = frame_ring_tail(io->delivery.ring);
	printer->lines = 0;
	most_bytes = whole ? bytes_so_far(printer) : printer_capacity(printer);
	printer->encoder.stride = armour_stride(most_bytes, printer->encoder.parity);
	printer->encoder.last = false;
}

void printer_estimate(const struct printer *printer, char *text, size_t text_size)
{
	bool whole = sink_io_is_complete(printer->io);
	uint64_t lines = armour_line_count(bytes_so_far(printer), printer->encoder.parity,
					   printer->encoder.stride);
	uint64_t pace = printer->pace ? printer->pace : USUAL_BAUD / SERIAL_BITS_PER_CHAR;
	uint64_t seconds = (lines * WIRE_CHARS + pace - 1) / pace;

	snprintf(text, text_size, "%s%" PRIu64 " lines, %s %s%s", whole ? "" : "more than ", lines,
		 whole ? "about" : "over", duration_text(seconds * NS_PER_S).text,
		 printer->pace ? "" : " at 115200 baud");
}

/* text has room for the line's end. */
static int print_line(struct printer *printer, char *text, size_t length)
{
	uint64_t now_ns = clock_steady_ns();
	uint64_t start_ns = MAX(printer->due_ns, now_ns - MIN(now_ns, CATCH_UP_NS));

	if (printer->pace)
		printer->due_ns = start_ns + (length + LINE_END_CHARS) * NS_PER_S / printer->pace;
	while (!sink_io_must_stop(printer->io) && clock_steady_ns() < start_ns)
		sink_io_wait(printer->io, -1, 0, start_ns);
	if (sink_io_must_stop(printer->io))
		return -ECANCELED;
	if (printer->needs_return)
		text[length++] = '\r';
	text[length++] = '\n';
	return sink_io_write(printer->io, printer->fd, (struct span){ (uint8_t *)text, length });
}

static int print_plain(struct printer *printer, const char *news)
{
	char text[2 * WIRE_CHARS];

	snprintf(text, sizeof(text) - LINE_END_CHARS, "auxtap: dump " PRINTER_TAG_FORMAT ": %s",
		 printer->encoder.tag, news);
	return print_line(printer, text, strlen(text));
}

int printer_print_end(struct printer *printer)
{
	char text[WIRE_CHARS];

	snprintf(text, sizeof(text), "end of %" PRIu32 " lines", printer->lines);
	return print_plain(printer, text);
}

static int print_numbered(struct printer *printer, uint32_t number)
{
	char text[WIRE_CHARS];

	armour_print(&printer->encoder, number, text);
	return print_line(printer, text, ARMOUR_LINE_CHARS);
}

/* Some of the dump's bytes from offset on. None if the capture thread has made no more yet. */
static struct span peek(const struct printer *printer, uint64_t offset)
{
	const struct delivery *delivery = &printer->io->delivery;
	struct span description = delivery->description;

	if (offset < description.bytes)
		return (struct span){ description.data + offset,
				      description.bytes - (size_t)offset };
	return frame_ring_peek(delivery->ring, printer->first_at + offset - description.bytes,
			       frame_ring_head(delivery->ring));
}

static void release_frames_before(const struct printer *printer, uint64_t offset)
{
	struct sink_io *io = printer->io;
	struct frame_ring *ring = io->delivery.ring;
	uint64_t at = frame_ring_tail(ring);
	struct frame_header header;

	while (!frame_ring_header(ring, at, &header) &&
	       offset_of(printer, at) + frame_bytes(&header) <= offset)
		at += frame_bytes(&header);
	frame_ring_release(ring, at);
	sink_io_made_room(io);
}

static uint64_t row_offset(const struct printer *printer, uint32_t block, unsigned int row)
{
	const struct armour_encoder *encoder = &printer->encoder;

	return ((uint64_t)block * (ARMOUR_BLOCK_ROWS - encoder->parity) + row) *
	       armour_row_bytes(encoder);
}

/*
 * Frames are released as they are copied: the capture thread may need their room to fill this row.
 */
static int load_row(struct printer *printer, uint32_t block, unsigned int row)
{
	struct packer rows =
		packer_over(printer->encoder.rows, armour_row_bytes(&printer->encoder));
	uint64_t start = row_offset(printer, block, row);
	struct sink_io *io = printer->io;

	while (rows.bytes < rows.capacity) {
		bool ending = sink_io_is_complete(io);
		struct span span = peek(printer, start + rows.bytes);

		if (span.bytes) {
			put_bytes(&rows, span.data, MIN(span.bytes, rows.capacity - rows.bytes));
			if (!printer->keeps_frames)
				release_frames_before(printer, start + rows.bytes);
		} else if (ending) {
			break;
		} else if (sink_io_must_stop(io)) {
			return -ECANCELED;
		} else {
			sink_io_wait(io, -1, 0, CLOCK_NEVER);
		}
	}
	armour_take_row(&printer->encoder, row, rows.bytes);
	return 0;
}

/*
 * recover merges the logs that have the same tag, so anything that changes the lines must change
 * the tag too.
 */
static uint32_t choose_tag(const struct printer *printer)
{
	const struct delivery *delivery = &printer->io->delivery;
	uint64_t extent[] = { delivery->first_seq,
			      sink_io_is_complete(printer->io) ? bytes_so_far(printer) : 0,
			      printer->encoder.stride };
	uint32_t sum = crc32c(0, delivery->id.bytes, sizeof(delivery->id.bytes));

	sum = crc32c(sum, delivery->description.data, delivery->description.bytes);
	return (crc32c(sum, extent, sizeof(extent)) + printer->encoder.parity) & ARMOUR_TAG_MASK;
}

static int print_rows(struct printer *printer, unsigned int rows)
{
	uint32_t end = printer->lines + rows * printer->encoder.stride;
	int error = end > ARMOUR_MAX_LINES ? -EFBIG : 0;

	while (!error && printer->lines < end)
		error = print_numbered(printer, printer->lines++);
	return error;
}

/* Loads and sums each data row of a block, and prints it if asked to. */
static int sum_block(struct printer *printer, uint32_t block, bool prints)
{
	unsigned int row = 0;
	int error;

	printer->summed_block = block;
	do {
		error = load_row(printer, block, row);
		if (error)
			return error;
		armour_sum_row(&printer->encoder, row++);
		error = prints ? print_rows(printer, 1) : 0;
	} while (!error && !printer->encoder.data_rows);
	return error;
}

int printer_print_dump(struct printer *printer)
{
	struct armour_encoder *encoder = &printer->encoder;
	char text[WIRE_CHARS];
	int error = print_line(printer, text, 0);

	encoder->tag = choose_tag(printer);
	printer_estimate(printer, text, sizeof(text));
	if (!error)
		error = print_plain(printer, text);
	for (uint32_t block = 0; !error && !encoder->last; block++) {
		error = sum_block(printer, block, true);
		if (!error)
			error = print_rows(printer, encoder->parity_rows);
	}
	return error ? error : printer_print_end(printer);
}

int printer_print_again(struct printer *printer, uint32_t number)
{
	const struct armour_encoder *encoder = &printer->encoder;
	uint32_t block = number / encoder->stride / ARMOUR_BLOCK_ROWS;
	unsigned int row = number / encoder->stride % ARMOUR_BLOCK_ROWS;
	uint64_t bytes_left = bytes_so_far(printer) - row_offset(printer, block, 0);
	unsigned int last_data_row = (unsigned int)MIN(bytes_left / armour_row_bytes(encoder),
						       ARMOUR_BLOCK_ROWS - encoder->parity - 1);
	int error;

	if (row > last_data_row && block != printer->summed_block)
		error = sum_block(printer, block, false);
	else
		error = load_row(printer, block, MIN(row, last_data_row));
	return error ? error : print_numbered(printer, number);
}
