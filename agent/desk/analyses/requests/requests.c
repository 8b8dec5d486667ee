// SPDX-License-Identifier: MIT
/* How long did the requests to disks and buses take, and which failed or never ended? */
#include <inttypes.h>
#include <stdlib.h>

#include "agent/desk/analyses/analysis.h"
#include "agent/desk/analyses/requests/request_pairing.h"
#include "agent/desk/base/text_cells.h"

#define KIND_COLUMNS   5
#define DEVICE_COLUMNS 12

struct request_analysis {
	struct request_role *role_of_type;
	struct requests requests;
};

static struct requests *requests_of(const struct analysis *analysis)
{
	struct request_analysis *state = analysis->state;

	return &state->requests;
}

static void open_requests(struct analysis *analysis)
{
	struct analysis_context *context = analysis->context;
	struct request_analysis *state = analysis->state;

	state->role_of_type = calloc(context->events->type_count, sizeof(*state->role_of_type));
	context->out_of_memory |=
		!state->role_of_type || !requests_init(&state->requests, &context->findings);
	for (size_t i = 0; state->role_of_type && i < context->events->type_count; i++)
		state->role_of_type[i] = request_role_of(&context->events->types[i]);
}

/* This runs at the first sample, because the records before it tell what perf was following. */
static void expect_requests(struct request_analysis *state, const struct event_decoder *events)
{
	const struct event_table *table = &events->capture->events;
	bool recorded[REQUEST_KINDS][REQUEST_PHASES] = { 0 };

	for (size_t i = 0; i < table->event_count; i++) {
		const struct event_entry *event = &table->events[i];
		struct request_role *role = &state->role_of_type[i];

		/* Triggers come last, and their hits repeat those of an -e. */
		if (!event_is_trigger(event))
			recorded[role->kind][role->phase] = true;
		else if (recorded[role->kind][role->phase])
			role->phase = PHASE_NONE;
		requests_expect(&state->requests, *role,
				coverage_is_whole(&events->coverage, event, &table->filters[i]));
	}
}

static void take_event(struct analysis *analysis, const struct event_item *item)
{
	const struct event_decoder *events = analysis->context->events;
	struct request_analysis *state = analysis->state;
	struct request_role role;

	state->requests.out_of_order = events->order.overflowed && events->order.late;
	if (item->kind == ITEM_LOSS)
		requests_cut(&state->requests, item->until_ns);
	if (!item->type)
		return;
	if (!item->row)
		expect_requests(state, events);
	if (item->kind == ITEM_LOG && item->selected)
		requests_take_log_line(&state->requests, item);
	role = state->role_of_type[item->type - events->types];
	if (role.phase && item->sample.raw.bytes)
		analysis->context->out_of_memory |= !requests_take(&state->requests, role, item);
}

static void finish(struct analysis *analysis)
{
	struct requests *requests = requests_of(analysis);

	requests_finish(requests, event_decoder_whole_ns(analysis->context->events));
	analysis->context->table_overflowed |= tally_overflowed(&requests->rows);
}

static void list_limits(struct analysis *analysis, sentence_writer *write, void *to)
{
	const struct requests *requests = requests_of(analysis);
	uint64_t untracked = 0;

	for (size_t i = 0; i < requests->rows.count; i++)
		untracked += requests->devices[i].counts[REQUESTS_UNTRACKED];
	list_count(
		write, to,
		"Requests not followed, because not all results were recorded or too many were open",
		untracked, "");
}

/* Writes a line about the requests that did not simply complete, if there were any. */
static void write_exceptions(struct writer *out, const uint64_t *counts)
{
	static const char *const words[REQUEST_COUNTS] = {
		[REQUESTS_UNFINISHED] = "unfinished",
		[REQUESTS_IN_FLIGHT] = "in flight at the end",
		[REQUESTS_CUT] = "cut by a gap",
		[REQUESTS_REISSUED] = "issued again",
		[REQUESTS_UNTRACKED] = "not followed",
		[REQUESTS_FAILED] = "failed",
		[REQUESTS_TIMED_OUT] = "timed out",
		[REQUESTS_UNMATCHED] = "ended with no request seen",
	};
	bool any = false;

	for (size_t i = 0; i < REQUEST_COUNTS; i++) {
		if (!counts[i] || !words[i])
			continue;
		write_format(out, "%s%" PRIu64 " %s", any ? ", " : "         ", counts[i],
			     words[i]);
		any = true;
	}
	write_string(out, any ? "\n" : "");
}

static void write_text(struct analysis *analysis, struct writer *out)
{
	struct requests *requests = requests_of(analysis);
	const struct tally_row *row = requests->rows.rows;

	for (size_t i = 0; i < requests->rows.count && row->count; i++, row++) {
		struct request_device *device = &requests->devices[row->index];

		if (!i)
			write_format(
				out,
				"\nRequests and their latency\n  KIND   %-*s    ISSUED COMPLETED" PERCENTILE_HEADINGS,
				DEVICE_COLUMNS, "DEVICE");
		write_cell(out, row->group, KIND_COLUMNS);
		write_cell(out, row->name, DEVICE_COLUMNS);
		write_format(out, " %9" PRIu64 " %9" PRIu64, device->counts[REQUESTS_ISSUED],
			     device->counts[REQUESTS_COMPLETED]);
		write_percentiles(out, &device->latency_ns, true);
		write_exceptions(out, device->counts);
	}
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
	struct requests *requests = requests_of(analysis);
	const struct tally_row *row = requests->rows.rows;

	json_begin_array(json, "requests");
	for (size_t i = 0; i < MIN(requests->rows.count, most_rows) && row->count; i++, row++) {
		struct request_device *device = &requests->devices[row->index];

		json_begin_object(json, NULL);
		json_string(json, "kind", row->group);
		json_string(json, "device", row->name);
		for (size_t count = 0; count < REQUEST_COUNTS; count++)
			json_number(json, keys[count], device->counts[count]);
		distribution_write_json(&device->latency_ns, json, "latency_ns");
		json_end_object(json);
	}
	json_end_array(json);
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
