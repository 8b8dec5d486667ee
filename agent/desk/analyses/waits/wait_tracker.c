// SPDX-License-Identifier: MIT
#include "agent/desk/analyses/waits/wait_tracker.h"

#include <stdlib.h>

#include "agent/desk/analyses/waits/file_locks.h"
#include "agent/desk/analyses/waits/wait_cause.h"
#include "agent/desk/decode/field_meaning.h"
#include "proto/base/text.h"

#define FIRST_CAPACITY 256

/* A task that has not slept this soon after a refused lock has had a signal instead. */
#define SLEEP_AFTER_LOCK_NS (10 * NS_PER_MS)
/* A task may be woken on one CPU while it is leaving another, so that its switch comes last. */
#define EARLY_WAKING_NS (200 * NS_PER_US)
/* A CPU whose first sample comes later than this just had nothing to record. */
#define LONGEST_START_NS (50 * NS_PER_MS)

struct task {
	uint64_t tid;
	uint32_t open; /* Its wait's index plus one, or 0. */

	/* These are about the time since it last began to run, and hold until the next loss. */
	uint64_t losses;
	char call[KERNEL_NAME_SIZE];		 /* The one that it is in, or empty. */
	uint64_t refused_file, refused_until_ns; /* It asked for a lock that another task has. */
	uint64_t woken_until_ns;
	bool has_waited;
};

struct task_exit {
	uint64_t sample_tid, clock_ns;
};

struct open_wait {
	struct wait wait;
	struct queueing queueing; /* The present one. */
	bool is_cpu_certain;
	bool may_be_woken;
	size_t chain_bytes;
	uint8_t chain[WAIT_MAX_FRAMES * sizeof(uint64_t)];
};

void wait_tracker_init(struct wait_tracker *tracker)
{
	tracker->tasks = KEYED_ROWS(struct task, MOST_FOLLOWED_TASKS);
	tracker->files = file_locks_table();
	tracker->exits = KEYED_ROWS(struct task_exit, MOST_FOLLOWED_TASKS);
}

void wait_tracker_free(struct wait_tracker *tracker)
{
	keyed_rows_free(&tracker->tasks);
	keyed_rows_free(&tracker->files);
	keyed_rows_free(&tracker->exits);
	free(tracker->open);
	for (size_t cpu = 0; cpu < MAX_CPUS; cpu++)
		free(tracker->cpus[cpu]);
}

/* Returns NULL for the idle task, and past the limit. The row is valid until the next call. */
static struct task *task_of(struct wait_tracker *tracker, uint32_t tid)
{
	struct task *task = tid ? keyed_rows_get(&tracker->tasks, tid) : NULL;

	tracker->out_of_memory |= tracker->tasks.out_of_memory;
	if (task && task->losses != tracker->losses)
		*task = (struct task){ .tid = tid, .losses = tracker->losses };
	return task;
}

static struct open_wait *open_wait_of(const struct wait_tracker *tracker, uint32_t tid)
{
	const struct task *task = keyed_rows_find(&tracker->tasks, tid);

	return task && task->open ? &tracker->open[task->open - 1] : NULL;
}

static void forget_wait(struct wait_tracker *tracker, struct open_wait *open)
{
	const struct open_wait *last = &tracker->open[--tracker->open_count];
	struct task *task = keyed_rows_find(&tracker->tasks, open->wait.task.tid);
	struct task *moved = keyed_rows_find(&tracker->tasks, last->wait.task.tid);

	moved->open = task->open;
	task->open = 0;
	if (open != last)
		memcpy(open, last, offsetof(struct open_wait, chain) + last->chain_bytes);
}

static bool make_room(struct wait_tracker *tracker)
{
	uint32_t capacity = MAX(2 * tracker->open_capacity, FIRST_CAPACITY);
	struct open_wait *open;

	if (tracker->open_count < tracker->open_capacity)
		return true;
	if (capacity > MOST_OPEN_WAITS)
		return false;
	open = realloc(tracker->open, capacity * sizeof(*open));
	tracker->out_of_memory |= !open;
	if (open) {
		tracker->open = open;
		tracker->open_capacity = capacity;
	}
	return open;
}

