// SPDX-License-Identifier: MIT
/* Which tasks had to wait, for how long, and for whom? */
#include <inttypes.h>

#include "agent/desk/analyses/analysis.h"
#include "agent/desk/analyses/waits/wait_cause.h"
#include "agent/desk/analyses/waits/wait_findings.h"
#include "agent/desk/analyses/waits/wait_tracker.h"
#include "agent/desk/analyses/waits/wait_words.h"
#include "agent/desk/base/wording.h"

#define KEPT_WAITS	 100
#define SHOWN_WAITS	 5
#define SHOWN_TASK_WAITS 10
/* Without --task, shorter waits are not looked at. */
#define NOTABLE_NS (10 * NS_PER_MS)

struct kept_wait {
	struct wait wait;
	struct wait_stack stack;
};

struct wait_analysis {
	struct wait_events events;
	struct wait_tracker tracker;
	struct wait_judge judge;
	bool has_symbols; /* A stack has named a function of the kernel. */
	size_t kept_count;
	struct kept_wait kept[KEPT_WAITS]; /* Longest first. */
};

static bool is_for_task(const struct analysis *analysis)
{
	return analysis->context->selection->task_count;
}

static bool overlaps(struct range range, uint64_t from_ns, uint64_t until_ns)
{
	return !range.given || (from_ns <= range.last && until_ns >= range.first);
}

/* A wait belongs to the task that waits, and to the CPUs that it left and queued for. */
static bool is_selected(const struct selection *selection, const struct wait *wait)
{
	return (selection_has_task(selection, wait->task.name, wait->sample_pid,
				   wait->sample_tid) ||
		selection_has_task(selection, NULL, UNKNOWN_ID, wait->task.tid)) &&
	       ((wait->state && selection_has_cpu(selection, wait->cpu)) ||
		(wait->was_woken && selection_has_cpu(selection, wait->queueing.cpu))) &&
	       overlaps(selection->time_ns, wait->begin_ns, wait->end_ns) &&
	       range_holds(selection->rows, wait->row) && !selection->address.given;
}

static bool would_keep(const struct wait_analysis *state, const struct wait *wait)
{
	return state->kept_count < KEPT_WAITS ||
	       wait_duration_ns(wait) > wait_duration_ns(&state->kept[KEPT_WAITS - 1].wait);
}

static void keep(struct wait_analysis *state, const struct wait *wait, struct stack_walk walk)
{
	struct kept_wait *place;

	if (!would_keep(state, wait))
		return;
	state->kept_count += state->kept_count < KEPT_WAITS;
	for (place = &state->kept[state->kept_count - 1];
	     place > state->kept && wait_duration_ns(&place[-1].wait) < wait_duration_ns(wait);
	     place--)
		*place = place[-1];
	place->wait = *wait;
	wait_stack_name(&place->stack, walk);
}

static void take_wait(void *context, struct wait *wait, struct stack_walk walk)
{
	struct analysis *analysis = context;
	const struct selection *selection = analysis->context->selection;
	struct wait_analysis *state = analysis->state;
	bool is_notable = wait_duration_ns(wait) >= NOTABLE_NS;

	if ((!is_notable && !is_for_task(analysis)) || !is_selected(selection, wait) ||
	    (!is_notable && !would_keep(state, wait)))
		return;
	wait_explain(wait, walk);
	wait->use = wait_tracker_cpu_use(&state->tracker, wait->queueing);
	state->has_symbols |= wait->function != NULL;
	if (overlaps(selection->time_ns, wait->begin_ns, wait->woken_ns))
		judge_sleep(&state->judge, wait);
	if (overlaps(selection->time_ns, wait->woken_ns, wait->end_ns))
		judge_queueing(&state->judge, wait);
	if (is_for_task(analysis) || wait_is_blocked(wait)) {
		keep(state, wait, walk);
	} else if (wait_runnable_ns(wait) >= NOTABLE_NS) {
		/* The idle sleep that came first is no wait. */
		wait->begin_ns = wait->woken_ns;
		wait->reason = WAIT_RUNNABLE;
		keep(state, wait, walk);
	}
}

