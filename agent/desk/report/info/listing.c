// SPDX-License-Identifier: MIT
#include "agent/desk/report/info/listing.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "agent/base/array.h"
#include "agent/desk/base/slice_info.h"
#include "agent/desk/base/wording.h"
#include "platform/fs/file.h"

#define MAX_NAME_BYTES	      40 /* Of an event or a trigger. */
#define CELL_SIZE	      128
#define TEXTS_IN_MEMORY_BYTES ((size_t)32 << 20)
#define UTF8_TAIL_MASK	      0xc0
#define UTF8_TAIL	      0x80

static const struct column {
	const char *heading;
	bool is_number;
} columns[LISTING_COLUMNS] = {
	{ "AGENT", false },  { "STARTED (UTC)", false }, { "FOR", true },
	{ "EVENTS", false }, { "TRIGGER", false },	 { "SIZE", true },
	{ "LOSS", false },   { "STATE", false },	 { "CAPTURE", false },
};

struct listing_row {
	struct rank rank;
	struct capture_id id; /* Zeros if it lies in no store. */
	uint64_t at;	      /* In the texts. */
	size_t bytes;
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
	const char *first = NULL;
	size_t count = 0;

	for (size_t i = 0; i < summary->capture->events.event_count; i++) {
		const char *name = summary_event_name(summary, i);

		if (strcmp(name, CUT_EVENT_NAME) != 0 && !count++)
			first = name;
	}
	return count ? shortened(first, count - 1) : (struct cell){ "-" };
}

static struct cell loss_cell(const struct summary *summary)
{
	uint64_t gaps = summary->capture->gaps;
	struct cell cell = { "none" };

	if (summary->is_skimmed)
		return (struct cell){ "?" };
	if (gaps)
		snprintf(cell.text, CELL_SIZE, "%" PRIu64 " gap%s%s%s", gaps, plural(gaps),
			 summary->lost_bytes ? ", " : "",
			 summary->lost_bytes ? size_text(summary->lost_bytes).text : "");
	return cell;
}

static struct cell date_cell(const struct capture *capture)
{
	struct date date = capture_date(capture);
	struct cell cell = { "-" };

	if (capture->has_id)
		snprintf(cell.text, CELL_SIZE, "%s%s", wall_text(date.wall_ns).text,
			 dating_words[date.by].mark);
	return cell;
}

static struct cell trigger_cell(const struct summary *summary)
{
	if (summary->trigger_is_unknown)
		return (struct cell){ "?" };
	return shortened(summary->trigger.note.kind ? summary->trigger.text : "-", 0);
}

static void write_cells(const struct summary *summary, struct writer *out)
{
	const struct capture *capture = summary->capture;
	struct short_text size = size_text(capture->stored_bytes);
	struct short_text duration = duration_text(summary_duration_ns(summary));
	struct cell date = date_cell(capture), events = events_cell(summary);
	struct cell trigger = trigger_cell(summary), loss = loss_cell(summary), host;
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

	snprintf(host.text, CELL_SIZE, "(%s)",
		 capture->identity.host[0] ? capture->identity.host : "-");
	for (size_t i = 0; i < LISTING_COLUMNS; i++) {
		write_printable(out, write_plain_start(out, row[i]), 0);
		write_bytes(out, "", 1);
	}
}

/* Puts a row's text into listing->text, and returns its size, or 0 if memory runs out. */
static size_t spell_row(struct listing *listing, const struct summary *summary)
{
	for (size_t needed = KIB;;) {
		struct writer out;

		if (needed > listing->text_capacity) {
			char *text = realloc(listing->text, needed);

			if (!text)
				return 0;
			listing->text = text;
			listing->text_capacity = needed;
		}
		out = writer_over(-1, listing->text, listing->text_capacity);
		if (listing->as_json)
			summary_write_brief_json(summary, &(struct json){ &out, .depth = 1 });
		else
			write_cells(summary, &out);
		if (out.position == out.buffered)
			return out.buffered;
		needed = 2 * (size_t)out.position;
	}
}