/* Begins a wait of the event's subject, which has none. Returns NULL if it cannot. */
static struct open_wait *begin_wait(struct wait_tracker *tracker, struct task *task,
				    const struct event_item *item, const struct wait_event *event)
{
	struct open_wait *open;

	if (!task || !make_room(tracker)) {
		tracker->untracked++;
		return NULL;
	}
	open = &tracker->open[tracker->open_count];
	task->open = ++tracker->open_count;
	task->has_waited = true;
	memset(open, 0, offsetof(struct open_wait, chain));
	open->wait.task = wait_field_task(item, event, FIELD_TID);
	open->wait.in_kernel_thread =
		task_is_kernel_thread(&tracker->decoder->tasks, open->wait.task.tid);
	open->wait.priority = (int32_t)wait_field_number(item, event, FIELD_PRIORITY);
	open->wait.sample_pid = open->wait.sample_tid = UNKNOWN_ID;
	open->wait.cpu = item->sample.cpu;
	open->wait.row = item->row;
	open->wait.begin_ns = tracker->now_ns;
	return open;
}

static void make_runnable(struct open_wait *open, uint32_t cpu, uint64_t time_ns)
{
	open->wait.was_woken = true;
	open->wait.woken_ns = time_ns;
	open->queueing = (struct queueing){ .cpu = cpu, .from_ns = time_ns };
}

static void end_queueing(struct open_wait *open, uint64_t time_ns)
{
	struct queueing *longest = &open->wait.queueing;

	open->queueing.until_ns = time_ns;
	if (time_ns - open->queueing.from_ns >= longest->until_ns - longest->from_ns)
		*longest = open->queueing;
}

static void end_wait(struct wait_tracker *tracker, struct open_wait *open, uint64_t time_ns,
		     enum wait_ending ending)
{
	struct wait *wait = &open->wait;
	struct perf_sample sample = { .pid = wait->sample_pid,
				      .callchain = { open->chain, open->chain_bytes } };

	time_ns = MAX(time_ns, MAX(wait->begin_ns, open->queueing.from_ns));
	if (wait->was_woken)
		end_queueing(open, time_ns);
	else
		wait->woken_ns = time_ns;
	wait->end_ns = time_ns;
	wait->ending = ending;
	tracker->handle(tracker->context, wait, symbols_walk(tracker->decoder->symbols, &sample));
	forget_wait(tracker, open);
}

/* Where only some tasks are traced, most sleeps end without a trace. */
static bool may_end_unseen(const struct wait_tracker *tracker, const struct open_wait *open)
{
	return !tracker->events->has_all_tasks && !open->wait.was_woken && !open->may_be_woken;
}

/* The task has shown that it runs. If it was thought to wait, a switch is missing. */
static void see_running(struct wait_tracker *tracker, uint32_t tid)
{
	struct open_wait *open = open_wait_of(tracker, tid);

	if (open && may_end_unseen(tracker, open))
		end_wait(tracker, open, tracker->now_ns, WAIT_END_UNSEEN);
	else if (open)
		forget_wait(tracker, open);
}

static void note_stack(struct open_wait *open, const struct event_item *item)
{
	const struct perf_sample *sample = &item->sample;

	if (!sample->callchain.bytes)
		return;
	open->chain_bytes = MIN(sample->callchain.bytes, sizeof(open->chain));
	memcpy(open->chain, sample->callchain.data, open->chain_bytes);
	open->wait.in_kernel_thread |= !(item->type->attr.flags & ATTR_NO_USER_CHAIN) &&
				       !perf_sample_depth(sample, PERF_CONTEXT_USER);
}

static void note_refused_lock(struct wait_tracker *tracker, struct wait *wait, struct task *task)
{
	wait->on_file_lock = true;
	wait->file = file_locks_find(&tracker->files, task->refused_file);
	task->refused_until_ns = 0;
}

static void switch_out(struct wait_tracker *tracker, const struct event_item *item,
		       const struct wait_event *event, uint32_t tid)
{
	char state = wait_field_state(item, event);
	struct task *task = task_of(tracker, tid);
	struct open_wait *open;

	see_running(tracker, tid);
	if (state == 'X' || state == 'Z') {
		if (task)
			*task = (struct task){ .tid = tid };
		return;
	}
	open = begin_wait(tracker, task, item, event);
	if (!open)
		return;
	open->wait.state = state;
	if (item->fields & PERF_SAMPLE_TID) {
		open->wait.sample_pid = item->sample.pid;
		open->wait.sample_tid = item->sample.tid;
	}
	text_copy(open->wait.call, sizeof(open->wait.call), task->call);
	note_stack(open, item);
	open->may_be_woken = tracker->now_ns < task->woken_until_ns;
	task->woken_until_ns = 0;
	open->queueing.cpu = item->sample.cpu;
	open->is_cpu_certain = state == 'R';
	if (state == 'R')
		make_runnable(open, item->sample.cpu, tracker->now_ns);
	else if (tracker->now_ns < task->refused_until_ns)
		note_refused_lock(tracker, &open->wait, task);
}

