// SPDX-License-Identifier: MIT
#include "proto/perf/task_records.h"

#include <stdlib.h>

#include "proto/perf/live_record.h"

#define SWEEP_TASKS 256
#define NO_TASK	    UINT32_MAX
#define ENDS_SHARE  16
#define FREE_SHARE  4 /* Sweeping goes on until this fraction is free. */

/* Kernel code goes by a number that is made of its address, and that no task has. */
#define CODE_NUMBERS ((uint32_t)1 << 30)
#define CODE_ALIGN   16

/* A FORK, an EXIT or a KSYMBOL. */
struct life {
	uint32_t tid, parent_tid;
	uint64_t time_ns;
};

struct ended {
	uint32_t tid;
	bool needed;  /* A live child has its name and maps from it. */
	bool matters; /* It, or a child that has its name and maps from it. */
	bool renewed; /* The number is another task's by now. */
	uint64_t time_ns;
};

struct sweep {
	struct ended tasks[SWEEP_TASKS];
	size_t count;
};

static struct life life_of_code(const struct perf_record *record)
{
	struct cursor start = cursor_over(record->body);

	return (struct life){
		.tid = CODE_NUMBERS + (uint32_t)(take_u64(&start) / CODE_ALIGN % CODE_NUMBERS),
		.time_ns = live_record_time_ns(record),
	};
}

static struct life life_of(const struct perf_record *record)
{
	struct task_change change;

	if (record->type == PERF_RECORD_KSYMBOL)
		return life_of_code(record);
	perf_task_change_read(record->body, &change);
	return (struct life){ change.tid, change.parent_tid, change.time_ns };
}

static bool ends_a_life(const struct perf_record *record)
{
	struct cursor fields = cursor_over(record->body);

	if (record->type != PERF_RECORD_KSYMBOL)
		return record->type == PERF_RECORD_EXIT;
	return perf_made_code_take(&fields).flags & PERF_KSYMBOL_UNREGISTER;
}

/*
 * Returns the task that a record is about. A map belongs to its process, whichever thread made it.
 * A trace id belongs to no task, and is kept for good since it is sent only once.
 */
static uint32_t owner_of(const struct perf_record *record)
{
	struct cursor fields = cursor_over(record->body);
	uint32_t pid = take_u32(&fields), tid = take_u32(&fields);

	if (record->type == PERF_RECORD_FORK || record->type == PERF_RECORD_EXIT ||
	    record->type == PERF_RECORD_KSYMBOL)
		return life_of(record).tid;
	if (record->type == PERF_RECORD_AUX_OUTPUT_HW_ID)
		return NO_TASK;
	return record->type == PERF_RECORD_COMM ? tid : pid;
}

static int by_tid(const void *left, const void *right)
{
	const struct ended *a = left, *b = right;

	return (a->tid > b->tid) - (a->tid < b->tid);
}

static struct ended *find(struct sweep *sweep, uint32_t tid)
{
	return bsearch(&(struct ended){ .tid = tid }, sweep->tasks, sweep->count,
		       sizeof(*sweep->tasks), by_tid);
}

/*
 * Collects the tasks that ended longest ago. It passes over the first few, which earlier sweeps had
 * to keep.
 */
static void gather(const struct task_records *kept, size_t skipped, struct sweep *sweep)
{
	struct cursor cursor = cursor_over(packer_span(&kept->records));
	struct perf_record record;

	sweep->count = 0;
	while (sweep->count < SWEEP_TASKS && perf_record_take(&cursor, &record)) {
		if (!ends_a_life(&record))
			continue;
		if (skipped)
			skipped--;
		else
			sweep->tasks[sweep->count++] =
				(struct ended){ .tid = life_of(&record).tid,
						.time_ns = life_of(&record).time_ns };
	}
	for (size_t i = 0; kept->matters && i < sweep->count; i++)
		sweep->tasks[i].matters = sweep->tasks[i].tid >= CODE_NUMBERS ||
					  kept->matters(kept->context, sweep->tasks[i].tid);
	qsort(sweep->tasks, sweep->count, sizeof(*sweep->tasks), by_tid);
}

