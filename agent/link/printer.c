// SPDX-License-Identifier: MIT
#include "agent/link/printer.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#include "platform/file.h"
#include "platform/serial.h"
#include "proto/crc32c.h"

#define LINE_END_CHARS 2 /* On the wire, whoever adds the CR. */
#define WIRE_CHARS     (ARMOUR_LINE_CHARS + LINE_END_CHARS)
#define PLAIN_LINES    2 /* The first and the last. */
#define USUAL_BAUD     115200
#define MS_PER_S       (NS_PER_S / NS_PER_MS)
/* A late wake-up is made up for, but a stall must not end in a burst that overruns the relay. */
#define CATCH_UP_NS (20 * NS_PER_MS)

uint64_t printer_capacity(const struct printer *printer, uint64_t budget_ns)
{
	uint64_t lines = budget_ns / NS_PER_MS * printer->pace / MS_PER_S / WIRE_CHARS, bytes = 0;

	lines = budget_ns ? MIN(lines, ARMOUR_MAX_LINES) : ARMOUR_MAX_LINES;
	for (uint64_t step = GIB; step; step /= 2)
		if (armour_line_count(bytes + step, printer->parity) + PLAIN_LINES <= lines)
			bytes += step;
	return bytes;
}

void printer_begin(struct printer *printer, struct feed *feed)
{
	printer->feed = feed;
	printer->first_at = frame_ring_tail(feed->delivery.ring);
	printer->lines = 0;
	printer->group.last = false;
}

/* Where a position of the ring lies in the dump. */
static uint64_t offset_of(const struct printer *printer, uint64_t position)
{
	return printer->feed->delivery.description.bytes + position - printer->first_at;
}

static uint64_t bytes_so_far(const struct printer *printer)
{
	return offset_of(printer, frame_ring_head(printer->feed->delivery.ring));
}

void printer_forecast(const struct printer *printer, char *text, size_t text_size)
{
	bool whole = printer->feed->ending;
	uint64_t lines = armour_line_count(bytes_so_far(printer), printer->parity);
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
	while (!printer->feed->abandoned && clock_steady_ns() < start_ns)
		feed_wait(printer->feed, -1, 0, start_ns);
	if (printer->feed->abandoned)
		return -ECANCELED;
	if (printer->needs_return)
		text[length++] = '\r';
	text[length++] = '\n';
	return feed_write(printer->feed, printer->fd, (struct span){ (uint8_t *)text, length });
}

static int print_plain(struct printer *printer, const char *news)
{
	char text[2 * WIRE_CHARS];

	snprintf(text, sizeof(text) - LINE_END_CHARS, "auxtap: dump " PRINTER_TAG_FORMAT ": %s",
		 printer->group.tag, news);
	return print_line(printer, text, strlen(text));
}

int printer_print_end(struct printer *printer)
{
	char text[WIRE_CHARS];

	snprintf(text, sizeof(text), "end of %" PRIu32 " lines", printer->lines);
	return print_plain(printer, text);
}

static int print_row(struct printer *printer, size_t index)
{
	char text[WIRE_CHARS];

	armour_group_print(&printer->group, index, text);
	return print_line(printer, text, ARMOUR_LINE_CHARS);
}

/* Some of the dump's bytes from offset on. None if the producer has made no more yet. */
static struct span peek(const struct printer *printer, uint64_t offset)
{
	const struct delivery *delivery = &printer->feed->delivery;
	struct span description = delivery->description;

	if (offset < description.bytes)
		return (struct span){ description.data + offset,
				      description.bytes - (size_t)offset };
	return frame_ring_peek(delivery->ring, printer->first_at + offset - description.bytes,
			       frame_ring_head(delivery->ring));
}

static void release_frames_before(const struct printer *printer, uint64_t offset)
{
	struct feed *feed = printer->feed;
	struct frame_ring *ring = feed->delivery.ring;
	uint64_t at = frame_ring_tail(ring);
	struct frame_header header;

	while (!frame_ring_header(ring, at, &header) &&
	       offset_of(printer, at) + frame_bytes(&header) <= offset)
		at += frame_bytes(&header);
	frame_ring_release(ring, at);
	feed_made_room(feed);
}

/* Frames are released as they are copied: the producer may need their room to fill this group. */
static int load_group(struct printer *printer, uint32_t number)
{
	struct packer rows = packer_over(printer->group.rows, armour_group_bytes(printer->parity));
	uint64_t start = (uint64_t)number * rows.capacity;
	struct feed *feed = printer->feed;

	if (number >= ARMOUR_MAX_LINES / ARMOUR_GROUP_LINES)
		return -EFBIG;
	while (rows.bytes < rows.capacity) {
		bool ending = feed->ending;
		struct span span = peek(printer, start + rows.bytes);

		if (span.bytes) {
			put_bytes(&rows, span.data, MIN(span.bytes, rows.capacity - rows.bytes));
			if (!printer->keeps_frames)
				release_frames_before(printer, start + rows.bytes);
		} else if (ending) {
			break;
		} else if (feed->abandoned) {
			return -ECANCELED;
		} else {
			feed_wait(feed, -1, 0, CLOCK_NEVER);
		}
	}
	printer->group.number = number;
	armour_group_seal(&printer->group, rows.bytes, printer->parity);
	return 0;
}

/* Logs of one tag are merged, so all that changes the lines must change the tag. */
static uint32_t choose_tag(const struct printer *printer)
{
	const struct delivery *delivery = &printer->feed->delivery;
	uint64_t extent[] = { delivery->first_seq,
			      printer->feed->ending ? bytes_so_far(printer) : 0 };
	uint32_t sum = crc32c(0, delivery->id.bytes, sizeof(delivery->id.bytes));

	sum = crc32c(sum, delivery->description.data, delivery->description.bytes);
	return (crc32c(sum, extent, sizeof(extent)) + printer->parity) & ARMOUR_TAG_MASK;
}

int printer_print_dump(struct printer *printer)
{
	struct armour_group *group = &printer->group;
	char text[WIRE_CHARS];
	int error = print_line(printer, text, 0);

	group->tag = choose_tag(printer);
	printer_forecast(printer, text, sizeof(text));
	if (!error)
		error = print_plain(printer, text);
	for (uint32_t number = 0; !error && !group->last; number++) {
		error = load_group(printer, number);
		for (size_t i = 0; !error && i < group->lines; i++)
			error = print_row(printer, i);
		printer->lines += group->lines;
	}
	return error ? error : printer_print_end(printer);
}

int printer_print_again(struct printer *printer, uint32_t number)
{
	uint32_t group = number / ARMOUR_GROUP_LINES;
	int error = group == printer->group.number ? 0 : load_group(printer, group);

	return error ? error : print_row(printer, number % ARMOUR_GROUP_LINES);
}