static void switch_in(struct wait_tracker *tracker, uint32_t tid, uint32_t cpu)
{
	struct open_wait *open = open_wait_of(tracker, tid);

	if (!open)
		return;
	if (!open->wait.was_woken && open->may_be_woken)
		make_runnable(open, cpu, open->wait.begin_ns);
	/* If it was moved and the capture does not say when, its time belongs to neither CPU. */
	if (open->queueing.cpu != cpu)
		open->queueing.cpu = open->is_cpu_certain ? UNKNOWN_ID : cpu;
	end_wait(tracker, open, tracker->now_ns, WAIT_ENDED);
}

static void note_turns(struct wait_tracker *tracker, uint32_t cpu, struct turn ending,
		       struct turn next)
{
	if (!tracker->cpus[cpu])
		tracker->cpus[cpu] = calloc(1, sizeof(struct cpu_history));
	tracker->out_of_memory |= !tracker->cpus[cpu];
	if (tracker->cpus[cpu])
		cpu_history_switch(tracker->cpus[cpu], ending, next, tracker->since_ns);
}

/* It takes FIELD_TID or FIELD_NEXT_TID. The name and the priority follow each. */
static struct turn turn_of(const struct wait_tracker *tracker, const struct event_item *item,
			   const struct wait_event *event, enum wait_field tid)
{
	return (struct turn){ tracker->now_ns, wait_field_task(item, event, tid),
			      (int32_t)wait_field_number(item, event, tid + FIELD_PRIORITY) };
}

static void take_switch(struct wait_tracker *tracker, const struct event_item *item,
			const struct wait_event *event)
{
	struct turn ending = turn_of(tracker, item, event, FIELD_TID);
	struct turn next = turn_of(tracker, item, event, FIELD_NEXT_TID);

	if (ending.task.tid)
		switch_out(tracker, item, event, ending.task.tid);
	if (!tracker->events->has_all_tasks) {
		see_running(tracker, next.task.tid);
		return;
	}
	note_turns(tracker, item->sample.cpu, ending, next);
	switch_in(tracker, next.task.tid, item->sample.cpu);
}

/* Returns NULL if the CPU has not switched since the last loss. */
static const struct turn *present_turn(const struct wait_tracker *tracker, uint32_t cpu)
{
	const struct turn *last =
		cpu < MAX_CPUS && tracker->cpus[cpu] ? cpu_history_last(tracker->cpus[cpu]) : NULL;

	return last && last->begin_ns >= tracker->since_ns ? last : NULL;
}

/* The task in whose context a tracepoint fired. */
static struct task_label running_task(struct wait_tracker *tracker, const struct event_item *item)
{
	const struct turn *last = present_turn(tracker, item->sample.cpu);
	struct task_label task = { .tid = tracepoint_tid(item) };

	if (item->task)
		text_copy(task.name, sizeof(task.name), item->task);
	else if (last && last->task.tid == task.tid)
		task = last->task;
	return task;
}

static void note_waker(struct wait_tracker *tracker, struct wait *wait,
		       const struct event_item *item, const struct wait_event *event)
{
	bool in_interrupt = tracepoint_in_interrupt(item) || !tracepoint_tid(item);

	/* One CPU hands a wakeup to another by an interrupt, which hides the true waker. */
	if (in_interrupt && event->kind == EVENT_WAKEUP)
		return;
	wait->waker_kind = in_interrupt ? WAKER_INTERRUPT : WAKER_TASK;
	if (!in_interrupt)
		wait->waker = running_task(tracker, item);
	else if (wait->state != 'I' && wait_asleep_ns(wait) >= NS_PER_MS)
		wait->waker_handler = interrupt_handler(symbols_walk(item->symbols, &item->sample));
}

static bool is_on_cpu(const struct wait_tracker *tracker, uint32_t tid, uint32_t cpu)
{
	const struct turn *turn = present_turn(tracker, cpu);

	return turn && turn->task.tid == tid;
}

/* sched_waking fires once for a sleep, and names the CPU that the task was last on. */
static bool has_run_unseen(const struct wait_tracker *tracker, const struct open_wait *open,
			   uint32_t last_cpu)
{
	if (open->wait.was_woken && open->wait.state != 'R')
		return true;
	return last_cpu != open->queueing.cpu && open->wait.begin_ns < tracker->settled_ns;
}

/*
 * A flight window often begins in the middle of a long wait. The task has not left its CPU since
 * that CPU's samples begin, and the stack of its waker tells whether it slept for a file lock.
 */
