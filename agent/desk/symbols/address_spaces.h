/* SPDX-License-Identifier: MIT */
/* What code each process has mapped where, as of the last record. */
#ifndef AUXTAP_AGENT_DESK_SYMBOLS_ADDRESS_SPACES_H
#define AUXTAP_AGENT_DESK_SYMBOLS_ADDRESS_SPACES_H

#include "agent/desk/base/keyed_rows.h"

#define KERNEL_PID     UINT32_MAX
#define MOST_PROCESSES ((uint32_t)1 << 22)
#define MOST_MAPS      ((size_t)1 << 22) /* Of all living processes together. */
#define MOST_OWN_MAPS  ((size_t)1 << 16) /* Of one process. */
/* A process is still sampled while it exits, so the maps of this many outlast their end. */
#define ENDED_PROCESSES 1024

struct code_map {
	uint64_t start, end, offset;
	struct image *image; /* NULL makes a hole. */
};

/* A child shares its parent's list until either changes it. */
struct map_list {
	uint64_t version; /* It is unique to this list with these maps, and never 0. */
	size_t users, count;
	struct code_map maps[];
};

struct process {
	uint64_t pid;
	struct map_list *list; /* Or NULL. */
	uint64_t born_ns;      /* 0 if that was before the capture. */
	int64_t other_threads; /* -1 once the last has ended. */
};

struct address_spaces {
	struct keyed_rows processes;
	uint32_t ended[ENDED_PROCESSES];
	size_t ends, maps;
	uint64_t versions;
	bool overflowed, out_of_memory;
};

void address_spaces_init(struct address_spaces *spaces);
void address_spaces_free(struct address_spaces *spaces);

/* The map replaces whatever lay in its range. */
void address_spaces_map(struct address_spaces *spaces, uint32_t pid, struct code_map map);
void address_spaces_fork(struct address_spaces *spaces, uint32_t pid, uint32_t parent_pid,
			 uint64_t time_ns);
void address_spaces_exec(struct address_spaces *spaces, uint32_t pid);
void address_spaces_start_thread(struct address_spaces *spaces, uint32_t pid);
void address_spaces_end_thread(struct address_spaces *spaces, uint32_t pid);

/* These may return NULL, and the second takes it too. Results are valid until the next change. */
const struct process *address_spaces_find(const struct address_spaces *spaces, uint32_t pid);
const struct code_map *process_map_at(const struct process *process, uint64_t address);

#endif
