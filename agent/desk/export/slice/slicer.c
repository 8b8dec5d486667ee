// SPDX-License-Identifier: MIT
/* The second of a slice's two passes. survey.c is the first. */
#include "agent/desk/export/slice/slicer.h"

#include <stdlib.h>

#include "agent/desk/export/slice/record_cut.h"
#include "agent/desk/export/slice/slice_description.h"
#include "agent/desk/export/slice/stale_bytes.h"
#include "agent/desk/export/slice/tlp_cut.h"
#include "proto/format/pending_gaps.h"

struct slicer {
	struct reader *whole;
	struct stale_bytes stale;
	bool has_failed;
	struct reader *again; /* It is NULL if nothing is selected, and the rest is then unused. */
	struct capture capture;
	struct survey survey;
	struct record_cut records;
	struct tlp_cut tlps;

	uint64_t pieces, position;
	uint8_t round_flag;	  /* FRAME_STARTS_ROUND, until a kept piece has taken it. */
	struct piece due_entries; /* These follow the places that were yielded last. */
	uint64_t trigger_ns;
};

static enum status describe(struct slicer *slicer)
{
	struct capture *capture = &slicer->capture;
	const struct slice_info *info = &slicer->survey.info;
	bool is_live = slicer->survey.decoder.is_live;

	*capture = *reader_capture(slicer->whole);
	capture->description = (struct description){ 0 };
	capture->events = (struct event_table){ 0 };
	capture->gaps = 0;
	capture->damaged = false;
	if (info->flags & SLICE_ENDS_EARLY) {
		capture->ended = true;
		capture->arriving = false;
	}
	if (is_live)
		capture->last_ns = info->start_ns + info->end_ns;
	slice_describe(&capture->description, &slicer->survey);
	if (capture->description.error)
		return fail("out of memory for the description of the slice");
	return event_table_build(&capture->events, &capture->description, capture->name);
}

enum status slicer_open(struct slicer **opened, struct reader *reader,
			const struct selection *selection)
{
	struct slicer *slicer = *opened = calloc(1, sizeof(*slicer));
	enum status status;

	if (!slicer)
		return fail("out of memory");
	slicer->whole = reader;
	stale_bytes_init(&slicer->stale, reader_capture(reader));
	if (!selection->text[0])
		return STATUS_OK;
	status = survey_run(&slicer->survey, reader, selection);
	if (status)
		return status;
	record_cut_init(&slicer->records, &slicer->survey);
	slicer->tlps.is_paired = !(slicer->survey.info.flags & SLICE_UNPAIRED);
	if (describe(slicer) || reader_open_again(&slicer->again, reader))
		return STATUS_FAILED;
	return tlp_decoder_open(&slicer->tlps.decoder, reader_capture(reader), selection);
}

void slicer_close(struct slicer *slicer)
{
	if (!slicer)
		return;
	reader_close(slicer->again);
	tlp_decoder_close(slicer->tlps.decoder);
	record_cut_free(&slicer->records);
	stale_bytes_free(&slicer->stale);
	survey_free(&slicer->survey);
	event_table_free(&slicer->capture.events);
	description_free(&slicer->capture.description);
	free(slicer);
}

const struct capture *slicer_capture(const struct slicer *slicer)
{
	return slicer->again ? &slicer->capture : reader_capture(slicer->whole);
}

static bool is_in_trace(const struct slicer *slicer)
{
	return slicer->survey.whole_traces ||
	       (slicer->survey.keeps_tlps && tlp_cut_is_within(&slicer->tlps));
}

/* Whether what this source lost, apart from a trace, could have been selected. NULL is any. */
static bool keeps_rows_of(const struct survey *survey, const struct source_entry *source)
{
	const struct event_table *table = &survey->capture->events;
	bool keeps_log = survey_keeps_event(survey, event_with_id(table, LOG_EVENT_ID));

	if (!source)
		return survey->keeps_samples || keeps_log || survey->keeps_counters;
	if (source->number == LOG_SOURCE)
		return keeps_log;
	if (source->number == COUNTER_SOURCE)
		return survey->keeps_counters;
	return survey->keeps_samples &&
	       (source->cpu == UINT32_MAX || selection_has_cpu(survey->selection, source->cpu));
}

static bool keeps_gap(struct slicer *slicer, const struct piece *piece, uint64_t position)
{
	const struct source_entry *source =
		source_with_number(&slicer->survey.capture->events, piece->source);
	bool is_of_anything = !gap_has_source(&piece->gap) || piece->source == GAP_SEVERAL_SOURCES;
	bool is_of_trace = gap_breaks_trace(&piece->gap) || (source && source->trace_kind);

	/* The whole's description was damaged, so any row may lack a name or a format. */
	if (slicer->capture.description_damaged && slicer->pieces == 1)
		return true;
	if ((is_of_anything || is_of_trace) && is_in_trace(slicer))
		return true;
	return (is_of_anything || !is_of_trace || piece->gap.records) &&
	       keeps_rows_of(&slicer->survey, is_of_anything ? NULL : source) &&
	       marks_has(&slicer->survey.marks, position);
}

