// SPDX-License-Identifier: MIT
#include "proto/perf/etm_info.h"

struct cpu_block {
	uint64_t magic, cpu;
	uint8_t *config, *trace_id; /* The first two parameters. */
};

/* Returns a cursor over the CPUs' blocks. It is empty if the words are of another version. */
static struct cursor blocks_in(const uint8_t *words, size_t bytes)
{
	struct cursor cursor = cursor_over((struct span){ words, bytes });

	if (take_u64(&cursor) != ETM_INFO_VERSION)
		cursor.left = 0;
	take_span(&cursor, 2 * sizeof(uint64_t));
	return cursor;
}

static bool take_block(struct cursor *cursor, uint8_t *words, struct cpu_block *block)
{
	uint64_t count;

	block->magic = take_u64(cursor);
	block->cpu = take_u64(cursor);
	count = take_u64(cursor);
	if (count < 2 || count > cursor->left / sizeof(uint64_t))
		return false;
	block->config = words + (cursor->at - words);
	block->trace_id = block->config + sizeof(uint64_t);
	take_span(cursor, count * sizeof(uint64_t));
	return true;
}

void etm_info_fix_timestamps(uint8_t *words, size_t bytes)
{
	struct cursor cursor = blocks_in(words, bytes);
	struct cpu_block block;

	while (take_block(&cursor, words, &block)) {
		uint64_t config = load_le64(block.config);

		if (block.magic == ETM_MAGIC_V3 && config & ETM_CONFIG_TIMESTAMP_LEVEL)
			store_le64(block.config,
				   (config & ~ETM_CONFIG_TIMESTAMP_LEVEL) | ETM_CONFIG_TIMESTAMP);
	}
}

void etm_info_set_trace_id(uint8_t *words, size_t bytes, uint32_t cpu, uint8_t trace_id)
{
	struct cursor cursor = blocks_in(words, bytes);
	uint8_t *own = NULL, *clashing = NULL;
	struct cpu_block block;

	while (take_block(&cursor, words, &block)) {
		if (block.cpu == cpu)
			own = block.trace_id;
		else if (load_le64(block.trace_id) == trace_id)
			clashing = block.trace_id;
	}
	if (!own)
		return;
	/* perf refuses a file in which two CPUs have one id. */
	if (clashing)
		store_le64(clashing, load_le64(own));
	store_le64(own, trace_id);
}
