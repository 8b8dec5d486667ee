/* SPDX-License-Identifier: MIT */
/* Finds things in a little-endian ELF file of either width. */
#ifndef AUXTAP_PROTO_PERF_ELF_FILE_H
#define AUXTAP_PROTO_PERF_ELF_FILE_H

#include "proto/perf/perf_record.h"

/* Both leave id->size 0 if they find none. */
void build_id_from_notes(struct span notes, struct build_id *id);
/* Like the kernel, it looks no further than the file's first page, where linkers put the note. */
void build_id_from_elf(struct span file_start, struct build_id *id);

struct code_range {
	uint64_t start, bytes;
};

/* Where a function lies, as an offset in the file. Returns 0, -ENOENT or -ENOTUNIQ. */
int elf_find_function(struct span file, const char *name, struct code_range *range);

struct elf_section {
	struct span name, content; /* A file of debug information lacks the content of most. */
	uint64_t flags, offset, address, bytes;
	uint32_t type, link;
};

struct elf_segment {
	uint64_t offset, address, file_bytes, memory_bytes, alignment;
	uint32_t type, flags;
};

struct elf_symbol {
	struct span name;
	uint64_t address, bytes; /* The address is without the bit that marks Thumb code. */
	uint16_t section;
	uint8_t type, binding, visibility;
	bool is_thumb;
};

struct elf_relocation {
	uint64_t address;
	uint32_t type, symbol;
};

/* These return 0 for what is no ELF file. */
uint16_t elf_machine(struct span file);
size_t elf_word_bytes(struct span file);

/* Each reads an entry of a table, and returns false past its end. Names have no NUL. */
bool elf_section_at(struct span file, uint64_t index, struct elf_section *section);
bool elf_segment_at(struct span file, uint64_t index, struct elf_segment *segment);
bool elf_symbol_at(struct span file, const struct elf_section *table, uint64_t index,
		   struct elf_symbol *symbol);
bool elf_relocation_at(struct span file, const struct elf_section *table, uint64_t index,
		       struct elf_relocation *relocation);

/* Finds the first of this type. */
bool elf_section_of_type(struct span file, uint32_t type, struct elf_section *section);

#endif
