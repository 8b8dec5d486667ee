// SPDX-License-Identifier: MIT
#include "agent/desk/export/slice/survey.h"

#include <stdio.h>
#include <stdlib.h>

#include "agent/desk/decode/tlp_decoder.h"
#include "agent/desk/symbols/map_records.h"
#include "proto/codec/trace_kind.h"

#define BUILD_ID_PATH_AT    28 /* It follows the pid, the id and its size. */
#define LOSSES_MEMORY_BYTES ((size_t)256 << 10)

/* Whether it is kept is known only once the slice's first and last moments are. */
struct loss {
	uint64_t position, since_ns, until_ns;
};

static uint64_t readings_key(uint32_t counter, uint32_t cpu)
{
	return (uint64_t)counter << 32 | cpu;
}

static void widen(struct range *range, uint64_t first, uint64_t last)
{
	*range = range->given
			 ? (struct range){ true, MIN(range->first, first), MAX(range->last, last) }
			 : (struct range){ true, first, last };
}

static void take_loss(struct survey *survey, const struct event_item *item)
{
	struct loss loss = { item->origin, item->time_ns, item->until_ns };

	/* One that has no time may lie anywhere. */
	if (!item->has_time && item->kind == ITEM_GAP)
		loss = (struct loss){ item->origin, 0, UINT64_MAX };
	spill_append(&survey->losses, &loss, sizeof(loss));
}

static void take_item(void *context, const struct event_item *item)
{
	struct survey *survey = context;

	if (item->kind == ITEM_GAP || item->kind == ITEM_LOSS)
		take_loss(survey, item);
	if (!item->selected)
		return;
	survey->has_rows = true;
	widen(&survey->rows_ns, item->time_ns, item->time_ns);
	marks_set(&survey->marks, item->origin);
	if (item->kind != ITEM_SAMPLE)
		return;
	/* An event in a tracer's group may have samples too. */
	survey->keeps_samples = survey->keeps_event[item->type - survey->decoder.types] = true;
	needed_tasks_mark(&survey->tasks, item->sample.pid, item->sample.tid);
	needed_symbols_take_sample(&survey->symbols, item);
}

/* A count is the difference of two readings, so both are kept. */
static void take_count(void *context, const struct count *count)
{
	struct survey *survey = context;
	struct kept_readings *kept =
		keyed_rows_get(&survey->readings, readings_key(count->index, count->cpu));
	/* A reading from before the capture's start has the time 0. */
	uint64_t since_ns = count->since_ns ? survey->decoder.start_ns + count->since_ns : 0;

	survey->has_rows = true;
	if (kept)
		widen(&kept->clock_ns, since_ns, count->clock_ns);
}

static void take_task_record(void *context, const struct perf_record *record, uint64_t origin)
{
	struct survey *survey = context;

	needed_tasks_learn(&survey->tasks, record, origin);
	needed_symbols_take_map(&survey->symbols, record);
}

/* The fields without which a sample cannot be selected. */
static uint64_t fields_asked(const struct selection *selection)
{
	return (selection->task_count ? PERF_SAMPLE_TID : 0) |
	       (selection->by_cpu ? PERF_SAMPLE_CPU : 0) |
	       (selection->address.given ? PERF_SAMPLE_ADDR : 0);
}

bool survey_keeps_trace(const struct survey *survey, uint32_t kind)
{
	return kind == TRACE_HISI_PTT ? survey->keeps_tlps
				      : kind < TRACE_KINDS && survey->whole_traces >> kind & 1;
}

/* A trace that auxtap cannot decode stays only if --event names it and nothing else cuts it. */
static void choose_traces(struct survey *survey)
{
	const struct selection *selection = survey->selection;
	const struct event_table *table = &survey->capture->events;
	bool is_cut = fields_asked(selection) || selection->time_ns.given || selection->rows.given;
	uint32_t kinds = 0;

	survey->keeps_tlps =
		selection_has_tlps(selection) && capture_has_pcie_trace(survey->capture);
	for (size_t i = 0; i < table->event_count; i++) {
		uint32_t kind = table->events[i].trace_kind;

		if (!kind || kind == TRACE_HISI_PTT || kind >= TRACE_KINDS)
			continue;
		kinds |= 1u << kind;
		if (!is_cut && survey->decoder.types[i].selected)
			survey->whole_traces |= 1u << kind;
	}
	for (uint32_t kind = 0; kind < TRACE_KINDS; kind++) {
		if (!(kinds >> kind & 1))
			continue;
		if (survey_keeps_trace(survey, kind)) {
			say("the %s trace is kept whole, with the names and maps of all tasks",
			    trace_kind(kind)->name);
			continue;
		}
		say("the %s trace is left out: auxtap does not decode it, and so cannot cut it",
		    trace_kind(kind)->name);
		hint("to keep all of it, name its event with --event and select nothing else");
	}
}

