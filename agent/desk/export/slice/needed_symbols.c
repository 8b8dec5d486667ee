// SPDX-License-Identifier: MIT
#include "agent/desk/export/slice/needed_symbols.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "agent/desk/symbols/symbol_lists.h"
#include "proto/base/text.h"

bool needed_symbols_init(struct needed_symbols *needed, const struct capture *capture)
{
	*needed = (struct needed_symbols){ .text = description_find(&capture->description,
								    SECTION_KALLSYMS, 0) };
	kallsyms_read(needed->text, &needed->table);
	needed->is_needed = calloc(needed->table.count + 1, sizeof(bool));
	return needed->is_needed && !needed->table.out_of_memory;
}

void needed_symbols_free(struct needed_symbols *needed)
{
	symbol_table_free(&needed->table);
	free(needed->is_needed);
}

/*
 * The list has no sizes, so a symbol reaches to the next. With the lines on both sides of an
 * address, it gets the same name as from the whole list, or none if it had none.
 */
static void take_address(struct needed_symbols *needed, uint64_t address)
{
	size_t after = symbol_table_count_up_to(&needed->table, address);

	if (after && address < PERF_CONTEXT_FIRST)
		needed->is_needed[after - 1] = needed->is_needed[after] = true;
}

static void take_words(struct needed_symbols *needed, struct span words)
{
	for (size_t at = 0; at + sizeof(uint64_t) <= words.bytes; at += sizeof(uint64_t))
		take_address(needed, load_le64(words.data + at));
}

void needed_symbols_take_sample(struct needed_symbols *needed, const struct event_item *item)
{
	const struct event_format *format = item->type->format;
	const struct perf_sample *sample = &item->sample;
	uint64_t value;

	if (!needed->table.count)
		return;
	take_address(needed, sample->ip);
	take_address(needed, sample->address);
	take_words(needed, sample->callchain);
	take_words(needed, sample->branches);
	for (size_t i = 0; format && i < format->field_count; i++)
		if (!tracepoint_field_number(&format->fields[i].layout, sample->raw, &value))
			take_address(needed, value);
}

void needed_symbols_take_map(struct needed_symbols *needed, const struct perf_record *record)
{
	struct cursor body = cursor_over(record->body);

	if ((record->type != PERF_RECORD_MMAP && record->type != PERF_RECORD_MMAP2) ||
	    (record->misc & PERF_RECORD_MISC_CPUMODE_MASK) != PERF_RECORD_MISC_KERNEL)
		return;
	take_u64(&body); /* The pid and the tid. */
	take_address(needed, take_u64(&body));
}

/* perf finds the kernel by these. They share their addresses, so the table may lack them. */
static void put_landmarks(struct packer *packer, struct span text)
{
	static const char *const names[] = { "_text", "_stext", "_etext", "_edata" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		uint64_t address = kallsyms_address(text, names[i]);
		struct short_text line;

		snprintf(line.text, sizeof(line.text), "%" PRIx64 " T %s\n", address, names[i]);
		if (address)
			put_bytes(packer, line.text, strlen(line.text));
	}
}

static void put_line(struct packer *packer, struct span text, const struct symbol *symbol)
{
	const uint8_t *start = (const uint8_t *)symbol->name, *end = start;

	while (start > text.data && start[-1] != '\n')
		start--;
	while (end < text.data + text.bytes && *end != '\n')
		end++;
	put_bytes(packer, start, (size_t)(end - start));
	put_u8(packer, '\n');
}

void needed_symbols_put(struct packer *packer, const void *context)
{
	const struct needed_symbols *needed = context;

	put_landmarks(packer, needed->text);
	for (size_t i = 0; i < needed->table.count; i++)
		if (needed->is_needed[i])
			put_line(packer, needed->text, &needed->table.symbols[i]);
}