/* This runs at the first sample, because the records before it tell what perf was following. */
static void start(struct analysis *analysis)
{
	struct analysis_context *context = analysis->context;
	struct wait_analysis *state = analysis->state;

	context->out_of_memory |= !wait_events_find(&state->events, context->events);
	state->judge.findings = &context->findings;
	state->tracker.events = &state->events;
	state->tracker.decoder = context->events;
	state->tracker.handle = take_wait;
	state->tracker.context = analysis;
}

static void open_waits(struct analysis *analysis)
{
	struct wait_analysis *state = analysis->state;

	wait_tracker_init(&state->tracker);
}

static void take_piece(struct analysis *analysis, const struct piece *piece)
{
	struct wait_analysis *state = analysis->state;
	struct cursor records = cursor_over(piece->data);
	struct perf_record record;
	struct task_change exit;

	if (state->tracker.events && (!state->events.has_switches || state->events.has_all_tasks))
		return;
	while (piece->type == FRAME_RECORDS && perf_record_take(&records, &record))
		if (record.type == PERF_RECORD_EXIT && perf_task_change_read(record.body, &exit))
			wait_tracker_take_exit(&state->tracker, exit.tid, exit.time_ns);
}

static void take_event(struct analysis *analysis, const struct event_item *item)
{
	const struct event_decoder *decoder = analysis->context->events;
	struct wait_analysis *state = analysis->state;

	if (item->kind == ITEM_LOSS)
		wait_tracker_lose(&state->tracker, item->time_ns, item->until_ns);
	if (item->kind != ITEM_SAMPLE)
		return;
	if (!state->tracker.events)
		start(analysis);
	if (state->events.has_switches)
		wait_tracker_take(&state->tracker, item,
				  &state->events.of_type[item->type - decoder->types]);
}

static void add_check(struct analysis *analysis, const char *subject, const char *events,
		      bool has_events)
{
	const struct wait_analysis *state = analysis->state;

	analysis_add_check(analysis, (struct check){ subject, events, "stalls",
						     state->events.has_all_tasks && has_events });
}

static void finish(struct analysis *analysis)
{
	struct analysis_context *context = analysis->context;
	struct wait_analysis *state = analysis->state;
	const struct wait_events *events = &state->events;
	uint64_t end_ns = event_decoder_whole_ns(context->events);

	if (!state->tracker.events)
		start(analysis);
	/*
	 * A capture ends some time after its events were turned off. The last sample tells when
	 * that was if all tasks are traced, because the recorder itself had to wake up.
	 * Where a slice was cut, they were still on.
	 */
	if (events->has_all_tasks && !(context->events->slice.flags & SLICE_ENDS_EARLY))
		end_ns = MIN(end_ns, state->tracker.now_ns);
	wait_tracker_finish(&state->tracker, end_ns);
	judge_finish(&state->judge);
	context->out_of_memory |= state->tracker.out_of_memory;
	add_check(analysis, "waits for a CPU", "sched:sched_switch and sched_waking of all tasks",
		  events->has_wakings);
	add_check(analysis, "uninterruptible sleep", "sched:sched_switch of all tasks", true);
	add_check(analysis, "waits for file locks",
		  "sched:sched_switch and filelock:* of all tasks",
		  events->has_file_locks || events->has_lock_calls || state->has_symbols);
}

static void list_limits(struct analysis *analysis, sentence_writer *write, void *to)
{
	const struct wait_analysis *state = analysis->state;

	list_count(write, to, "Waits not followed, because too many were open",
		   state->tracker.untracked, "");
}

static void write_wait(const struct kept_wait *kept, bool with_stack, struct writer *out)
{
	const struct wait *wait = &kept->wait;
	char text[FINDING_TEXT_SIZE];

	describe_wait(wait, text);
	write_format(out, "  +%s s: ", seconds_text(wait->begin_ns).text);
	write_printable(out, text, 0);
	write_string(out, "\n");
	for (size_t i = 0; with_stack && i < kept->stack.depth; i++) {
		write_string(out, "      ");
		write_printable(out, function_label(kept->stack.frames[i]), 0);
		write_string(out, "\n");
	}
}

