// SPDX-License-Identifier: MIT
#include "agent/desk/decode/event_types.h"

#include <stdlib.h>

#include "agent/desk/base/wording.h"
#include "proto/base/text.h"
#include "proto/format/log_line.h"
#include "proto/perf/perf_file.h"
#include "proto/perf/tracing_formats.h"

#define TRIGGER_MARK   "trigger/"
#define TRACEPOINT_IDS ((size_t)UINT16_MAX + 1) /* common_type has 16 bits. */
/* On a hybrid CPU, the top half of a generic event's config is the type of its PMU. */
#define HYBRID_TYPE_SHIFT 32

static bool is_tracepoint(const struct event_type *type)
{
	return type->attr.type == PERF_TYPE_TRACEPOINT && type->attr.config < TRACEPOINT_IDS;
}

static bool attach_formats(struct event_type *types, const struct capture *capture)
{
	struct tracing_formats formats = tracing_formats_over(description_find(
		&capture->description, SECTION_PERF_FEATURE, PERF_FEATURE_TRACING_DATA));
	struct event_type **owners = calloc(TRACEPOINT_IDS, sizeof(struct event_type *));
	struct event_type *end = types + capture->events.event_count;
	size_t fields_left = EVENT_TYPES_MAX_FIELDS;
	struct tracepoint_format parsed;
	struct span text;

	if (!owners)
		return false;
	for (struct event_type *type = types; type < end; type++)
		if (is_tracepoint(type))
			owners[type->attr.config] = type;
	while (tracing_formats_next(&formats, &text)) {
		if (tracepoint_format_parse(&parsed, text) || parsed.id >= TRACEPOINT_IDS ||
		    !owners[parsed.id] || owners[parsed.id]->owns_format)
			continue;
		owners[parsed.id]->format =
			event_format_compile(&parsed, formats.system, &fields_left);
		owners[parsed.id]->owns_format = true;
	}
	for (struct event_type *type = types; type < end; type++)
		if (is_tracepoint(type))
			type->format = owners[type->attr.config]->format;
	free(owners);
	return true;
}

static void mark_repeats(struct event_type *types, size_t count)
{
	uint8_t recorded[TRACEPOINT_IDS / 8] = { 0 };

	/* Triggers come last among the events. */
	for (struct event_type *type = types; type < types + count; type++) {
		uint8_t bit = (uint8_t)(1 << type->attr.config % 8);

		if (is_tracepoint(type) && type->is_trigger)
			type->repeats_hits = recorded[type->attr.config / 8] & bit;
		else if (is_tracepoint(type))
			recorded[type->attr.config / 8] |= bit;
	}
}

static void name_pmu(struct event_type *type, struct span mappings)
{
	static const char *const fixed[] = { "cpu", "software", "tracepoint",
					     "cpu", "cpu",	"breakpoint" };
	uint32_t number = type->attr.type;
	size_t prefix = strcspn(type->name, "/");

	if (number == PERF_TYPE_HARDWARE || number == PERF_TYPE_HW_CACHE)
		number = (uint32_t)(type->attr.config >> HYBRID_TYPE_SHIFT);
	if (!number)
		number = PERF_TYPE_RAW;
	if (is_tracepoint(type) && type->attr.config == LOG_TRACEPOINT_ID)
		text_copy(type->pmu, sizeof(type->pmu), LOG_EVENT_NAME);
	else if (perf_pmu_name(mappings, number, type->pmu, sizeof(type->pmu)))
		return;
	else if (number < ARRAY_SIZE(fixed))
		text_copy(type->pmu, sizeof(type->pmu), fixed[number]);
	else
		text_copy(type->pmu, MIN(prefix + 1, sizeof(type->pmu)), type->name);
}

/*
 * The attr holds only a pointer to the target, so the event's name has to tell. Terms or modifiers
 * may follow the symbol. Returns false if memory runs out.
 */
