/* SPDX-License-Identifier: MIT */
/* A binary that the capture names, with all that has been read of it. */
#ifndef AUXTAP_AGENT_DESK_SYMBOLS_IMAGE_H
#define AUXTAP_AGENT_DESK_SYMBOLS_IMAGE_H

#include "agent/desk/symbols/symbol_table.h"
#include "proto/perf/elf_file.h"

#define KERNEL_IMAGE	 "[kernel.kallsyms]"
#define MODULE_NAME_SIZE 96

enum image_kind {
	IMAGE_NONE, /* Nothing can name its code. */
	IMAGE_FILE,
	IMAGE_VDSO, /* The one that the capture holds. */
	IMAGE_JIT,  /* A process's anonymous code. */
	IMAGE_KERNEL,
	IMAGE_MODULE,	   /* The kernel's image has its symbols. */
	IMAGE_KERNEL_CODE, /* One function that the kernel has made, such as a BPF program. */
};

enum image_state {
	IMAGE_UNREAD,
	IMAGE_READ,
	IMAGE_STRIPPED, /* It has only the symbols that it exports. */
	IMAGE_MISSING,
	IMAGE_DIFFERS,	  /* The file at its path is another build. */
	IMAGE_UNPROVEN,	  /* There is a file at its path, but nothing shows that it is the same. */
	IMAGE_DEBUG_ONLY, /* Its debug information alone does not tell where the code was mapped. */
};

struct image {
	struct binary binary;
	struct function unnamed;
	const char *label; /* What function_label() shows for unnamed. */
	enum image_kind kind;
	enum image_state state;
	struct build_id recorded_id; /* If it is empty, the binary may get that of its file. */
	/* Without a build id: a file's inode, or when a JIT's process was born. 0 if not known. */
	uint64_t stamp;
	struct code_range widest_map; /* The part of the file that it maps. */

	struct symbol_table table;
	struct span code, debug; /* Mapped files that the table points into. They may be one. */
	struct span list;	 /* Or the text of a list that the table points into. */
	char *loaded;		 /* The list's memory, if it was read from a file. */
	/*
	 * Add it to an address in the kernel to get the table's. Likewise to an offset in a file of
	 * which only the debug information was found.
	 */
	uint64_t bias;

	char texts[];
};

static inline const struct image *image_of_binary(const struct binary *binary)
{
	return (const struct image *)binary;
}

#endif
