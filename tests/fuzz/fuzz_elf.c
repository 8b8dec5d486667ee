// SPDX-License-Identifier: MIT
/* An ELF file, in which a build id, functions and PLT entries are looked for. */
#include "agent/desk/symbols/elf_symbols.h"
#include "tests/fuzz/harness.h"

static void read_symbols(struct span file)
{
	struct symbol_table table = { 0 };
	uint64_t address;

	assert(elf_contents_of(file).id.size <= PERF_BUILD_ID_BYTES);
	elf_add_symbols(file, &table);
	elf_add_stubs(file, &table);
	symbol_table_sort(&table);
	for (size_t i = 0; i < table.count; i++)
		assert_within((struct span){ (const uint8_t *)table.symbols[i].name,
					     table.symbols[i].name_bytes },
			      file);
	symbol_table_free(&table);
	elf_address_of_offset(file, 64, &address);
	elf_bias_of_map(file, (struct code_range){ 0, 4096 }, &address);
	elf_address_of_symbol(file, "main");
}

void fuzz(struct span input)
{
	struct code_range range;
	struct build_id id;

	build_id_from_elf(input, &id);
	assert(id.size <= sizeof(id.bytes));
	build_id_from_notes(input, &id);
	assert(id.size <= sizeof(id.bytes));
	elf_find_function(input, "main", &range);
	read_symbols(input);
}