static bool make_room(struct listing *listing)
{
	struct listing_row *rows = array_with_room(listing->rows, listing->count, sizeof(*rows));

	if (rows)
		listing->rows = rows;
	return rows;
}

enum status listing_add(struct listing *listing, const struct summary *summary, const char *agent)
{
	struct date date = capture_date(summary->capture);
	size_t bytes = spell_row(listing, summary);
	const char *cell = listing->text;
	struct listing_row *row;

	if (!bytes || !make_room(listing))
		return fail("out of memory");
	for (size_t i = 0; i < LISTING_COLUMNS && !listing->as_json; i++, cell += strlen(cell) + 1)
		listing->widths[i] = MAX(listing->widths[i], width_of(cell));
	listing->datings |= 1u << date.by;
	row = &listing->rows[listing->count++];
	*row = (struct listing_row){ { agent, date.wall_ns },
				     .at = listing->texts.bytes,
				     .bytes = bytes };
	if (agent[0])
		row->id = summary->capture->identity.id;
	listing->texts.memory_bytes = TEXTS_IN_MEMORY_BYTES;
	spill_append(&listing->texts, listing->text, bytes);
	return listing->texts.failed ? STATUS_FAILED : STATUS_OK;
}

int rank_compare(struct rank a, struct rank b)
{
	int agents = a.agent == b.agent ? 0 : strcmp(a.agent, b.agent);

	if (agents)
		return a.agent[0] && b.agent[0] ? agents : -agents;
	return (a.wall_ns > b.wall_ns) - (a.wall_ns < b.wall_ns);
}

static int compare_rows(const void *left, const void *right)
{
	const struct listing_row *a = left, *b = right;
	int order = rank_compare(a->rank, b->rank);

	if (!order)
		order = memcmp(&a->id, &b->id, sizeof(a->id));
	return order ? order : (a->at > b->at) - (a->at < b->at);
}

static void write_cell(const struct listing *listing, size_t column, const char *text,
		       struct writer *out)
{
	size_t spare =
		MAX(listing->widths[column], strlen(columns[column].heading)) - width_of(text);
	bool is_last = column == LISTING_COLUMNS - 1;

	write_spaces(out, columns[column].is_number ? spare : 0);
	write_string(out, text);
	write_spaces(out, columns[column].is_number || is_last ? 0 : spare);
	write_string(out, is_last ? "\n" : "  ");
}

static void write_row(struct listing *listing, const struct listing_row *row, struct writer *out)
{
	const char *cell = listing->text;

	spill_read_at(&listing->texts, row->at, listing->text, row->bytes);
	if (listing->as_json) {
		write_string(out, row == listing->rows ? "" : ",");
		write_bytes(out, listing->text, row->bytes);
		return;
	}
	for (size_t i = 0; i < LISTING_COLUMNS; i++, cell += strlen(cell) + 1)
		write_cell(listing, i, cell, out);
}

enum status listing_write(struct listing *listing, struct writer *out)
{
	struct json json = { .out = out };

	if (listing->count)
		qsort(listing->rows, listing->count, sizeof(*listing->rows), compare_rows);
	if (listing->as_json)
		json_begin_array(&json, NULL);
	for (size_t i = 0; i < LISTING_COLUMNS && !listing->as_json; i++)
		write_cell(listing, i, columns[i].heading, out);
	for (size_t i = 0; i < listing->count && !out->error && !listing->texts.failed; i++)
		write_row(listing, &listing->rows[i], out);
	json.has_member = listing->count;
	if (listing->as_json)
		json_end_array(&json);
	for (size_t by = DATED_BY_NODE + 1; by < DATINGS && !listing->as_json; by++)
		if (listing->datings >> by & 1 && !writer_flush(out))
			say("%s after a date: %s", dating_words[by].mark, dating_words[by].meaning);
	return listing->texts.failed ? STATUS_FAILED : STATUS_OK;
}

void listing_free(struct listing *listing)
{
	free(listing->rows);
	spill_free(&listing->texts);
	free(listing->text);
}