static void note_earlier_sleep(const struct wait_tracker *tracker, struct wait *wait,
			       const struct event_item *item, uint32_t last_cpu)
{
	if (!present_turn(tracker, last_cpu) || tracepoint_in_interrupt(item) ||
	    !gives_up_file_lock(symbols_walk(item->symbols, &item->sample)))
		return;
	wait->begin_ns = MAX(tracker->since_ns, tracker->cpus[last_cpu]->first_switch_ns);
	wait->began_earlier = wait->on_file_lock = true;
	wait->state = 'S';
	wait->cpu = last_cpu;
}

static void take_waking(struct wait_tracker *tracker, const struct event_item *item,
			const struct wait_event *event)
{
	uint32_t tid = (uint32_t)wait_field_number(item, event, FIELD_TID);
	uint32_t cpu = (uint32_t)wait_field_number(item, event, FIELD_CPU);
	struct open_wait *open = open_wait_of(tracker, tid);
	struct task *task = task_of(tracker, tid);
	bool is_first_sign = task && !task->has_waited;

	if (open && event->kind == EVENT_WAKING && has_run_unseen(tracker, open, cpu)) {
		forget_wait(tracker, open);
		open = NULL;
	}
	/* A task with no open wait is still running, or has slept since before the capture. */
	if (!open && tid && tracker->events->has_all_tasks && !is_on_cpu(tracker, tid, cpu))
		open = begin_wait(tracker, task, item, event);
	else if (!open && task && event->kind == EVENT_WAKING)
		task->woken_until_ns = tracker->now_ns + EARLY_WAKING_NS;
	if (!open || open->wait.state == 'R')
		return;
	if (is_first_sign && event->kind == EVENT_WAKING)
		note_earlier_sleep(tracker, &open->wait, item, cpu);
	if (!open->wait.was_woken) {
		make_runnable(open, cpu, tracker->now_ns);
		note_waker(tracker, &open->wait, item, event);
	}
	open->queueing.cpu = cpu;
	open->is_cpu_certain = event->kind != EVENT_WAKING || tracker->events->has_migrations;
	if (!tracker->events->has_all_tasks)
		end_wait(tracker, open, tracker->now_ns, WAIT_ENDED);
}

static void take_migration(struct wait_tracker *tracker, const struct event_item *item,
			   const struct wait_event *event)
{
	struct open_wait *open =
		open_wait_of(tracker, (uint32_t)wait_field_number(item, event, FIELD_TID));

	if (!open || !open->wait.was_woken)
		return;
	end_queueing(open, tracker->now_ns);
	open->queueing.cpu = (uint32_t)wait_field_number(item, event, FIELD_CPU);
	open->queueing.from_ns = tracker->now_ns;
}

static void take_file_lock(struct wait_tracker *tracker, const struct event_item *item,
			   const struct wait_event *event)
{

	struct task_label taker = running_task(tracker, item);
	struct lock_attempt attempt = file_locks_take(&tracker->files, item, event, taker);
	struct task *task = task_of(tracker, taker.tid);
	struct open_wait *open = open_wait_of(tracker, taker.tid);

	/* A task that is woken asks again, which shows it even where only some are traced. */
	if (open && open->wait.on_file_lock && !tracker->events->has_all_tasks)
		end_wait(tracker, open, tracker->now_ns, WAIT_ENDED);
	see_running(tracker, taker.tid);
	tracker->out_of_memory |= tracker->files.out_of_memory;
	if (task) {
		task->refused_file = attempt.file;
		task->refused_until_ns =
			attempt.is_refused ? tracker->now_ns + SLEEP_AFTER_LOCK_NS : 0;
	}
}

static void take_call_or_return(struct wait_tracker *tracker, const struct event_item *item,
				const struct wait_event *event)
{
	struct open_wait *open = open_wait_of(tracker, tracepoint_tid(item));
	struct task *task = task_of(tracker, tracepoint_tid(item));

	/* Where only some tasks are traced, this may be the first sign that a sleep is over. */
	if (open && open->wait.state == 'S' && open->wait.call[0] && event->kind == EVENT_RETURN &&
	    !tracker->events->has_all_tasks)
		end_wait(tracker, open, tracker->now_ns, WAIT_ENDED);
	see_running(tracker, tracepoint_tid(item));
	if (!task)
		return;
	task->refused_until_ns = 0;
	if (!event->fields[FIELD_CALL] ||
	    !item_call_name(item, wait_field_number(item, event, FIELD_CALL), task->call))
		text_copy(task->call, sizeof(task->call), event->call ? event->call : "");
}

