// SPDX-License-Identifier: MIT
#include "agent/desk/pull/assembler.h"

#include <inttypes.h>
#include <stdlib.h>

#include "agent/base/array.h"
#include "platform/base/clock.h"

#define FIRST_SLOTS  1024
#define GOLDEN_RATIO 0x9e3779b97f4a7c15u
/* One hash table finds lines and dumps. A dump goes by a number that no line has. */
#define DUMP_NUMBER ARMOUR_MAX_LINES

struct assembler_slot {
	uint32_t tag, number;
	uint32_t entry; /* An index plus one, or 0 if the slot is free. */
};

/* The slot with this key, or the free one where it belongs. */
static struct assembler_slot *slot_for(const struct assembler *assembler, uint32_t tag,
				       uint32_t number)
{
	uint64_t hash = (((uint64_t)tag << 32 | number) ^ assembler->seed) * GOLDEN_RATIO;

	for (hash = (hash ^ hash >> 32) * GOLDEN_RATIO >> 32;; hash++) {
		struct assembler_slot *slot = &assembler->slots[hash & (assembler->slot_count - 1)];

		if (!slot->entry || (slot->tag == tag && slot->number == number))
			return slot;
	}
}

static bool grow_table(struct assembler *assembler)
{
	struct assembler_slot *old = assembler->slots;
	size_t old_count = assembler->slot_count, count = MAX(2 * old_count, FIRST_SLOTS);
	struct assembler_slot *slots = calloc(count, sizeof(*slots));

	if (!slots)
		return false;
	assembler->slots = slots;
	assembler->slot_count = count;
	/* The seed varies, so that no log can be crafted to make the hashes collide. */
	assembler->seed = clock_steady_ns();
	for (size_t i = 0; i < old_count; i++)
		if (old[i].entry)
			*slot_for(assembler, old[i].tag, old[i].number) = old[i];
	free(old);
	return true;
}

static struct dump *dump_for(struct assembler *assembler, uint32_t tag)
{
	struct assembler_slot *slot = slot_for(assembler, tag, DUMP_NUMBER);

	if (!slot->entry) {
		struct dump *dumps =
			array_with_room(assembler->dumps, assembler->dump_count, sizeof(*dumps));

		if (!dumps)
			return NULL;
		assembler->dumps = dumps;
		dumps[assembler->dump_count++] = (struct dump){ .tag = tag };
		*slot = (struct assembler_slot){ tag, DUMP_NUMBER,
						 (uint32_t)assembler->dump_count };
	}
	return &assembler->dumps[slot->entry - 1];
}

static bool same_line(const struct armour_line *a, const struct armour_line *b)
{
	return a->kind == b->kind && a->count == b->count && a->in_last_block == b->in_last_block &&
	       !memcmp(a->payload, b->payload, sizeof(a->payload));
}

static void merge_duplicate(struct dump *dump, struct held_line *held,
			    const struct found_line *found)
{
	if (held->guessed && !found->guessed) {
		held->line = found->line;
		held->guessed = false;
	} else if (held->guessed == found->guessed && !held->disputed &&
		   !same_line(&held->line, &found->line)) {
		held->disputed = true;
		dump->disputed++;
	}
}

/* Returns false if memory ran out. */
static bool hold(struct assembler *assembler, const struct found_line *found)
{
	const struct armour_line *line = &found->line;
	struct assembler_slot *slot;
	struct held_line *lines;
	struct dump *dump;

	if (2 * (assembler->line_count + assembler->dump_count) >= assembler->slot_count &&
	    !grow_table(assembler))
		return false;
	dump = dump_for(assembler, line->tag);
	if (!dump)
		return false;
	slot = slot_for(assembler, line->tag, line->number);
	if (slot->entry) {
		merge_duplicate(dump, &assembler->lines[slot->entry - 1], found);
		return true;
	}
	lines = array_with_room(assembler->lines, assembler->line_count, sizeof(*lines));
	if (!lines)
		return false;
	assembler->lines = lines;
	lines[assembler->line_count] =
		(struct held_line){ *line, dump->newest, .guessed = found->guessed };
	dump->newest = (uint32_t)assembler->line_count++;
	dump->lines++;
	*slot = (struct assembler_slot){ line->tag, line->number, dump->newest + 1 };
	return true;
}

void assembler_add(void *context, const struct found_line *found)
{
	struct assembler *assembler = context;

	if (assembler->status)
		return;
	if (!hold(assembler, found))
		assembler->status = fail("out of memory after %zu lines", assembler->line_count);
	else if (assembler->line_count > ASSEMBLER_MAX_LINES)
		assembler->status = fail("the dumps have more than %" PRIu32
					 " lines in all: recover them from separate logs",
					 ASSEMBLER_MAX_LINES);
}

const struct dump *assembler_find(const struct assembler *assembler, uint32_t tag)
{
	uint32_t entry = assembler->slots ? slot_for(assembler, tag, DUMP_NUMBER)->entry : 0;

	return entry ? &assembler->dumps[entry - 1] : NULL;
}

static int by_number(const void *a, const void *b)
{
	const struct held_line *left = a, *right = b;

	return (left->line.number > right->line.number) - (left->line.number < right->line.number);
}

struct held_line *assembler_sorted(const struct assembler *assembler, const struct dump *dump)
{
	struct held_line *sorted = calloc(MAX(dump->lines, 1), sizeof(*sorted));
	uint32_t index = dump->newest;

	if (!sorted) {
		say("out of memory for a dump of %" PRIu32 " lines", dump->lines);
		return NULL;
	}
	for (size_t i = dump->lines; i--; index = sorted[i].previous)
		sorted[i] = assembler->lines[index];
	qsort(sorted, dump->lines, sizeof(*sorted), by_number);
	return sorted;
}

void assembler_free(struct assembler *assembler)
{
	free(assembler->dumps);
	free(assembler->lines);
	free(assembler->slots);
	*assembler = (struct assembler){ 0 };
}
