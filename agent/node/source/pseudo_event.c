// SPDX-License-Identifier: MIT
#include "agent/node/source/pseudo_event.h"

#include "agent/node/plan/sample_fields.h"

static void put_source(struct packer *packer, const void *entry)
{
	source_entry_put(packer, entry);
}

void describe_pseudo_event(struct description *description, const struct plan *plan,
			   const struct pseudo_event *event)
{
	struct perf_attr attr = {
		.type = event->type,
		.size = sizeof(attr),
		.config = event->config,
		.sample_period = 1,
		.sample_type = COMMON_SAMPLE_TYPE | event->sample_type,
		.read_format = PERF_FORMAT_ID,
		.flags = ATTR_SAMPLE_ID_ALL | event->flags,
	};
	struct event_entry entry = { .attr = { (const uint8_t *)&attr, sizeof(attr) },
				     .ids = { (const uint8_t *)&event->id, sizeof(event->id) } };
	struct source_entry source = { .number = event->source,
				       .cpu = UINT32_MAX,
				       .id = event->id };

	attr_use_clock(&attr, &plan->settings->samples);
	text_copy(entry.name, sizeof(entry.name), event->name);
	text_copy(source.name, sizeof(source.name), event->name);
	description_add_event(description, &entry);
	description_pack(description, SECTION_SOURCES, 0, put_source, &source);
}
