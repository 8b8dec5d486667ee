// SPDX-License-Identifier: MIT
/* How long did the requests to disks and buses take, and which were slow, failed or never ended? */
#include "agent/desk/analyses/requests/requests.h"

#include <inttypes.h>
#include <stdlib.h>

#include "agent/desk/analyses/requests/request_pairing.h"
#include "agent/desk/analyses/requests/slow_requests.h"
#include "agent/desk/base/text_cells.h"

#define KIND_COLUMNS   5
#define DEVICE_COLUMNS 12

struct request_analysis {
	struct request_role *role_of_type;
	bool is_expecting;
	struct requests requests;
	struct slow_requests slow;
};

static const char *const count_words[REQUEST_COUNTS] = {
	[REQUESTS_COMPLETED] = "completed",
	[REQUESTS_UNFINISHED] = "unfinished",
	[REQUESTS_IN_FLIGHT] = "in flight at the end",
	[REQUESTS_CUT] = "cut by a gap",
	[REQUESTS_REISSUED] = "issued again",
	[REQUESTS_UNTRACKED] = "not followed",
	[REQUESTS_FAILED] = "failed",
	[REQUESTS_TIMED_OUT] = "timed out",
	[REQUESTS_UNMATCHED] = "ended with no request seen",
};

static void pass_to(struct analysis *other, const struct timed_request *request,
		    const char *failure)
{
	const struct request_kind *kind = request_kinds[request->key.kind];
	char text[REQUEST_TEXT_SIZE];
	struct ended_request ended = {
		.kind = kind->name,
		.device = request_device_name(request->device),
		.text = text,
		.time_ns = request->time_ns,
		.end_ns = request->time_ns + request->duration_ns,
		.outcome = count_words[request->outcome],
		.failure = failure,
		.task = request->submitter.task[0] ? request->submitter.task : NULL,
	};

	kind->describe(&request->key, text);
	other->row->take_ended_request(other, &ended);
}

static void take_request(void *opaque, const struct timed_request *request, const char *failure)
{
	struct analysis *analysis = opaque;
	struct request_analysis *state = analysis->state;
	bool had_no_result =
		request->outcome == REQUESTS_UNFINISHED || request->outcome == REQUESTS_IN_FLIGHT;

	if (request->outcome == REQUESTS_COMPLETED ||
	    (had_no_result && requests_are_trusted(&state->requests, request->key.kind)))
		slow_requests_take(&state->slow, request);
	for_each_analysis(each, analysis->context, take_ended_request)
		pass_to(each, request, failure);
}

static void open_requests(struct analysis *analysis)
{
	struct analysis_context *context = analysis->context;
	struct request_analysis *state = analysis->state;

	state->role_of_type = calloc(context->events->type_count, sizeof(*state->role_of_type));
	context->out_of_memory |=
		!state->role_of_type ||
		!requests_init(&state->requests, context->capture, &context->findings);
	state->requests.by_task = context->selection->task_count;
	state->requests.ends_early = context->events->slice.flags & SLICE_ENDS_EARLY;
	state->requests.on_end = take_request;
	state->requests.context = analysis;
	for (size_t i = 0; state->role_of_type && i < context->events->type_count; i++)
		if (!context->events->types[i].repeats_hits)
			state->role_of_type[i] = request_role_of(&context->events->types[i]);
}

/* This runs at the first sample, because the records before it tell what perf was following. */
static void expect_requests(struct request_analysis *state, const struct event_decoder *events)
{
	if (state->is_expecting)
		return;
	state->is_expecting = true;
	for (size_t i = 0; i < events->type_count; i++)
		requests_expect(&state->requests, state->role_of_type[i],
				coverage_is_whole(&events->coverage, &events->types[i]));
}