/* It is a copy of a sample, which must not stay if the sample itself may have been left out. */
static bool keeps_trigger_hit(const struct slicer *slicer, struct span data)
{
	const struct survey *survey = &slicer->survey;
	struct range ns = { true, survey->info.first_ns, survey->info.end_ns };
	struct cursor cursor = cursor_over(data);
	struct perf_record record;

	return !(survey->info.flags & (SLICE_SOME_TASKS | SLICE_SOME_HITS)) &&
	       range_holds(ns, capture_since_start(survey->capture, slicer->trigger_ns)) &&
	       perf_record_take(&cursor, &record) &&
	       survey_keeps_event(survey, event_of_sample(&survey->capture->events, record.body));
}

/* Cuts a piece down, and returns whether any of it is left. */
static bool cut_piece(struct slicer *slicer, struct piece *piece, uint64_t position)
{
	switch (piece->type) {
	case FRAME_RECORDS:
		piece->data =
			cut_records(&slicer->records, piece->data, position, is_in_trace(slicer));
		return piece->data.bytes;
	case FRAME_LOG:
		piece->data = cut_log_lines(&slicer->records, piece->data, position);
		return piece->data.bytes;
	case FRAME_COUNTERS:
		piece->data = cut_readings(&slicer->records, piece->data);
		return piece->data.bytes;
	case FRAME_AUX:
		return piece->place.kind != TRACE_HISI_PTT &&
		       survey_keeps_trace(&slicer->survey, piece->place.kind);
	case FRAME_GAP:
		return keeps_gap(slicer, piece, position);
	case FRAME_NOTE:
		if (piece->note.kind == NOTE_TRIGGER)
			slicer->trigger_ns = piece->note.time_ns;
		return true;
	case FRAME_TRIGGER_HIT:
		return keeps_trigger_hit(slicer, piece->data);
	default:
		return false;
	}
}

static bool next_kept(struct slicer *slicer, struct piece *piece)
{
	if (slicer->due_entries.type) {
		*piece = slicer->due_entries;
		slicer->due_entries.type = 0;
		return true;
	}
	while (!tlp_cut_next(&slicer->tlps, piece, &slicer->due_entries)) {
		uint64_t position = slicer->position;

		if (slicer->pieces == slicer->survey.pieces || !reader_next(slicer->again, piece))
			return false;
		slicer->pieces++;
		slicer->position += marks_span_of(piece);
		slicer->round_flag |= piece->flags & FRAME_STARTS_ROUND;
		slicer->has_failed =
			slicer->survey.keeps_tlps && tlp_cut_take(&slicer->tlps, piece);
		if (slicer->has_failed)
			return false;
		if (cut_piece(slicer, piece, position))
			break;
	}
	return true;
}

/* The marks fit only the pieces that the survey saw. A store may have lost or gained some since. */
static void check_unchanged(struct slicer *slicer)
{
	if (slicer_has_failed(slicer))
		return;
	if (slicer->position != slicer->survey.end_position ||
	    reader_capture(slicer->again)->first_seq != reader_capture(slicer->whole)->first_seq)
		slicer->has_failed =
			fail("%s changed while it was being cut; try again", slicer->capture.name);
	else if (slicer->records.totals.out_of_memory)
		slicer->has_failed = fail("out of memory");
}

static bool next_of_slice(struct slicer *slicer, struct piece *piece)
{
	if (!next_kept(slicer, piece)) {
		check_unchanged(slicer);
		return false;
	}
	piece->flags |= slicer->round_flag;
	slicer->round_flag = 0;
	if (piece->type == FRAME_GAP) {
		slicer->capture.gaps++;
		slicer->capture.damaged |= !gap_has_source(&piece->gap);
	}
	return true;
}

bool slicer_next(struct slicer *slicer, struct piece *piece)
{
	if (!(slicer->again ? next_of_slice(slicer, piece) : reader_next(slicer->whole, piece)))
		return false;
	if (piece->type == FRAME_RECORDS || piece->type == FRAME_TRIGGER_HIT)
		piece->data = stale_bytes_clear(&slicer->stale, piece->data);
	if (slicer->stale.out_of_memory)
		slicer->has_failed = fail("out of memory");
	return !slicer->has_failed;
}

bool slicer_has_failed(const struct slicer *slicer)
{
	return slicer->has_failed || slicer->survey.marks.bits.failed ||
	       reader_status(slicer->again ? slicer->again : slicer->whole) == STATUS_FAILED;
}

enum status slicer_report(const struct slicer *slicer)
{
	if (!slicer->again)
		return reader_report(slicer->whole);
	if (!slicer->survey.has_rows && !slicer->survey.whole_traces)
		say("nothing in the capture matches %s, so the slice has no rows",
		    slicer->survey.selection->text);
	else if (slicer->survey.selection->task_count || slicer->survey.selection->by_cpu)
		say("a slice of some tasks or CPUs may no longer show a finding: run auxtap report on it");
	capture_warn(&slicer->capture);
	return slicer->capture.gaps ? STATUS_LOSS : STATUS_OK;
}
