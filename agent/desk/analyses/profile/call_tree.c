// SPDX-License-Identifier: MIT
#include "agent/desk/analyses/profile/call_tree.h"

#include <stdio.h>
#include <stdlib.h>

#include "proto/base/text.h"

#define ALL_NODES  ((uint32_t)16 << 20)
#define MOST_TASKS ((uint32_t)1 << 20)
/* A label is a function's number or, with this bit, a task's. */
#define TASK_LABEL ((uint32_t)1 << 31)

struct task_row {
	uint64_t key;
	char name[TASK_NAME_SIZE];
};

bool event_is_clock(const struct event_type *type)
{
	return type->attr.type == PERF_TYPE_SOFTWARE &&
	       (type->attr.config == PERF_COUNT_SW_CPU_CLOCK ||
		type->attr.config == PERF_COUNT_SW_TASK_CLOCK);
}

/* On a machine with two kinds of core, the upper half of the config names the PMU. */
bool event_is_cycles(const struct event_type *type)
{
	return (type->attr.type == PERF_TYPE_HARDWARE &&
		(uint32_t)type->attr.config == PERF_COUNT_HW_CPU_CYCLES) ||
	       glob_matches("*/cycles/*", type->name) || glob_matches("*/cpu?cycles/*", type->name);
}

uint64_t item_period(const struct event_item *item)
{
	const struct perf_attr *attr = &item->type->attr;

	if (item->fields & PERF_SAMPLE_PERIOD)
		return item->sample.period;
	if (!(attr->flags & ATTR_FREQ))
		return MAX(attr->sample_period, 1);
	return event_is_clock(item->type) ? NS_PER_S / MAX(attr->sample_period, 1) : 1;
}

static bool has_code_address(const struct event_type *type)
{
	return type->selected &&
	       type->attr.sample_type & (PERF_SAMPLE_IP | PERF_SAMPLE_CALLCHAIN) &&
	       !event_is_dummy(&type->attr);
}

bool call_tree_init(struct call_tree *tree, const struct event_decoder *decoder,
		    bool takes_tracepoints)
{
	const struct event_type *types = decoder->types;

	tree->decoder = decoder;
	tree->nodes = KEYED_ROWS(struct call_node, ALL_NODES);
	tree->tasks = KEYED_ROWS(struct task_row, MOST_TASKS);
	tree->events = calloc(decoder->type_count, sizeof(*tree->events));
	if (!tree->events)
		return false;
	for (size_t i = 0; i < decoder->type_count; i++)
		if (has_code_address(&types[i]) && !event_marks_a_place(&types[i]))
			takes_tracepoints = false;
	for (size_t i = 0; i < decoder->type_count; i++)
		tree->events[i] = (struct profiled_event){
			.type = &types[i],
			.is_wanted = has_code_address(&types[i]) &&
				     (takes_tracepoints || !event_marks_a_place(&types[i])),
			.root = NO_NODE,
		};
	return true;
}

void call_tree_free(struct call_tree *tree)
{
	keyed_rows_free(&tree->nodes);
	keyed_rows_free(&tree->tasks);
	free(tree->events);
}

uint32_t call_node_parent(const struct call_node *node)
{
	return (uint32_t)(node->key >> 32);
}

uint32_t call_node_label(const struct call_node *node)
{
	return (uint32_t)node->key;
}

const char *call_node_name(const struct call_tree *tree, const struct call_node *node)
{
	const struct task_row *tasks = tree->tasks.rows;
	uint32_t number = call_node_label(node) & ~TASK_LABEL;

	if (node->function)
		return function_label(node->function);
	return number < tree->tasks.count ? tasks[number].name : UNKNOWN_NAME;
}

/* Finds a child, or adds it while there are fewer than most_nodes. Or else it returns NO_NODE. */
static uint32_t child_of(struct call_tree *tree, uint32_t parent, uint32_t label,
			 const struct function *function, uint32_t most_nodes)
{
	uint64_t key = (uint64_t)parent << 32 | label;
	struct call_node *node = keyed_rows_find(&tree->nodes, key);

	if (!node && tree->nodes.count < most_nodes && (node = keyed_rows_get(&tree->nodes, key)))
		node->function = function;
	return node ? (uint32_t)(node - (struct call_node *)tree->nodes.rows) : NO_NODE;
}

