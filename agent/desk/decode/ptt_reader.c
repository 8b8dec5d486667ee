// SPDX-License-Identifier: MIT
#include "agent/desk/decode/ptt_reader.h"

#include "proto/base/text.h"
#include "proto/codec/trace_kind.h"
#include "proto/format/pending_gaps.h"
#include "proto/perf/perf_file.h"

#define ALL_TRACERS UINT64_MAX

static const struct event_entry *first_tracer_event(const struct capture *capture)
{
	for (size_t i = 0; i < capture->events.event_count; i++)
		if (capture->events.events[i].trace_kind == TRACE_HISI_PTT)
			return &capture->events.events[i];
	return NULL;
}

bool capture_has_pcie_trace(const struct capture *capture)
{
	return first_tracer_event(capture);
}

size_t capture_tracer_count(const struct capture *capture)
{
	size_t count = 0;

	for (size_t i = 0; i < capture->events.source_count; i++)
		count += capture->events.sources[i].trace_kind == TRACE_HISI_PTT;
	return count ? count : capture_has_pcie_trace(capture);
}

/* perf records one tracer at a time, and its files list no sources. */
static void describe_tracer(struct tracer *tracer, const struct capture *capture)
{
	const struct source_entry *source = source_with_number(&capture->events, tracer->source);
	const struct event_entry *event =
		source ? event_with_id(&capture->events, source->id) : first_tracer_event(capture);
	struct span mappings = description_find(&capture->description, SECTION_PERF_FEATURE,
						PERF_FEATURE_PMU_MAPPINGS);
	struct perf_attr attr = perf_attr_from(event ? event->attr : (struct span){ 0 });

	tracer->config = ptt_config_from(attr.config);
	tracer->has_config = event && event->trace_kind == TRACE_HISI_PTT && tracer->config.types;
	if (event && perf_pmu_name(mappings, attr.type, tracer->name, sizeof(tracer->name)))
		return;
	text_copy(tracer->name, sizeof(tracer->name),
		  source		    ? source->name
		  : event && event->name[0] ? event->name
					    : "hisi_ptt");
	*strchrnul(tracer->name, '/') = '\0';
}

/* Tells 4DW from 8DW by a majority of the entries, so that one damaged entry does not mislead. */
static enum ptt_width tell_width(const struct tracer *tracer, struct span data)
{
	size_t seen = 0, marked = 0;

	for (size_t at = 0; at + sizeof(uint32_t) <= data.bytes && seen < PTT_SAMPLES;
	     at += PTT_WIDE, seen++)
		marked += ptt_has_marker(data.data + at);
	if (tracer->has_config && tracer->config.format == PTT_FORMAT_8DW)
		return marked || !seen ? PTT_WIDE : PTT_NARROW;
	return 2 * marked > seen ? PTT_WIDE : PTT_NARROW;
}

static struct tracer *find_tracer(struct ptt_reader *ptt, uint16_t source)
{
	for (unsigned int i = 0; i < ptt->tracer_count; i++)
		if (ptt->tracers[i].source == source)
			return &ptt->tracers[i];
	return NULL;
}

static struct tracer *add_tracer(struct ptt_reader *ptt, const struct piece *piece)
{
	struct tracer *tracer = &ptt->tracers[ptt->tracer_count];

	*tracer = (struct tracer){ .index = ptt->tracer_count++,
				   .source = piece->source,
				   .next_offset = piece->place.offset };
	describe_tracer(tracer, ptt->capture);
	tracer->width = tell_width(tracer, piece->data);
	ptt_clock_start(&tracer->clock, ptt->clock, piece->data, tracer->width);
	return tracer;
}

static void break_traces(struct ptt_reader *ptt, uint64_t tracers)
{
	for (unsigned int i = 0; i < ptt->tracer_count; i++) {
		if (!(tracers >> i & 1))
			continue;
		ptt->broken |= (uint64_t)1 << i;
		ptt->cut_bytes += ptt->tracers[i].partial_bytes;
		ptt->tracers[i].partial_bytes = 0;
	}
}

static void take_gap(struct ptt_reader *ptt, const struct piece *piece)
{
	const struct tracer *tracer = find_tracer(ptt, piece->source);

	if (!gap_has_source(&piece->gap) || piece->source == GAP_SEVERAL_SOURCES)
		break_traces(ptt, ALL_TRACERS);
	else if (tracer && piece->gap.cause != GAP_KERNEL_LOSS)
		break_traces(ptt, (uint64_t)1 << tracer->index);
}

/*
 * Finds where the kernel truncated the trace. Only what perf recorded needs this, because a live
 * capture has a gap for each truncation.
 */
static void find_truncations(struct ptt_reader *ptt, struct span records)
{
	struct cursor cursor = cursor_over(records);
	struct perf_record record;

	while (perf_record_take(&cursor, &record)) {
		struct cursor body = cursor_over(record.body);
		uint64_t offset = take_u64(&body), bytes = take_u64(&body);

		if (record.type == PERF_RECORD_AUX && take_u64(&body) & PERF_AUX_FLAG_TRUNCATED)
			ptt->truncated_at = offset + bytes;
	}
}

