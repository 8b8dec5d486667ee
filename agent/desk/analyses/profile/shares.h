/* SPDX-License-Identifier: MIT */
/* One event's part of a call tree, as tables by task, by binary and by function. */
#ifndef AUXTAP_AGENT_DESK_ANALYSES_PROFILE_SHARES_H
#define AUXTAP_AGENT_DESK_ANALYSES_PROFILE_SHARES_H

#include "agent/desk/analyses/profile/call_tree.h"

enum share_table {
	SHARES_BY_TASK,
	SHARES_BY_BINARY,
	SHARES_BY_FUNCTION,
	SHARES_OF_CALLERS, /* A row for each sampled function and its direct caller. */
	SHARES_UNNAMED,	   /* The binaries that a file would give more names, callers too. */
	SHARE_TABLES,
};

struct share {
	uint64_t key;
	const char *name;
	const struct binary *binary; /* NULL for a task. */
	struct weight weight;
	uint32_t first_caller, caller_count; /* A function's rows among the callers. */
};

struct shares {
	struct keyed_rows tables[SHARE_TABLES];
};

/* Borrows the tree's names. Returns false if memory runs out. Free it either way. */
bool shares_add_up(struct shares *shares, struct call_tree *tree,
		   const struct profiled_event *event);
void shares_free(struct shares *shares);

/* Puts the largest first, by period or by samples. Callers are always in order of samples. */
void shares_sort(struct shares *shares, bool is_by_period);

static inline const struct share *shares_row(const struct shares *shares, enum share_table table,
					     size_t index)
{
	return (const struct share *)shares->tables[table].rows + index;
}

#endif
