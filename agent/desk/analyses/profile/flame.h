/* SPDX-License-Identifier: MIT */
/* The largest nodes of a call tree, for the page's flame graph. */
#ifndef AUXTAP_AGENT_DESK_ANALYSES_PROFILE_FLAME_H
#define AUXTAP_AGENT_DESK_ANALYSES_PROFILE_FLAME_H

#include "agent/base/json.h"
#include "agent/desk/analyses/profile/call_tree.h"

#define MOST_FLAME_NODES 4000

struct flame;

/* Borrows the tree. Returns NULL if memory runs out. free() frees it. */
struct flame *flame_build(const struct call_tree *tree, const struct profiled_event *event);
/* Adds "names" and "nodes" to an open object, with the largest most_nodes of them. */
void flame_write_json(const struct flame *flame, struct json *json, size_t most_nodes);

#endif
