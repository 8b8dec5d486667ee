// SPDX-License-Identifier: MIT
#include "agent/desk/analyses/profile/flame.h"

#include <stdlib.h>

/* A node with a smaller part of all samples than one in this many is never kept. */
#define SMALLEST_PART 20000

enum flame_kind {
	FLAME_TASK,
	FLAME_USER,
	FLAME_KERNEL,
};

/* Its links are places in the flame's list. The root's place, 0, stands for none. */
struct flame_node {
	uint64_t samples; /* With those of its children. */
	uint32_t index;	  /* In the tree. */
	uint32_t parent, first_child, next_sibling;
	uint32_t name; /* Names are numbered as they first appear in the list. */
};

/* The list is largest first, with parents before children, so any start of it is a tree. */
struct flame {
	const struct call_tree *tree;
	uint32_t count;
	struct flame_node nodes[];
};

static const struct call_node *source_of(const struct flame *flame, uint32_t place)
{
	return (const struct call_node *)flame->tree->nodes.rows + flame->nodes[place].index;
}

/* Gives each of the event's nodes the samples at or below it, and the other nodes 0. */
static void add_up(const struct call_tree *tree, uint32_t root, uint64_t *totals)
{
	const struct call_node *nodes = tree->nodes.rows;

	for (uint32_t i = tree->nodes.count; i--;) {
		totals[i] += nodes[i].own.samples;
		if (call_node_parent(&nodes[i]) != NO_NODE)
			totals[call_node_parent(&nodes[i])] += totals[i];
	}
	for (uint32_t i = 0; i < tree->nodes.count; i++) {
		uint32_t parent = call_node_parent(&nodes[i]);

		if (parent == NO_NODE ? i != root : !totals[parent])
			totals[i] = 0;
	}
}

static int largest_first(const void *left, const void *right)
{
	const struct flame_node *a = left, *b = right;

	if (a->samples != b->samples)
		return a->samples > b->samples ? -1 : 1;
	return a->index < b->index ? -1 : 1;
}

static struct flame *keep_largest(const struct call_tree *tree, const uint64_t *totals,
				  uint64_t floor)
{
	struct flame *flame;
	size_t count = 0;

	for (uint32_t i = 0; i < tree->nodes.count; i++)
		count += totals[i] > floor;
	flame = malloc(sizeof(*flame) + count * sizeof(*flame->nodes));
	if (!flame)
		return NULL;
	*flame = (struct flame){ .tree = tree };
	for (uint32_t i = 0; i < tree->nodes.count; i++)
		if (totals[i] > floor)
			flame->nodes[flame->count++] = (struct flame_node){ totals[i], .index = i };
	qsort(flame->nodes, flame->count, sizeof(*flame->nodes), largest_first);
	flame->count = MIN(flame->count, MOST_FLAME_NODES + 1);
	return flame;
}

/* It uses places, which has room for each node of the tree, to find the parents. */
static void link_nodes(struct flame *flame, uint64_t *places)
{
	uint32_t names = 0;

	for (uint32_t i = 0; i < flame->count; i++)
		places[flame->nodes[i].index] = i;
	for (uint32_t i = flame->count - 1; i; i--) {
		struct flame_node *node = &flame->nodes[i];

		node->parent = (uint32_t)places[call_node_parent(source_of(flame, i))];
		node->next_sibling = flame->nodes[node->parent].first_child;
		flame->nodes[node->parent].first_child = i;
	}
	for (uint32_t i = 1; i < flame->count; i++) {
		uint32_t first = 1;

		while (call_node_label(source_of(flame, first)) !=
		       call_node_label(source_of(flame, i)))
			first++;
		flame->nodes[i].name = first == i ? names++ : flame->nodes[first].name;
	}
}

struct flame *flame_build(const struct call_tree *tree, const struct profiled_event *event)
{
	uint64_t *totals = calloc(tree->nodes.count, sizeof(*totals));
	struct flame *flame;

	if (!totals)
		return NULL;
	add_up(tree, event->root, totals);
	flame = keep_largest(tree, totals, event->total.samples / SMALLEST_PART);
	if (flame)
		link_nodes(flame, totals);
	free(totals);
	return flame;
}

static void write_node(const struct flame *flame, uint32_t place, uint32_t depth, struct json *json)
{
	const struct function *function = source_of(flame, place)->function;
	enum flame_kind kind = FLAME_TASK;

	if (function)
		kind = function->binary->in_kernel ? FLAME_KERNEL : FLAME_USER;
	json_begin_array(json, NULL);
	json_number(json, NULL, depth);
	json_number(json, NULL, flame->nodes[place].name);
	json_number(json, NULL, flame->nodes[place].samples);
	json_number(json, NULL, kind);
	json_end_array(json);
}

/* Writes each node, and then all that lie below it. */
static void write_nodes(const struct flame *flame, size_t count, struct json *json)
{
	const struct flame_node *nodes = flame->nodes;
	uint32_t depth = 0;

	for (uint32_t at = nodes[0].first_child; at;) {
		if (at < count)
			write_node(flame, at, depth, json);
		if (nodes[at].first_child) {
			at = nodes[at].first_child;
			depth++;
			continue;
		}
		for (; at && !nodes[at].next_sibling; at = nodes[at].parent)
			depth--;
		at = nodes[at].next_sibling;
	}
}

void flame_write_json(const struct flame *flame, struct json *json, size_t most_nodes)
{
	size_t count = MIN(flame->count - 1, most_nodes) + 1;

	json_begin_array(json, "names");
	for (uint32_t i = 1, names = 0; i < count; i++) {
		if (flame->nodes[i].name != names)
			continue;
		json_string(json, NULL, call_node_name(flame->tree, source_of(flame, i)));
		names++;
	}
	json_end_array(json);
	json_begin_array(json, "nodes");
	write_nodes(flame, count, json);
	json_end_array(json);
}
