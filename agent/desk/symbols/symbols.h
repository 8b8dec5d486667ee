/* SPDX-License-Identifier: MIT */
/*
 * Names the code at an address. It follows a capture's maps in order of time, and reads a binary's
 * symbols only when an address in it is first asked for.
 */
#ifndef AUXTAP_AGENT_DESK_SYMBOLS_SYMBOLS_H
#define AUXTAP_AGENT_DESK_SYMBOLS_SYMBOLS_H

#include "agent/desk/symbols/code_place.h"
#include "agent/store/capture.h"
#include "proto/perf/perf_sample.h"

#define MOST_BINARIES ((uint32_t)1 << 20)

struct symbols;

/* symfs is a copy of the traced machine's files, or NULL. Returns NULL if memory runs out. */
struct symbols *symbols_open(const struct capture *capture, const char *symfs);
void symbols_close(struct symbols *symbols);

/* Takes an MMAP, MMAP2, COMM, FORK, EXIT or KSYMBOL record. */
void symbols_learn(struct symbols *symbols, const struct perf_record *record);

struct code_place symbols_in_kernel(struct symbols *symbols, uint64_t address);
struct code_place symbols_in_process(struct symbols *symbols, uint32_t pid, uint64_t address);

/* A walk over a sample's stack, from the sampled address to the outermost caller. */
struct stack_walk {
	struct symbols *symbols;
	const struct process *process, *kernel;
	struct span chain;
	uint64_t ip, context;
	bool before_ip, in_caller;
};

/* It is valid until the next record. A sample with no callchain has its own address alone. */
struct stack_walk symbols_walk(struct symbols *symbols, const struct perf_sample *sample);
/* Returns false at the end. */
bool stack_next(struct stack_walk *walk, struct code_place *place);

/* Whether some code has no name because a limit was met, or because memory ran out. */
bool symbols_overflowed(const struct symbols *symbols);
bool symbols_out_of_memory(const struct symbols *symbols);

#endif