/* A thread with no name goes by its id, as in perf. */
static uint32_t task_label_of(struct call_tree *tree, const struct event_item *item)
{
	const char *name = item->task;
	char id[TASK_NAME_SIZE] = UNKNOWN_NAME;
	struct task_row *row;
	uint64_t key;

	if (!name && item->fields & PERF_SAMPLE_TID)
		snprintf(id, sizeof(id), ":%d", (int32_t)item->sample.tid);
	name = name ? name : id;
	for (key = key_of_text(name); (row = keyed_rows_find(&tree->tasks, key)); key++)
		if (!strcmp(row->name, name))
			break;
	if (!row && (row = keyed_rows_get(&tree->tasks, key)))
		text_copy(row->name, sizeof(row->name), name);
	return TASK_LABEL |
	       (row ? (uint32_t)(row - (struct task_row *)tree->tasks.rows) : MOST_TASKS);
}

/* Returns the node at which the sample's stack ends. */
static uint32_t add_stack(struct call_tree *tree, uint32_t task, const struct event_item *item)
{
	struct stack_walk walk = symbols_walk(item->symbols, &item->sample);
	const struct function **frames = tree->stack.frames;
	struct code_place place;
	uint32_t node = task;
	size_t depth = 0;

	while (depth < MOST_FRAMES && stack_next(&walk, &place))
		frames[depth++] = place.function;
	if (!depth)
		frames[depth++] = symbols_in_process(item->symbols, UINT32_MAX, 0).function;
	while (depth-- && node != NO_NODE)
		node = child_of(tree, node, frames[depth]->number, frames[depth], MOST_CALL_NODES);
	if (node != NO_NODE)
		return node;
	tree->cut_samples++;
	node = child_of(tree, task, frames[0]->number, frames[0], ALL_NODES);
	return node == NO_NODE ? task : node;
}

void call_tree_add(struct call_tree *tree, const struct event_item *item)
{
	struct profiled_event *event;
	struct weight weight;
	uint32_t index, node;

	if (item->kind != ITEM_SAMPLE || !item->selected || !item->fields)
		return;
	index = (uint32_t)(item->type - tree->decoder->types);
	event = &tree->events[index];
	if (!event->is_wanted)
		return;
	if (event->root == NO_NODE)
		event->root = child_of(tree, NO_NODE, index, NULL, ALL_NODES);
	node = event->root;
	if (node != NO_NODE)
		node = child_of(tree, node, task_label_of(tree, item), NULL, ALL_NODES);
	if (node == NO_NODE) {
		tree->cut_samples++;
		return;
	}
	node = add_stack(tree, node, item);
	weight = (struct weight){ 1, item_period(item) };
	weight_add(&((struct call_node *)tree->nodes.rows)[node].own, weight);
	weight_add(&event->total, weight);
}

bool call_tree_out_of_memory(const struct call_tree *tree)
{
	return tree->nodes.out_of_memory || tree->tasks.out_of_memory ||
	       symbols_out_of_memory(tree->decoder->symbols);
}

static bool measures_time(const struct profiled_event *event)
{
	return event_is_clock(event->type) || event_is_cycles(event->type);
}

const struct profiled_event *call_tree_main_event(const struct call_tree *tree)
{
	const struct profiled_event *best = NULL;

	for (size_t i = 0; i < tree->decoder->type_count; i++) {
		const struct profiled_event *event = &tree->events[i];

		if (!event->total.samples)
			continue;
		if (!best || measures_time(event) > measures_time(best) ||
		    (measures_time(event) == measures_time(best) &&
		     event->total.samples > best->total.samples))
			best = event;
	}
	return best;
}

const struct call_stack *call_tree_next_stack(struct call_tree *tree,
					      const struct profiled_event *event, uint32_t *next)
{
	const struct call_node *nodes = tree->nodes.rows;
	struct call_stack *stack = &tree->stack;

	while (*next < tree->nodes.count) {
		const struct call_node *node = &nodes[(*next)++];

		if (!node->own.samples)
			continue;
		stack->weight = node->own;
		for (stack->depth = 0; node->function; node = &nodes[call_node_parent(node)])
			stack->frames[stack->depth++] = node->function;
		stack->task = call_node_name(tree, node);
		stack->task_number = call_node_label(node) & ~TASK_LABEL;
		if (call_node_parent(node) == event->root)
			return stack;
	}
	return NULL;
}