static void find_needed(const struct task_records *kept, struct sweep *sweep)
{
	struct cursor cursor = cursor_over(packer_span(&kept->records));
	struct perf_record record;

	while (perf_record_take(&cursor, &record)) {
		struct life life = life_of(&record);
		struct ended *child, *parent;

		if (record.type != PERF_RECORD_FORK)
			continue;
		child = find(sweep, life.tid);
		parent = find(sweep, life.parent_tid);
		if (child && life.time_ns > child->time_ns)
			child->renewed = true;
		if (parent && !child)
			parent->needed = true;
		if (parent && child && child->matters)
			parent->matters = true;
	}
}

static bool is_obsolete(const struct perf_record *record, const struct ended *task)
{
	/* The number or the address has been reused, and later records belong to its next owner. */
	if (record->type == PERF_RECORD_KSYMBOL || (task->renewed && ends_a_life(record)))
		return life_of(record).time_ns <= task->time_ns;
	return !task->needed && !task->renewed;
}

/* Returns how many of the sweep's ends stay. */
static size_t forget(struct task_records *kept, struct sweep *sweep)
{
	struct cursor cursor = cursor_over(packer_span(&kept->records));
	struct perf_record record;
	size_t kept_ends = 0;

	kept->records.bytes = 0;
	while (perf_record_take(&cursor, &record)) {
		const struct ended *task = find(sweep, owner_of(&record));
		bool is_end = ends_a_life(&record);

		if (task && is_obsolete(&record, task)) {
			if (task->matters)
				kept->save(kept->context, &record);
			continue;
		}
		kept_ends += task && is_end;
		memmove(kept->records.storage + kept->records.bytes, record.whole.data,
			record.whole.bytes);
		kept->records.bytes += record.whole.bytes;
	}
	return kept_ends;
}

static size_t room(const struct task_records *kept)
{
	return kept->records.capacity - kept->records.bytes;
}

static void publish(struct task_records *kept, size_t bytes)
{
	if (kept->whole_bytes)
		*kept->whole_bytes = bytes;
}

static void make_room(struct task_records *kept)
{
	struct sweep sweep;
	size_t kept_ends = 0;

	kept->ends = 0;
	kept->sweeps++;
	publish(kept, 0);
	do {
		gather(kept, kept_ends, &sweep);
		find_needed(kept, &sweep);
		kept_ends += forget(kept, &sweep);
	} while (sweep.count == SWEEP_TASKS && room(kept) < kept->records.capacity / FREE_SHARE);
	kept->ends += sweep.count == SWEEP_TASKS;
	publish(kept, kept->records.bytes);
}

bool task_records_add(struct task_records *kept, const struct perf_record *record)
{
	bool is_end = ends_a_life(record);
	/*
	 * Some room is kept for the records of a task's end, since only those let anything be
	 * forgotten.
	 */
	size_t wanted = record->whole.bytes + (is_end ? 0 : kept->records.capacity / ENDS_SHARE);

	if (!is_end && record->type != PERF_RECORD_FORK && record->type != PERF_RECORD_COMM &&
	    record->type != PERF_RECORD_MMAP && record->type != PERF_RECORD_MMAP2 &&
	    record->type != PERF_RECORD_AUX_OUTPUT_HW_ID && record->type != PERF_RECORD_KSYMBOL)
		return false;
	if (room(kept) < wanted && kept->ends)
		make_room(kept);
	if (room(kept) < wanted) {
		kept->overflowed = true;
		return false;
	}
	put_bytes(&kept->records, record->whole.data, record->whole.bytes);
	kept->ends += is_end;
	publish(kept, kept->records.bytes);
	return true;
}
