/* SPDX-License-Identifier: MIT */
/* Reads the functions of an ELF file, or of its debug information, for any of our architectures. */
#ifndef AUXTAP_AGENT_DESK_SYMBOLS_ELF_SYMBOLS_H
#define AUXTAP_AGENT_DESK_SYMBOLS_ELF_SYMBOLS_H

#include "agent/desk/symbols/symbol_table.h"
#include "proto/perf/elf_file.h"

struct elf_contents {
	struct build_id id;
	bool has_code;	  /* It is more than debug information. */
	bool has_symbols; /* It is not stripped. */
};

struct elf_contents elf_contents_of(struct span file);

/* These add to a table, whose names then point into the file. */
void elf_add_symbols(struct span file, struct symbol_table *table);
void elf_add_stubs(struct span file, struct symbol_table *table);

/* The address that the file's symbols use for an offset in it. False if no code lies there. */
bool elf_address_of_offset(struct span file, uint64_t offset, uint64_t *address);
/*
 * Debug information has lost the offsets. If a map covers all the code, this still finds what to
 * add to an offset to get its address.
 */
bool elf_bias_of_map(struct span debug, struct code_range map, uint64_t *bias);
/* Returns 0 if there is no symbol of that name. */
uint64_t elf_address_of_symbol(struct span file, const char *name);

#endif
