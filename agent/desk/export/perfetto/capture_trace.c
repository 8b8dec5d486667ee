// SPDX-License-Identifier: MIT
#include "agent/desk/export/perfetto/capture_trace.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "agent/desk/analyses/analyses.h"
#include "agent/desk/analyses/gaps.h"
#include "agent/desk/analyses/probes/call_pairing.h"
#include "agent/desk/analyses/profile/call_tree.h"
#include "agent/desk/decode/hit_text.h"
#include "agent/desk/export/perfetto/counter_tracks.h"
#include "agent/desk/export/perfetto/pcie_rates.h"
#include "agent/desk/export/perfetto/scheduling.h"
#include "agent/desk/export/perfetto/stacks.h"

#define LEAST_VISIBLE_PART 200 /* Of the whole time: a few pixels. */
#define NOTES_ROW	   "Marks and triggers"
/* Describing a trigger's hit takes a pass over the description. A ring file has at most three. */
#define MOST_HITS 4

struct capture_trace {
	struct timeline *timeline;
	struct tracks tracks;
	struct threads threads;
	struct scheduling scheduling;
	struct stacks stacks;
	struct counter_tracks counters;
	/* Perfetto adds all stack samples up, so only one event's are written as such. */
	const struct event_type *profiled_type;
	bool has_timed_event, has_other_profile;
	uint64_t trigger_ns;
	size_t hits;
};

static struct short_text number_text(uint64_t value)
{
	struct short_text text;

	snprintf(text.text, sizeof(text.text), "%" PRIu64, value);
	return text;
}

/* For what the decoder passes whatever is selected. Outside its time it would stretch the view. */
static void add_slice_in_time(struct analysis *analysis, const struct slice *slice)
{
	struct range time_ns = analysis->context->selection->time_ns;
	const struct slice_info *cut = &analysis->context->events->slice;
	struct capture_trace *trace = analysis->state;

	if (slice->end_ns < cut->first_ns ||
	    (cut->flags & SLICE_ENDS_EARLY && slice->time_ns > cut->end_ns))
		return;
	if (!time_ns.given || (slice->time_ns <= time_ns.last && slice->end_ns >= time_ns.first))
		tracks_add_slice(&trace->tracks, slice);
}

static bool measures_time(const struct event_type *type)
{
	return event_is_clock(type) || event_is_cycles(type);
}

static void open_trace(struct analysis *analysis)
{
	const struct event_decoder *events = analysis->context->events;
	struct capture_trace *trace = analysis->state;

	timeline_open(trace->timeline);
	tracks_open(&trace->tracks, trace->timeline);
	threads_open(&trace->threads, trace->timeline, events);
	stacks_open(&trace->stacks, trace->timeline);
	trace->scheduling.threads = &trace->threads;
	for (size_t i = 0; i < events->type_count; i++)
		trace->has_timed_event |=
			events->types[i].selected && measures_time(&events->types[i]);
}

static void take_sample(struct analysis *analysis, const struct event_item *item)
{
	struct capture_trace *trace = analysis->state;
	struct task_ids ids = threads_take(&trace->threads, item);
	struct ftrace_place place = { item->time_ns,
				      item->sample.cpu < MAX_CPUS ? item->sample.cpu : 0, ids.tid };
	bool is_profile = !event_marks_a_place(item->type) && item->fields & PERF_SAMPLE_IP;

	if (!trace->scheduling.selection)
		scheduling_choose_events(&trace->scheduling, analysis->context->events);
	if (scheduling_take(&trace->scheduling, place, item) || !item->selected)
		return;
	if (is_profile && !trace->profiled_type &&
	    (!trace->has_timed_event || measures_time(item->type))) {
		trace->profiled_type = item->type;
		stacks_name_event(&trace->stacks, item->type->name);
	}
	if (is_profile && item->type == trace->profiled_type) {
		stacks_write_sample(&trace->stacks, item, place.cpu, ids);
	} else {
		trace->has_other_profile |= is_profile;
		ftrace_write_sample(trace->timeline, place, item);
	}
}

static void take_log_line(struct capture_trace *trace, const struct event_item *item)
{
	static const char *const levels[LOG_LEVELS] = { "emerg",   "alert",  "crit", "err",
							"warning", "notice", "info", "debug" };
	const char *const details[] = { "level", levels[item->line.priority % LOG_LEVELS], NULL };

	tracks_add_slice(&trace->tracks, &(struct slice){ "Kernel log", "log", item->line.text,
							  item->time_ns, item->time_ns, details });
}

