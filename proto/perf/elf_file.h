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

#endif
