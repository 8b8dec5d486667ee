// SPDX-License-Identifier: MIT
#include "agent/desk/report/nearby_events.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "agent/desk/decode/hit_text.h"

#define REACH_NS      NS_PER_S
#define MOST_PER_KIND 8
#define COPIED_BYTES  512

/* Putting an item into words is slow, so it is copied until it is known to be among the last. */
struct copied_item {
	struct event_item item;
	struct piece piece;
	char task[TASK_NAME_SIZE];
	char data[COPIED_BYTES];
};

struct search {
	const struct finding *finding;
	struct nearby_events *found;
	uint64_t earlier_count; /* Of the items that went through the ring. */
	struct copied_item earlier[NEARBY_REACH];
	size_t later_count;
};

struct searches {
	size_t count;
	struct search all[NEARBY_FINDINGS];
	uint64_t now_ns, last_ns;
	struct event_decoder decoder;
};

/* A probe's hit has no raw data, and its registers take that place. */
static void copy_registers(struct copied_item *copy)
{
	struct perf_sample *sample = &copy->item.sample;
	struct span *values = sample->interrupt_registers.values.bytes
				      ? &sample->interrupt_registers.values
				      : &sample->user_registers.values;
	struct span kept = { (const uint8_t *)copy->data,
			     copy->item.type->probe.target && !sample->raw.bytes
				     ? MIN(values->bytes, COPIED_BYTES)
				     : 0 };

	if (kept.bytes)
		memcpy(copy->data, values->data, kept.bytes);
	sample->user_registers.values = sample->interrupt_registers.values = sample->branches =
		(struct span){ NULL, 0 };
	*values = kept;
}

static void copy_item(struct copied_item *copy, const struct event_item *item)
{
	struct span raw = { (const uint8_t *)copy->data,
			    MIN(item->sample.raw.bytes, COPIED_BYTES) };

	copy->item = *item;
	text_copy(copy->task, sizeof(copy->task), item->task ? item->task : "");
	copy->item.task = item->task ? copy->task : NULL;
	copy->item.line.text = copy->item.text = copy->data;
	if (item->kind == ITEM_SAMPLE) {
		if (raw.bytes)
			memcpy(copy->data, item->sample.raw.data, raw.bytes);
		copy->item.sample.raw = raw;
		copy_registers(copy);
	} else if (item->kind == ITEM_LOG) {
		text_copy(copy->data, sizeof(copy->data), item->line.text);
	} else {
		text_copy(copy->data, sizeof(copy->data), item->text);
		copy->piece = *item->piece;
		copy->item.piece = &copy->piece;
	}
}

static void add_line(struct nearby_events *found, struct event_item item, bool is_centre)
{
	struct nearby_line *line = &found->lines[found->count++];
	int used = 0;

	line->time_ns = item.time_ns;
	line->is_centre = is_centre;
	if (item.kind == ITEM_NOTE) {
		snprintf(line->text, sizeof(line->text), "%s: %s",
			 note_kind_name(item.piece->note.kind), item.text);
		return;
	}
	if (item.fields & PERF_SAMPLE_TID)
		used = snprintf(line->text, sizeof(line->text), "%s (%" PRIu32 ") ",
				item.task ? item.task : "-", item.sample.tid);
	item.fields &= PERF_SAMPLE_TID | PERF_SAMPLE_CPU | PERF_SAMPLE_RAW;
	item_text(&item, line->text + used, sizeof(line->text) - (size_t)used);
}

static void add_earlier_lines(struct search *search)
{
	for (uint64_t i = search->earlier_count - MIN(search->earlier_count, NEARBY_REACH);
	     i < search->earlier_count; i++)
		add_line(search->found, search->earlier[i % NEARBY_REACH].item, false);
	search->earlier_count = 0;
}

/*
 * Only the victim's samples are shown, or others would crowd them out. The two that began and ended
 * its delay are shown whatever their task.
 */
static void offer(struct search *search, const struct event_item *item)
{
	const struct finding *finding = search->finding;
	uint64_t end_ns = finding->time_ns + finding->worst_ns;
	bool is_centre = item->time_ns == finding->time_ns && !search->later_count;
	bool is_end = finding->worst_ns && item->time_ns == end_ns;

	if (item->time_ns + REACH_NS < finding->time_ns || item->time_ns > end_ns + REACH_NS ||
	    (item->kind == ITEM_SAMPLE && finding->tid && item->sample.tid != finding->tid &&
	     !is_centre && !is_end))
		return;
	if (item->time_ns < finding->time_ns) {
		copy_item(&search->earlier[search->earlier_count++ % NEARBY_REACH], item);
	} else if (search->later_count <= (size_t)NEARBY_REACH + is_end) {
		add_earlier_lines(search);
		add_line(search->found, *item, is_centre);
		search->later_count++;
	}
}

static void take_item(void *opaque, const struct event_item *item)
{
	struct searches *searches = opaque;
	bool is_shown = item->kind == ITEM_NOTE ? item->has_time && item->text[0]
			: item->kind == ITEM_LOG
				? item->type->selected
				: item->type && item->type->selected &&
					  (item->sample.raw.bytes || item->type->probe.target);

	searches->now_ns = item->time_ns;
	for (size_t i = 0; is_shown && i < searches->count; i++)
		offer(&searches->all[i], item);
}

static void choose(struct searches *searches, struct nearby_events *lists,
		   struct finding_order *order)
{
	for (size_t i = 0; i < order->count && searches->count < NEARBY_FINDINGS; i++) {
		struct placed_finding *placed = order->worst_first[i];
		const struct finding *finding = placed->finding;

		if (!finding->has_time || placed->kind->rank == RANK_CAPTURE_FLAW ||
		    placed->worst_of_kind >= MOST_PER_KIND)
			continue;
		placed->nearby = lists;
		searches->all[searches->count].finding = finding;
		searches->all[searches->count++].found = lists++;
		searches->last_ns =
			MAX(searches->last_ns, finding->time_ns + finding->worst_ns + REACH_NS);
	}
}

static enum status read_again(struct searches *searches, const struct analysis_context *context)
{
	struct reader *again;
	enum status status;
	struct piece piece;

	if (reader_open_again(&again, context->reader))
		return STATUS_FAILED;
	status = event_decoder_open(&searches->decoder, reader_capture(again), context->selection,
				    take_item, searches);
	while (!status && searches->now_ns <= searches->last_ns && reader_next(again, &piece))
		event_decoder_take(&searches->decoder, &piece);
	if (!status)
		event_decoder_flush(&searches->decoder);
	for (size_t i = 0; i < searches->count; i++)
		add_earlier_lines(&searches->all[i]);
	if (reader_status(again) == STATUS_FAILED)
		status = STATUS_FAILED;
	event_decoder_close(&searches->decoder);
	reader_close(again);
	return status;
}

enum status nearby_events_gather(struct nearby_events lists[NEARBY_FINDINGS],
				 struct finding_order *order,
				 const struct analysis_context *context)
{
	struct searches *searches = calloc(1, sizeof(*searches));
	enum status status = STATUS_OK;

	if (!searches)
		return fail("out of memory for the report");
	if (context->has_hits_or_lines)
		choose(searches, lists, order);
	if (searches->count)
		status = read_again(searches, context);
	free(searches);
	return status;
}
