// SPDX-License-Identifier: MIT
#include "agent/desk/symbols/symbols.h"

#include <stdlib.h>

#include "agent/desk/symbols/map_records.h"
#include "proto/pcie/ptt_layout.h"

#define CACHE_BITS 14

/* Most addresses come again and again, so their places are kept for as long as their maps stay. */
struct cached_place {
	uint64_t version;
	struct code_place place;
};

struct symbols {
	struct naming naming;
	struct cached_place cache[1 << CACHE_BITS];
};

struct symbols *symbols_open(const struct capture *capture, const char *symfs)
{
	struct symbols *symbols = calloc(1, sizeof(*symbols));

	if (!symbols ||
	    (naming_open(&symbols->naming, capture, symfs) && map_records_start(&symbols->naming)))
		return symbols;
	symbols_close(symbols);
	return NULL;
}

void symbols_close(struct symbols *symbols)
{
	if (symbols)
		naming_close(&symbols->naming);
	free(symbols);
}

void symbols_learn(struct symbols *symbols, const struct perf_record *record)
{
	map_records_take(&symbols->naming, record);
}

static const struct process *process_of(const struct symbols *symbols, uint32_t pid)
{
	return address_spaces_find(&symbols->naming.spaces, pid);
}

static inline struct code_place place_of(struct symbols *symbols, const struct process *process,
					 bool in_kernel, uint64_t address)
{
	uint64_t version = 2 * (process && process->list ? process->list->version : 0) + in_kernel;
	struct cached_place *cached =
		&symbols->cache[hash_to_bits(address ^ version << 32, CACHE_BITS)];

	if (!cached->place.function || cached->place.address != address ||
	    cached->version != version) {
		cached->version = version;
		cached->place = in_kernel ? name_in_kernel(&symbols->naming, process, address)
					  : name_in_process(&symbols->naming, process, address);
	}
	return cached->place;
}

struct code_place symbols_in_kernel(struct symbols *symbols, uint64_t address)
{
	return place_of(symbols, process_of(symbols, KERNEL_PID), true, address);
}

struct code_place symbols_in_process(struct symbols *symbols, uint32_t pid, uint64_t address)
{
	return place_of(symbols, pid == KERNEL_PID ? NULL : process_of(symbols, pid), false,
			address);
}

/* Takes the next entry of a callchain, which must have one. */
static uint64_t take_entry(struct span *chain)
{
	uint64_t entry = load_le64(chain->data);

	chain->data += sizeof(entry);
	chain->bytes -= sizeof(entry);
	return entry;
}

struct stack_walk symbols_walk(struct symbols *symbols, const struct perf_sample *sample)
{
	struct stack_walk walk = {
		.symbols = symbols,
		.process = sample->pid == KERNEL_PID ? NULL : process_of(symbols, sample->pid),
		.kernel = process_of(symbols, KERNEL_PID),
		.chain = sample->callchain,
		.ip = sample->ip,
		.context = sample->cpu_mode == PERF_RECORD_MISC_KERNEL ? PERF_CONTEXT_KERNEL
			   : sample->cpu_mode == PERF_RECORD_MISC_USER ? PERF_CONTEXT_USER
								       : 0,
		.before_ip = sample->ip,
	};
	struct span rest = walk.chain;

	/* The chain starts with the sampled address again, or with a less exact one. */
	if (walk.ip && rest.bytes >= 2 * sizeof(uint64_t) && take_entry(&rest) == walk.context &&
	    take_entry(&rest) < PERF_CONTEXT_FIRST)
		walk.chain = rest;
	return walk;
}

/* Returns 0 at the end. */
static uint64_t next_address(struct stack_walk *walk)
{
	if (walk->before_ip) {
		walk->before_ip = false;
		return walk->ip;
	}
	while (walk->chain.bytes >= sizeof(uint64_t)) {
		uint64_t entry = take_entry(&walk->chain);

		if (entry >= PERF_CONTEXT_FIRST) {
			walk->context = entry;
			walk->in_caller = false;
		} else if (entry) {
			return entry;
		}
	}
	return 0;
}

bool stack_next(struct stack_walk *walk, struct code_place *place)
{
	uint64_t address = next_address(walk);
	bool in_kernel = walk->context == PERF_CONTEXT_KERNEL;
	bool in_user = walk->context == PERF_CONTEXT_USER;
	/*
	 * A return address lies after its call, which may be the last instruction of its function.
	 * The kernel's chains also hold addresses that were interrupted, so those stay as they are.
	 */
	bool is_after_call = in_user && walk->in_caller;

	if (!address)
		return false;
	/* The code of a guest or a hypervisor is in no map. */
	*place = place_of(walk->symbols,
			  in_kernel ? walk->kernel
			  : in_user ? walk->process
				    : NULL,
			  in_kernel, address - is_after_call);
	place->address = address;
	place->offset += is_after_call;
	walk->in_caller = true;
	return true;
}

bool symbols_overflowed(const struct symbols *symbols)
{
	return symbols->naming.spaces.overflowed || symbols->naming.images.images.overflowed;
}

bool symbols_out_of_memory(const struct symbols *symbols)
{
	return symbols->naming.spaces.out_of_memory || symbols->naming.images.out_of_memory;
}
