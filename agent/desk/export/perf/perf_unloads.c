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
		struct made_code code;

		if (record.type != PERF_RECORD_KSYMBOL)
			continue;
		code = perf_made_code_take(&body);
		if (!(code.flags & PERF_KSYMBOL_UNREGISTER))
			add(&unloads->fresh,
			    (struct code_load){ code.start, code.start + code.bytes,
						live_record_time_ns(&record) });
	}
}

/*
 * perf drops whichever program has the address. Just before a load, any that is in its range must
 * have gone, so this is harmless where the kernel has reported that too.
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

/* A load may come a round late, and so be the older of two that overlap. */
static void place(struct perf_unloads *unloads, struct code_load load)
{
	struct load_list *placed = &unloads->placed;
	bool is_replaced = false;

	for (size_t i = placed->count; i--;) {
		struct code_load *other = &placed->loads[i];
		uint64_t shared_start = MAX(load.start, other->start);

		if (shared_start >= MIN(load.end, other->end))
			continue;
		if (other->time_ns != load.time_ns)
			write_unload(unloads, shared_start, MAX(other->time_ns, load.time_ns));
		if (other->time_ns > load.time_ns)
			is_replaced = true;
		else
			*other = placed->loads[--placed->count];
	}
	if (!is_replaced)
		add(placed, load);
}

static int by_time(const void *left, const void *right)
{
	const struct code_load *a = left, *b = right;

	return (a->time_ns > b->time_ns) - (a->time_ns < b->time_ns);
}

void perf_unloads_flush(struct perf_unloads *unloads)
{
	struct load_list *fresh = &unloads->fresh;

	qsort(fresh->loads, fresh->count, sizeof(*fresh->loads), by_time);
	for (size_t i = 0; i < fresh->count; i++)
		place(unloads, fresh->loads[i]);
	fresh->count = 0;
}
