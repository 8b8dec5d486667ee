// SPDX-License-Identifier: MIT
/* What the PCIe tracer is to record: type, direction and format, by name or by number. */
#include <inttypes.h>
#include <strings.h>

#include "agent/node/plan/terms.h"
#include "agent/node/pmu/hisi_ptt.h"

static const struct {
	const char *term, *name;
	uint64_t value;
} names[] = {
	{ "type", "posted", PTT_POSTED },	  { "type", "non-posted", PTT_NON_POSTED },
	{ "type", "completion", PTT_COMPLETION }, { "type", "all", PTT_ALL_TYPES },
	{ "direction", "inbound", PTT_INBOUND },  { "direction", "outbound", PTT_OUTBOUND },
	{ "direction", "both", PTT_BOTH },	  { "format", "4dw", PTT_FORMAT_4DW },
	{ "format", "8dw", PTT_FORMAT_8DW },
};

static bool is_named(const struct event_term *term)
{
	uint64_t number;

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (!strcmp(term->name, names[i].term))
			return term->value[0] && parse_number(term->value, &number);
	return false;
}

static enum status add_name(const struct event *event, const char *term, const char *word,
			    uint64_t *value)
{
	struct nearest nearest = { .word = word };
	char known[64] = "";

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (strcmp(term, names[i].term) != 0)
			continue;
		if (!strcasecmp(word, names[i].name)) {
			*value |= names[i].value;
			return STATUS_OK;
		}
		nearest_offer(&nearest, names[i].name);
		list_append(known, sizeof(known), names[i].name);
	}
	say("%s: %s: got \"%s\", expected a number or one of %s", event->name, term, word, known);
	hint_nearest(nearest.best);
	return STATUS_USAGE;
}

bool ptt_apply_term(struct event *event, const struct event_term *term, enum status *status)
{
	const char *joiner = strcmp(term->name, "type") ? "" : "+";
	char words[sizeof(term->value)], *rest = words;
	uint64_t value = 0;

	if (!is_named(term))
		return false;
	text_copy(words, sizeof(words), term->value);
	while (rest && !*status)
		*status = add_name(event, term->name, strsep(&rest, joiner), &value);
	event_set_term(event, term->name, value);
	return true;
}

static enum status settle_8dw_direction(struct event *event, const struct event_spec *spec)
{
	uint64_t direction = event_get_term(event, "direction");
	const struct event_term *given = NULL;

	for (size_t i = 0; i < spec->term_count; i++)
		if (!strcmp(spec->terms[i].name, "direction"))
			given = &spec->terms[i];
	if (given && is_named(given) && direction == PTT_BOTH)
		return misuse(
			"%s: 8DW traces one direction at a time; give format=4dw, or direction=inbound or outbound",
			event->name);
	if (direction != PTT_INBOUND)
		return STATUS_OK;
	if (given && !is_named(given))
		return misuse("%s: direction=0 is reserved in 8DW; inbound is direction=2",
			      event->name);
	event_set_term(event, "direction", PTT_8DW_INBOUND);
	return STATUS_OK;
}

/* The driver accepts most of these, and the hardware then traces nothing or nonsense. */
enum status ptt_complete_terms(struct event *event, const struct event_spec *spec)
{
	uint64_t type = event_get_term(event, "type"), format = event_get_term(event, "format");
	uint64_t direction = event_get_term(event, "direction");
	bool several_types = type & (type - 1);

	if (!type || type > PTT_ALL_TYPES)
		return misuse("%s: type=%" PRIu64
			      " is no sum of 1 (posted), 2 (non-posted) and 4 (completion)",
			      event->name, type);
	if (format > PTT_FORMAT_8DW)
		return misuse("%s: format=%" PRIu64 " is neither 0 (4DW) nor 1 (8DW)", event->name,
			      format);
	if (direction > PTT_BOTH_CPU_READS)
		return misuse("%s: direction=%" PRIu64 " is past the last one, 3", event->name,
			      direction);
	if (direction == PTT_OUTBOUND && several_types)
		return misuse(
			"%s: the tracer follows one outbound type at a time; give type=posted, non-posted or completion",
			event->name);
	if (format == PTT_FORMAT_8DW)
		return settle_8dw_direction(event, spec);
	if (direction >= PTT_BOTH && several_types) {
		say("%s: the tracer follows one outbound type at a time, so some outbound TLPs may be missing",
		    event->name);
		hint("latencies need both directions, and come from the reads whose answers were traced");
		hint("for exact counts, record again with direction=inbound, or with one type");
	}
	return STATUS_OK;
}
