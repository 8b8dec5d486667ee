// SPDX-License-Identifier: MIT
#include "agent/node/source/perf/buffer_set.h"

#include <stdlib.h>

#include "agent/base/board_rows.h"
#include "agent/node/plan/pmu.h"
#include "agent/node/plan/scope.h"
#include "agent/node/source/perf/locked_memory.h"
#include "platform/base/clock.h"
#include "platform/base/limits.h"
#include "platform/fs/procfs.h"
#include "platform/perf/perf_clock.h"
#include "platform/process/memory.h"
#include "proto/base/text.h"

/*
 * For a lone tracer, which writes one small record for each commit, for a trigger's rare hits, and
 * for the sideband of a CPU that is not traced.
 */
#define SMALL_DATA_BYTES ((size_t)128 << 10)
/*
 * The descriptors that a run needs besides those of the events. The larger figure leaves room for
 * any that it has inherited.
 */
#define OWN_DESCRIPTORS	  16
#define SPARE_DESCRIPTORS 64

static enum status add_tid(struct buffer_set *set, int tid)
{
	int *tids = realloc(set->tids, (set->tid_count + 1) * sizeof(*tids));

	if (!tids)
		return fail("out of memory");
	tids[set->tid_count++] = tid;
	set->tids = tids;
	return STATUS_OK;
}

/* Only tasks created later inherit an event, so each thread that exists gets its own. */
static enum status add_threads(struct buffer_set *set, int pid, bool must_exist)
{
	enum status status = STATUS_OK;
	struct folder threads;
	int tid, error = procfs_open_threads(&threads, pid);

	if (error && !procfs_shows_our_tasks()) {
		status = fail(
			"--pid: cannot list the threads of %d, because /proc does not show this PID namespace",
			pid);
		hint("mount its own: unshare --mount-proc auxtap ...");
	} else if (error && must_exist) {
		status = fail("--pid: there is no process %d", pid);
	}
	while (!status && (tid = procfs_next_thread(&threads)))
		status = add_tid(set, tid);
	folder_close(&threads);
	return status;
}

static int by_value(const void *a, const void *b)
{
	return *(const int *)a - *(const int *)b;
}

enum status buffer_set_list_threads(struct buffer_set *set, const struct plan_settings *settings,
				    bool first_time)
{
	bool by_thread = BOARD_HAS_SCOPE_OPTIONS && settings->tid_count;
	enum status status = STATUS_OK;
	size_t kept = 0;

	if (settings->scope != SCOPE_TASKS)
		return add_tid(set, settings->pid_count ? settings->pids[0] : ANY_TASK);
	for (size_t i = 0; by_thread && i < settings->tid_count && !status; i++)
		status = add_tid(set, settings->tids[i]);
	for (size_t i = 0; !by_thread && i < settings->pid_count && !status; i++)
		status = add_threads(set, settings->pids[i], first_time && !settings->user_name);
	if (status || !set->tid_count)
		return status;
	/* A process that is named twice must not be sampled twice. */
	qsort(set->tids, set->tid_count, sizeof(*set->tids), by_value);
	for (size_t i = 0; i < set->tid_count; i++)
		if (!kept || set->tids[kept - 1] != set->tids[i])
			set->tids[kept++] = set->tids[i];
	set->tid_count = kept;
	return STATUS_OK;
}

static bool writes_little(const struct plan *plan, const struct event *event, int cpu)
{
	return event->is_rare || (cpu != ANY_CPU && !cpu_set_has(&plan->cpus, cpu));
}

/*
 * The set is built in two passes. In the first the arrays are NULL, and these functions only count.
 */
static void add_handles(struct buffer_set *set, const struct plan *plan, struct buffer *buffer,
			size_t thread)
{
	for_each_event(event, plan) {
		bool follows = event_follows_tasks(plan, event);

		if (event_tracer(event) != buffer->tracer || event->buffer_owner != buffer->owner ||
		    (!follows && thread) ||
		    (buffer->cpu != ANY_CPU && !cpu_set_has(&event->cpus, buffer->cpu)))
			continue;
		if (event != buffer->tracer &&
		    (!writes_little(plan, event, buffer->cpu) || plan->settings->buffer_bytes))
			buffer->data_bytes = plan->buffer_bytes;
		buffer->nap_ns = MAX(buffer->nap_ns, event->nap_ns);
		buffer->is_polled |= event->is_polled;
		if (set->handles)
			set->handles[set->handle_count] = (struct handle){
				.event = event,
				.tid = follows ? set->tids[thread] : ANY_TASK,
				.fd = -1,
			};
		set->handle_count++;
	}
}

