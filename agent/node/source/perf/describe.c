// SPDX-License-Identifier: MIT
#include "agent/node/source/perf/describe.h"

#include <stdio.h>
#include <stdlib.h>

#include "agent/base/board_rows.h"
#include "agent/node/plan/group.h"
#include "agent/node/plan/pmu.h"
#include "agent/node/plan/probe.h"
#include "agent/node/plan/scope.h"
#include "agent/node/source/perf/kernel_image.h"
#include "agent/node/source/perf/topology.h"
#include "platform/base/clock.h"
#include "platform/fs/procfs.h"
#include "platform/process/machine.h"
#include "proto/codec/trace_kind.h"
#include "proto/perf/perf_record.h"

#define IDS_PER_INDEX	       1024 /* A record holds at most 64 KiB. */
#define COMMAND_LINE_MAX_BYTES 4096
#define CLOCK_DATA_VERSION     1

static uint32_t kind_of(const struct event *tracer)
{
	return tracer ? tracer->row->aux->trace_kind : TRACE_NONE;
}

static int by_event(const void *a, const void *b)
{
	const struct handle *first = a, *second = b;

	if (first->event != second->event)
		return first->event->number < second->event->number ? -1 : 1;
	return first->id < second->id ? -1 : first->id > second->id;
}

static void put_filter(struct packer *packer, const void *context)
{
	const struct event *event = context;

	filter_entry_put(packer, &(struct filter_entry){ .event = (uint32_t)event->number,
							 .by_device = event->filter_by_device,
							 .text = event->filter });
}

static enum status describe_events(const struct plan *plan, const struct buffer_set *set,
				   struct description *description)
{
	struct handle *sorted = calloc(set->handle_count, sizeof(*sorted));
	uint64_t *ids = calloc(set->handle_count, sizeof(*ids));
	enum status status = sorted && ids ? STATUS_OK : fail("out of memory");
	size_t at = 0;

	if (!status) {
		memcpy(sorted, set->handles, set->handle_count * sizeof(*sorted));
		qsort(sorted, set->handle_count, sizeof(*sorted), by_event);
	}
	for (const struct event *event = plan->events; event && !status; event = event->next) {
		struct event_entry entry = {
			.trace_kind = kind_of(event_tracer(event)),
			.attr = { (const uint8_t *)&event->attr, sizeof(event->attr) },
			.ids = { (const uint8_t *)ids },
		};

		for (size_t count = 0; at < set->handle_count && sorted[at].event == event; at++) {
			if (sorted[at].fd >= 0)
				ids[count++] = sorted[at].id;
			entry.ids.bytes = count * sizeof(*ids);
		}
		text_copy(entry.name, sizeof(entry.name), event->name);
		description_add_event(description, &entry);
		if (event->filter)
			description_pack(description, SECTION_FILTERS, 0, put_filter, event);
	}
	free(sorted);
	free(ids);
	return status;
}

static void put_sources(struct packer *packer, const void *context)
{
	const struct buffer_set *set = context;

	for_each_buffer(buffer, set) {
		const struct event *tracer = buffer->tracer;
		struct source_entry entry = {
			.number = buffer->source,
			.trace_kind = kind_of(tracer),
			.cpu = (uint32_t)buffer->cpu,
			.id = buffer->map.control ? buffer->handles[buffer->watched].id : 0,
		};

		if (buffer_has_lone_tracer(buffer))
			text_copy(entry.name, sizeof(entry.name), tracer->pmu);
		else
			snprintf(entry.name, sizeof(entry.name), "%s%s%s%d",
				 tracer ? tracer->pmu : "", tracer ? "/" : "",
				 buffer->cpu == ANY_CPU ? "thread" : "cpu",
				 buffer->cpu == ANY_CPU ? buffer->handles->tid : buffer->cpu);
		source_entry_put(packer, &entry);
	}
}

static void put_time_conversion(struct packer *packer, const void *context)
{
	const struct time_conversion *conversion = context;
	size_t mark = perf_record_begin(packer, PERF_RECORD_TIME_CONV, 0);

	/* perf divides by mult. */
	put_u64(packer, conversion->mult ? conversion->shift : 0);
	put_u64(packer, MAX(conversion->mult, 1));
	put_u64(packer, conversion->zero);
	put_u64(packer, conversion->cycles);
	put_u64(packer, conversion->mask);
	put_u8(packer, conversion->has_zero);
	put_u8(packer, conversion->is_short);
	perf_record_end(packer, mark);
}

