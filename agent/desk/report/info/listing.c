// SPDX-License-Identifier: MIT
#include "agent/desk/report/info/listing.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "agent/desk/base/wording.h"
#include "platform/fs/file.h"
#include "proto/perf/perf_file.h"

#define MAX_NAME_BYTES 40 /* Of an event or a trigger. */
#define CELL_SIZE      128
#define ESCAPE_GROWTH  4 /* A byte may become \xHH. */
#define UTF8_TAIL_MASK 0xc0
#define UTF8_TAIL      0x80

static const struct column {
	const char *heading;
	bool is_number;
} columns[LISTING_COLUMNS] = {
	{ "AGENT", false },  { "STARTED (UTC)", false }, { "FOR", true },
	{ "EVENTS", false }, { "TRIGGER", false },	 { "SIZE", true },
	{ "LOSS", false },   { "STATE", false },	 { "CAPTURE", false },
};

struct cell {
	char text[CELL_SIZE];
};

static size_t width_of(const char *text)
{
	size_t width = 0;

	for (; *text; text++)
		width += (*text & UTF8_TAIL_MASK) != UTF8_TAIL;
	return width;
}

static enum status add_cell(struct listing *listing, size_t column, const char *text)
{
	size_t most = ESCAPE_GROWTH * strlen(text) + 1;
	struct packer packer;
	char *cell;

	if (listing->bytes + most > listing->capacity) {
		char *grown = realloc(listing->cells, 2 * (listing->bytes + most));

		if (!grown)
			return fail("out of memory");
		listing->cells = grown;
		listing->capacity = 2 * (listing->bytes + most);
	}
	cell = listing->cells + listing->bytes;
	packer = packer_over(cell, most);
	put_printable(&packer, text);
	put_bytes(&packer, "", 1);
	listing->bytes += packer_span(&packer).bytes;
	listing->widths[column] = MAX(listing->widths[column], width_of(cell));
	return STATUS_OK;
}

static struct cell shortened(const char *name, size_t others)
{
	struct cell cell;
	int length = snprintf(cell.text, CELL_SIZE, "%.*s%s", MAX_NAME_BYTES, name,
			      strlen(name) > MAX_NAME_BYTES ? "..." : "");

	if (others)
		snprintf(cell.text + length, CELL_SIZE - (size_t)length, " +%zu", others);
	return cell;
}

static struct cell events_cell(const struct summary *summary)
{
	size_t count = summary->capture->events.event_count;

	return count ? shortened(summary_event_name(summary, 0), count - 1) : (struct cell){ "-" };
}

static struct cell loss_cell(const struct summary *summary)
{
	uint64_t gaps = summary->capture->gaps;
	struct cell cell = { "none" };

	if (gaps)
		snprintf(cell.text, CELL_SIZE, "%" PRIu64 " gap%s%s%s", gaps, plural(gaps),
			 summary->lost_bytes ? ", " : "",
			 summary->lost_bytes ? size_text(summary->lost_bytes).text : "");
	return cell;
}

enum status listing_add(struct listing *listing, const struct summary *summary)
{
	const struct capture *capture = summary->capture;
	struct short_text date = summary_date_text(capture),
			  size = size_text(capture->stored_bytes);
	struct short_text duration = duration_text(summary_duration_ns(summary));
	struct cell events = events_cell(summary), loss = loss_cell(summary), host;
	struct cell trigger =
		shortened(summary->trigger.note.kind ? summary->trigger.text : "-", 0);
	char folder[PATH_MAX];
	bool is_stored = capture->agent[0] && !path_parent(folder, capture->name);
	const char *row[LISTING_COLUMNS] = {
		capture->agent[0] ? capture->agent : host.text,
		date.text,
		capture->has_id ? duration.text : "-",
		events.text,
		trigger.text,
		size.text,
		loss.text,
		summary_state(summary),
		is_stored ? folder : capture->name,
	};
	size_t before = listing->bytes;

	snprintf(host.text, CELL_SIZE, "(%s)",
		 capture->identity.host[0] ? capture->identity.host : "-");
	for (size_t i = 0; i < LISTING_COLUMNS; i++)
		if (add_cell(listing, i, row[i])) {
			listing->bytes = before;
			return STATUS_FAILED;
		}
	return STATUS_OK;
}

static void write_cell(const struct listing *listing, size_t column, const char *text,
		       struct writer *out)
{
	int spare = (int)(MAX(listing->widths[column], strlen(columns[column].heading)) -
			  width_of(text));

	if (column == LISTING_COLUMNS - 1) {
		write_string(out, text);
		write_string(out, "\n");
	} else if (columns[column].is_number) {
		write_format(out, "%*s%s  ", spare, "", text);
	} else {
		write_format(out, "%s%*s  ", text, spare, "");
	}
}

void listing_write(const struct listing *listing, struct writer *out)
{
	for (size_t i = 0; i < LISTING_COLUMNS; i++)
		write_cell(listing, i, columns[i].heading, out);
	for (size_t at = 0, i = 0; at < listing->bytes; at += strlen(listing->cells + at) + 1, i++)
		write_cell(listing, i % LISTING_COLUMNS, listing->cells + at, out);
}

void listing_free(struct listing *listing)
{
	free(listing->cells);
}
