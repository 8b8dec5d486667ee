/* SPDX-License-Identifier: MIT */
/* Puts stacks and registers into the events of a plan. */
#ifndef AUXTAP_AGENT_NODE_PLAN_SAMPLE_FIELDS_H
#define AUXTAP_AGENT_NODE_PLAN_SAMPLE_FIELDS_H

#include "agent/node/plan/event.h"

/* For each event that writes samples. */
void sample_fields_apply(const struct sample_settings *settings, struct event *event);
/*
 * Adds Arm's vector-length register, vg, to each event that accepts it in a trial open. Fails if
 * the user named vg and an event does not accept it.
 */
enum status sample_fields_probe(struct plan *plan);

#endif
