/* SPDX-License-Identifier: MIT */
/* Reads how stacks are to be taken, from --call-graph or from an event's terms. */
#ifndef AUXTAP_AGENT_NODE_PLAN_CALL_GRAPH_H
#define AUXTAP_AGENT_NODE_PLAN_CALL_GRAPH_H

#include "agent/base/message.h"
#include "agent/node/plan/sample_settings.h"
#include "proto/perf/event_syntax.h"

/*
 * Returns the registers of the kernel's architecture, which may be a 64-bit one under a 32-bit
 * auxtap. If they are unknown, it says so and returns NULL.
 */
const struct register_set *own_registers(void);

/* Takes fp[,FRAMES], dwarf[,SIZE], lbr or no. where names the text in a message. */
enum status call_graph_parse(struct sample_settings *settings, const char *where, const char *text);

bool is_call_graph_term(const char *name);
/* Lets an event's terms call-graph, stack-size and max-stack override its copy of the settings. */
enum status call_graph_apply_terms(struct sample_settings *settings, const struct event_spec *spec);

#endif
