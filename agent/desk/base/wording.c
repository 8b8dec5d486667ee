// SPDX-License-Identifier: MIT
#include "agent/desk/base/wording.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <time.h>

#include "proto/format/pending_gaps.h"
#include "proto/perf/generic_events.h"
#include "proto/perf/perf_file.h"

void name_event_by_attr(const struct capture *capture, const struct perf_attr *attr,
			char name[SECTION_NAME_SIZE])
{
	struct span mappings = description_find(&capture->description, SECTION_PERF_FEATURE,
						PERF_FEATURE_PMU_MAPPINGS);
	/* On a hybrid CPU, the top half of a generic event's config is the type of its PMU. */
	struct generic_event generic = { .type = attr->type, .config = (uint32_t)attr->config };
	uint32_t pmu_type = (uint32_t)(attr->config >> 32);
	bool is_generic = generic_event_name(&generic);
	char pmu[SECTION_NAME_SIZE / 2];

	if (is_generic && !pmu_type)
		text_copy(name, SECTION_NAME_SIZE, generic.name);
	else if (is_generic && perf_pmu_name(mappings, pmu_type, pmu, sizeof(pmu)))
		snprintf(name, SECTION_NAME_SIZE, "%s/%s/", pmu, generic.name);
	else if (perf_pmu_name(mappings, attr->type, pmu, sizeof(pmu)))
		snprintf(name, SECTION_NAME_SIZE, "%s/config=%#" PRIx64 "/", pmu, attr->config);
	else
		snprintf(name, SECTION_NAME_SIZE, "type %" PRIu32 ", config %#" PRIx64, attr->type,
			 attr->config);
}

const char *gap_source_name(const struct capture *capture, const struct gap *gap, uint16_t number,
			    struct short_text *storage)
{
	const struct source_entry *source = source_with_number(&capture->events, number);

	if (!gap_has_source(gap))
		return "-";
	if (source)
		return source->name;
	if (number == GAP_SEVERAL_SOURCES)
		return "several sources";
	snprintf(storage->text, sizeof(storage->text), "source %u", number);
	return storage->text;
}

void write_gap_size(const struct gap *gap, struct writer *out)
{
	const char *separator = "";

	if (gap->aux_bytes && gap->aux_bytes != GAP_UNKNOWN) {
		write_string(out, size_text(gap->aux_bytes).text);
		separator = ", ";
	}
	if (gap->records && gap->records != GAP_UNKNOWN)
		write_format(out, "%s%" PRIu64 " record%s", separator, gap->records,
			     plural(gap->records));
	if (!gap_has_size(gap))
		write_string(out, "size unknown");
	if (gap->aux_offset != GAP_UNKNOWN)
		write_format(out, ", at AUX offset %" PRIu64, gap->aux_offset);
	if (!gap_has_source(gap) && gap->occurrences)
		write_format(out, ", %" PRIu32 " frame%s", gap->occurrences,
			     plural(gap->occurrences));
	else if (gap->occurrences > 1)
		write_format(out, ", in %" PRIu32 " losses", gap->occurrences);
}

struct short_text utc_text(uint64_t seconds)
{
	time_t time = (time_t)seconds;
	struct short_text out = { "-" };
	struct tm fields;

	if (gmtime_r(&time, &fields))
		snprintf(out.text, sizeof(out.text), "%04hu-%02hhu-%02hhu %02hhu:%02hhu:%02hhu",
			 (uint16_t)(fields.tm_year + 1900), (uint8_t)(fields.tm_mon + 1),
			 (uint8_t)fields.tm_mday, (uint8_t)fields.tm_hour, (uint8_t)fields.tm_min,
			 (uint8_t)fields.tm_sec);
	return out;
}

struct short_text wall_text(uint64_t wall_ns)
{
	return utc_text(wall_ns / NS_PER_S);
}

struct short_text seconds_text(uint64_t ns)
{
	struct short_text out;

	snprintf(out.text, sizeof(out.text), "%" PRIu64 ".%06" PRIu64, ns / NS_PER_S,
		 ns % NS_PER_S / NS_PER_US);
	return out;
}

void text_append(char *text, size_t size, const char *format, ...)
{
	size_t used = strlen(text);
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text + used, size - used, format, arguments);
	va_end(arguments);
}