static void take_event(struct analysis *analysis, const struct event_item *item)
{
	const struct event_decoder *events = analysis->context->events;
	struct request_analysis *state = analysis->state;
	struct request_role role;

	state->requests.out_of_order = time_order_misplaced(&events->order);
	if (item->kind == ITEM_LOSS)
		requests_cut(&state->requests, item->time_ns, item->until_ns);
	if (!item->type)
		return;
	expect_requests(state, events);
	if (item->kind == ITEM_LOG && item->selected)
		analysis->context->line_is_explained |=
			requests_take_log_line(&state->requests, item);
	role = state->role_of_type[item->type - events->types];
	if (role.phase && request_kinds[role.kind]->read && item->sample.raw.bytes)
		analysis->context->out_of_memory |= !requests_take(&state->requests, role, item);
}

static void add_check(struct analysis *analysis, const struct request_kind *kind, bool is_trusted)
{
	bool has_issues = false;

	for (const struct request_event *event = kind->events; event->name; event++)
		has_issues |=
			event->phase == PHASE_ISSUE && analysis_has_event(analysis, event->name);
	if (has_issues || kind->preset)
		analysis_add_check(analysis,
				   (struct check){ kind->subject, kind->needs, kind->preset,
						   has_issues && is_trusted });
}

static void finish(struct analysis *analysis)
{
	struct request_analysis *state = analysis->state;
	struct requests *requests = &state->requests;
	bool is_trusted[REQUEST_KINDS];

	expect_requests(state, analysis->context->events);
	requests_finish(requests, event_decoder_whole_ns(analysis->context->events));
	for (size_t kind = 0; kind < REQUEST_KINDS; kind++) {
		is_trusted[kind] = requests_are_trusted(requests, kind);
		add_check(analysis, request_kinds[kind], is_trusted[kind]);
	}
	slow_requests_finish(&state->slow, is_trusted, &analysis->context->findings);
	analysis->context->table_overflowed |= tally_overflowed(&requests->rows);
}

static void list_limits(struct analysis *analysis, sentence_writer *write, void *to)
{
	const struct request_analysis *state = analysis->state;
	const struct requests *requests = &state->requests;
	uint64_t untracked = 0;

	for (size_t i = 0; i < requests->rows.count; i++)
		untracked += requests->devices[i].counts[REQUESTS_UNTRACKED];
	list_count(
		write, to,
		"Requests not followed, because not all results were recorded or too many were open",
		untracked, "");
	list_count(write, to, "Long requests that were not judged, because too many were longer",
		   state->slow.unjudged, "");
}

/* Writes a line about the requests that did not simply complete, if there were any. */
static void write_exceptions(struct writer *out, const uint64_t *counts)
{
	bool any = false;

	for (size_t i = REQUESTS_UNFINISHED; i <= REQUESTS_UNMATCHED; i++) {
		if (!counts[i])
			continue;
		write_format(out, "%s%" PRIu64 " %s", any ? ", " : "         ", counts[i],
			     count_words[i]);
		any = true;
	}
	write_string(out, any ? "\n" : "");
}

static void write_operations(struct writer *out, struct request_device *device)
{
	for (size_t i = 0; i < REQUEST_OPERATIONS; i++) {
		struct operation_totals *totals = &device->operations[i];

		/* A bus has no other operation, so that row would repeat the device's. */
		if (!totals->issued || i == OPERATION_TRANSFER)
			continue;
		write_format(out, "  %*s    %-*s %9" PRIu64 " %9" PRIu64, KIND_COLUMNS, "",
			     DEVICE_COLUMNS - 2, request_operation_names[i], totals->issued,
			     totals->latency_ns.count);
		write_percentiles(out, &totals->latency_ns, true);
	}
}