/* Until a busy CPU has its first sample, a task may have run there unseen. */
static void note_start(struct wait_tracker *tracker, const struct event_item *item,
		       const struct wait_event *event)
{
	if (!tracker->has_switched)
		tracker->first_switch_ns = tracker->now_ns;
	tracker->has_switched |= event->kind == EVENT_SWITCH;
	if (tracker->now_ns - tracker->first_switch_ns > LONGEST_START_NS ||
	    cpu_set_has(&tracker->sampled_cpus, (int)item->sample.cpu))
		return;
	cpu_set_add(&tracker->sampled_cpus, (int)item->sample.cpu);
	if (tracepoint_tid(item))
		tracker->settled_ns = tracker->now_ns;
}

void wait_tracker_take(struct wait_tracker *tracker, const struct event_item *item,
		       const struct wait_event *event)
{
	if (item->time_ns < tracker->since_ns || item->sample.cpu >= MAX_CPUS)
		return;
	tracker->now_ns = MAX(tracker->now_ns, item->time_ns);
	if (!item->sample.raw.bytes)
		return;
	note_start(tracker, item, event);
	switch (event->kind) {
	case EVENT_SWITCH:
		take_switch(tracker, item, event);
		break;
	case EVENT_WAKING:
	case EVENT_WAKEUP:
	case EVENT_BIRTH:
		see_running(tracker, tracepoint_tid(item));
		if (tracker->has_switched)
			take_waking(tracker, item, event);
		break;
	case EVENT_MIGRATION:
		take_migration(tracker, item, event);
		break;
	case EVENT_FILE_LOCK:
		take_file_lock(tracker, item, event);
		break;
	case EVENT_CALL:
	case EVENT_RETURN:
		take_call_or_return(tracker, item, event);
		break;
	case EVENT_OTHER:
		break;
	}
}

void wait_tracker_take_exit(struct wait_tracker *tracker, uint32_t sample_tid, uint64_t clock_ns)
{
	struct task_exit *exit = keyed_rows_get(&tracker->exits, sample_tid);

	tracker->out_of_memory |= tracker->exits.out_of_memory;
	if (exit)
		exit->clock_ns = MAX(exit->clock_ns, clock_ns);
}

/*
 * A traced task's events are closed before its last switch, so its exit may be the only sign that a
 * wait has ended.
 */
static uint64_t latest_end(const struct wait_tracker *tracker, const struct wait *wait,
			   uint64_t end_ns)
{
	const struct task_exit *exit = keyed_rows_find(&tracker->exits, wait->sample_tid);
	uint64_t start_ns = tracker->decoder->start_ns;

	return exit && exit->clock_ns >= start_ns + wait->begin_ns
		       ? MIN(end_ns, exit->clock_ns - start_ns)
		       : end_ns;
}

/* Whether the capture would have shown the end of this wait, had there been one. */
static bool is_surely_open(const struct wait_tracker *tracker, const struct open_wait *open)
{
	if (!tracker->events->has_all_tasks || open->wait.begin_ns < tracker->settled_ns)
		return false;
	if (!open->wait.state)
		return present_turn(tracker, open->queueing.cpu);
	return open->wait.was_woken || !open->may_be_woken;
}

static void end_all(struct wait_tracker *tracker, uint64_t time_ns, enum wait_ending ending)
{
	/* What a slice has cut away may show that a wait ended at once, or that it went on. */
	bool is_bounded = ending == WAIT_OPEN_AT_END &&
			  !(tracker->decoder->slice.flags & (SLICE_ENDS_EARLY | SLICE_SOME_TASKS));

	while (tracker->open_count) {
		struct open_wait *open = &tracker->open[tracker->open_count - 1];

		if (is_surely_open(tracker, open))
			end_wait(tracker, open, time_ns, ending);
		else if (is_bounded && may_end_unseen(tracker, open))
			end_wait(tracker, open, latest_end(tracker, &open->wait, time_ns),
				 WAIT_END_UNSEEN);
		else
			forget_wait(tracker, open);
	}
}

void wait_tracker_lose(struct wait_tracker *tracker, uint64_t from_ns, uint64_t until_ns)
{
	end_all(tracker, from_ns, WAIT_OPEN_AT_LOSS);
	tracker->since_ns = MAX(tracker->since_ns, until_ns);
	tracker->losses++;
	keyed_rows_free(&tracker->files);
	tracker->files = file_locks_table();
}

void wait_tracker_finish(struct wait_tracker *tracker, uint64_t end_ns)
{
	end_all(tracker, end_ns, WAIT_OPEN_AT_END);
}

struct cpu_use wait_tracker_cpu_use(const struct wait_tracker *tracker, struct queueing queueing)
{
	if (!present_turn(tracker, queueing.cpu))
		return (struct cpu_use){ 0 };
	return cpu_history_use(tracker->cpus[queueing.cpu], queueing);
}
