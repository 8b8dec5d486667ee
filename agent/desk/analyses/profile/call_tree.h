/* SPDX-License-Identifier: MIT */
/*
 * Adds up samples by their stacks. Each event has a root, with the tasks below it, and then the
 * functions from the outermost caller inwards. Its size follows the distinct stacks alone.
 */
#ifndef AUXTAP_AGENT_DESK_ANALYSES_PROFILE_CALL_TREE_H
#define AUXTAP_AGENT_DESK_ANALYSES_PROFILE_CALL_TREE_H

#include "agent/desk/base/keyed_rows.h"
#include "agent/desk/decode/event_decoder.h"

/* Past this many, a new stack keeps only its task and its sampled function. */
#define MOST_CALL_NODES ((uint32_t)15 << 20)
#define MOST_FRAMES	8192 /* No sample has room for more. */
#define NO_NODE		UINT32_MAX

struct weight {
	uint64_t samples;
	uint64_t period; /* What they stand for, such as cycles. Shares go by this, as perf's do. */
};

struct call_node {
	uint64_t key;			 /* Its parent and its label. */
	const struct function *function; /* NULL for a root and for a task. */
	struct weight own;		 /* Of the stacks that end here. */
};

struct profiled_event {
	const struct event_type *type;
	bool is_wanted;
	uint32_t root;
	struct weight total;
};

struct call_stack {
	const char *task;
	uint32_t task_number;
	struct weight weight;
	size_t depth;
	const struct function *frames[MOST_FRAMES]; /* The sampled one first. */
};

struct call_tree {
	const struct event_decoder *decoder;
	struct profiled_event *events; /* One for each of the decoder's types. */
	struct keyed_rows nodes;       /* A parent comes before its children. */
	struct keyed_rows tasks;
	uint64_t cut_samples; /* They lost their callers to the limit. */
	struct call_stack stack;
};

/*
 * Tracepoints are added up only if takes_tracepoints is set and no event that samples is selected.
 * Start from all zeros. Returns false if memory runs out. Free it either way.
 */
bool call_tree_init(struct call_tree *tree, const struct event_decoder *decoder,
		    bool takes_tracepoints);
void call_tree_free(struct call_tree *tree);

/* Takes any item, and ignores those that are no part of a profile. */
void call_tree_add(struct call_tree *tree, const struct event_item *item);
bool call_tree_out_of_memory(const struct call_tree *tree);

/* The event to show: one that measures time, or else that with the most samples. Or NULL. */
const struct profiled_event *call_tree_main_event(const struct call_tree *tree);
/* Start with *next at 0. Returns each of the event's stacks, valid until the next call, or NULL. */
const struct call_stack *call_tree_next_stack(struct call_tree *tree,
					      const struct profiled_event *event, uint32_t *next);

uint32_t call_node_parent(const struct call_node *node);
/* Nodes of one function, or of one task, have the same label. */
uint32_t call_node_label(const struct call_node *node);
/* Of any node but a root. */
const char *call_node_name(const struct call_tree *tree, const struct call_node *node);

/* Whether its periods are nanoseconds, and whether they are cycles of a CPU. */
bool event_is_clock(const struct event_type *type);
bool event_is_cycles(const struct event_type *type);
uint64_t item_period(const struct event_item *item);

static inline void weight_add(struct weight *sum, struct weight more)
{
	sum->samples += more.samples;
	sum->period += more.period;
}

#endif
