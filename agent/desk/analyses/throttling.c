// SPDX-License-Identifier: MIT
/*
 * Did a thermal zone pass a limit, or did the kernel pause the sampling? The kernel's log tells of
 * other throttling.
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "agent/desk/analyses/analysis.h"
#include "agent/desk/decode/field_meaning.h"

#define THERMAL_TRIP "thermal:thermal_zone_trip"
/* An event with a frequency overshoots now and then while the kernel searches for its period. */
#define ROUTINE_PAUSES 10

struct pauses {
	uint64_t count, first_ns, last_ns; /* On the capture's clock. */
};

struct throttling {
	struct pauses *of_type;
	uint64_t routine_pauses;
};

static const struct finding_kind too_hot = { "thermal_throttling", "Throttling", RANK_DELAY };
static const struct finding_kind paused = { "throttled_sampling", "Throttled sampling",
					    RANK_CAPTURE_FLAW };

static void open_throttling(struct analysis *analysis)
{
	struct throttling *state = analysis->state;

	state->of_type = calloc(analysis->context->events->type_count, sizeof(*state->of_type));
	analysis->context->out_of_memory |= !state->of_type;
}

static void take_trip(struct analysis *analysis, const struct event_item *item, size_t which)
{
	struct span zone = item_field_bytes(item, "thermal_zone");
	char kind[FIELD_MEANING_SIZE], key[FINDING_KEY_SIZE];
	struct finding *finding;

	(void)which;
	/* An active trip point only starts a fan. */
	if (!item->selected || !item_meaning(item, "trip_type", kind) || !strcmp(kind, "ACTIVE"))
		return;
	snprintf(key, sizeof(key), "thermal zone %.*s passed its %.16s trip point",
		 (int)MIN(zone.bytes, DEVICE_NAME_SIZE), zone.bytes ? (const char *)zone.data : "",
		 kind);
	finding = findings_note(&analysis->context->findings, &too_hot,
				(struct occurrence){ .key = key, .time_ns = item->time_ns });
	if (finding)
		text_copy(finding->text, sizeof(finding->text), key);
}

static void take_piece(struct analysis *analysis, const struct piece *piece)
{
	const struct event_table *table = &analysis->context->capture->events;
	struct throttling *state = analysis->state;
	struct cursor cursor = cursor_over(piece->data);
	struct perf_record record;

	while (piece->type == FRAME_RECORDS && perf_record_take(&cursor, &record)) {
		struct cursor body = cursor_over(record.body);
		const struct event_entry *event;
		struct pauses *pauses;
		uint64_t time_ns;

		if (record.type != PERF_RECORD_THROTTLE)
			continue;
		time_ns = take_u64(&body);
		event = event_with_id(table, take_u64(&body));
		pauses = &state->of_type[event ? (size_t)(event - table->events)
					       : table->event_count];
		pauses->first_ns = pauses->count++ ? MIN(pauses->first_ns, time_ns) : time_ns;
		pauses->last_ns = MAX(pauses->last_ns, time_ns);
	}
}

static void add_pauses(struct analysis *analysis, const struct event_type *type,
		       const struct pauses *pauses)
{
	uint64_t start_ns = analysis->context->events->start_ns;
	struct finding *finding = findings_note(
		&analysis->context->findings, &paused,
		(struct occurrence){ .key = type->name,
				     .time_ns = pauses->first_ns - MIN(pauses->first_ns, start_ns),
				     .repeats = pauses->count - 1,
				     .last_ns = pauses->last_ns - MIN(pauses->last_ns, start_ns) });

	if (finding)
		snprintf(
			finding->text, sizeof(finding->text),
			"the kernel paused %s, whose samples came faster than kernel.perf_event_max_sample_rate, so its counts are too low; raise -c or lower -F",
			type->name);
}

static void finish(struct analysis *analysis)
{
	const struct event_decoder *events = analysis->context->events;
	struct throttling *state = analysis->state;

	for (size_t i = 0; i < events->type_count; i++) {
		const struct event_type *type = &events->types[i];
		const struct pauses *pauses = &state->of_type[i];

		if (!type->selected || !pauses->count)
			continue;
		if (type->attr.flags & ATTR_FREQ && pauses->count <= ROUTINE_PAUSES)
			state->routine_pauses += pauses->count;
		else
			add_pauses(analysis, type, pauses);
	}
	analysis_add_check(analysis,
			   (struct check){ "thermal throttling", THERMAL_TRIP " of all tasks",
					   "cpu", analysis_has_every_hit(analysis, THERMAL_TRIP) });
}

static void list_not_seen(struct analysis *analysis, sentence_writer *write, void *to)
{
	const struct throttling *state = analysis->state;

	list_count(write, to, "Times that the kernel throttled the sampling until its next tick",
		   state->routine_pauses, ".");
}

static void close_throttling(struct analysis *analysis)
{
	struct throttling *state = analysis->state;

	free(state->of_type);
}

const struct analysis_row throttling_analysis = {
	.finding_kinds = (const struct finding_kind *const[]){ &too_hot, &paused, NULL },
	.tracepoints = (const char *const[]){ THERMAL_TRIP, NULL },
	.state_bytes = sizeof(struct throttling),
	.open = open_throttling,
	.take_hit = take_trip,
	.take_piece = take_piece,
	.finish = finish,
	.list_not_seen = list_not_seen,
	.close = close_throttling,
};
