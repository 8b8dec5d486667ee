// SPDX-License-Identifier: MIT OR GPL-2.0
/*
 * Stand-ins for AUX PMUs. While an event runs, a timer plays a tape of given bytes into its AUX
 * area. The area of CPU n has tape n; the areas of threads take the tapes in turn.
 */
#include <linux/bitfield.h>
#include <linux/coresight-pmu.h>
#include <linux/debugfs.h>
#include <linux/hrtimer.h>
#include <linux/module.h>
#include <linux/perf_event.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "stand_in.h"

#define TAPES	       2
#define TAPE_BYTES     SZ_1M
#define TICK	       ms_to_ktime(10)
#define FIRST_TRACE_ID 0x11 /* Not the 0x10 that perf assumes when it is told none. */

struct tape {
	struct debugfs_blob_wrapper bytes;
	bool taken;
	/* delivered <= played <= limit. Lost bytes count as delivered. */
	u32 delivered, played, limit;
};

struct area {
	struct tape *tape;
	u8 *base;
	size_t bytes;
	u32 sink;
	cpumask_t announced;
};

/* One CPU's trace unit. */
struct unit {
	struct stand_in *stand_in;
	struct perf_output_handle handle;
	struct hrtimer timer;
	struct area *area; /* NULL while it is stopped. */
	size_t filled;	   /* Since the handle was taken. */
};

struct stand_in {
	struct pmu pmu;
	const struct role *role;
	struct unit __percpu *units;
	raw_spinlock_t lock;
	struct tape tapes[TAPES];
	u32 running;
	/* In debugfs. */
	bool overrun, sink_busy;
	u32 lost, sink, next_flags;
	u64 filter_offset, filter_bytes;
};

static struct stand_in *stand_in_of(struct perf_event *event)
{
	return container_of(event->pmu, struct stand_in, pmu);
}

/* Whether the trace goes to a sink that gives it up only when the event stops. */
static bool holds_back(struct unit *unit)
{
	return unit->stand_in->role->has_sinks && unit->area->sink != TRBE_SINK_ID;
}

static size_t before_end(struct unit *unit)
{
	return unit->area->bytes - unit->handle.head % unit->area->bytes;
}

static size_t room(struct unit *unit)
{
	const struct role *role = unit->stand_in->role;
	size_t bytes = unit->handle.size;

	if (role->end_margin)
		bytes = min(bytes, before_end(unit));
	return rounddown(bytes - unit->filled, role->record_bytes);
}

static void skip_end(struct unit *unit)
{
	const struct role *role = unit->stand_in->role;
	size_t left = before_end(unit);
	u8 *at = unit->area->base + unit->area->bytes - left;

	if (left > role->end_margin || left > unit->handle.size)
		return;
	memset(at, 0, rounddown(left, role->record_bytes));
	perf_aux_output_skip(&unit->handle, left);
}

/* Moves what has been played into the area. A sink that has wrapped keeps the newest bytes. */
static void deliver(struct unit *unit, struct tape *tape)
{
	struct area *area = unit->area;
	size_t bytes = min_t(size_t, tape->played - tape->delivered, room(unit));
	size_t at = (unit->handle.head + unit->filled) % area->bytes;
	size_t first_part = min(bytes, area->bytes - at);
	size_t lost = tape->played - tape->delivered - bytes;
	const u8 *from = tape->bytes.data + tape->delivered;

	if (holds_back(unit))
		from += lost;
	memcpy(area->base + at, from, first_part);
	memcpy(area->base, from + first_part, bytes - first_part);
	unit->filled += bytes;
	tape->delivered = tape->played;
	unit->stand_in->lost += lost;
	if (lost)
		perf_aux_output_flag(&unit->handle, PERF_AUX_FLAG_TRUNCATED);
}

static bool begin(struct unit *unit, struct perf_event *event)
{
	unit->filled = 0;
	unit->area = perf_aux_output_begin(&unit->handle, event);
	if (!unit->area)
		return false;
	unit->stand_in->running++;
	skip_end(unit);
	if (unit->area->sink == TRBE_SINK_ID)
		perf_aux_output_flag(&unit->handle, PERF_AUX_FLAG_CORESIGHT_FORMAT_RAW);
	return true;
}

static void commit(struct unit *unit)
{
	perf_aux_output_end(&unit->handle, unit->filled);
	unit->area = NULL;
	unit->stand_in->running--;
}

/*
 * Unless it is told to overrun, a tape leaves a quarter of the area free and waits for the reader,
 * so that a busy host loses nothing. Returns whether it is waiting.
 */
static bool play(struct unit *unit)
{
	struct stand_in *stand_in = unit->stand_in;
	struct tape *tape = unit->area->tape;
	size_t limit = min_t(u32, READ_ONCE(tape->limit), TAPE_BYTES);
	size_t unused = unit->handle.size - unit->filled;
	size_t spare = min(room(unit), unused - min(unused, unit->area->bytes / 4));
	size_t end = tape->delivered + rounddown(spare, stand_in->role->record_bytes);

	tape->played = max_t(size_t, tape->played, stand_in->overrun ? limit : min(limit, end));
	return tape->played < limit;
}

