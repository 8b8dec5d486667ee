// SPDX-License-Identifier: MIT
#include "agent/desk/analyses/profile/shares.h"

#include <stdlib.h>

typedef int comparison(const void *left, const void *right);

static void add(struct keyed_rows *table, struct share share)
{
	struct share *row = keyed_rows_get(table, share.key);

	if (!row)
		return;
	weight_add(&share.weight, row->weight);
	*row = share;
}

static void add_function(struct keyed_rows *table, uint64_t key, const struct function *function,
			 struct weight weight)
{
	add(table,
	    (struct share){ key, function_label(function), function->binary, .weight = weight });
}

static void add_binary(struct keyed_rows *table, const struct binary *binary, struct weight weight)
{
	add(table, (struct share){ binary->number, binary->name, binary, .weight = weight });
}

static void add_stack(struct shares *shares, const struct call_stack *stack)
{
	const struct function *const *frames = stack->frames;
	struct keyed_rows *tables = shares->tables;

	add(&tables[SHARES_BY_TASK],
	    (struct share){ stack->task_number, stack->task, .weight = stack->weight });
	if (!stack->depth)
		return;
	add_binary(&tables[SHARES_BY_BINARY], frames[0]->binary, stack->weight);
	add_function(&tables[SHARES_BY_FUNCTION], frames[0]->number, frames[0], stack->weight);
	if (stack->depth > 1)
		add_function(&tables[SHARES_OF_CALLERS],
			     (uint64_t)frames[0]->number << 32 | frames[1]->number, frames[1],
			     stack->weight);
	for (size_t i = 0; i < stack->depth; i++)
		if (!frames[i]->name && binary_lack(frames[i]->binary))
			add_binary(&tables[SHARES_UNNAMED], frames[i]->binary,
				   i ? (struct weight){ 0 } : stack->weight);
}

static int by_samples(const void *left, const void *right)
{
	const struct share *a = left, *b = right;
	int order;

	if (a->weight.samples != b->weight.samples)
		return a->weight.samples > b->weight.samples ? -1 : 1;
	order = strcmp(a->name, b->name);
	return order ? order : (a->key > b->key) - (a->key < b->key);
}

static int by_period(const void *left, const void *right)
{
	const struct share *a = left, *b = right;

	if (a->weight.period != b->weight.period)
		return a->weight.period > b->weight.period ? -1 : 1;
	return by_samples(a, b);
}

static int by_callee(const void *left, const void *right)
{
	const struct share *a = left, *b = right;

	if (a->key >> 32 != b->key >> 32)
		return a->key < b->key ? -1 : 1;
	return by_samples(a, b);
}

/* No row of the table may be looked up afterwards. */
static void sort(struct keyed_rows *table, comparison *compare)
{
	if (table->count)
		qsort(table->rows, table->count, table->row_bytes, compare);
}

static void link_callers(struct shares *shares)
{
	sort(&shares->tables[SHARES_OF_CALLERS], by_callee);
	for (uint32_t i = 0; i < shares->tables[SHARES_OF_CALLERS].count; i++) {
		struct share *callee =
			keyed_rows_find(&shares->tables[SHARES_BY_FUNCTION],
					shares_row(shares, SHARES_OF_CALLERS, i)->key >> 32);

		if (callee && !callee->caller_count++)
			callee->first_caller = i;
	}
}

bool shares_add_up(struct shares *shares, struct call_tree *tree,
		   const struct profiled_event *event)
{
	const struct call_stack *stack;
	bool out_of_memory = false;

	for (size_t i = 0; i < SHARE_TABLES; i++)
		shares->tables[i] = KEYED_ROWS(struct share, tree->nodes.count);
	for (uint32_t next = 0; (stack = call_tree_next_stack(tree, event, &next));)
		add_stack(shares, stack);
	link_callers(shares);
	for (size_t i = 0; i < SHARE_TABLES; i++)
		out_of_memory |= shares->tables[i].out_of_memory;
	return !out_of_memory;
}

void shares_free(struct shares *shares)
{
	for (size_t i = 0; i < SHARE_TABLES; i++)
		keyed_rows_free(&shares->tables[i]);
}

void shares_sort(struct shares *shares, bool is_by_period)
{
	for (size_t i = 0; i < SHARE_TABLES; i++)
		if (i != SHARES_OF_CALLERS)
			sort(&shares->tables[i], is_by_period ? by_period : by_samples);
}
