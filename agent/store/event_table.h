/* SPDX-License-Identifier: MIT */
/* A description's events and sources, indexed. It borrows from the description. */
#ifndef AUXTAP_AGENT_STORE_EVENT_TABLE_H
#define AUXTAP_AGENT_STORE_EVENT_TABLE_H

#include "agent/base/message.h"
#include "agent/store/description.h"
#include "proto/perf/perf_record.h"

#define EVENT_TABLE_MAX_EVENTS 65536
#define EVENT_TABLE_MAX_IDS    (1 << 21)
#define SOURCE_NUMBERS	       ((size_t)UINT16_MAX + 1)

struct event_id {
	uint64_t id;
	const struct event_entry *event;
};

struct event_table {
	struct event_entry *events; /* In the order of perf's attrs. */
	/* These are in the same order. An event with no filter has a NULL text. */
	struct filter_entry *filters;
	struct event_id *ids;
	struct source_entry *sources; /* By number. */
	size_t event_count, id_count, source_count;
	/* This is the offset of the id in a sample's body, or SIZE_MAX if samples have none. */
	size_t sample_id_at;
};

/* name is for messages. Free the table even if this fails. */
enum status event_table_build(struct event_table *table, const struct description *description,
			      const char *name);
void event_table_free(struct event_table *table);

/* Each returns NULL if there is none. */
const struct event_entry *event_with_id(const struct event_table *table, uint64_t id);
const struct event_entry *event_of_sample(const struct event_table *table, struct span body);
const struct source_entry *source_with_number(const struct event_table *table, uint16_t number);

#endif
