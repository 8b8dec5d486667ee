// SPDX-License-Identifier: MIT
#include "agent/desk/export/perfetto/scheduling.h"

#define SLEEPING  1
#define IDLE_NAME "swapper"

enum {
	SWITCH_PREVIOUS = 1, /* A task is three fields: its name, its id and its priority. */
	SWITCH_PREVIOUS_STATE = 4,
	SWITCH_NEXT = 5,
	WAKING_TASK = 1,
	WAKING_TARGET_CPU = 5,
};

static const struct scheduled_task idle_task;

static const struct event_type *find_whole_event(const struct event_decoder *events,
						 const char *name)
{
	struct coverage coverage = events->coverage;

	for (size_t i = 0; i < events->type_count; i++) {
		const struct event_type *type = &events->types[i];

		/* Each CPU's switches make sense without those of the others. */
		coverage.online_cpus = (uint32_t)type->id_count;
		if (type->selected && event_type_is(type, name) &&
		    type->attr.sample_type & PERF_SAMPLE_CPU && coverage_is_whole(&coverage, type))
			return type;
	}
	return NULL;
}

static struct task_fields find_fields(const struct event_type *type, const char *name,
				      const char *tid, const char *priority)
{
	return (struct task_fields){ event_type_field(type, name), event_type_field(type, tid),
				     event_type_field(type, priority) };
}

void scheduling_choose_events(struct scheduling *scheduling, const struct event_decoder *events)
{
	const struct event_type *type = find_whole_event(events, "sched:sched_switch");

	scheduling->selection = events->selection;
	scheduling->switch_type = type;
	if (!type)
		return;
	scheduling->previous = find_fields(type, "prev_comm", "prev_pid", "prev_prio");
	scheduling->next = find_fields(type, "next_comm", "next_pid", "next_prio");
	scheduling->previous_state = event_type_field(type, "prev_state");

	/* Perfetto heeds only sched_waking, so sched_wakeup stands in where that is all there is.
	 */
	type = find_whole_event(events, "sched:sched_waking");
	if (!type)
		type = find_whole_event(events, "sched:sched_wakeup");
	scheduling->waking_type = type;
	if (!type)
		return;
	scheduling->woken = find_fields(type, "comm", "pid", "prio");
	scheduling->target_cpu = event_type_field(type, "target_cpu");
}

static uint32_t read_number(const struct event_item *item, const struct event_field *field)
{
	return (uint32_t)field_number(item, field);
}

static struct scheduled_task read_task(const struct event_item *item, struct task_fields fields)
{
	struct scheduled_task task = { .tid = read_number(item, fields.tid),
				       .priority = read_number(item, fields.priority) };
	struct span name = { NULL, 0 };

	if (fields.name)
		name = tracepoint_field_bytes(&fields.name->layout, item->sample.raw);
	if (name.bytes)
		memcpy(task.name, name.data, MIN(name.bytes, sizeof(task.name) - 1));
	return task.tid < IDS_PER_CAPTURE ? task : idle_task;
}

static bool is_chosen(const struct scheduling *scheduling, const struct scheduled_task *task)
{
	return selection_has_task(scheduling->selection, task->name,
				  threads_process_of(scheduling->threads, task->tid), task->tid);
}

static void put_task(struct timeline *timeline, uint32_t field, const struct scheduled_task *task)
{
	protobuf_string(&timeline->packet, field, task->tid ? task->name : IDLE_NAME);
	protobuf_number(&timeline->packet, field + 1, timeline_id(timeline, task->tid));
	/* A deadline task's priority is -1. */
	protobuf_number(&timeline->packet, field + 2, (uint64_t)(int64_t)(int32_t)task->priority);
}

static void write_switch(struct scheduling *scheduling, uint32_t number, uint64_t time_ns,
			 uint32_t state, const struct scheduled_task *next)
{
	struct timeline *timeline = scheduling->threads->timeline;
	struct scheduled_cpu *cpu = &scheduling->cpus[number];
	struct ftrace_place place = { time_ns, number, cpu->shown.tid };
	struct ftrace_marks marks = ftrace_begin(timeline, place, FTRACE_SCHED_SWITCH);

	put_task(timeline, SWITCH_PREVIOUS, &cpu->shown);
	protobuf_number(&timeline->packet, SWITCH_PREVIOUS_STATE, state);
	put_task(timeline, SWITCH_NEXT, next);
	ftrace_end(timeline, marks);
	cpu->has_switched = true;
	cpu->shown = *next;
	cpu->shown_until_ns = time_ns;
}