static void choose_events(struct survey *survey)
{
	const struct event_decoder *decoder = &survey->decoder;
	const struct event_table *table = &survey->capture->events;
	uint64_t fields = fields_asked(survey->selection);

	for (size_t i = 0; i < table->event_count; i++) {
		const struct event_type *type = &decoder->types[i];
		/* A log line has no task, no CPU and no address, whatever its event says. */
		uint64_t has = type == decoder->log_type ? 0 : type->attr.sample_type;
		bool has_samples = type->selected && (has & fields) == fields;
		uint32_t kind = table->events[i].trace_kind;

		survey->keeps_event[i] = kind ? survey_keeps_trace(survey, kind) : has_samples;
		survey->keeps_samples |= has_samples && type != decoder->log_type &&
					 !event_is_dummy(&type->attr) && !kind;
	}
	for (size_t i = 0; i < decoder->counters.count; i++)
		survey->keeps_counters |= decoder->counters.counters[i].selected;
}

static void take_tlps(struct survey *survey, struct tlp_decoder *tlps)
{
	while (tlp_decoder_next(tlps)) {
		survey->has_rows |= tlps->selected;
		if (tlps->pair.step >= PAIR_PART)
			survey->info.slowest_ticks =
				MAX(survey->info.slowest_ticks, tlp_decoder_latency(tlps));
	}
}

static enum status read_pieces(struct survey *survey, struct reader *reader)
{
	struct tlp_decoder *tlps;
	enum status status = tlp_decoder_open(&tlps, survey->capture, survey->selection);
	uint64_t position = 0;
	struct piece piece;

	while (!status && reader_next(reader, &piece)) {
		survey->pieces++;
		marks_extend(&survey->marks, position + marks_span_of(&piece));
		if (piece.type == FRAME_GAP && piece.gap.cause == GAP_MISSING_TAIL)
			survey->tail_position = position;
		event_decoder_take_at(&survey->decoder, &piece, position);
		position += marks_span_of(&piece);
		if (survey->keeps_tlps && !(status = tlp_decoder_take(tlps, &piece)))
			take_tlps(survey, tlps);
	}
	survey->end_position = position;
	tlp_decoder_close(tlps);
	event_decoder_flush(&survey->decoder);
	return reader_status(reader) == STATUS_FAILED ? STATUS_FAILED : status;
}

/* The time that the user asked for, which may go on past the capture's end. */
static struct range asked_ns(const struct survey *survey)
{
	const struct selection *selection = survey->selection;
	struct range ns = selection->time_ns.given ? selection->time_ns
						   : (struct range){ true, 0, UINT64_MAX };

	if (selection->rows.given && selection->rows.first)
		ns.first = survey->rows_ns.first;
	if (selection->rows.given && selection->rows.last < survey->decoder.rows - 1)
		ns.last = survey->rows_ns.last;
	return ns;
}

static void mark_losses(struct survey *survey, struct range ns)
{
	const struct event_decoder *decoder = &survey->decoder;
	struct loss loss;

	for (uint64_t at = 0; at < survey->losses.bytes; at += sizeof(loss)) {
		spill_read_at(&survey->losses, at, &loss, sizeof(loss));
		if (loss.since_ns <= ns.last && loss.until_ns >= ns.first &&
		    !(decoder->is_cut && loss.position == survey->tail_position))
			marks_set(&survey->marks, loss.position);
	}
	if (decoder->is_cut && ns.last >= event_decoder_whole_ns(decoder))
		marks_set(&survey->marks, survey->tail_position);
}

static uint32_t flags_of(const struct survey *survey)
{
	const struct selection *selection = survey->selection;
	uint32_t flags = 0;

	if (selection->task_count)
		flags |= SLICE_SOME_TASKS;
	/* Only its command line says that perf had a filter, and a slice does not keep that. */
	if (selection->by_cpu || selection->address.given || survey->decoder.coverage.filtered)
		flags |= SLICE_SOME_HITS;
	if (survey->keeps_tlps && (selection->by_requester || selection->tags.given))
		flags |= SLICE_SOME_TLPS;
	if (survey->keeps_tlps && (selection->by_type || selection->address.given))
		flags |= SLICE_SOME_TLPS | SLICE_UNPAIRED;
	return flags;
}