static enum hrtimer_restart tick(struct hrtimer *timer)
{
	struct unit *unit = container_of(timer, struct unit, timer);
	struct perf_event *event = unit->handle.event;
	bool waiting, truncated;

	guard(raw_spinlock)(&unit->stand_in->lock);
	waiting = play(unit);
	if (!holds_back(unit)) {
		u32 flags = xchg(&unit->stand_in->next_flags, 0);

		deliver(unit, unit->area->tape);
		truncated = unit->handle.aux_flags & PERF_AUX_FLAG_TRUNCATED;
		/* Less than this stays with the driver until the event stops. */
		if (flags || truncated || waiting || unit->filled >= unit->area->bytes / 4) {
			/* A TRBE stands still from each of its interrupts until the restart. */
			if (unit->area->sink == TRBE_SINK_ID && unit->filled)
				flags |= PERF_AUX_FLAG_COLLISION;
			perf_aux_output_flag(&unit->handle, flags);
			commit(unit);
			if (truncated || !begin(unit, event))
				return HRTIMER_NORESTART;
		}
	}
	hrtimer_forward_now(timer, TICK);
	return HRTIMER_RESTART;
}

static void announce_trace_id(struct area *area, struct perf_event *event)
{
	int cpu = smp_processor_id();

	if (cpumask_test_and_set_cpu(cpu, &area->announced))
		return;
	perf_report_aux_output_id(
		event, FIELD_PREP(CS_AUX_HW_ID_MINOR_VERSION_MASK, CS_AUX_HW_ID_MINOR_VERSION) |
			       FIELD_PREP(CS_AUX_HW_ID_SINK_ID_MASK, area->sink) |
			       FIELD_PREP(CS_AUX_HW_ID_TRACE_ID_MASK, FIRST_TRACE_ID + 2 * cpu));
}

static void note_filter(struct perf_event *event)
{
	struct stand_in *stand_in = stand_in_of(event);
	struct perf_addr_filter *filter;

	list_for_each_entry(filter, &perf_event_addr_filters(event)->list, entry)
	{
		stand_in->filter_offset = filter->offset;
		stand_in->filter_bytes = filter->size;
	}
}

static void start(struct perf_event *event, int flags)
{
	struct stand_in *stand_in = stand_in_of(event);
	struct unit *unit = this_cpu_ptr(stand_in->units);

	perf_event_addr_filters_sync(event);
	guard(raw_spinlock)(&stand_in->lock);
	if (!begin(unit, event))
		return;
	/* This is all that CoreSight says of a path or a trace unit that it cannot enable. */
	if (stand_in->sink_busy) {
		perf_aux_output_flag(&unit->handle, PERF_AUX_FLAG_TRUNCATED);
		commit(unit);
		return;
	}
	event->hw.state = 0;
	if (stand_in->role->has_sinks)
		announce_trace_id(unit->area, event);
	hrtimer_start(&unit->timer, 0, HRTIMER_MODE_REL_PINNED_HARD);
}

/* A shared sink gives everyone's trace to the last of its users to stop. */
static void empty_sink(struct unit *unit)
{
	struct stand_in *stand_in = unit->stand_in;

	if (unit->area->sink != SHARED_SINK_ID)
		deliver(unit, unit->area->tape);
	else if (stand_in->running == 1)
		for (int i = 0; i < TAPES; i++)
			deliver(unit, &stand_in->tapes[i]);
}

static void stop(struct perf_event *event, int flags)
{
	struct stand_in *stand_in = stand_in_of(event);
	struct unit *unit = this_cpu_ptr(stand_in->units);

	event->hw.state = PERF_HES_STOPPED;
	hrtimer_cancel(&unit->timer);
	guard(raw_spinlock)(&stand_in->lock);
	if (!unit->area)
		return;
	if (holds_back(unit))
		empty_sink(unit);
	commit(unit);
}

static int add(struct perf_event *event, int flags)
{
	event->hw.state = PERF_HES_STOPPED;
	if (!(flags & PERF_EF_START))
		return 0;
	start(event, 0);
	return event->hw.state ? -EINVAL : 0;
}

static void read_nothing(struct perf_event *event)
{
}

static int check_event(struct perf_event *event)
{
	const struct role *role = stand_in_of(event)->role;
	const struct perf_event_attr *attr = &event->attr;

	if (attr->type != event->pmu->type)
		return -ENOENT;
	if (attr->config & ~role->valid_config || (role->needs_period && attr->freq))
		return -EINVAL;
	return 0;
}