static bool recognise_probe(struct event_type *type)
{
	static const char *const kinds[] = { "kprobe:*", "kretprobe:*", "uprobe:*:*",
					     "uretprobe:*:*", NULL };
	const char *name = event_name_as_typed(type);
	const char *target, *end;

	if (type->attr.type == PERF_TYPE_TRACEPOINT || !any_glob_matches(kinds, name))
		return true;
	target = strchr(name, ':') + 1;
	end = name[0] == 'k' ? target : strchr(target, ':') + 1;
	end += strcspn(end, "/:+");
	/* At an offset within a function, the registers no longer hold its arguments. */
	if (*end == '+')
		return true;
	type->probe = (struct probe){ .target = calloc(1, (size_t)(end - target) + 1),
				      .in_kernel = name[0] == 'k',
				      .is_return = name[1] == 'r' };
	if (type->probe.target)
		memcpy(type->probe.target, target, (size_t)(end - target));
	return type->probe.target;
}

static bool name_type(struct event_type *type, const struct capture *capture)
{
	char name[SECTION_NAME_SIZE];

	if (!type->name[0] && type->format) {
		type->name = type->format->name;
	} else if (!type->name[0]) {
		name_event_by_attr(capture, &type->attr, name);
		type->name = type->made_name = malloc(strlen(name) + 1);
		if (!type->name)
			return false;
		memcpy(type->made_name, name, strlen(name) + 1);
	}
	name_pmu(type, description_find(&capture->description, SECTION_PERF_FEATURE,
					PERF_FEATURE_PMU_MAPPINGS));
	return true;
}

struct event_type *event_types_build(const struct capture *capture)
{
	const struct event_table *table = &capture->events;
	struct event_type *types = calloc(table->event_count + 1, sizeof(*types));
	bool built;

	if (!types)
		return NULL;
	for (size_t i = 0; i < table->event_count; i++) {
		types[i].name = table->events[i].name;
		types[i].attr = perf_attr_from(table->events[i].attr);
		types[i].filter = &table->filters[i];
		types[i].id_count = table->events[i].ids.bytes / sizeof(uint64_t);
		types[i].is_trigger = starts_with(types[i].name, TRIGGER_MARK);
	}
	types[table->event_count] = (struct event_type){ .name = "unknown", .pmu = "unknown" };
	for (size_t i = 0; i <= table->event_count; i++)
		types[i].arch = capture->identity.arch;
	mark_repeats(types, table->event_count);
	built = attach_formats(types, capture);
	for (size_t i = 0; built && i < table->event_count; i++)
		built = name_type(&types[i], capture) && recognise_probe(&types[i]);
	if (built)
		return types;
	event_types_free(types, table->event_count);
	return NULL;
}

void event_types_free(struct event_type *types, size_t count)
{
	for (size_t i = 0; types && i < count; i++) {
		if (types[i].owns_format)
			event_format_free(types[i].format);
		free(types[i].made_name);
		free(types[i].probe.target);
	}
	free(types);
}

const char *event_name_as_typed(const struct event_type *type)
{
	return type->name + (type->is_trigger ? strlen(TRIGGER_MARK) : 0);
}

bool event_skips_hits(const struct event_type *type)
{
	return type->attr.flags & ATTR_FREQ || type->attr.sample_period > 1;
}

bool event_marks_a_place(const struct event_type *type)
{
	return type->attr.type == PERF_TYPE_TRACEPOINT || type->attr.type == PERF_TYPE_BREAKPOINT ||
	       type->probe.target || !strcmp(type->pmu, "kprobe") || !strcmp(type->pmu, "uprobe");
}

bool event_type_is(const struct event_type *type, const char *pattern)
{
	return type->format && glob_matches(pattern, type->format->name);
}

const struct event_field *event_type_field(const struct event_type *type, const char *name)
{
	for (size_t i = 0; type->format && i < type->format->field_count; i++)
		if (!strcmp(type->format->fields[i].layout.name, name))
			return &type->format->fields[i];
	return NULL;
}