/* Switches are missing. Each of the two tasks is shown for as long as samples prove that it ran. */
static void bridge_loss(struct scheduling *scheduling, struct ftrace_place place,
			const struct scheduled_task *running)
{
	const struct scheduled_cpu *cpu = &scheduling->cpus[place.cpu];
	uint64_t since_ns =
		cpu->sampled_tid == running->tid ? cpu->sampled_since_ns : place.time_ns;

	if (cpu->shown.tid)
		write_switch(scheduling, place.cpu, cpu->shown_until_ns, SLEEPING, &idle_task);
	if (running->tid)
		write_switch(scheduling, place.cpu, MAX(since_ns, cpu->shown_until_ns), 0, running);
}

static void take_switch(struct scheduling *scheduling, struct ftrace_place place,
			const struct event_item *item)
{
	struct scheduled_cpu *cpu = &scheduling->cpus[place.cpu];
	struct scheduled_task previous = read_task(item, scheduling->previous);
	struct scheduled_task next = read_task(item, scheduling->next);
	bool has_previous = is_chosen(scheduling, &previous);
	bool has_next = is_chosen(scheduling, &next);

	if (!has_previous)
		previous = idle_task;
	if (cpu->has_switched && cpu->shown.tid != previous.tid)
		bridge_loss(scheduling, place, &previous);
	cpu->shown = previous;
	if (has_previous || has_next)
		write_switch(scheduling, place.cpu, place.time_ns,
			     has_previous ? read_number(item, scheduling->previous_state) : 0,
			     has_next ? &next : &idle_task);
}

static void take_waking(struct scheduling *scheduling, struct ftrace_place place,
			const struct event_item *item)
{
	struct timeline *timeline = scheduling->threads->timeline;
	struct scheduled_task woken = read_task(item, scheduling->woken);
	uint32_t target = read_number(item, scheduling->target_cpu);
	struct ftrace_marks marks;

	if (!is_chosen(scheduling, &woken))
		return;
	marks = ftrace_begin(timeline, place, FTRACE_SCHED_WAKING);
	put_task(timeline, WAKING_TASK, &woken);
	protobuf_number(&timeline->packet, WAKING_TARGET_CPU, timeline->first_cpu + target);
	ftrace_end(timeline, marks);
}

/* All of the selection but its tasks, which are asked of each task that a sample names. */
static bool is_in_scope(const struct selection *selection, const struct event_item *item)
{
	return selection_has_cpu(selection, item->sample.cpu) && !selection->address.given &&
	       range_holds(selection->rows, item->row) &&
	       range_holds(selection->time_ns, item->time_ns);
}

bool scheduling_take(struct scheduling *scheduling, struct ftrace_place place,
		     const struct event_item *item)
{
	struct scheduled_cpu *cpu = &scheduling->cpus[place.cpu];
	bool is_switch = item->type == scheduling->switch_type;
	bool is_waking = item->type == scheduling->waking_type;

	if (!(item->fields & PERF_SAMPLE_CPU) || !is_in_scope(scheduling->selection, item))
		return false;
	if (place.tid == cpu->shown.tid)
		cpu->shown_until_ns = place.time_ns;
	if (place.tid != cpu->sampled_tid) {
		cpu->sampled_tid = place.tid;
		cpu->sampled_since_ns = place.time_ns;
	}
	if (is_switch)
		take_switch(scheduling, place, item);
	if (is_waking)
		take_waking(scheduling, place, item);
	return is_switch || is_waking;
}

void scheduling_stop(struct scheduling *scheduling, uint64_t time_ns)
{
	for (uint32_t i = 0; i < MAX_CPUS; i++)
		if (scheduling->cpus[i].shown.tid)
			write_switch(scheduling, i, time_ns, SLEEPING, &idle_task);
}
