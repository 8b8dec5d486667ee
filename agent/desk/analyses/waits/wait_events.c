// SPDX-License-Identifier: MIT
#include "agent/desk/analyses/waits/wait_events.h"

#include <stdio.h>
#include <stdlib.h>

#include "proto/base/text.h"

/* A bit above these marks preemption. Before Linux 4.14 an idle thread is D with NO_LOAD. */
#define STATE_LETTERS	      "SDTtXZPI"
#define STATE_UNINTERRUPTIBLE 0x2
#define STATE_NO_LOAD	      0x400

#define ONE_CALL_PREFIX "syscalls:sys_enter_"

struct event_row {
	const char *glob;
	enum wait_event_kind kind;
	const char *fields[WAIT_FIELDS];
};

#define WAKE_FIELDS                                               \
	{                                                         \
		"pid", "comm", "prio", [FIELD_CPU] = "target_cpu" \
	}
#define LOCK_FIELDS                                              \
	{                                                        \
		[FIELD_DEVICE] = "s_dev", "i_ino", "type", "ret" \
	}

static const struct event_row rows[] = {
	{ "sched:sched_switch",
	  EVENT_SWITCH,
	  { "prev_pid", "prev_comm", "prev_prio", "next_pid", "next_comm", "next_prio",
	    "prev_state" } },
	{ "sched:sched_waking", EVENT_WAKING, WAKE_FIELDS },
	{ "sched:sched_wakeup", EVENT_WAKEUP, WAKE_FIELDS },
	{ "sched:sched_wakeup_new", EVENT_BIRTH, WAKE_FIELDS },
	{ "sched:sched_migrate_task", EVENT_MIGRATION, { "pid", [FIELD_CPU] = "dest_cpu" } },
	{ "filelock:flock_lock_inode", EVENT_FILE_LOCK, LOCK_FIELDS },
	{ "filelock:posix_lock_inode", EVENT_FILE_LOCK, LOCK_FIELDS },
	{ "raw_syscalls:sys_enter", EVENT_CALL, { [FIELD_CALL] = "id" } },
	{ "raw_syscalls:sys_exit", EVENT_RETURN, { 0 } },
	{ ONE_CALL_PREFIX "*", EVENT_CALL, { 0 } },
	{ "syscalls:sys_exit_*", EVENT_RETURN, { 0 } },
};

/* Until Linux 6.9, a lock's type was called fl_type. */
static const struct event_field *field_of(const struct event_type *type, const char *name)
{
	const struct event_field *field = event_type_field(type, name);

	return field || strcmp(name, "type") != 0 ? field : event_type_field(type, "fl_type");
}

static struct wait_event event_of(const struct event_type *type)
{
	const struct event_row *row = rows;
	struct wait_event event = { 0 };

	while (!event_type_is(type, row->glob))
		if (++row == rows + ARRAY_SIZE(rows))
			return event;
	for (size_t i = 0; i < WAIT_FIELDS; i++) {
		event.fields[i] = row->fields[i] ? field_of(type, row->fields[i]) : NULL;
		if (row->fields[i] && !event.fields[i])
			return event;
	}
	event.kind = row->kind;
	if (starts_with(type->format->name, ONE_CALL_PREFIX))
		event.call = type->format->name + strlen(ONE_CALL_PREFIX);
	return event;
}

/* Without its return, a call would be blamed for all that the task does afterwards. */
static bool has_return(const struct wait_events *events, const struct event_decoder *decoder,
		       const char *call)
{
	char name[sizeof(decoder->types->format->name)] = "raw_syscalls:sys_exit";

	if (call)
		snprintf(name, sizeof(name), "syscalls:sys_exit_%s", call);
	for (size_t i = 0; i < decoder->type_count; i++)
		if (events->of_type[i].kind == EVENT_RETURN &&
		    !strcmp(decoder->types[i].format->name, name))
			return true;
	return false;
}

bool wait_events_find(struct wait_events *events, const struct event_decoder *decoder)
{
	const uint64_t needed = PERF_SAMPLE_TIME | PERF_SAMPLE_CPU | PERF_SAMPLE_RAW;
	bool has_waking_event = false;

	events->of_type = calloc(decoder->type_count, sizeof(*events->of_type));
	if (!events->of_type)
		return false;
	for (size_t i = 0; i < decoder->type_count; i++) {
		const struct event_type *type = &decoder->types[i];
		struct wait_event event = event_of(type);

		/* One hit that is missing would join two short waits into a long one. */
		if ((type->attr.sample_type & needed) != needed ||
		    !coverage_is_whole_for_tasks(&decoder->coverage, type))
			continue;
		/* A capture may have an event twice, and each hit must count once. */
		if (event.kind == EVENT_WAKING && has_waking_event)
			continue;
		has_waking_event |= event.kind == EVENT_WAKING;
		if (event.kind == EVENT_SWITCH) {
			if (events->has_switches || !type->selected)
				continue;
			events->has_switches = true;
			events->has_all_tasks = coverage_is_whole(&decoder->coverage, type);
		}
		events->of_type[i] = event;
		events->has_wakings |= event.kind == EVENT_WAKING || event.kind == EVENT_WAKEUP;
		events->has_migrations |= event.kind == EVENT_MIGRATION;
		events->has_file_locks |= event.kind == EVENT_FILE_LOCK;
	}
	for (struct wait_event *each = events->of_type;
	     each < events->of_type + decoder->type_count; each++) {
		if (each->kind == EVENT_CALL && !has_return(events, decoder, each->call))
			each->kind = EVENT_OTHER;
		events->has_lock_calls |=
			each->kind == EVENT_CALL && (!each->call || !strcmp(each->call, "flock"));
	}
	return true;
}

void wait_events_free(struct wait_events *events)
{
	free(events->of_type);
}

uint64_t wait_field_number(const struct event_item *item, const struct wait_event *event,
			   enum wait_field field)
{
	return field_number(item, event->fields[field]);
}

struct task_label wait_field_task(const struct event_item *item, const struct wait_event *event,
				  enum wait_field tid)
{
	struct span name =
		tracepoint_field_bytes(&event->fields[tid + FIELD_NAME]->layout, item->sample.raw);
	struct task_label task = { .tid = (uint32_t)wait_field_number(item, event, tid) };

	if (name.bytes)
		memcpy(task.name, name.data, MIN(name.bytes, sizeof(task.name) - 1));
	return task;
}

char wait_field_state(const struct event_item *item, const struct wait_event *event)
{
	uint64_t state = wait_field_number(item, event, FIELD_STATE);

	if (state & STATE_UNINTERRUPTIBLE && state & STATE_NO_LOAD)
		return 'I';
	for (size_t bit = 0; STATE_LETTERS[bit]; bit++)
		if (state >> bit & 1)
			return STATE_LETTERS[bit];
	return 'R';
}
