// SPDX-License-Identifier: MIT
#include "agent/desk/pull/rebuild.h"

#include <stdlib.h>

#include "agent/desk/pull/block_walk.h"
#include "agent/store/frame_scan.h"

/* Each line that came can split a range once, and so can the end of its block. */
static enum status ranges_reserve(struct line_ranges *ranges, size_t lines)
{
	ranges->items = calloc(2 * lines + 1, sizeof(*ranges->items));
	return ranges->items ? STATUS_OK : fail("out of memory");
}

static void ranges_add(struct line_ranges *ranges, uint32_t first, uint32_t last)
{
	if (ranges->count && ranges->items[ranges->count - 1].last + 1 == first)
		ranges->items[ranges->count - 1].last = last;
	else
		ranges->items[ranges->count++] = (struct line_range){ first, last };
}

/* In each column, the first data lines that are absent, as many as it lacks for a repair. */
static void want_in_block(struct block_walk *walk, uint32_t line_count, struct line_ranges *wanted)
{
	uint32_t end = MIN(walk->first + block_data_lines(walk), line_count);

	for (uint32_t number = walk->first; number < end; number++) {
		uint16_t *lacking = &walk->lacking[number % walk->stride];

		if (*lacking && !walk->lines[number - walk->first]) {
			ranges_add(wanted, number, number);
			--*lacking;
		}
	}
}

static void want_blocks(struct block_walk *walk, uint32_t line_count, struct line_ranges *wanted)
{
	uint32_t expected = 0;

	while (block_walk_next(walk) && walk->first < line_count) {
		if (walk->first > expected)
			ranges_add(wanted, expected, walk->first - 1);
		want_in_block(walk, line_count, wanted);
		expected = walk->end;
	}
	if (expected < line_count)
		ranges_add(wanted, expected, line_count - 1);
}

enum status dump_wanted(const struct assembler *assembler, uint32_t tag, uint32_t line_count,
			struct line_ranges *wanted)
{
	const struct dump none = { .tag = tag }, *found = assembler_find(assembler, tag);
	const struct dump *dump = found ? found : &none;
	struct block_walk *walk = block_walk_new(assembler, dump);
	enum status status = STATUS_FAILED;

	*wanted = (struct line_ranges){ 0 };
	if (walk)
		status = ranges_reserve(wanted, dump->lines);
	if (!status)
		want_blocks(walk, MIN(line_count, ARMOUR_MAX_LINES), wanted);
	block_walk_free(walk);
	return status;
}

static void take_block(struct rebuilt *rebuilt, struct block_walk *walk, struct packer *data)
{
	size_t row_bytes = (size_t)walk->stride * ARMOUR_PAYLOAD_BYTES, unbroken_lines = 0;

	rebuilt->repaired_lines += block_walk_repair(walk);
	for (uint32_t i = 0; i < block_data_lines(walk); i++) {
		if (walk->lines[i])
			put_bytes(data, walk->lines[i]->payload, ARMOUR_PAYLOAD_BYTES);
		else
			ranges_add(&rebuilt->missing, walk->first + i, walk->first + i);
		unbroken_lines = walk->lines[i] ? unbroken_lines + 1 : 0;
	}
	if (walk->shape.in_last_block && unbroken_lines >= walk->stride) {
		data->bytes -= row_bytes;
		data->bytes += armour_unpadded_bytes(
			(struct span){ rebuilt->bytes + data->bytes, row_bytes });
	}
}

/* Joins the data of all blocks, and notes the lines that are missing. */
static void take_blocks(struct rebuilt *rebuilt, struct block_walk *walk, struct packer *data)
{
	uint32_t expected = 0;
	bool ended = false;

	while (block_walk_next(walk)) {
		bool whole = block_walk_is_repairable(walk);

		/* Past the end, a block must be whole to be more than a stray line. */
		if (ended && !whole)
			continue;
		if (walk->first > expected)
			ranges_add(&rebuilt->missing, expected, walk->first - 1);
		take_block(rebuilt, walk, data);
		expected = walk->end;
		ended = walk->shape.in_last_block && whole;
	}
	if (!ended && !walk->shape.in_last_block)
		ranges_add(&rebuilt->missing, expected, LINES_TO_THE_END);
}

static void keep_frames(struct rebuilt *rebuilt, size_t bytes)
{
	struct input input = { .fd = -1, .ended = true, .unread = rebuilt->bytes, .held = bytes };
	struct frame_scan scan = { .input = &input };

	for (; frame_scan_find(&scan); frame_scan_accept(&scan)) {
		memmove(rebuilt->bytes + rebuilt->byte_count, input.unread,
			frame_bytes(&scan.header));
		rebuilt->byte_count += frame_bytes(&scan.header);
		rebuilt->frames++;
	}
	rebuilt->dropped_bytes = bytes - rebuilt->byte_count;
}

enum status dump_rebuild(const struct assembler *assembler, const struct dump *dump,
			 struct rebuilt *rebuilt)
{
	struct block_walk *walk = block_walk_new(assembler, dump);
	size_t capacity = (size_t)dump->lines * ARMOUR_PAYLOAD_BYTES;
	enum status status = STATUS_FAILED;

	*rebuilt = (struct rebuilt){ .dump = *dump, .bytes = malloc(capacity) };
	if (!rebuilt->bytes)
		say("out of memory");
	else if (walk)
		status = ranges_reserve(&rebuilt->missing, dump->lines);
	if (!status) {
		struct packer data = packer_over(rebuilt->bytes, capacity);

		take_blocks(rebuilt, walk, &data);
		keep_frames(rebuilt, data.bytes);
	}
	block_walk_free(walk);
	return status;
}

void rebuilt_free(struct rebuilt *rebuilt)
{
	free(rebuilt->bytes);
	free(rebuilt->missing.items);
	*rebuilt = (struct rebuilt){ 0 };
}