/*
 * A CPU's buffer takes the events of every thread. A buffer for ANY_CPU takes those of one thread,
 * whose place in the list is its queue.
 */
static void add_buffer(struct buffer_set *set, const struct plan *plan, struct buffer buffer)
{
	size_t first = set->handle_count, thread = buffer.cpu == ANY_CPU ? buffer.queue : 0;
	size_t end = buffer.cpu == ANY_CPU ? thread + 1 : set->tid_count;

	buffer.data_bytes = MAX(MIN(plan->buffer_bytes, SMALL_DATA_BYTES), memory_page_bytes());
	for (; thread < end && set->handle_count <= BUFFER_SET_MAX_HANDLES; thread++)
		add_handles(set, plan, &buffer, thread);
	if (set->handle_count == first)
		return;
	if (set->buffers) {
		buffer.source = (uint16_t)set->buffer_count;
		buffer.handles = set->handles + first;
		buffer.handle_count = set->handle_count - first;
		set->buffers[set->buffer_count] = buffer;
	}
	set->buffer_count++;
}

/* perf finds an instruction trace's queue by its CPU. */
static void add_buffer_set(struct buffer_set *set, const struct plan *plan, struct buffer buffer,
			   const struct cpu_set *cpus)
{
	buffer.cpu = ANY_CPU;
	for (; plan->per_thread && buffer.queue < set->tid_count; buffer.queue++)
		add_buffer(set, plan, buffer);
	if (plan->per_thread)
		return;
	for_each_cpu(cpu, cpus) {
		buffer.cpu = cpu;
		buffer.queue = (uint32_t)cpu;
		add_buffer(set, plan, buffer);
	}
}

static bool is_first_of_owner(const struct plan *plan, const struct event *event)
{
	const struct event *first = plan->events;

	while (first->buffer_owner != event->buffer_owner)
		first = first->next;
	return first == event;
}

static void add_buffers(struct buffer_set *set, const struct plan *plan)
{
	uint32_t lone_tracers = 0;
	struct cpu_set cpus = { 0 };

	set->buffer_count = set->handle_count = 0;
	for_each_event(event, plan)
		for_each_cpu(cpu, &event->cpus)
			cpu_set_add(&cpus, cpu);
	if (plan->names_apart)
		add_buffer_set(set, plan, (struct buffer){ .owner = plan->sideband }, &cpus);
	add_buffer_set(set, plan, (struct buffer){ 0 }, &cpus);
	for_each_event(event, plan)
		if (event->buffer_owner && event != plan->sideband &&
		    is_first_of_owner(plan, event))
			add_buffer_set(set, plan, (struct buffer){ .owner = event->buffer_owner },
				       &cpus);
	for_each_event(event, plan) {
		if (!BOARD_HAS_TRACERS || !event->aux_bytes)
			continue;
		if (BOARD_HAS_SERVER_PMUS && event->row->aux->one_per_pmu)
			add_buffer(set, plan,
				   (struct buffer){ .tracer = event,
						    .cpu = cpu_set_next(&event->cpus, -1),
						    .queue = lone_tracers++ });
		else
			add_buffer_set(set, plan, (struct buffer){ .tracer = event }, &event->cpus);
	}
}

static enum status build(struct buffer_set *set, const struct plan *plan, bool first_time)
{
	enum status status;

	*set = (struct buffer_set){ 0 };
	if (!plan->count)
		return STATUS_OK;
	status = buffer_set_list_threads(set, plan->settings, first_time);
	if (status)
		return status;
	add_buffers(set, plan);
	if (!set->buffer_count)
		return fail("the processes to trace have ended");
	if (set->buffer_count > BUFFER_SET_MAX_BUFFERS ||
	    set->handle_count > BUFFER_SET_MAX_HANDLES) {
		status = misuse(
			"%zu events on %zu CPUs and %zu threads pass the limit of %d descriptors or %d buffers",
			plan->count, cpu_set_count(&plan->cpus), set->tid_count,
			BUFFER_SET_MAX_HANDLES, BUFFER_SET_MAX_BUFFERS);
		hint("record fewer events, or use -a or -C in place of -p");
	} else {
		set->buffers = calloc(set->buffer_count, sizeof(*set->buffers));
		set->handles = calloc(set->handle_count, sizeof(*set->handles));
		status = set->buffers && set->handles ? STATUS_OK : fail("out of memory");
	}
	if (status) {
		set->buffer_count = set->handle_count = 0;
		return status;
	}
	add_buffers(set, plan);
	if (!plan->settings->buffer_bytes)
		locked_memory_fit(set, plan);
	return STATUS_OK;
}

