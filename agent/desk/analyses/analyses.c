// SPDX-License-Identifier: MIT
#include "agent/desk/analyses/analyses.h"

#include <stdlib.h>

#include "agent/desk/base/tally.h"
#include "board.h"

/* A board with no report command need not list any. */
#ifndef BOARD_ANALYSES
#define BOARD_ANALYSES(X)
#endif

#define DECLARE(name) extern const struct analysis_row name##_analysis;
#define ADDRESS(name) &name##_analysis,

BOARD_ANALYSES(DECLARE)
static const struct analysis_row *const rows[] = { BOARD_ANALYSES(ADDRESS) NULL };
/* The board's rows, and the caller's guest_row, which counts for the NULL. */
#define MOST_ANALYSES ARRAY_SIZE(rows)

static enum status status_of(const struct analysis_context *context)
{
	return context->out_of_memory ? fail("out of memory for the report") : STATUS_OK;
}

static void take_event(void *opaque, const struct event_item *item)
{
	struct analysis_context *context = opaque;

	context->has_events |= item->selected;
	context->has_hits_or_lines |= item->sample.raw.bytes || item->kind == ITEM_LOG;
	context->line_is_explained = false;
	for_each_analysis(each, context, take_event)
		each->row->take_event(each, item);
	if (!item->sample.raw.bytes)
		return;
	for_each_analysis(each, context, take_hit) {
		size_t number = each->tracepoint_of[item->type - context->events->types];

		if (number)
			each->row->take_hit(each, item, number - 1);
	}
}

static void take_count(void *opaque, const struct count *count)
{
	struct analysis_context *context = opaque;

	context->has_events = true;
	for_each_analysis(each, context, take_count)
		each->row->take_count(each, count);
}

static void take_open_request(void *opaque, const struct flow *flow, const struct request *request)
{
	struct analysis_context *context = opaque;

	for_each_analysis(each, context, take_open_request)
		each->row->take_open_request(each, flow, request);
}

/* Gives each kind of finding a list, in order of rank. With no lists yet, it only counts them. */
static void place_finding_kinds(struct analysis_context *context)
{
	struct findings *findings = &context->findings;

	findings->list_count = 0;
	for (enum finding_rank rank = 0; rank < FINDING_RANKS; rank++) {
		for_each_analysis(each, context, finding_kinds) {
			for (const struct finding_kind *const *kind = each->row->finding_kinds;
			     *kind; kind++) {
				if ((*kind)->rank == rank && findings->lists)
					findings->lists[findings->list_count].kind = *kind;
				findings->list_count += (*kind)->rank == rank;
			}
		}
	}
}

static bool match_tracepoints(struct analysis *analysis)
{
	const struct event_decoder *events = analysis->context->events;
	const char *const *globs = analysis->row->tracepoints;

	analysis->tracepoint_of = calloc(events->type_count, sizeof(*analysis->tracepoint_of));
	if (!analysis->tracepoint_of)
		return false;
	for (size_t type = 0; type < events->type_count; type++)
		for (uint8_t i = 0; globs && globs[i] && !analysis->tracepoint_of[type]; i++)
			if (event_type_is(&events->types[type], globs[i]) &&
			    !events->types[type].repeats_hits)
				analysis->tracepoint_of[type] = i + 1;
	return true;
}

static bool allocate_analyses(struct analysis_context *context)
{
	context->analyses = calloc(MOST_ANALYSES + 1, sizeof(*context->analyses));
	if (!context->analyses)
		return false;
	for (size_t i = 0; i < MOST_ANALYSES && (rows[i] || context->guest_row); i++) {
		const struct analysis_row *row = rows[i] ? rows[i] : context->guest_row;
		void *state = rows[i] ? calloc(1, MAX(row->state_bytes, 1)) : context->guest_state;

		if (!state)
			return false;
		context->analyses[i] =
			(struct analysis){ .row = row, .context = context, .state = state };
		if (!match_tracepoints(&context->analyses[i]))
			return false;
	}
	place_finding_kinds(context);
	context->findings.lists =
		calloc(MAX(context->findings.list_count, 1), sizeof(struct finding_list));
	place_finding_kinds(context);
	return context->findings.lists;
}