/* Tells perf which AUX queue each id of a tracer's buffer belongs to. */
static void put_id_index(struct packer *packer, const void *context)
{
	const struct buffer *buffer = context;

	for (size_t first = 0; first < buffer->handle_count; first += IDS_PER_INDEX) {
		size_t end = MIN(first + IDS_PER_INDEX, buffer->handle_count), open = 0;
		size_t mark = perf_record_begin(packer, PERF_RECORD_ID_INDEX, 0);

		for (size_t i = first; i < end; i++)
			open += buffer->handles[i].fd >= 0;
		put_u64(packer, open);
		for (size_t i = first; i < end; i++) {
			if (buffer->handles[i].fd < 0)
				continue;
			put_u64(packer, buffer->handles[i].id);
			put_u64(packer, buffer->queue);
			put_u64(packer, (uint64_t)buffer->cpu);
			put_u64(packer, (uint64_t)buffer->handles[i].tid);
		}
		perf_record_end(packer, mark);
	}
}

static void describe_tracers(const struct plan *plan, const struct buffer_set *set,
			     struct description *description)
{
	if (set->buffers[set->buffer_count - 1].tracer)
		description_pack(description, SECTION_PERF_PRELUDE, TRACE_NONE, put_time_conversion,
				 &plan->time_conversion);
	for_each_buffer(buffer, set)
		if (buffer->tracer)
			description_pack(description, SECTION_PERF_PRELUDE, kind_of(buffer->tracer),
					 put_id_index, buffer);
}

/* A list of threads other than "all" is how perf.data says that it covers only some tasks. */
static void put_empty_thread_map(struct packer *packer, const void *context)
{
	size_t mark = perf_record_begin(packer, PERF_RECORD_THREAD_MAP, 0);

	(void)context;
	put_u64(packer, 0);
	perf_record_end(packer, mark);
}

/*
 * A reader takes a tracepoint with no hits to mean that nothing happened, so it must be told if the
 * tracepoint saw only some tasks.
 */
static void describe_scope(const struct plan *plan, struct description *description)
{
	bool hidden = false;

	for_each_event(event, plan)
		hidden |= event->tracepoint[0] && event_hides_its_scope(plan, event);
	if (hidden)
		description_pack(description, SECTION_PERF_PRELUDE, TRACE_NONE,
				 put_empty_thread_map, NULL);
}

static void put_string(struct packer *packer, const void *text)
{
	put_text(packer, text);
}

static void put_pmu_mappings(struct packer *packer, const void *context)
{
	const struct plan *plan = context;
	uint32_t count = 0;

	for_each_event(event, plan)
		count += event_first_of_its_pmu(plan->events, event);
	put_u32(packer, count);
	for_each_event(event, plan) {
		if (event_first_of_its_pmu(plan->events, event)) {
			put_u32(packer, event->pmu_type);
			put_text(packer, event->pmu);
		}
	}
}

/*
 * perf.data names one type of CPU, by which perf interprets all of SPE's data sources. Where the
 * cores differ, it has to be one that is traced.
 */
static int typical_cpu(const struct plan *plan)
{
	struct cpu_set cpus = plan->cpus;

	for_each_event(event, plan) {
		struct cpu_set traced = cpus;

		cpu_set_intersect(&traced, &event->cpus);
		if (BOARD_HAS_TRACERS && event->aux_bytes && !event->cpu_wide &&
		    cpu_set_count(&traced))
			cpus = traced;
	}
	return cpu_set_next(&cpus, -1);
}

static bool samples_memory(const struct plan *plan)
{
	for_each_event(event, plan)
		if (event->attr.sample_type & PERF_SAMPLE_DATA_SRC)
			return true;
	return false;
}

/* One moment on both clocks, by which perf tells the time of day. */
static void put_clock_data(struct packer *packer, const void *context)
{
	const int *clock_id = context;

	put_u32(packer, CLOCK_DATA_VERSION);
	put_u32(packer, (uint32_t)*clock_id);
	put_u64(packer, clock_wall_ns());
	put_u64(packer, clock_steady_ns() + clock_offset_ns(*clock_id));
}

