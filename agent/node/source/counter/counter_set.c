// SPDX-License-Identifier: MIT
#include "agent/node/source/counter/counter_set.h"

#include <errno.h>

#include "agent/node/plan/refusal.h"
#include "agent/node/source/perf/buffer_set.h"
#include "agent/node/source/perf/hotplug.h"
#include "platform/base/clock.h"
#include "platform/base/limits.h"
#include "platform/fs/file.h"
#include "platform/process/memory.h"

/*
 * Adds a group on one CPU or thread, whose totals start at first_total. The set is built in two
 * passes. In the first its arrays are NULL, and this only counts. Returns the size of the group.
 */
static size_t add_group(struct counter_set *set, const struct event *leader, int cpu, int tid,
			size_t first_total)
{
	size_t size = 0;

	for (const struct event *event = leader; event; event = event->next) {
		if (event->leader != leader)
			continue;
		if (set->handles) {
			struct counter_reading *total = &set->totals[first_total + size];

			total->counter = (uint32_t)event->number;
			total->cpu = cpu == ANY_CPU ? COUNTER_ANY_CPU : (uint32_t)cpu;
			set->handles[set->handle_count + size] = (struct counter_handle){
				.event = event, .cpu = cpu, .tid = tid, .fd = -1, .total = total
			};
			set->handles[set->handle_count].group_size++;
		}
		size++;
		if (!(leader->attr.read_format & PERF_FORMAT_GROUP))
			break;
	}
	set->handle_count += size;
	return size;
}

static void add_groups(struct counter_set *set, const int *tids, size_t tid_count)
{
	set->handle_count = set->total_count = 0;
	for_each_event(event, set->plan) {
		size_t size = 0;

		if (event->leader != event)
			continue;
		if (event_follows_tasks(set->plan, event)) {
			for (size_t i = 0; i < tid_count; i++)
				size = add_group(set, event, ANY_CPU, tids[i], set->total_count);
			set->total_count += size;
			continue;
		}
		for_each_cpu(cpu, &event->cpus)
			set->total_count += add_group(set, event, cpu, ANY_TASK, set->total_count);
	}
}

size_t counter_set_bytes(const struct counter_set *set)
{
	return set->total_count * sizeof(*set->totals) + set->handle_count * sizeof(*set->handles);
}

static enum status lay_out(struct counter_set *set, const int *tids, size_t tid_count)
{
	add_groups(set, tids, tid_count);
	if (!set->handle_count)
		return fail("the processes to trace have ended");
	if (set->handle_count > COUNTER_SET_MAX_HANDLES)
		return misuse(
			"--counter: one descriptor for each counter and CPU or thread makes %zu, which passes the limit of %d",
			set->handle_count, COUNTER_SET_MAX_HANDLES);
	set->totals = memory_reserve(counter_set_bytes(set));
	if (!set->totals)
		return fail("out of memory");
	set->handles = (void *)(set->totals + set->total_count);
	add_groups(set, tids, tid_count);
	return STATUS_OK;
}

enum status counter_set_build(struct counter_set *set, const struct plan *counters)
{
	struct buffer_set threads = { 0 };
	enum status status = buffer_set_list_threads(&threads, counters->settings, true);

	*set = (struct counter_set){ .plan = counters };
	if (!status)
		status = lay_out(set, threads.tids, threads.tid_count);
	buffer_set_free(&threads);
	return status;
}

static void close_group(struct counter_handle *leader)
{
	for (size_t i = leader->group_size; i--;) {
		file_close(&leader[i].fd);
		leader[i].last = (struct perf_count){ 0 };
	}
}

/* After an error the group is closed, and *refused is the event that the kernel did not take. */
static int open_group(struct counter_handle *leader, const struct event **refused)
{
	for (struct counter_handle *handle = leader; handle < leader + leader->group_size;
	     handle++) {
		int fd = perf_event_open(&handle->event->attr, handle->tid, handle->cpu,
					 handle == leader ? NO_GROUP : leader->fd);

		if (fd < 0) {
			*refused = handle->event;
			close_group(leader);
			return fd;
		}
		handle->fd = fd;
	}
	return 0;
}

static enum status open_groups(struct counter_set *set)
{
	bool opened = false;

	raise_descriptor_limit();
	for_each_counter_group(leader, set) {
		const struct event *refused = NULL;
		unsigned int tries = 0;
		int error;

		do
			error = open_group(leader, &refused);
		while (error && refusal_may_pass(set->plan, refused, error, ++tries));
		/* A thread may have ended since it was listed. */
		if (error && error != -ESRCH)
			return explain_refusal(set->plan, refused, STEP_OPEN, error);
		opened |= !error;
	}
	return opened ? STATUS_OK : fail("the processes to trace have ended");
}

/* As with buffers, a thread that starts meanwhile makes it begin again from a new list. */
enum status counter_set_open(struct counter_set *set, const struct plan *counters)
{
	uint64_t deadline_ns = clock_steady_ns() + REOPEN_FOR_NS;
	enum status status;
	bool again = false;

	do {
		struct buffer_set threads = { 0 };

		counter_set_free(set);
		set->plan = counters;
		status = buffer_set_list_threads(&threads, counters->settings, !again);
		if (!status)
			status = lay_out(set, threads.tids, threads.tid_count);
		if (!status)
			status = open_groups(set);
		again = !status && buffer_set_must_reopen(&threads, counters, deadline_ns);
		buffer_set_free(&threads);
	} while (again);
	return status;
}

void counter_set_free(struct counter_set *set)
{
	for_each_counter_group(leader, set)
		close_group(leader);
	if (set->totals)
		memory_release(set->totals, counter_set_bytes(set));
	*set = (struct counter_set){ 0 };
}

int counter_group_read(struct counter_handle *leader)
{
	struct perf_count counts[PERF_MAX_GROUP_COUNTS];
	int error = leader->fd < 0 ? -ENODEV
				   : perf_event_counts(leader->fd, leader->event->attr.read_format,
						       counts, leader->group_size);

	if (error)
		return error;
	/* On a CPU the enabled time always runs, until that CPU goes offline. */
	if (leader->cpu != ANY_CPU && counts->enabled_ns &&
	    counts->enabled_ns == leader->last.enabled_ns)
		return -ENODEV;
	for (size_t i = 0; i < leader->group_size; i++) {
		struct counter_handle *handle = &leader[i];

		handle->total->value += counts[i].value - handle->last.value;
		handle->total->enabled_ns += counts[i].enabled_ns - handle->last.enabled_ns;
		handle->total->running_ns += counts[i].running_ns - handle->last.running_ns;
		handle->last = counts[i];
	}
	return 0;
}

int counter_group_restart(struct counter_handle *leader)
{
	const struct event *refused;
	int error;

	close_group(leader);
	error = hotplug_is_online(leader->cpu) ? open_group(leader, &refused) : -ENODEV;
	return error ? error : perf_event_enable(leader->fd);
}