enum status analyses_open(struct analysis_context *context)
{
	context->capture = reader_capture(context->reader);
	context->ticks.first = UINT64_MAX;
	context->events = calloc(1, sizeof(*context->events));
	if (!context->events)
		return fail("out of memory");
	if (tlp_decoder_open(&context->tlps, context->capture, context->selection) ||
	    event_decoder_open(context->events, context->capture, context->selection, take_event,
			       context))
		return STATUS_FAILED;
	context->events->handle_count = take_count;
	context->tlps->on_break = take_open_request;
	context->tlps->context = context;
	if (!allocate_analyses(context))
		return fail("out of memory");
	for_each_analysis(each, context, open)
		each->row->open(each);
	return status_of(context);
}

static void take_faulty_tlp(struct analysis_context *context)
{
	for_each_analysis(each, context, take_faulty_tlp)
		each->row->take_faulty_tlp(each, context->tlps);
}

static void take_tlps(struct analysis_context *context)
{
	struct tlp_decoder *decoder = context->tlps;
	struct analysis *takers[MOST_ANALYSES + 1] = { NULL }, **end = takers;
	uint64_t first = UINT64_MAX, last = 0;

	/* The loop below is the whole cost of a PCIe report, so it visits no other rows. */
	for_each_analysis(each, context, take_tlp)
		*end++ = each;
	while (tlp_decoder_next(decoder)) {
		for (struct analysis **each = takers; *each; each++)
			(*each)->row->take_tlp(*each, decoder);
		if (!decoder->selected)
			continue;
		if (tlp_is_faulty(&decoder->traced.tlp))
			take_faulty_tlp(context);
		last = decoder->traced.ticks;
		first = MIN(first, last);
	}
	context->ticks.given |= first <= last;
	context->ticks.first = MIN(context->ticks.first, first);
	context->ticks.last = MAX(context->ticks.last, last);
}

enum status analyses_take(struct analysis_context *context, const struct piece *piece)
{
	if (tlp_decoder_take(context->tlps, piece))
		return STATUS_FAILED;
	for_each_analysis(each, context, take_piece)
		each->row->take_piece(each, piece);
	take_tlps(context);
	event_decoder_take(context->events, piece);
	return status_of(context);
}

enum status analyses_finish(struct analysis_context *context)
{
	struct range time_ns = context->selection->time_ns;
	uint64_t end_ns;

	event_decoder_flush(context->events);
	end_ns = event_decoder_end_ns(context->events);
	if (time_ns.given)
		end_ns = MIN(end_ns, time_ns.last);
	context->span_ns = end_ns - MIN(end_ns, event_decoder_first_ns(context->events));
	pairing_break(&context->tlps->pairing, UINT64_MAX, take_open_request, context);
	context->ticks.first = MIN(context->ticks.first, context->ticks.last);
	for_each_analysis(each, context, finish)
		each->row->finish(each);
	/* A second pass does its own pairing, so this memory can go first. */
	pairing_free(&context->tlps->pairing);
	for_each_analysis(each, context, second_pass) {
		if (!context->out_of_memory && each->row->second_pass(each))
			return STATUS_FAILED;
	}
	return status_of(context);
}

void analyses_list_limits(const struct analysis_context *context, sentence_writer *write, void *to)
{
	const struct event_decoder *events = context->events;

	list_count(write, to, "Samples that are too short, or of no known event",
		   events->unreadable_samples, "");
	list_count(write, to,
		   "Records that came too late to be put in order, which may spoil pairs",
		   time_order_misplaced(&events->order), "");
	for_each_analysis(each, context, list_limits)
		each->row->list_limits(each, write, to);
	if (context->table_overflowed)
		write(to, "A table met its limit, and its later rows are added up as \"" TALLY_REST
			  "\"");
}

void analyses_close(struct analysis_context *context)
{
	for (struct analysis *each = context->analyses; each && each->row; each++) {
		if (each->row->close)
			each->row->close(each);
		if (each->row != context->guest_row)
			free(each->state);
		free(each->tracepoint_of);
	}
	free(context->analyses);
	free(context->findings.lists);
	tlp_decoder_close(context->tlps);
	if (context->events)
		event_decoder_close(context->events);
	free(context->events);
}
