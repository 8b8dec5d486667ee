/* SPDX-License-Identifier: MIT */
/* Steps through the blocks (proto/serial/armour.h) of which a dump has lines, and repairs them. */
#ifndef AUXTAP_AGENT_DESK_PULL_BLOCK_WALK_H
#define AUXTAP_AGENT_DESK_PULL_BLOCK_WALK_H

#include "agent/desk/pull/assembler.h"

struct block_walk {
	struct held_line *sorted;
	size_t count, next;
	uint32_t stride;

	/* The current block. */
	uint32_t first, end; /* Line numbers. */
	/* Its kind, count and in_last_block. If no line tells them, every row counts as data. */
	struct armour_line shape;
	uint16_t lacking[ARMOUR_MAX_STRIDE]; /* How many more lines each column needs. */
	/* By number, from first: those that a repair uses, and NULL for the rest. */
	struct armour_line *lines[];
};

/* NULL, once reported, if memory runs out. */
struct block_walk *block_walk_new(const struct assembler *assembler, const struct dump *dump);
void block_walk_free(struct block_walk *walk);

/* Moves to the next block, and returns whether there is one. */
bool block_walk_next(struct block_walk *walk);
bool block_walk_is_repairable(const struct block_walk *walk);
/* Fills in the data lines of each column that lacks none, and returns how many it made. */
uint32_t block_walk_repair(struct block_walk *walk);

static inline uint32_t block_data_lines(const struct block_walk *walk)
{
	return walk->shape.count * walk->stride;
}

#endif
