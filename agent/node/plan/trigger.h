/* SPDX-License-Identifier: MIT */
/*
 * A trigger is what makes a flight recorder deliver. Each kind is one file in session/trigger/ with
 * a row, and a board's BOARD_TRIGGERS lists the rows that it carries.
 */
#ifndef AUXTAP_AGENT_NODE_PLAN_TRIGGER_H
#define AUXTAP_AGENT_NODE_PLAN_TRIGGER_H

#include "agent/node/plan/event.h"

#define MAX_TRIGGERS 64

struct child;

struct trigger {
	struct trigger *next;
	const struct trigger_row *row;
	const char *text; /* As typed. */
	const char
		*reason; /* Its row may set this before it fires, to say more than the text does. */
	void *state;	 /* The row's state_bytes, which start as zeros. */
	/* It fires at this time unless its row moves it, and then has CLOCK_NEVER again. */
	uint64_t due_ns;
};

#define for_each_trigger(each, list) \
	for (struct trigger *each = (list); (each); (each) = (each)->next)

/* A sample of an event that some trigger watches. */
struct hit {
	size_t event; /* Its place in the plan. */
	const void *buffer_owner;
	uint32_t tid;
	bool is_ours; /* A thread of this recorder made it. */
	uint64_t time_ns;
	/* If its buffer was full, any later hits in that buffer may be lost up to this time. */
	uint64_t lost_until_ns;
};

/* Any function may be NULL. Times are on the capture's clock. */
struct trigger_row {
	/* Which texts are its own: this word, or any that starts so. The longest prefix wins. */
	const char *word, *prefix;
	const char *usage; /* For messages. */
	bool always_armed; /* Under its word, whether or not the user names it. */
	bool ignores_holdoff;
	bool is_remote; /* The collector fires it, through the link. */
	size_t state_bytes;

	/* Takes what follows the prefix. */
	enum status (*parse)(struct trigger *trigger, const char *rest);
	/* Adds the events and the sources that it watches. */
	enum status (*plan)(struct trigger *trigger, struct plan *plan);
	void (*start)(struct trigger *trigger, uint64_t now_ns);

	/* Each of these returns whether the trigger fires. */
	bool (*see_hit)(struct trigger *trigger, const struct hit *hit);
	bool (*see_line)(const struct trigger *trigger, const char *line);
	bool (*see_signal)(int number); /* SIGUSR2, or SIGTERM for any that asks for the end. */
	bool (*see_exit)(const struct child *command);
	/*
	 * After each drain, which has brought all that happened until drained_ns. It may set
	 * due_ns.
	 */
	void (*check)(struct trigger *trigger, uint64_t drained_ns);
};

/* Parses text and appends it to a list, which lasts as long as the process. */
enum status trigger_add(struct trigger **list, const char *text);
/* Appends those that are always armed. */
enum status triggers_complete(struct trigger **list);
/* Says what a trigger may look like, for a row that cannot parse this one. */
enum status trigger_refuse(const char *text);

/* After the events to record. */
enum status plan_add_triggers(struct plan *plan);
/* The first trigger of a list that fires on this line of the kernel's log, or NULL. */
const struct trigger *trigger_for_line(const struct trigger *list, const char *line);

#endif
