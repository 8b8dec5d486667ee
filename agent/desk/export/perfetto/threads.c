// SPDX-License-Identifier: MIT
#include "agent/desk/export/perfetto/threads.h"

#include <stdio.h>

#define NAMESPACE_IDS (IDS_PER_CAPTURE / 2)

enum {
	TREE_PROCESS = 1,
	TREE_THREAD = 2,
	PROCESS_PID = 1,
	PROCESS_COMMAND = 3,
	THREAD_TID = 1,
	THREAD_NAME = 2,
	THREAD_PID = 3,
};

struct thread {
	uint64_t tid;
	uint32_t pid;
	bool is_written;
	char name[TASK_NAME_SIZE];
};

void threads_open(struct threads *threads, struct timeline *timeline,
		  const struct event_decoder *events)
{
	*threads = (struct threads){ .timeline = timeline,
				     .rows = KEYED_ROWS(struct thread, IDS_PER_CAPTURE) };
	for (size_t i = 0; i < events->type_count; i++)
		threads->has_two_numberings |= events->tasks.in_pid_namespace &&
					       events->types[i].format &&
					       &events->types[i] != events->log_type;
}

void threads_close(struct threads *threads)
{
	keyed_rows_free(&threads->rows);
}

/* A task outside the PID namespace has none, and neither has one that has nearly exited. */
static bool has_own_ids(const struct perf_sample *sample)
{
	return sample->tid && sample->tid < NAMESPACE_IDS && sample->pid < NAMESPACE_IDS;
}

/* The machine's id of the thread that hit a tracepoint, or else 0. */
static uint32_t traced_tid(const struct event_item *item)
{
	uint32_t tid = tracepoint_tid(item);

	return item->type->format && tid < NAMESPACE_IDS ? tid : 0;
}

static struct task_ids ids_of(struct threads *threads, const struct event_item *item)
{
	const struct perf_sample *sample = &item->sample;
	uint32_t tid = traced_tid(item), first;

	if (tid && tid != sample->tid) {
		uint32_t pid = threads_process_of(threads, tid);

		/* perf does not say that it ran in a namespace, so this is the only sign of it. */
		threads->has_two_numberings |= has_own_ids(sample);
		return (struct task_ids){ pid == UNKNOWN_ID ? tid : pid, tid };
	}
	if (!has_own_ids(sample))
		return (struct task_ids){ 0, 0 };
	first = threads->has_two_numberings && !tid ? NAMESPACE_IDS : 0;
	return (struct task_ids){ first + sample->pid, first + sample->tid };
}

static void put_process(struct timeline *timeline, const struct thread *thread)
{
	char name[MACHINE_NAME_SIZE + sizeof("@") + TASK_NAME_SIZE];
	size_t mark = protobuf_begin(&timeline->packet, TREE_PROCESS);

	snprintf(name, sizeof(name), timeline->is_shared ? "%s@%s" : "%s", thread->name,
		 timeline->machine);
	/* Perfetto would take what follows a space for the command's arguments. */
	for (char *space; (space = strchr(name, ' '));)
		*space = '_';
	protobuf_number(&timeline->packet, PROCESS_PID, timeline_id(timeline, thread->pid));
	protobuf_string(&timeline->packet, PROCESS_COMMAND, name);
	protobuf_end(&timeline->packet, mark);
}

/* A process takes the name of its main thread or, until that is seen, of another. */
static void write_thread(struct threads *threads, const struct thread *thread, uint64_t time_ns)
{
	const struct thread *main_thread = keyed_rows_find(&threads->rows, thread->pid);
	struct timeline *timeline = threads->timeline;
	struct protobuf *tree = packet_begin(timeline, time_ns, PACKET_PROCESS_TREE);
	size_t mark;

	if (thread->name[0] && (main_thread == thread || !main_thread || !main_thread->is_written))
		put_process(timeline, thread);
	mark = protobuf_begin(tree, TREE_THREAD);
	protobuf_number(tree, THREAD_TID, timeline_id(timeline, (uint32_t)thread->tid));
	if (thread->name[0])
		protobuf_string(tree, THREAD_NAME, thread->name);
	protobuf_number(tree, THREAD_PID, timeline_id(timeline, thread->pid));
	protobuf_end(tree, mark);
	packet_end(timeline);
}

struct task_ids threads_take(struct threads *threads, const struct event_item *item)
{
	struct task_ids ids = ids_of(threads, item);
	struct thread *thread = ids.tid ? keyed_rows_get(&threads->rows, ids.tid) : NULL;
	const char *name = has_own_ids(&item->sample) ? item->task : NULL;

	if (!thread)
		return ids;
	if (thread->pid != ids.pid || (name && strcmp(name, thread->name))) {
		thread->pid = ids.pid;
		thread->is_written = false;
		text_copy(thread->name, sizeof(thread->name), name ? name : "");
	}
	if (item->selected && !thread->is_written) {
		write_thread(threads, thread, item->time_ns);
		thread->is_written = true;
	}
	return ids;
}

uint32_t threads_process_of(const struct threads *threads, uint32_t tid)
{
	const struct thread *thread = keyed_rows_find(&threads->rows, tid);

	return thread ? thread->pid : UNKNOWN_ID;
}