static struct tape *take_tape(struct stand_in *stand_in, int cpu)
{
	guard(raw_spinlock_irqsave)(&stand_in->lock);
	for (int i = 0; i < TAPES; i++) {
		if ((cpu < 0 || cpu == i) && !stand_in->tapes[i].taken) {
			stand_in->tapes[i].taken = true;
			return &stand_in->tapes[i];
		}
	}
	return NULL;
}

static void free_area(void *private)
{
	struct area *area = private;

	if (area->tape)
		WRITE_ONCE(area->tape->taken, false);
	vunmap(area->base);
	kfree(area);
}

static bool reaches(int cpu, u32 sink)
{
	return !sink || sink == SHARED_SINK_ID || sink == PRIVATE_SINK_ID ||
	       (sink == TRBE_SINK_ID && cpu == 1);
}

static void *set_up_area(struct perf_event *event, void **addresses, int count, bool overwrite)
{
	struct stand_in *stand_in = stand_in_of(event);
	struct page **pages __free(kfree) = kcalloc(count, sizeof(*pages), GFP_KERNEL);
	u32 sink = stand_in->role->has_sinks ? event->attr.config2 : 0;
	struct area *area;

	if (!pages || overwrite || !reaches(event->cpu, sink))
		return NULL;
	area = kzalloc(sizeof(*area), GFP_KERNEL);
	if (!area)
		return NULL;
	for (int i = 0; i < count; i++)
		pages[i] = virt_to_page(addresses[i]);
	area->base = vmap(pages, count, VM_MAP, PAGE_KERNEL);
	area->bytes = count * PAGE_SIZE;
	area->sink = stand_in->sink = sink;
	area->tape = take_tape(stand_in, event->cpu);
	if (area->base && area->tape)
		return area;
	free_area(area);
	return NULL;
}

static int __init add_controls(struct stand_in *stand_in)
{
	struct dentry *top = debugfs_create_dir(stand_in->role->name, NULL);

	debugfs_create_bool("overrun", 0600, top, &stand_in->overrun);
	debugfs_create_bool("sink_busy", 0600, top, &stand_in->sink_busy);
	debugfs_create_u32("next_flags", 0600, top, &stand_in->next_flags);
	debugfs_create_u32("lost", 0600, top, &stand_in->lost);
	debugfs_create_u32("sink", 0600, top, &stand_in->sink);
	debugfs_create_u64("filter_offset", 0600, top, &stand_in->filter_offset);
	debugfs_create_u64("filter_bytes", 0600, top, &stand_in->filter_bytes);
	for (int i = 0; i < TAPES; i++) {
		struct tape *tape = &stand_in->tapes[i];
		struct dentry *folder = debugfs_create_dir((char[]){ '0' + i, 0 }, top);

		tape->bytes = (struct debugfs_blob_wrapper){ vzalloc(TAPE_BYTES), TAPE_BYTES };
		if (!tape->bytes.data)
			return -ENOMEM;
		debugfs_create_blob("bytes", 0600, folder, &tape->bytes);
		debugfs_create_u32("limit", 0600, folder, &tape->limit);
		debugfs_create_u32("played", 0600, folder, &tape->played);
		debugfs_create_u32("delivered", 0600, folder, &tape->delivered);
	}
	return 0;
}

static int __init add_stand_in(const struct role *role)
{
	struct stand_in *stand_in = kzalloc(sizeof(*stand_in), GFP_KERNEL);
	int cpu, error;

	if (!stand_in || !(stand_in->units = alloc_percpu(struct unit)))
		return -ENOMEM;
	for_each_possible_cpu(cpu)
	{
		struct unit *unit = per_cpu_ptr(stand_in->units, cpu);

		unit->stand_in = stand_in;
		hrtimer_init(&unit->timer, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED_HARD);
		unit->timer.function = tick;
	}
	raw_spin_lock_init(&stand_in->lock);
	stand_in->role = role;
	stand_in->pmu = (struct pmu){
		.module = THIS_MODULE,
		.capabilities = PERF_PMU_CAP_EXCLUSIVE | PERF_PMU_CAP_ITRACE,
		.task_ctx_nr = perf_sw_context,
		.nr_addr_filters = role->address_filters,
		.event_init = check_event,
		.add = add,
		.del = stop,
		.start = start,
		.stop = stop,
		.read = read_nothing,
		.setup_aux = set_up_area,
		.free_aux = free_area,
		.addr_filters_validate = role->check_filters,
		.addr_filters_sync = note_filter,
	};
	error = add_controls(stand_in);
	if (!error)
		error = perf_pmu_register(&stand_in->pmu, role->name, -1);
	return error ?: add_sysfs_texts(&stand_in->pmu.dev->kobj, role->files);
}

/* There is no way out: the module lasts as long as its guest. */
static int __init add_stand_ins(void)
{
	int error = 0;

	for (const struct role *role = roles; role->name && !error; role++)
		error = add_stand_in(role);
	return error;
}
module_init(add_stand_ins);

MODULE_DESCRIPTION("Stand-ins for AUX PMUs");
MODULE_LICENSE("Dual MIT/GPL");