static void take_gap(struct analysis *analysis, const struct event_item *item)
{
	const char *const details[] = { "time", item->has_time ? NULL : "not known", NULL };
	char text[FINDING_TEXT_SIZE] = "";

	describe_gap(text, analysis->context->capture, item->piece);
	add_slice_in_time(analysis, &(struct slice){ "Gaps", "gap", text, item->time_ns,
						     item->until_ns, details });
}

static void add_note(struct analysis *analysis, const struct note *note, uint64_t time_ns,
		     const char *text)
{
	const char *kind = note_kind_name(note->kind);
	struct short_text value = number_text(note->value);
	const char *const details[] = { "value", note->value ? value.text : NULL, NULL };
	char name[FINDING_TEXT_SIZE];

	snprintf(name, sizeof(name), "%s%s%s", kind, text[0] ? ": " : "", text);
	add_slice_in_time(analysis,
			  &(struct slice){ NOTES_ROW, "note", name, time_ns, time_ns, details });
}

static void take_event(struct analysis *analysis, const struct event_item *item)
{
	if (item->kind == ITEM_SAMPLE)
		take_sample(analysis, item);
	else if (item->kind == ITEM_LOG && item->selected)
		take_log_line(analysis->state, item);
	else if (item->kind == ITEM_GAP)
		take_gap(analysis, item);
	else if (item->kind == ITEM_NOTE)
		add_note(analysis, &item->piece->note, item->time_ns, item->text);
}

/* The sample that fired a trigger follows the trigger's note, and is no item. */
static void take_piece(struct analysis *analysis, const struct piece *piece)
{
	const struct capture *capture = analysis->context->capture;
	struct capture_trace *trace = analysis->state;
	char text[FINDING_TEXT_SIZE];

	if (piece->type == FRAME_NOTE && piece->note.kind == NOTE_TRIGGER)
		trace->trigger_ns = capture_since_start(capture, piece->note.time_ns);
	if (piece->type != FRAME_TRIGGER_HIT || trace->hits++ >= MOST_HITS)
		return;
	hit_text(capture, piece->data, text, sizeof(text));
	if (text[0])
		add_note(analysis, &(struct note){ .kind = NOTE_REASON }, trace->trigger_ns, text);
}

static void take_ended_request(struct analysis *analysis, const struct ended_request *request)
{
	const char *const details[] = { "outcome", request->outcome, "failure", request->failure,
					"task",	   request->task,    NULL };
	const char *trouble = request->failure[0]		      ? request->failure
			      : strcmp(request->outcome, "completed") ? request->outcome
								      : "";
	struct capture_trace *trace = analysis->state;
	char row[TRACK_NAME_SIZE], name[FINDING_TEXT_SIZE];

	snprintf(row, sizeof(row), "Requests: %s %s", request->kind, request->device);
	snprintf(name, sizeof(name), "%s%s%s", request->text, trouble[0] ? ": " : "", trouble);
	tracks_add_slice(&trace->tracks, &(struct slice){ row, "request", name, request->time_ns,
							  request->end_ns, details });
}

static void take_returned_call(struct analysis *analysis, const struct call *call)
{
	const char *target = call->entry_type->probe.target, *colon = strrchr(target, ':');
	struct short_text tid = number_text(call->tid), result = call_result_text(call);
	char row[TRACK_NAME_SIZE], arguments[CALL_TEXT_SIZE];
	const char *const details[] = { "args",	    arguments, "ret",	 result.text, "task",
					call->task, "tid",     tid.text, NULL };
	struct capture_trace *trace = analysis->state;

	call_arguments_text(call, arguments);
	snprintf(row, sizeof(row), "Calls: %s", target);
	tracks_add_slice(&trace->tracks,
			 &(struct slice){ row, "call", colon ? colon + 1 : target, call->time_ns,
					  call->time_ns + call->duration_ns, details });
}

static void take_count(struct analysis *analysis, const struct count *count)
{
	struct capture_trace *trace = analysis->state;

	counter_tracks_take(&trace->counters, &trace->tracks, count);
}

