// SPDX-License-Identifier: MIT
#include "agent/desk/export/perf/perf_unloads.h"

#include <stdlib.h>

#include "proto/perf/live_record.h"

#define UNLOAD_MAX_BYTES 128

static void add(struct load_list *list, struct code_load load)
{
	if (list->count < MOST_CODE_LOADS)
		list->loads[list->count++] = load;
}

void perf_unloads_notice(struct perf_unloads *unloads, struct span records)
{
	struct cursor cursor = cursor_over(records);
	struct perf_record record;

	while (perf_record_take(&cursor, &record)) {
		struct cursor body = cursor_over(record.body);
		uint64_t time_ns = live_record_time_ns(&record);
		struct made_code code;

		unloads->newest_ns = MAX(unloads->newest_ns, time_ns);
		if (record.type != PERF_RECORD_KSYMBOL)
			continue;
		code = perf_made_code_take(&body);
		if (!(code.flags & PERF_KSYMBOL_UNREGISTER))
			add(&unloads->waiting,
			    (struct code_load){ code.start, code.start + code.bytes, time_ns });
	}
}

/*
 * perf drops whichever map has the address. Just before a load, any program in its range must have
 * gone, so this is harmless where the kernel has reported that too. If a module's map reaches over
 * the program, perf drops that, as it does for the kernel's own record.
 */
static void write_unload(struct perf_unloads *unloads, uint64_t address, uint64_t load_ns)
{
	const struct made_code code = { address, 1, PERF_KSYMBOL_UNREGISTER };
	uint8_t storage[UNLOAD_MAX_BYTES];
	struct packer packer = packer_over(storage, sizeof(storage));
	size_t mark = perf_record_begin(&packer, PERF_RECORD_KSYMBOL, 0);

	perf_put_made_code(&packer, &code, "replaced");
	perf_put_sample_id(&packer, COMMON_SAMPLE_TYPE,
			   &(struct sample_id){ .time_ns = load_ns - 1 });
	perf_record_end(&packer, mark);
	unloads->write(unloads->context, packer_span(&packer));
}

static void place(struct perf_unloads *unloads, struct code_load load)
{
	struct load_list *placed = &unloads->placed;

	for (size_t i = placed->count; i--;) {
		struct code_load *old = &placed->loads[i];
		uint64_t shared_start = MAX(load.start, old->start);

		if (shared_start >= MIN(load.end, old->end))
			continue;
		if (old->time_ns < load.time_ns)
			write_unload(unloads, shared_start, load.time_ns);
		*old = placed->loads[--placed->count];
	}
	add(placed, load);
}

static int by_time(const void *left, const void *right)
{
	const struct code_load *a = left, *b = right;

	return (a->time_ns > b->time_ns) - (a->time_ns < b->time_ns);
}

static void place_until(struct perf_unloads *unloads, uint64_t until_ns)
{
	struct load_list *waiting = &unloads->waiting;
	size_t count = waiting->count;

	qsort(waiting->loads, count, sizeof(*waiting->loads), by_time);
	waiting->count = 0;
	for (size_t i = 0; i < count; i++)
		if (waiting->loads[i].time_ns <= until_ns)
			place(unloads, waiting->loads[i]);
		else
			add(waiting, waiting->loads[i]);
}

/* A record may come one round late, so perf now handles those up to the last round's newest. */
void perf_unloads_end_round(struct perf_unloads *unloads)
{
	place_until(unloads, unloads->last_round_ns);
	unloads->last_round_ns = unloads->newest_ns;
}

void perf_unloads_finish(struct perf_unloads *unloads)
{
	place_until(unloads, UINT64_MAX);
}