/* For a slice of a slice, it narrows what the first one says. */
static void complete_info(struct survey *survey, struct range ns)
{
	uint64_t end_ns = event_decoder_end_ns(&survey->decoder);
	struct slice_info *info = &survey->info;
	size_t used = strlen(info->selection);

	info->flags |= flags_of(survey) | (ns.last < end_ns ? SLICE_ENDS_EARLY : 0);
	if (!info->is_slice && survey->capture->has_id) {
		info->flags |= SLICE_HAS_WHOLE_ID;
		info->whole_id = survey->capture->identity.id;
	}
	info->is_slice = true;
	info->start_ns = survey->decoder.start_ns;
	info->end_ns = MIN(ns.last, end_ns);
	info->first_ns = MIN(MAX(info->first_ns, ns.first), info->end_ns);
	snprintf(info->selection + used, sizeof(info->selection) - used, "%s%s",
		 used ? ", then " : "", survey->selection->text);
}

static enum status check_survey(const struct survey *survey)
{
	if (survey->decoder.compressed_records) {
		say("%s cannot be cut, because perf record -z compressed its records",
		    survey->capture->name);
		hint("auxtap report gives the command that unpacks them");
		return STATUS_FAILED;
	}
	if (survey->readings.out_of_memory)
		return fail("out of memory");
	if (survey->marks.bits.failed || survey->losses.failed ||
	    needed_tasks_status(&survey->tasks))
		return STATUS_FAILED;
	return selection_check_matches(survey->selection);
}

enum status survey_run(struct survey *survey, struct reader *reader,
		       const struct selection *selection)
{
	const struct capture *capture = reader_capture(reader);

	survey->capture = capture;
	survey->selection = selection;
	survey->info = slice_info_of(capture);
	survey->marks.bits.memory_bytes = MARKS_MEMORY_BYTES;
	survey->losses.memory_bytes = LOSSES_MEMORY_BYTES;
	survey->readings = KEYED_ROWS(struct kept_readings, MOST_COUNTER_CPUS);
	survey->keeps_event = calloc(capture->events.event_count + 1, sizeof(bool));
	needed_tasks_init(&survey->tasks, &survey->marks);
	if (!survey->keeps_event || !needed_symbols_init(&survey->symbols, capture))
		return fail("out of memory");
	survey->decoder.handle_count = take_count;
	survey->decoder.handle_task_record = take_task_record;
	if (event_decoder_open(&survey->decoder, capture, selection, take_item, survey))
		return STATUS_FAILED;
	choose_traces(survey);
	choose_events(survey);
	if (read_pieces(survey, reader))
		return STATUS_FAILED;
	mark_losses(survey, asked_ns(survey));
	complete_info(survey, asked_ns(survey));
	return check_survey(survey);
}

void survey_free(struct survey *survey)
{
	event_decoder_close(&survey->decoder);
	needed_tasks_free(&survey->tasks);
	needed_symbols_free(&survey->symbols);
	keyed_rows_free(&survey->readings);
	spill_free(&survey->marks.bits);
	spill_free(&survey->losses);
	free(survey->keeps_event);
}

bool survey_keeps_path(const struct survey *survey, const char *path)
{
	return survey->whole_traces || needed_tasks_has_path(&survey->tasks, path);
}

bool survey_keeps_build_id(const struct survey *survey, const struct perf_record *entry)
{
	struct cursor body = cursor_over(entry->body);
	const char *path;

	if ((entry->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL)
		return true;
	take_span(&body, BUILD_ID_PATH_AT);
	path = take_last_text(&body);
	return path && survey_keeps_path(survey, path);
}

bool survey_keeps_event(const struct survey *survey, const struct event_entry *event)
{
	return event && survey->keeps_event[event - survey->capture->events.events];
}

bool survey_keeps_reading(const struct survey *survey, const struct counter_reading *reading)
{
	const struct kept_readings *kept =
		keyed_rows_find(&survey->readings, readings_key(reading->counter, reading->cpu));

	return kept && range_holds(kept->clock_ns, reading->time_ns);
}
