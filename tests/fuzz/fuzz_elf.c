// SPDX-License-Identifier: MIT
/* An ELF file, in which a build id and a function are looked for. */
#include "proto/perf/elf_file.h"
#include "tests/fuzz/harness.h"

void fuzz(struct span input)
{
	struct code_range range;
	struct build_id id;

	build_id_from_elf(input, &id);
	assert(id.size <= sizeof(id.bytes));
	build_id_from_notes(input, &id);
	assert(id.size <= sizeof(id.bytes));
	elf_find_function(input, "main", &range);
}
