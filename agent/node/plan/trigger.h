/* SPDX-License-Identifier: MIT */
/* What makes a flight recorder deliver. SIGUSR2 and the command's failure always do. */
#ifndef AUXTAP_AGENT_NODE_PLAN_TRIGGER_H
#define AUXTAP_AGENT_NODE_PLAN_TRIGGER_H

#include "agent/base/message.h"
#include "proto/perf/event_syntax.h"

#define MAX_TRIGGERS 64

enum trigger_kind {
	TRIGGER_EVENT,
	TRIGGER_SILENCE,
	TRIGGER_LOG,
};

struct trigger {
	struct trigger *next;
	enum trigger_kind kind;
	const char *text;	     /* As typed. */
	char event[EVENT_TEXT_SIZE]; /* The tracepoint, or the text to look for in the log. */
	char *filter;		     /* NULL for none. */
	bool by_device;		     /* --device narrows it. */
	uint64_t silence_ns;
	size_t first_event, event_count; /* Its events in the plan. */
	uint64_t silent_at_ns; /* On the capture's clock. CLOCK_NEVER once it has fired. */
};

/* Parses text and appends it to a list, which lasts as long as the process. */
enum status trigger_add(struct trigger **list, const char *text);
/* The first trigger of a list that fires on this line of the kernel's log, or NULL. */
const struct trigger *trigger_for_line(const struct trigger *list, const char *line);

#endif
