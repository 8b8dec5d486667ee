// SPDX-License-Identifier: MIT
/* A u8 that picks a cut, and then a capture. Its slice must have just the rows that are selected.
 */
#include "agent/cli/options/selection_options.h"
#include "agent/desk/decode/event_decoder.h"
#include "agent/desk/decode/tlp_decoder.h"
#include "agent/desk/export/slice/slicer.h"
#include "proto/base/crc32c.h"
#include "tests/fuzz/readers.h"

#define TO_PERF 0x80 /* With this bit the slice is perf.data, whose rows are not compared. */

#define ONE(text)                           \
	{                                   \
		(const char *[]){ text }, 1 \
	}

/* seeds.py knows these by their places. */
static const struct selection_settings cuts[] = {
	{ .time = "2ns-300ms", .tick_ns = "1" },
	{ .entries = "1-3" },
	{ .address = "1000-" },
	{ .tasks = ONE("42,t*") },
	{ .cpus = "0" },
	{ .events = ONE("*[ce]*") },
	{ .tags = "1" },
	{ .types = ONE("completion") },
};

/* Returns a sum that does not depend on the order of the rows. */
static uint64_t sum_of_row(const uint64_t *cells, size_t bytes)
{
	return ((uint64_t)1 << 32) + crc32c(0, cells, bytes);
}

static void add_item(void *sum, const struct event_item *item)
{
	const struct perf_sample *sample = &item->sample;
	const uint64_t cells[] = { item->clock_ns, sample->ip, sample->tid, item->line.number };

	/* A slice keeps the rows of a group together, and hides those of a dummy event. */
	if (item->selected && !sample->counts.bytes && !event_is_dummy(&item->type->attr))
		*(uint64_t *)sum += sum_of_row(cells, sizeof(cells));
}

static void add_tlps(uint64_t *sum, struct tlp_decoder *tlps)
{
	while (tlp_decoder_next(tlps)) {
		const struct traced_tlp *tlp = &tlps->traced;
		const uint64_t cells[] = { tlp->entry, tlp->ticks,
					   crc32c(0, tlp->bytes, tlp->tracer->width) };

		if (tlps->selected)
			*sum += sum_of_row(cells, sizeof(cells));
	}
}

static uint64_t sum_of_rows(struct memory_file *file, const struct selection *selection)
{
	struct event_decoder *events = calloc(1, sizeof(*events));
	struct reader *reader = memory_file_read(file);
	struct tlp_decoder *tlps;
	struct piece piece;
	uint64_t sum = 0;

	assert(reader);
	assert(!event_decoder_open(events, reader_capture(reader), selection, add_item, &sum));
	assert(!tlp_decoder_open(&tlps, reader_capture(reader), selection));
	while (reader_next(reader, &piece)) {
		event_decoder_take(events, &piece);
		if (capture_has_pcie_trace(reader_capture(reader)) &&
		    !tlp_decoder_take(tlps, &piece))
			add_tlps(&sum, tlps);
	}
	event_decoder_flush(events);
	tlp_decoder_close(tlps);
	event_decoder_close(events);
	free(events);
	reader_close(reader);
	return sum;
}

void fuzz(struct span input)
{
	struct cursor cursor = cursor_over(input);
	uint8_t choice = take_u8(&cursor);
	struct selection_settings cut = cuts[choice % ARRAY_SIZE(cuts)];
	struct memory_file whole, slice;
	struct reader *reader;

	memory_file_open(&whole, take_span(&cursor, cursor.left));
	memory_file_open_as_stdout(&slice);
	reader = memory_file_read(&whole);
	if (reader && !selection_settle(&cut, reader_capture(reader)) &&
	    !write_slice(reader, choice & TO_PERF ? &perf_export : &axt_export, &cut.selection) &&
	    !(choice & TO_PERF)) {
		assert(sum_of_rows(&slice, &everything) == sum_of_rows(&whole, &cut.selection));
		read_once(&slice, write_report);
	}
	reader_close(reader);
	memory_file_close(&slice);
	memory_file_close(&whole);
}
