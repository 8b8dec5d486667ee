// SPDX-License-Identifier: MIT
#include "agent/desk/pull/block_walk.h"

#include <stdlib.h>

static bool same_shape(const struct armour_line *a, const struct armour_line *b)
{
	return a->kind == b->kind && a->count == b->count && a->in_last_block == b->in_last_block;
}

/*
 * If the lines disagree on the stride or on a shape, the majority wins (Boyer and Moore's
 * vote). Returns the winner's lead, and leaves *winner alone if no line tells.
 */
static size_t majority_vote(struct armour_line *winner, const struct held_line *lines, size_t count,
			    bool on_stride)
{
	size_t lead = 0;

	for (size_t i = 0; i < count; i++) {
		if ((lines[i].line.kind == ARMOUR_TELLS_STRIDE) != on_stride)
			continue;
		if (!lead)
			*winner = lines[i].line;
		lead = same_shape(&lines[i].line, winner) ? lead + 1 : lead - 1;
	}
	return lead;
}

/* It takes a row's worth of lines to set the stride, so that no stray one can. */
static uint32_t majority_stride(const struct held_line *lines, size_t count)
{
	struct armour_line winner = { .count = 1 };
	size_t lead = majority_vote(&winner, lines, count, true);

	return lead >= winner.count ? winner.count : 1;
}

static size_t table_bytes(uint32_t stride)
{
	return (size_t)ARMOUR_BLOCK_ROWS * stride * sizeof(struct armour_line *);
}

struct block_walk *block_walk_new(const struct assembler *assembler, const struct dump *dump)
{
	struct held_line *sorted = assembler_sorted(assembler, dump);
	struct block_walk *walk;
	uint32_t stride;

	if (!sorted)
		return NULL;
	stride = majority_stride(sorted, dump->lines);
	walk = malloc(sizeof(*walk) + table_bytes(stride));
	if (!walk) {
		say("out of memory");
		free(sorted);
		return NULL;
	}
	*walk = (struct block_walk){ sorted, dump->lines, .stride = stride };
	return walk;
}

void block_walk_free(struct block_walk *walk)
{
	if (walk)
		free(walk->sorted);
	free(walk);
}

static bool fits(const struct block_walk *walk, const struct armour_line *line)
{
	if (line->kind == ARMOUR_TELLS_STRIDE)
		return line->number - walk->first < block_data_lines(walk);
	return same_shape(line, &walk->shape);
}

static void place_lines(struct block_walk *walk, struct held_line *lines, size_t count,
			bool doubtful)
{
	for (size_t i = 0; i < count; i++) {
		struct armour_line *line = &lines[i].line;
		uint16_t *lacking = &walk->lacking[line->number % walk->stride];

		if ((lines[i].guessed || lines[i].disputed) == doubtful && *lacking &&
		    fits(walk, line)) {
			walk->lines[line->number - walk->first] = line;
			--*lacking;
		}
	}
}

/* Guessed and disputed lines are used only where parity is short. The frames' CRCs check them. */
bool block_walk_next(struct block_walk *walk)
{
	struct held_line *lines = walk->sorted + walk->next;
	uint32_t block_lines = ARMOUR_BLOCK_ROWS * walk->stride;
	size_t count = 0;

	if (walk->next == walk->count)
		return false;
	walk->first = lines->line.number - lines->line.number % block_lines;
	walk->end = walk->first + block_lines;
	while (walk->next + count < walk->count && lines[count].line.number < walk->end)
		count++;
	walk->next += count;
	walk->shape = (struct armour_line){ .count = ARMOUR_BLOCK_ROWS };
	majority_vote(&walk->shape, lines, count, false);
	for (uint32_t column = 0; column < walk->stride; column++)
		walk->lacking[column] = walk->shape.count;
	memset(walk->lines, 0, table_bytes(walk->stride));
	place_lines(walk, lines, count, false);
	place_lines(walk, lines, count, true);
	return true;
}

bool block_walk_is_repairable(const struct block_walk *walk)
{
	for (uint32_t column = 0; column < walk->stride; column++)
		if (walk->lacking[column])
			return false;
	return true;
}

/* Each absent data line takes over the memory of one of the parity lines that made up for it. */
static uint32_t repair_column(struct block_walk *walk, uint32_t column)
{
	uint8_t rows[ARMOUR_BLOCK_ROWS][ARMOUR_PAYLOAD_BYTES];
	struct erasure_block code = { rows[0], ARMOUR_PAYLOAD_BYTES, walk->shape.count };
	struct armour_line *spares[ARMOUR_BLOCK_ROWS];
	bool present[ARMOUR_BLOCK_ROWS] = { false };
	uint32_t spare_count = 0, repaired = 0;

	for (size_t row = 0; row < ARMOUR_BLOCK_ROWS; row++) {
		struct armour_line *line = walk->lines[row * walk->stride + column];

		if (!line)
			continue;
		memcpy(rows[armour_code_row(line, row)], line->payload, ARMOUR_PAYLOAD_BYTES);
		present[armour_code_row(line, row)] = true;
		if (row >= code.data_rows)
			spares[spare_count++] = line;
	}
	if (!spare_count || !erasure_repair(&code, present))
		return 0;
	for (size_t row = 0; repaired < spare_count; row++) {
		if (present[row])
			continue;
		memcpy(spares[repaired]->payload, rows[row], ARMOUR_PAYLOAD_BYTES);
		walk->lines[row * walk->stride + column] = spares[repaired++];
	}
	return repaired;
}

uint32_t block_walk_repair(struct block_walk *walk)
{
	uint32_t repaired = 0;

	for (uint32_t column = 0; column < walk->stride; column++)
		if (!walk->lacking[column])
			repaired += repair_column(walk, column);
	return repaired;
}
