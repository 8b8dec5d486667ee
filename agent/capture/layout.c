// SPDX-License-Identifier: MIT
#include "agent/capture/layout.h"

#include <stdlib.h>

#include "agent/capture/locked_memory.h"
#include "agent/flight/trigger.h"
#include "agent/pmu/pmu.h"
#include "platform/allowance.h"
#include "platform/memory.h"
#include "platform/perf_clock.h"
#include "platform/procfs.h"

/*
 * For a lone tracer, which writes one small record for each commit, for a trigger's rare hits, and
 * for the sideband of a CPU that is not traced.
 */
#define SMALL_DATA_BYTES ((size_t)128 << 10)
/* Besides the events': those that a run needs, and with room for any that it has inherited. */
#define OWN_DESCRIPTORS	  16
#define SPARE_DESCRIPTORS 64

static enum status add_tid(struct layout *layout, int tid)
{
	int *tids = realloc(layout->tids, (layout->tid_count + 1) * sizeof(*tids));

	if (!tids)
		return fail("out of memory");
	tids[layout->tid_count++] = tid;
	layout->tids = tids;
	return STATUS_OK;
}

/* Only tasks created later inherit an event, so each thread that exists gets its own. */
static enum status add_threads(struct layout *layout, int pid)
{
	enum status status = STATUS_OK;
	struct folder threads;
	int tid, error = procfs_open_threads(&threads, pid);

	if (error && !procfs_shows_our_tasks()) {
		status = fail(
			"--pid: cannot list the threads of %d, because /proc does not show this PID namespace",
			pid);
		hint("mount its own: unshare --mount-proc auxtap ...");
	} else if (error) {
		status = fail("--pid: there is no process %d", pid);
	}
	while (!status && (tid = procfs_next_thread(&threads)))
		status = add_tid(layout, tid);
	folder_close(&threads);
	return status;
}

static int by_value(const void *a, const void *b)
{
	return *(const int *)a - *(const int *)b;
}

static enum status list_threads(struct layout *layout, const struct plan_settings *settings)
{
	enum status status = STATUS_OK;
	size_t kept = 0;

	if (settings->scope != SCOPE_TASKS)
		return add_tid(layout, settings->pid_count ? settings->pids[0] : ANY_TASK);
	for (size_t i = 0; i < settings->pid_count && !status; i++)
		status = add_threads(layout, settings->pids[i]);
	if (status || !layout->tid_count)
		return status;
	/* A process that is named twice must not be sampled twice. */
	qsort(layout->tids, layout->tid_count, sizeof(*layout->tids), by_value);
	for (size_t i = 0; i < layout->tid_count; i++)
		if (!kept || layout->tids[kept - 1] != layout->tids[i])
			layout->tids[kept++] = layout->tids[i];
	layout->tid_count = kept;
	return STATUS_OK;
}

static bool writes_little(const struct plan *plan, const struct event *event, int cpu)
{
	return event->only_for_trigger || (cpu != ANY_CPU && !cpu_set_has(&plan->cpus, cpu));
}

/* While the arrays are NULL, these only count. */
static void add_handles(struct layout *layout, const struct plan *plan, struct buffer *buffer,
			size_t thread)
{
	for_each_event(event, plan) {
		bool follows = event_follows_tasks(plan, event);

		if (event_tracer(event) != buffer->tracer || event->trigger != buffer->trigger ||
		    (!follows && thread) ||
		    (buffer->cpu != ANY_CPU && !cpu_set_has(&event->cpus, buffer->cpu)))
			continue;
		if (event != buffer->tracer &&
		    (!writes_little(plan, event, buffer->cpu) || plan->settings->buffer_bytes))
			buffer->data_bytes = plan->buffer_bytes;
		if (layout->handles)
			layout->handles[layout->handle_count] = (struct handle){
				.event = event,
				.tid = follows ? layout->tids[thread] : ANY_TASK,
				.fd = -1,
			};
		layout->handle_count++;
	}
}

/* A CPU's buffer takes every thread, and one for ANY_CPU the thread that its queue numbers. */
static void add_buffer(struct layout *layout, const struct plan *plan, struct buffer buffer)
{
	size_t first = layout->handle_count, thread = buffer.cpu == ANY_CPU ? buffer.queue : 0;
	size_t end = buffer.cpu == ANY_CPU ? thread + 1 : layout->tid_count;

	buffer.data_bytes = MAX(MIN(plan->buffer_bytes, SMALL_DATA_BYTES), memory_page_bytes());
	for (; thread < end && layout->handle_count <= LAYOUT_MAX_HANDLES; thread++)
		add_handles(layout, plan, &buffer, thread);
	if (layout->handle_count == first)
		return;
	if (layout->buffers) {
		buffer.source = (uint16_t)layout->buffer_count;
		buffer.handles = layout->handles + first;
		buffer.handle_count = layout->handle_count - first;
		layout->buffers[layout->buffer_count] = buffer;
	}
	layout->buffer_count++;
}

