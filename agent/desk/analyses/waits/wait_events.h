/* SPDX-License-Identifier: MIT */
/* Which events of a capture tell of waits, and how far they can be trusted. */
#ifndef AUXTAP_AGENT_DESK_ANALYSES_WAITS_WAIT_EVENTS_H
#define AUXTAP_AGENT_DESK_ANALYSES_WAITS_WAIT_EVENTS_H

#include "agent/desk/analyses/waits/wait.h"
#include "agent/desk/decode/event_decoder.h"

enum wait_event_kind {
	EVENT_OTHER,
	EVENT_SWITCH,
	EVENT_WAKING, /* In the waker's context, before a CPU is chosen. */
	EVENT_WAKEUP, /* Afterwards, and often on that CPU. */
	EVENT_BIRTH,
	EVENT_MIGRATION,
	EVENT_FILE_LOCK,
	EVENT_CALL,
	EVENT_RETURN,
};

/* The subject of a switch is the task that leaves. Its id, name and priority stand together. */
enum wait_field {
	FIELD_TID,
	FIELD_NAME,
	FIELD_PRIORITY,
	FIELD_NEXT_TID,
	FIELD_NEXT_NAME,
	FIELD_NEXT_PRIORITY,
	FIELD_STATE,
	FIELD_CPU,
	FIELD_DEVICE,
	FIELD_INODE,
	FIELD_LOCK_TYPE,
	FIELD_RESULT,
	FIELD_CALL,
	WAIT_FIELDS,
};

struct wait_event {
	enum wait_event_kind kind;
	const struct event_field *fields[WAIT_FIELDS];
	const char *call; /* If the event is about one call alone. */
};

struct wait_events {
	struct wait_event *of_type;
	bool has_switches; /* Every time that a traced task left a CPU. */
	bool has_wakings;  /* Every time that one was woken. */
	bool has_migrations, has_file_locks, has_lock_calls;
	bool has_all_tasks; /* Otherwise it is seldom seen when a task runs again. */
};

/* Call it at the first sample or later. Returns false if memory runs out. */
bool wait_events_find(struct wait_events *events, const struct event_decoder *decoder);
void wait_events_free(struct wait_events *events);

/* Returns 0 if the sample lacks the field. */
uint64_t wait_field_number(const struct event_item *item, const struct wait_event *event,
			   enum wait_field field);
/* Takes FIELD_TID or FIELD_NEXT_TID. */
struct task_label wait_field_task(const struct event_item *item, const struct wait_event *event,
				  enum wait_field tid);
/* The state in which a task left the CPU, as ps shows it. */
char wait_field_state(const struct event_item *item, const struct wait_event *event);

#endif
