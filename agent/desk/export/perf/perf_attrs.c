// SPDX-License-Identifier: MIT
#include "agent/desk/export/perf/perf_attrs.h"

#include "agent/desk/decode/event_types.h"
#include "agent/desk/export/perf/perf_log.h"
#include "proto/codec/trace_kind.h"
#include "proto/perf/etm_info.h"
#include "proto/perf/perf_file.h"

uint64_t perf_shared_fields(const struct capture *capture)
{
	const struct event_table *table = &capture->events;
	uint64_t fields = 0;

	if (capture->identity.origin != ORIGIN_LIVE)
		return 0;
	for (size_t i = 0; i < table->event_count; i++)
		if (!table->events[i].trace_kind)
			fields |= perf_attr_from(table->events[i].attr).sample_type;
	return fields & PERF_LOG_OPTIONAL_FIELDS;
}

/*
 * Whether the event's sample_type may be widened. That is safe for a dummy event, which has no
 * samples unless it leads a group in a slice, and for the kernel's log, whose samples the export
 * makes itself.
 */
static bool takes_any_fields(const struct perf_attr *attr)
{
	return (event_is_dummy(attr) && !(attr->sample_type & PERF_SAMPLE_READ)) ||
	       (attr->type == PERF_TYPE_TRACEPOINT && attr->config == LOG_TRACEPOINT_ID);
}

/*
 * The trace kind alone does not identify the ETM event, because the rest of its group has it too.
 */
static bool is_etm(const struct capture *capture, const struct event_entry *event)
{
	struct span pmus = description_find(&capture->description, SECTION_PERF_FEATURE,
					    PERF_FEATURE_PMU_MAPPINGS);
	char pmu[SECTION_NAME_SIZE];

	return event->trace_kind == TRACE_CS_ETM &&
	       perf_pmu_name(pmus, perf_attr_from(event->attr).type, pmu, sizeof(pmu)) &&
	       !strcmp(pmu, trace_kind(TRACE_CS_ETM)->name);
}

void perf_put_event_attr(struct packer *packer, const struct capture *capture,
			 const struct event_entry *event, uint64_t shared_fields)
{
	struct perf_attr attr = perf_attr_from(event->attr);

	if (takes_any_fields(&attr))
		attr.sample_type |= shared_fields;
	if (capture->identity.origin == ORIGIN_LIVE && is_etm(capture, event) &&
	    attr.config & ETM_CONFIG_TIMESTAMP_LEVEL)
		attr.config |= ETM_CONFIG_TIMESTAMP;
	perf_attr_put_portable(packer, (struct span){ (const uint8_t *)&attr, sizeof(attr) });
}