/* It is drawn over the worst of its repeats, or as an arrowhead if that would be a mere line. */
static void add_finding(struct analysis *analysis, const struct finding_list *list,
			const struct finding *finding)
{
	const struct analysis_context *context = analysis->context;
	struct capture_trace *trace = analysis->state;
	struct short_text count = number_text(MAX(finding->count, 1));
	const char *subject = finding->device[0] ? finding->device : finding->task;
	const char *doubt = finding->has_time || finding->has_entry ? NULL : "not known";
	const char *const details[] = { "kind", list->kind->key, "count",  count.text,
					"task", finding->task,	 "device", finding->device,
					"time", doubt,		 NULL };
	char row[TRACK_NAME_SIZE];
	struct slice slice = { row, "finding", finding->text, .details = details };

	/* An arrowhead shows no text, so the row of a lone finding names whom it is about. */
	snprintf(row, sizeof(row), "Findings: %s%s%s", list->kind->title,
		 list->kept_count == 1 && subject[0] ? ", " : "",
		 list->kept_count == 1 ? subject : "");
	if (finding->has_time)
		slice.time_ns = finding->time_ns;
	else if (finding->has_entry)
		slice.time_ns = shown_time(context->selection, finding->ticks);
	slice.end_ns = slice.time_ns;
	if (finding->worst_ns >= context->span_ns / LEAST_VISIBLE_PART)
		slice.end_ns += finding->worst_ns;
	tracks_add_slice(&trace->tracks, &slice);
}

/* The slice makes Perfetto count time from the capture's start, as the report does. */
static void add_extent(struct analysis *analysis)
{
	const struct analysis_context *context = analysis->context;
	struct capture_trace *trace = analysis->state;
	uint64_t start_ns = event_decoder_first_ns(context->events);
	uint64_t end_ns = start_ns + context->span_ns;
	const char *const details[] = { "file", context->capture->name, "selection",
					context->selection->text, NULL };
	const struct timeline *timeline = trace->timeline;
	char name[TRACK_NAME_SIZE];

	snprintf(name, sizeof(name), "%s (CPU +%" PRIu32 ", pid +%" PRIu32 ")", timeline->machine,
		 timeline->first_cpu, timeline->first_id);
	tracks_add_slice(&trace->tracks,
			 &(struct slice){ "Time recorded", "capture",
					  timeline->first_id ? name : timeline->machine, start_ns,
					  end_ns, details });
	if (timeline->is_shared)
		scheduling_stop(&trace->scheduling, end_ns);
}

/* The guest runs last, so the other analyses have made their findings. */
static enum status finish_trace(struct analysis *analysis)
{
	struct analysis_context *context = analysis->context;
	struct capture_trace *trace = analysis->state;

	for_each_finding_list(list, &context->findings) {
		/* Gaps have a row of their own, with all of them. */
		for (size_t i = 0; list->kind != &gap_finding && i < list->kept_count; i++)
			add_finding(analysis, list, &list->kept[i]);
	}
	add_extent(analysis);
	counter_tracks_finish(&trace->counters, &trace->tracks);
	if (trace->has_other_profile && trace->profiled_type)
		say("%s: the flame graph is of %s, and other samples are among the ftrace events; --event picks another",
		    context->capture->name, trace->profiled_type->name);
	if (context->ticks.given && !selection_knows_tick(context->selection))
		say("%s: a tick of the PCIe trace is drawn as 1 ns; --tick-ns gives its length",
		    context->capture->name);
	event_decoder_warn(context->events);
	context->out_of_memory |= trace->tracks.out_of_memory || trace->stacks.out_of_memory ||
				  trace->threads.rows.out_of_memory;
	return pcie_rates_write(&trace->tracks, context);
}

static void close_trace(struct analysis *analysis)
{
	struct capture_trace *trace = analysis->state;

	tracks_close(&trace->tracks);
	threads_close(&trace->threads);
	stacks_close(&trace->stacks);
}

static const struct analysis_row trace_row = {
	.open = open_trace,
	.take_event = take_event,
	.take_ended_request = take_ended_request,
	.take_returned_call = take_returned_call,
	.take_count = take_count,
	.take_piece = take_piece,
	.second_pass = finish_trace,
	.close = close_trace,
};

enum status capture_trace_write(struct timeline *timeline, struct reader *reader,
				const struct selection *selection)
{
	static const struct recording_loss no_loss; /* The decoder turns perf's losses into gaps. */
	struct capture_trace *trace = calloc(1, sizeof(*trace));
	struct analysis_context context = { .reader = reader,
					    .selection = selection,
					    .recording_loss = &no_loss,
					    .guest_row = &trace_row,
					    .guest_state = trace };
	enum status status;
	struct piece piece;

	if (!trace)
		return fail("out of memory");
	trace->timeline = timeline;
	status = analyses_open(&context);
	while (!status && !timeline->out->error && reader_next(reader, &piece))
		status = analyses_take(&context, &piece);
	if (reader_status(reader) == STATUS_FAILED)
		status = STATUS_FAILED;
	if (!status && !timeline->out->error)
		status = analyses_finish(&context);
	analyses_close(&context);
	free(trace);
	return status;
}