static void write_text(struct analysis *analysis, struct writer *out)
{
	struct request_analysis *state = analysis->state;
	struct requests *requests = &state->requests;
	const struct tally_row *row = requests->rows.rows;

	for (size_t i = 0; i < requests->rows.count && row->count; i++, row++) {
		struct request_device *device = &requests->devices[row->index];

		if (!i)
			write_format(
				out,
				"\nRequests and their latency\n  KIND   %-*s    ISSUED COMPLETED" PERCENTILE_HEADINGS,
				DEVICE_COLUMNS, "DEVICE");
		write_cell(out, row->group, KIND_COLUMNS);
		write_cell(out, request_device_name(device), DEVICE_COLUMNS);
		write_format(out, " %9" PRIu64 " %9" PRIu64, device->counts[REQUESTS_ISSUED],
			     device->counts[REQUESTS_COMPLETED]);
		write_percentiles(out, &device->latency_ns, true);
		write_operations(out, device);
		write_exceptions(out, device->counts);
	}
	slow_requests_write_text(&state->slow, out);
}

static void write_operations_json(struct json *json, struct request_device *device)
{
	json_begin_array(json, "operations");
	for (size_t i = 0; i < REQUEST_OPERATIONS; i++) {
		struct operation_totals *totals = &device->operations[i];

		if (!totals->issued)
			continue;
		json_begin_object(json, NULL);
		json_string(json, "operation", request_operation_names[i]);
		json_number(json, "issued", totals->issued);
		json_number(json, "completed", totals->latency_ns.count);
		distribution_write_json(&totals->latency_ns, json, "latency_ns");
		json_end_object(json);
	}
	json_end_array(json);
}

static void write_json(struct analysis *analysis, struct json *json, size_t most_rows)
{
	static const char *const keys[REQUEST_COUNTS] = {
		[REQUESTS_ISSUED] = "issued",
		[REQUESTS_COMPLETED] = "completed",
		[REQUESTS_UNFINISHED] = "unfinished",
		[REQUESTS_IN_FLIGHT] = "in_flight_at_end",
		[REQUESTS_CUT] = "cut_by_gaps",
		[REQUESTS_REISSUED] = "reissued",
		[REQUESTS_UNTRACKED] = "untracked",
		[REQUESTS_FAILED] = "failed",
		[REQUESTS_TIMED_OUT] = "timeouts",
		[REQUESTS_UNMATCHED] = "unmatched_results",
		[REQUESTS_MOST_IN_FLIGHT] = "most_in_flight",
	};
	struct request_analysis *state = analysis->state;
	struct requests *requests = &state->requests;
	const struct tally_row *row = requests->rows.rows;

	json_begin_array(json, "requests");
	for (size_t i = 0; i < MIN(requests->rows.count, most_rows) && row->count; i++, row++) {
		struct request_device *device = &requests->devices[row->index];

		json_begin_object(json, NULL);
		json_string(json, "kind", row->group);
		json_string(json, "device", row->name);
		json_string(json, "name", request_device_name(device));
		for (size_t count = 0; count < REQUEST_COUNTS; count++)
			json_number(json, keys[count], device->counts[count]);
		distribution_write_json(&device->latency_ns, json, "latency_ns");
		write_operations_json(json, device);
		json_end_object(json);
	}
	json_end_array(json);
	slow_requests_write_json(&state->slow, json, most_rows);
}

static void close_requests(struct analysis *analysis)
{
	struct request_analysis *state = analysis->state;

	requests_free(&state->requests);
	free(state->role_of_type);
}

static const struct finding_kind *const finding_kinds[] = {
	&timeout_finding,
	&failed_request_finding,
	&unfinished_request_finding,
	&slow_request_finding,
	NULL,
};

const struct analysis_row requests_analysis = {
	.finding_kinds = finding_kinds,
	.state_bytes = sizeof(struct request_analysis),
	.open = open_requests,
	.take_event = take_event,
	.finish = finish,
	.list_limits = list_limits,
	.write_text = write_text,
	.write_json = write_json,
	.close = close_requests,
};

void requests_count_transaction(struct analysis_context *context,
				const struct i2c_transaction *transaction)
{
	struct request_analysis *state = analysis_state_of(context, &requests_analysis);

	if (!state)
		return;
	expect_requests(state, context->events);
	context->out_of_memory |= !requests_take_transaction(&state->requests, transaction);
}
