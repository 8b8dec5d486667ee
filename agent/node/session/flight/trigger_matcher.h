/* SPDX-License-Identifier: MIT */
/* Shows the triggers all that happens, and says when one of them fires. */
#ifndef AUXTAP_AGENT_NODE_SESSION_FLIGHT_TRIGGER_MATCHER_H
#define AUXTAP_AGENT_NODE_SESSION_FLIGHT_TRIGGER_MATCHER_H

#include "agent/node/plan/trigger.h"
#include "agent/node/session/mode.h"

struct trigger_matcher {
	struct trigger *triggers;
	void (*fire)(void *context, const struct cause *cause);
	void *context;

	struct watched_id *ids; /* Of the events that triggers watch, in order. */
	size_t id_count;
	uint32_t own_pid;
};

/* For a matcher with its first three fields set. events may be NULL. Close it either way. */
enum status trigger_matcher_open(struct trigger_matcher *matcher, const struct event *events,
				 const struct description *description);
void trigger_matcher_close(struct trigger_matcher *matcher);

/* All times are on the capture's clock. */
void trigger_matcher_start(struct trigger_matcher *matcher, uint64_t now_ns);
void trigger_matcher_see(struct trigger_matcher *matcher, const struct piece *piece,
			 uint64_t now_ns);
void trigger_matcher_see_signal(struct trigger_matcher *matcher, int number, uint64_t time_ns);
void trigger_matcher_see_exit(struct trigger_matcher *matcher, const struct child *command,
			      uint64_t time_ns);
/* Fires those that were due when the last drain began. Returns when the next one is. */
uint64_t trigger_matcher_check_time(struct trigger_matcher *matcher, uint64_t drained_ns);

#endif
