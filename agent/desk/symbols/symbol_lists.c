// SPDX-License-Identifier: MIT
#include "agent/desk/symbols/symbol_lists.h"

#include <ctype.h>

#include "proto/base/text.h"

#define PAGE_BYTES 4096
/* Without CONFIG_KALLSYMS_ALL only code is listed, and no function is this long. */
#define LONGEST_FUNCTION_BYTES MIB

struct kallsyms_line {
	uint64_t address;
	bool is_code;
	struct span name, module;
};

/* A line ends at an LF or a CR, so CR LF adds an empty one. Blanks at its end are left out. */
static struct span take_line(struct cursor *text)
{
	size_t length = 0;
	struct span line;

	while (length < text->left && text->at[length] != '\n' && text->at[length] != '\r')
		length++;
	line = take_span(text, length);
	take_span(text, text->left ? 1 : 0);
	while (line.bytes && isspace(line.data[line.bytes - 1]))
		line.bytes--;
	return line;
}

/* Takes a hexadecimal number and the space after it. Returns 0 for anything else. */
static uint64_t take_hex(struct cursor *line)
{
	struct span word = take_until(line, ' ');
	uint64_t value = 0;

	for (size_t i = word.bytes > 2 && word.data[1] == 'x' ? 2 : 0; i < word.bytes; i++) {
		unsigned int digit = word.data[i] - (unsigned int)'0';
		unsigned int letter = (word.data[i] | ('a' - 'A')) - (unsigned int)'a';

		if (digit > 9 && letter > 5)
			return 0;
		value = value << 4 | (digit <= 9 ? digit : letter + 10);
	}
	return value;
}

/* Passes over hidden addresses, absolute symbols, and Arm's marks of code and data such as $x. */
static bool next_kallsyms_line(struct cursor *text, struct kallsyms_line *entry)
{
	while (text->left) {
		struct cursor line = cursor_over(take_line(text));
		uint8_t type;

		entry->address = take_hex(&line);
		type = take_u8(&line) | ('a' - 'A');
		take_u8(&line);
		entry->is_code = type == 't' || type == 'w';
		entry->name = take_until(&line, '\t');
		entry->module = take_span(&line, line.left);
		if (entry->address && type != 'a' && entry->name.bytes &&
		    entry->name.data[0] != '$')
			return true;
	}
	return false;
}

struct span kallsyms_module(struct span text, const struct symbol *symbol)
{
	const uint8_t *after = (const uint8_t *)symbol->name + symbol->name_bytes;
	struct cursor rest = { after, (size_t)(text.data + text.bytes - after), false };

	return take_u8(&rest) == '\t' ? take_line(&rest) : (struct span){ NULL, 0 };
}

static bool are_in_one_module(struct span text, const struct symbol *a, const struct symbol *b)
{
	return spans_equal(kallsyms_module(text, a), kallsyms_module(text, b));
}

/*
 * The list has no sizes, so a symbol reaches to the next. The last of a module gets only the rest
 * of its page, since code that was loaded later may lie beyond that.
 */
static void set_sizes(struct span text, struct symbol_table *table)
{
	for (size_t i = 0; i < table->count; i++) {
		struct symbol *symbol = &table->symbols[i];

		if (symbol->bytes &&
		    (i + 1 == table->count || symbol[1].start - symbol->start > symbol->bytes ||
		     !are_in_one_module(text, symbol, symbol + 1)))
			symbol->bytes = PAGE_BYTES - (uint32_t)(symbol->start % PAGE_BYTES);
	}
}

void kallsyms_read(struct span text, struct symbol_table *table)
{
	struct cursor cursor = cursor_over(text);
	struct kallsyms_line line;

	while (next_kallsyms_line(&cursor, &line)) {
		bool is_end = span_is(line.name, "_etext") || span_is(line.name, "_einittext");
		uint64_t most_bytes = line.is_code ? LONGEST_FUNCTION_BYTES : PAGE_BYTES;
		/* Of several names for one address, perf shows the last. */
		struct symbol symbol = symbol_named(line.name, line.address,
						    is_end ? 0 : most_bytes, table->count);

		symbol.is_open = true;
		symbol_table_add(table, symbol);
	}
	symbol_table_sort(table);
	set_sizes(text, table);
}

uint64_t kallsyms_address(struct span text, const char *name)
{
	struct cursor cursor = cursor_over(text);
	struct kallsyms_line line;

	while (next_kallsyms_line(&cursor, &line))
		if (!line.module.bytes && span_is(line.name, name))
			return line.address;
	return 0;
}

void jit_map_read(struct span text, struct symbol_table *table)
{
	for (struct cursor cursor = cursor_over(text); cursor.left;) {
		struct cursor line = cursor_over(take_line(&cursor));
		uint64_t start = take_hex(&line), bytes = take_hex(&line);

		if (start && bytes && line.left)
			symbol_table_add(table, symbol_named(take_span(&line, line.left), start,
							     bytes, table->count));
	}
	symbol_table_sort(table);
}