/* perf finds an instruction trace's queue by its CPU. */
static void add_buffer_set(struct layout *layout, const struct plan *plan, struct buffer buffer,
			   const struct cpu_set *cpus)
{
	buffer.cpu = ANY_CPU;
	for (; plan->per_thread && buffer.queue < layout->tid_count; buffer.queue++)
		add_buffer(layout, plan, buffer);
	if (plan->per_thread)
		return;
	for_each_cpu(cpu, cpus) {
		buffer.cpu = cpu;
		buffer.queue = (uint32_t)cpu;
		add_buffer(layout, plan, buffer);
	}
}

static void add_buffers(struct layout *layout, const struct plan *plan)
{
	uint32_t lone_tracers = 0;

	layout->buffer_count = layout->handle_count = 0;
	add_buffer_set(layout, plan, (struct buffer){ 0 },
		       plan->sideband ? &plan->sideband->cpus : &plan->cpus);
	for (const struct trigger *each = plan->settings->triggers; each; each = each->next)
		add_buffer_set(layout, plan, (struct buffer){ .trigger = each }, &plan->cpus);
	for_each_event(event, plan) {
		if (event->aux_bytes && event->row->aux->one_per_pmu)
			add_buffer(layout, plan,
				   (struct buffer){ .tracer = event,
						    .cpu = cpu_set_next(&event->cpus, -1),
						    .queue = lone_tracers++ });
		else if (event->aux_bytes)
			add_buffer_set(layout, plan, (struct buffer){ .tracer = event },
				       &event->cpus);
	}
}

enum status layout_build(struct layout *layout, const struct plan *plan)
{
	enum status status;

	*layout = (struct layout){ 0 };
	if (!plan->count)
		return STATUS_OK;
	status = list_threads(layout, plan->settings);
	if (status)
		return status;
	add_buffers(layout, plan);
	if (!layout->buffer_count)
		return fail("the processes to trace have ended");
	if (layout->buffer_count > LAYOUT_MAX_BUFFERS ||
	    layout->handle_count > LAYOUT_MAX_HANDLES) {
		status = misuse(
			"%zu events on %zu CPUs and %zu threads pass the limit of %d descriptors or %d buffers",
			plan->count, cpu_set_count(&plan->cpus), layout->tid_count,
			LAYOUT_MAX_HANDLES, LAYOUT_MAX_BUFFERS);
		hint("record fewer events, or use -a or -C in place of -p");
	} else {
		layout->buffers = calloc(layout->buffer_count, sizeof(*layout->buffers));
		layout->handles = calloc(layout->handle_count, sizeof(*layout->handles));
		status = layout->buffers && layout->handles ? STATUS_OK : fail("out of memory");
	}
	if (status) {
		layout->buffer_count = layout->handle_count = 0;
		return status;
	}
	add_buffers(layout, plan);
	if (!plan->settings->buffer_bytes)
		locked_memory_fit(layout, plan);
	return STATUS_OK;
}

uint64_t layout_locked_bytes(const struct layout *layout)
{
	uint64_t bytes = (uint64_t)PERF_CLOCK_PAGES * memory_page_bytes();

	for_each_buffer(buffer, layout)
		bytes += (uint64_t)memory_page_bytes() + buffer->data_bytes +
			 (buffer->tracer ? buffer->tracer->aux_bytes : 0);
	return bytes;
}

static enum status allow_descriptors(const struct layout *layout)
{
	size_t wanted = layout->handle_count + SPARE_DESCRIPTORS;
	size_t limit = allowed_descriptors();

	if (limit >= layout->handle_count + OWN_DESCRIPTORS)
		return STATUS_OK;
	say("the events take %zu file descriptors, one for each CPU and thread, and ulimit -Hn is %zu",
	    layout->handle_count, limit);
	hint("record fewer, or: sudo prlimit --pid $$ --nofile=%zu", wanted);
	return STATUS_FAILED;
}

enum status layout_open(struct layout *layout, struct plan *plan)
{
	enum status status = allow_descriptors(layout);
	bool mapped = false;

	plan->locked_bytes = layout_locked_bytes(layout);
	for_each_buffer(buffer, layout) {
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

void layout_free(struct layout *layout)
{
	free(layout->buffers);
	free(layout->handles);
	free(layout->tids);
	*layout = (struct layout){ 0 };
}
