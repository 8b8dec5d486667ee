/* SPDX-License-Identifier: MIT */
/*
 * What an address of code means. Functions and binaries stay in place until the decoder is closed,
 * so a place may be kept, and they may be compared by their pointers. Names may hold any bytes.
 */
#ifndef AUXTAP_AGENT_DESK_SYMBOLS_CODE_PLACE_H
#define AUXTAP_AGENT_DESK_SYMBOLS_CODE_PLACE_H

#include "proto/perf/perf_record.h"

#define UNKNOWN_NAME "[unknown]"

/* A file, or something like "[kernel.kallsyms]", "[ext4]", "[vdso]" or UNKNOWN_NAME. */
struct binary {
	const char *path;
	const char *name; /* The path's last part. */
	struct build_id id;
	bool in_kernel;
	uint32_t number; /* They count from 0. */
};

struct function {
	/* NULL in the one function of each binary that stands for all its code without a name. */
	const char *name;
	const struct binary *binary;
	uint32_t number; /* They count from 0, over all binaries. */
};

struct code_place {
	uint64_t address;
	const struct function *function; /* Never NULL. */
	/* From the function's start. Without a name, the offset in the file or else the address. */
	uint64_t offset;
};

/* Its name or, if it has none, its binary's in brackets, as in "[libc.so.6]". */
const char *function_label(const struct function *function);
/* Says why a binary's code may lack names, as in "not found", or is NULL if no file would help. */
const char *binary_lack(const struct binary *binary);

#endif