enum status buffer_set_build(struct buffer_set *set, const struct plan *plan)
{
	return build(set, plan, true);
}

uint64_t buffer_set_bytes(const struct buffer_set *set)
{
	uint64_t bytes = 0;

	for_each_buffer(buffer, set)
		bytes += (uint64_t)memory_page_bytes() + buffer->data_bytes +
			 (buffer->tracer ? buffer->tracer->aux_bytes : 0);
	return bytes;
}

uint64_t buffer_set_locked_bytes(const struct buffer_set *set)
{
	return buffer_set_bytes(set) + (uint64_t)PERF_CLOCK_PAGES * memory_page_bytes();
}

static enum status allow_descriptors(const struct buffer_set *set)
{
	size_t wanted = set->handle_count + SPARE_DESCRIPTORS;
	size_t limit = raise_descriptor_limit();

	if (limit >= set->handle_count + OWN_DESCRIPTORS)
		return STATUS_OK;
	say("the events take %zu file descriptors, one for each CPU and thread, and ulimit -Hn is %zu",
	    set->handle_count, limit);
	hint("record fewer, or: sudo prlimit --pid $$ --nofile=%zu", wanted);
	return STATUS_FAILED;
}

static enum status open_buffers(struct buffer_set *set, struct plan *plan)
{
	enum status status = allow_descriptors(set);
	bool mapped = false;

	plan->locked_bytes = buffer_set_locked_bytes(set);
	for_each_buffer(buffer, set) {
		status = status ? status : buffer_open(buffer, plan);
		if (buffer->map.control) {
			perf_map_time_conversion(&buffer->map, &plan->time_conversion);
			mapped = true;
		}
	}
	if (!status && !mapped)
		return fail("the processes to trace have ended");
	return status;
}

/* Returns a process that has a thread which the set does not list, or 0. */
static int find_late_thread(const struct buffer_set *set, const struct plan *plan)
{
	const struct plan_settings *settings = plan->settings;
	int tid = 0;

	if (settings->scope != SCOPE_TASKS || settings->no_inherit || plan->per_thread)
		return 0;
	for (size_t i = 0; i < settings->pid_count; i++) {
		struct folder threads;

		procfs_open_threads(&threads, settings->pids[i]);
		do
			tid = procfs_next_thread(&threads);
		while (tid && bsearch(&tid, set->tids, set->tid_count, sizeof(tid), by_value));
		folder_close(&threads);
		if (tid)
			return settings->pids[i];
	}
	return 0;
}

bool buffer_set_must_reopen(const struct buffer_set *set, const struct plan *plan,
			    uint64_t deadline_ns)
{
	int pid = find_late_thread(set, plan);

	if (!pid || clock_steady_ns() < deadline_ns)
		return pid;
	say("process %d keeps starting threads, so those of the last moment may be missed", pid);
	hint("-a misses none");
	return false;
}

/*
 * A thread that started meanwhile has inherited all, some or none of the events, and nothing tells
 * which. Opening them for it could count it twice. So all are closed, which removes the inherited
 * ones too, and are opened again from a new list.
 */
enum status buffer_set_open(struct buffer_set *set, struct plan *plan)
{
	enum status status = open_buffers(set, plan);
	uint64_t deadline_ns = clock_steady_ns() + REOPEN_FOR_NS;

	while (!status && buffer_set_must_reopen(set, plan, deadline_ns)) {
		for_each_buffer(buffer, set)
			buffer_close(buffer);
		buffer_set_free(set);
		status = build(set, plan, false);
		if (!status)
			status = open_buffers(set, plan);
	}
	return status;
}

void buffer_set_free(struct buffer_set *set)
{
	free(set->buffers);
	free(set->handles);
	free(set->tids);
	memset(set, 0, sizeof(*set));
}