static bool has_same_stack(const struct wait_stack *a, const struct wait_stack *b)
{
	return a->depth == b->depth && !memcmp(a->frames, b->frames, a->depth * sizeof(void *));
}

static void write_text(struct analysis *analysis, struct writer *out)
{
	const struct wait_analysis *state = analysis->state;
	bool for_task = is_for_task(analysis);
	size_t shown = MIN(state->kept_count, for_task ? SHOWN_TASK_WAITS : SHOWN_WAITS);

	if (shown)
		write_format(out, "\nLongest waits%s\n",
			     for_task ? ""
				      : ", without idle sleep (--task NAME adds that, and stacks)");
	for (const struct kept_wait *kept = state->kept; kept < state->kept + shown; kept++) {
		bool repeats = kept > state->kept && has_same_stack(&kept->stack, &kept[-1].stack);

		write_wait(kept, for_task && !repeats, out);
		if (for_task && repeats && kept->stack.depth)
			write_string(out, "      (the same stack)\n");
	}
}

static const char *text_or_null(const char *text)
{
	return text[0] ? text : NULL;
}

static void write_wait_json(const struct kept_wait *kept, struct json *json)
{
	const struct wait *wait = &kept->wait;
	bool is_runnable =
		wait->reason == WAIT_RUNNABLE || wait_runnable_ns(wait) > wait_asleep_ns(wait);
	char state[] = { is_runnable ? 'R' : wait->state, '\0' };
	char text[FINDING_TEXT_SIZE];

	describe_wait(wait, text);
	json_begin_object(json, NULL);
	json_string(json, "task", wait->task.name);
	json_number(json, "tid", wait->task.tid);
	json_number(json, "duration_ns", wait_duration_ns(wait));
	json_string(json, "state", state);
	json_string(json, "reason", wait_reason_words(is_runnable ? WAIT_RUNNABLE : wait->reason));
	json_string(json, "waker",
		    wait->waker_kind == WAKER_INTERRUPT ? "interrupt"
							: text_or_null(wait->waker.name));
	json_number_or_null(json, "waker_tid", wait->waker.tid, wait->waker_kind == WAKER_TASK);
	json_number(json, "time_ns", wait->begin_ns);
	json_number(json, "runnable_ns", wait_runnable_ns(wait));
	json_bool(json, "ended", !wait_is_open(wait));
	json_bool(json, "at_most", wait->ending == WAIT_END_UNSEEN);
	json_number(json, "cpu",
		    is_runnable && wait->queueing.cpu < MAX_CPUS ? wait->queueing.cpu : wait->cpu);
	json_string(json, "cpu_holder",
		    wait->use.holder_ns > wait->use.idle_ns ? wait->use.holder.name : NULL);
	json_string(json, "call", text_or_null(wait->call));
	json_string(json, "function", wait->function);
	json_string(json, "text", text);
	json_begin_array(json, "stack");
	for (size_t i = 0; i < kept->stack.depth; i++)
		json_string(json, NULL, function_label(kept->stack.frames[i]));
	json_end_array(json);
	json_end_object(json);
}

static void write_json(struct analysis *analysis, struct json *json, size_t most_rows)
{
	const struct wait_analysis *state = analysis->state;

	json_begin_array(json, "waits");
	for (size_t i = 0; i < MIN(state->kept_count, most_rows); i++)
		write_wait_json(&state->kept[i], json);
	json_end_array(json);
}

static void close_waits(struct analysis *analysis)
{
	struct wait_analysis *state = analysis->state;

	wait_tracker_free(&state->tracker);
	wait_events_free(&state->events);
}

static const struct finding_kind *const finding_kinds[] = {
	&starved_task_finding,
	&blocked_task_finding,
	&lock_wait_finding,
	NULL,
};

const struct analysis_row waits_analysis = {
	.finding_kinds = finding_kinds,
	.state_bytes = sizeof(struct wait_analysis),
	.open = open_waits,
	.take_piece = take_piece,
	.take_event = take_event,
	.finish = finish,
	.list_limits = list_limits,
	.write_text = write_text,
	.write_json = write_json,
	.close = close_waits,
};
