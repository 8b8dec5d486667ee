// SPDX-License-Identifier: MIT
#include "agent/desk/export/perf/perf_loss.h"

#include "proto/perf/perf_file.h"

/*
 * Picks an event for a loss whose source names none. That is the first tracer for lost AUX data,
 * and otherwise the first event.
 */
static const struct event_entry *likely_event(const struct event_table *table, bool aux)
{
	for (size_t i = 0; aux && i < table->event_count; i++)
		if (table->events[i].trace_kind)
			return &table->events[i];
	return table->events;
}

static void put_loss_record(struct packer *packer, const struct capture *capture,
			    const struct piece *piece, uint32_t type)
{
	const struct gap *gap = &piece->gap;
	const struct source_entry *source =
		gap_has_source(gap) ? source_with_number(&capture->events, piece->source) : NULL;
	const struct event_entry *event =
		source ? event_with_id(&capture->events, source->id) : NULL;
	struct sample_id id = { .pid = UINT32_MAX, .tid = UINT32_MAX, .cpu = UINT32_MAX };
	size_t mark = perf_record_begin(packer, type, 0);
	struct perf_attr attr;

	/*
	 * Without a known event the time stays 0, so perf handles the record where it stands in the
	 * file. That is always so in a replay, whose gaps are not on its samples' clock.
	 */
	if (event) {
		id.id = source->id;
		id.cpu = source->cpu;
		id.time_ns = piece->time_ns;
	} else {
		event = likely_event(&capture->events, type == PERF_RECORD_AUX);
		id.id = event->ids.bytes ? load_le64(event->ids.data) : 0;
	}
	if (type == PERF_RECORD_AUX) {
		put_u64(packer, gap->aux_offset);
		put_u64(packer, 0);
		put_u64(packer, PERF_AUX_FLAG_TRUNCATED);
	} else {
		put_u64(packer, id.id);
		put_u64(packer, gap->records == GAP_UNKNOWN ? 1 : MAX(gap->records, 1));
	}
	attr = perf_attr_from(event->attr);
	if (attr.flags & ATTR_SAMPLE_ID_ALL)
		perf_put_sample_id(packer, attr.sample_type, &id);
	perf_record_end(packer, mark);
}

void perf_loss_put(struct packer *packer, const struct capture *capture, const struct piece *piece)
{
	const struct gap *gap = &piece->gap;
	bool lost_trace = gap_breaks_trace(gap);

	if (gap->flags & GAP_IN_RECORDS)
		return;
	if (lost_trace)
		put_loss_record(packer, capture, piece, PERF_RECORD_AUX);
	if (!lost_trace || (gap->records && gap->records != GAP_UNKNOWN))
		put_loss_record(packer, capture, piece, PERF_RECORD_LOST);
}