static void take_entries(struct ptt_reader *ptt, struct tracer *tracer, struct span data)
{
	size_t width = tracer->width, whole;

	if (tracer->partial_bytes) {
		size_t more = MIN(width - tracer->partial_bytes, data.bytes);

		memcpy(tracer->partial_entry + tracer->partial_bytes, data.data, more);
		data = (struct span){ data.data + more, data.bytes - more };
		tracer->partial_bytes += more;
		if (tracer->partial_bytes < width)
			return;
	}
	whole = data.bytes / width * width;
	ptt->tracer = tracer;
	ptt->at = data.data;
	ptt->end = data.data + whole;
	if (tracer->partial_bytes) {
		ptt->rest = (struct span){ data.data, whole };
		ptt->at = memcpy(ptt->joined_entry, tracer->partial_entry, width);
		ptt->end = ptt->at + width;
	}
	tracer->entries += (whole + tracer->partial_bytes) / width;
	tracer->partial_bytes = data.bytes - whole;
	memcpy(tracer->partial_entry, data.data + whole, tracer->partial_bytes);
}

/* Takes the place of the entry that the reader is at, and stops it at the next that has one. */
static void reach_place(struct ptt_reader *ptt)
{
	struct tracer *tracer = ptt->tracer;
	size_t bytes = (size_t)(ptt->end - ptt->at);
	struct tracer trial = *tracer;
	uint64_t apart;
	struct tlp tlp;

	ptt->place = ptt->next_place;
	ptt->entries = ptt->place.entry;
	/* The clock is set so that this entry's own field brings it to the place's time. */
	ptt_reader_decode(&trial, &tlp, ptt->at, tracer->width);
	tracer->clock.ticks += ptt->place.ticks - trial.clock.ticks;
	ptt->has_place = tlp_place_take(&ptt->places, &ptt->next_place);
	apart = ptt->next_place.index - ptt->place.index;
	ptt->has_place &= apart && apart < bytes / tracer->width;
	if (!ptt->has_place)
		return;
	ptt->end = ptt->at + apart * tracer->width;
	ptt->rest = (struct span){ ptt->end, bytes - (size_t)(ptt->end - ptt->at) };
}

void ptt_reader_go_on(struct ptt_reader *ptt)
{
	ptt->at = ptt->rest.data;
	ptt->end = ptt->at + ptt->rest.bytes;
	ptt->rest.bytes = 0;
	if (ptt->has_place)
		reach_place(ptt);
}

/* A slice's entries are whole, and it says what the reader would otherwise tell from them. */
static void take_placed_entries(struct ptt_reader *ptt, struct tracer *tracer, struct span data)
{
	struct tlp_places_head head;

	memcpy(&head, take_span(&ptt->places, sizeof(head)).data, sizeof(head));
	if (!tracer->entries) {
		tracer->width = head.width == PTT_WIDE ? PTT_WIDE : PTT_NARROW;
		ptt_clock_start(&tracer->clock,
				head.clock == PTT_CLOCK_COUNT ? PTT_CLOCK_COUNT : PTT_CLOCK_DELTA,
				data, tracer->width);
	}
	if (head.is_broken)
		break_traces(ptt, (uint64_t)1 << tracer->index);
	tracer->partial_bytes = 0;
	take_entries(ptt, tracer, data);
	ptt->next_place = (struct tlp_place){ 0 };
	if (ptt_reader_has_tlps(ptt) && tlp_place_take(&ptt->places, &ptt->next_place))
		reach_place(ptt);
}

static enum status take_trace(struct ptt_reader *ptt, const struct piece *piece, bool is_placed)
{
	struct tracer *tracer = find_tracer(ptt, piece->source);
	bool truncated = ptt->truncated_at && piece->place.offset >= ptt->truncated_at;

	if (!tracer && ptt->tracer_count == MAX_TRACERS)
		return fail("%s has more than %d PCIe tracers; export --to raw gives their bytes",
			    ptt->capture->name, MAX_TRACERS);
	if (!tracer)
		tracer = add_tracer(ptt, piece);
	if (truncated)
		ptt->truncated_at = 0;
	if (!is_placed && (truncated || piece->place.offset > tracer->next_offset))
		break_traces(ptt, (uint64_t)1 << tracer->index);
	tracer->next_offset = piece->place.offset + piece->data.bytes;
	(is_placed ? take_placed_entries : take_entries)(ptt, tracer, piece->data);
	return STATUS_OK;
}

enum status ptt_reader_take(struct ptt_reader *ptt, const struct piece *piece)
{
	bool is_placed = ptt->follows_places;

	ptt->follows_places = ptt->has_place = false;
	ptt->broken = 0;
	ptt->at = ptt->end = NULL;
	ptt->rest.bytes = 0;
	if (piece->type == FRAME_AUX && piece->place.kind == TRACE_HISI_PTT && piece->data.bytes)
		return take_trace(ptt, piece, is_placed);
	if (piece->type == FRAME_TLP_PLACES &&
	    piece->data.bytes >= sizeof(struct tlp_places_head)) {
		memcpy(ptt->place_bytes, piece->data.data, piece->data.bytes);
		ptt->places = cursor_over((struct span){ ptt->place_bytes, piece->data.bytes });
		ptt->follows_places = true;
	}
	if (piece->type == FRAME_GAP)
		take_gap(ptt, piece);
	if (piece->type == FRAME_RECORDS && ptt->capture->identity.origin == ORIGIN_REPLAY)
		find_truncations(ptt, piece->data);
	return STATUS_OK;
}

uint64_t ptt_reader_break_ticks(const struct ptt_reader *ptt)
{
	uint64_t ticks = 0;

	if (ptt->broken)
		return ptt->tracers[__builtin_ctzll(ptt->broken)].clock.ticks;
	for (unsigned int i = 0; i < ptt->tracer_count; i++)
		ticks = MAX(ticks, ptt->tracers[i].clock.ticks);
	return ticks;
}
