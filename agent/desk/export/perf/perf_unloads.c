// SPDX-License-Identifier: MIT
#include "agent/desk/export/perf/perf_unloads.h"

#include "proto/perf/live_record.h"

#define UNLOAD_MAX_BYTES 128
#define WAITING_BYTES	 ((size_t)2 << 20)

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

static void place(void *opaque, const struct ordered_item *item)
{
	struct perf_unloads *unloads = opaque;
	struct code_load load;

	memcpy(&load, item->data.data, sizeof(load));
	for (size_t i = unloads->count; i--;) {
		struct code_load *old = &unloads->placed[i];
		uint64_t shared_start = MAX(load.start, old->start);

		if (shared_start >= MIN(load.end, old->end))
			continue;
		if (old->time_ns < load.time_ns)
			write_unload(unloads, shared_start, load.time_ns);
		*old = unloads->placed[--unloads->count];
	}
	if (unloads->count < MOST_CODE_LOADS)
		unloads->placed[unloads->count++] = load;
}

bool perf_unloads_init(struct perf_unloads *unloads)
{
	unloads->order = (struct time_order){ .deliver = place, .context = unloads };
	return time_order_init(&unloads->order, WAITING_BYTES);
}

void perf_unloads_free(struct perf_unloads *unloads)
{
	time_order_free(&unloads->order);
}

static void take_code(struct perf_unloads *unloads, struct cursor body, uint64_t time_ns)
{
	struct made_code code = perf_made_code_take(&body);
	const struct code_load load = { code.start, code.start + code.bytes, time_ns };
	const struct ordered_item item = { .time_ns = time_ns,
					   .data = { (const uint8_t *)&load, sizeof(load) } };

	if (!(code.flags & PERF_KSYMBOL_UNREGISTER))
		time_order_add(&unloads->order, &item);
}

void perf_unloads_notice(struct perf_unloads *unloads, struct span records)
{
	struct cursor cursor = cursor_over(records);
	struct perf_record record;

	while (perf_record_take(&cursor, &record)) {
		uint64_t time_ns = live_record_time_ns(&record);

		/* perf's rounds go by the newest record of any type. */
		unloads->order.newest_ns = MAX(unloads->order.newest_ns, time_ns);
		if (record.type == PERF_RECORD_KSYMBOL)
			take_code(unloads, cursor_over(record.body), time_ns);
	}
}

void perf_unloads_end_round(struct perf_unloads *unloads)
{
	time_order_end_round(&unloads->order);
}

void perf_unloads_finish(struct perf_unloads *unloads)
{
	time_order_release(&unloads->order, UINT64_MAX);
}
