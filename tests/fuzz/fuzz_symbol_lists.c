// SPDX-License-Identifier: MIT
/* A text, as kallsyms and as the map that a JIT compiler writes. */
#include "agent/desk/symbols/symbol_lists.h"
#include "tests/fuzz/harness.h"

static void check(struct span text, void (*read)(struct span, struct symbol_table *))
{
	struct symbol_table table = { 0 };

	read(text, &table);
	for (size_t i = 0; i < table.count; i++) {
		const struct symbol *symbol = &table.symbols[i];

		assert_within((struct span){ (const uint8_t *)symbol->name, symbol->name_bytes },
			      text);
		assert_within(kallsyms_module(text, symbol), text);
		assert(symbol_table_find(&table, symbol->start) == (symbol->bytes ? symbol : NULL));
	}
	symbol_table_free(&table);
}

void fuzz(struct span input)
{
	check(input, kallsyms_read);
	check(input, jit_map_read);
	kallsyms_address(input, "_text");
}