static void describe_machine(const struct plan *plan, struct description *description,
			     const struct identity *identity)
{
	const uint32_t section = SECTION_PERF_FEATURE;
	char cpu_id[64];

	machine_cpu_id(typical_cpu(plan), cpu_id, sizeof(cpu_id));
	description_pack(description, section, PERF_FEATURE_HOSTNAME, put_string, identity->host);
	description_pack(description, section, PERF_FEATURE_OSRELEASE, put_string,
			 identity->kernel);
	description_pack(description, section, PERF_FEATURE_ARCH, put_string, identity->arch);
	description_pack(description, section, PERF_FEATURE_PMU_MAPPINGS, put_pmu_mappings, plan);
	if (cpu_id[0])
		description_pack(description, section, PERF_FEATURE_CPUID, put_string, cpu_id);
	if (BOARD_HAS_CONTENT_OPTIONS && plan->settings->samples.clock_id)
		description_pack(description, section, PERF_FEATURE_CLOCK_DATA, put_clock_data,
				 &plan->settings->samples.clock_id);
	describe_topology(description, identity->arch);
	if (BOARD_HAS_SERVER_PMUS && samples_memory(plan))
		describe_memory_blocks(description);
}

/* What perf needs in order to find the code that no file on the machine holds. */
static void describe_code(const struct plan *plan, struct description *description,
			  const struct identity *identity)
{
	const struct event *tracer = plan_kernel_code_tracer(plan);
	/* A 32-bit auxtap on a 64-bit kernel has another vDSO than most tasks have. */
	bool is_native = sizeof(void *) == sizeof(uint64_t) || !strstr(identity->arch, "64");
	struct span vdso = machine_vdso();

	describe_kernel_build_ids(description);
	if (plan->sideband->attr.flags & ATTR_MMAP && is_native && vdso.bytes)
		description_append(description, SECTION_VDSO, 0, vdso);
	if (!tracer)
		return;
	say("%s: the kernel patches its own code, so its part of the trace decodes well only with a copy of that",
	    tracer->name);
	hint("make one before the next boot, and take ~/.debug along: perf buildid-cache --kcore /proc/kcore");
	hint("or trace user space alone, with the modifier u");
}

static void describe_command_line(struct description *description)
{
	static const char cut[] = "...";
	char words[COMMAND_LINE_MAX_BYTES];
	int fd = file_open("/proc/self/cmdline");
	ssize_t bytes = fd < 0 ? fd : file_read(fd, words, sizeof(words));

	file_close(&fd);
	if (bytes == sizeof(words))
		memcpy(words + sizeof(words) - sizeof(cut), cut, sizeof(cut));
	if (bytes > 0)
		description_append(description, SECTION_COMMAND_LINE, 0,
				   (struct span){ (const uint8_t *)words, (size_t)bytes });
}

/* Events of whole CPUs sample tasks that may be out of this process's sight. */
static void describe_hidden_tasks(const struct plan *plan, struct description *description)
{
	bool shown = procfs_shows_our_tasks();

	if (!shown || in_pid_namespace())
		description_append(description, SECTION_PID_NAMESPACE, 0, (struct span){ 0 });
	if (!plan->sideband || plan->settings->scope != SCOPE_CPUS)
		return;
	if (!shown) {
		say("/proc does not show this PID namespace, so tasks that are running already have no names");
		hint("mount its own: unshare --mount-proc auxtap ...");
	} else if (in_pid_namespace()) {
		say("tasks outside this PID namespace have no names, and all have the id 0");
		hint("to tell them apart, run auxtap in the host's namespace, as with docker run --pid=host");
	}
}

enum status describe_live(const struct plan *plan, const struct buffer_set *set,
			  struct description *description, const struct identity *identity)
{
	enum status status = describe_events(plan, set, description);

	description_pack(description, SECTION_SOURCES, 0, put_sources, set);
	describe_machine(plan, description, identity);
	if (plan->sideband)
		describe_code(plan, description, identity);
	describe_command_line(description);
	describe_hidden_tasks(plan, description);
	describe_groups(plan, description);
	if (BOARD_HAS_TRACERS)
		describe_tracers(plan, set, description);
	if (BOARD_HAS_SCOPE_OPTIONS)
		describe_scope(plan, description);
	for_each_row(row) {
		const struct event *first = plan->events;

		while (first && first->row != row)
			first = first->next;
		if (!status && first && row->describe)
			status = row->describe(plan, first, description);
	}
	return status;
}
