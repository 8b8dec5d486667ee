// SPDX-License-Identifier: MIT
#include "agent/desk/report/report.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "agent/desk/analyses/pcie/faults.h"
#include "agent/desk/analyses/pcie/header_search.h"
#include "agent/desk/base/wording.h"

/* Where the first of these tracers stands, a bit each. */
static uint64_t ticks_of(const struct walk *walk, uint64_t tracers)
{
	return tracers ? walk->tracers[__builtin_ctzll(tracers)].clock.ticks : walk_ticks(walk);
}

/* text is all zeros. */
static void describe_gap(char text[FINDING_TEXT_SIZE], const struct capture *capture,
			 const struct piece *piece)
{
	struct writer out = writer_over(-1, text, FINDING_TEXT_SIZE - 1);
	struct short_text storage;

	write_string(&out, gap_cause_name(piece->gap.cause));
	if (gap_has_source(&piece->gap))
		write_format(&out, " on %s",
			     gap_source_name(capture, &piece->gap, piece->source, &storage));
	write_string(&out, ": ");
	write_gap_size(&piece->gap, &out);
}

static void add_gap(struct report *report, const struct piece *piece)
{
	const struct walk *walk = &report->tlps->walk;
	const struct capture *capture = walk->capture;
	struct finding *finding = findings_add(&report->findings, FINDING_GAP);

	if (!finding)
		return;
	describe_gap(finding->text, capture, piece);
	finding->has_time = capture->has_id && piece->gap.since_ns >= capture->identity.start_ns;
	finding->time_ns = piece->gap.since_ns - capture->identity.start_ns;
	finding->has_entry = walk->broken;
	finding->entry = walk->entries;
	finding->ticks = ticks_of(walk, walk->broken);
}

static void add_earlier_loss(struct report *report)
{
	const struct recording_loss *loss = &report->summary.recording_loss;
	/* perf counts the same loss in both ways. */
	uint64_t records = MAX(loss->records, loss->samples);
	struct finding *finding;

	if (records && (finding = findings_add(&report->findings, FINDING_GAP)))
		snprintf(finding->text, sizeof(finding->text),
			 "perf's recording had lost %" PRIu64 " record%s", records,
			 plural(records));
	if (loss->aux_truncations && (finding = findings_add(&report->findings, FINDING_GAP)))
		snprintf(finding->text, sizeof(finding->text),
			 "perf's recording has %" PRIu64 " truncation%s of its trace",
			 loss->aux_truncations, plural(loss->aux_truncations));
}

static void count_tlps(struct report *report)
{
	struct tlp_stream *stream = report->tlps;
	uint64_t first = UINT64_MAX, last = 0;

	while (tlp_stream_next(stream)) {
		if (stream->pair.step)
			reads_count(&report->reads, stream);
		if (!stream->selected)
			continue;
		traffic_count(&report->traffic, stream);
		if (tlp_is_faulty(&stream->traced.tlp))
			faults_add(&report->findings, stream);
		last = stream->traced.ticks;
		first = MIN(first, last);
	}
	report->ticks.first = MIN(report->ticks.first, first);
	report->ticks.last = MAX(report->ticks.last, last);
}

static enum status take_piece(struct report *report, const struct piece *piece)
{
	enum status status = tlp_stream_take(report->tlps, piece);

	summary_take(&report->summary, piece);
	if (piece->type == FRAME_GAP)
		add_gap(report, piece);
	count_tlps(report);
	return status ? status : event_report_take(report->events, piece);
}

static enum status finish(struct report *report)
{
	enum status status = event_report_finish(report->events);

	traffic_finish(&report->traffic);
	report->ticks.given = report->traffic.entries;
	report->ticks.first = MIN(report->ticks.first, report->ticks.last);
	add_earlier_loss(report);
	if (!status)
		status = reads_finish(&report->reads, report->tlps, &report->findings);
	/* A later pass pairs for itself. */
	pairing_free(&report->tlps->pairing);
	return status;
}

static enum status unless_failed(enum status status, const struct reader *reader)
{
	return reader_status(reader) == STATUS_FAILED ? STATUS_FAILED : status;
}

enum status report_gather(struct report **opened, struct reader *reader,
			  const struct selection *selection)
{
	const struct capture *capture = reader_capture(reader);
	struct report *report = *opened = calloc(1, sizeof(*report));
	enum status status;
	struct piece piece;

	if (!report)
		return fail("out of memory");
	report->selection = selection;
	report->ticks.first = UINT64_MAX;
	if (summary_begin(&report->summary, capture) ||
	    tlp_stream_open(&report->tlps, capture, selection) ||
	    event_report_open(&report->events, capture, selection, &report->findings))
		return STATUS_FAILED;
	report->tlps->on_break = reads_leave_open;
	report->tlps->context = &report->reads;
	for (status = STATUS_OK; !status && reader_next(reader, &piece);)
		status = take_piece(report, &piece);
	status = unless_failed(status, reader);
	return status ? status : finish(report);
}

/* A capture that is still arriving has grown since the first pass. */
static bool next_again(const struct report *report, struct reader *again, const struct walk *walk,
		       struct piece *piece)
{
	return reader_next(again, piece) &&
	       (walk->entries < report->tlps->walk.entries || piece->type != FRAME_AUX);
}

enum status report_find_headers(struct report *report, struct reader *reader)
{
	struct header_search search;
	struct tlp_stream *stream = NULL;
	struct reader *again;
	enum status status;
	struct piece piece;

	if (!report->tlps->walk.entries || !header_search_begin(&search, &report->findings))
		return STATUS_OK;
	if (reader_open_again(&again, reader))
		return STATUS_FAILED;
	status = tlp_stream_open(&stream, reader_capture(again), report->selection);
	while (!status && next_again(report, again, &stream->walk, &piece))
		status = header_search_take(&search, &stream->walk, &piece);
	header_search_finish(&search);
	status = unless_failed(status, again);
	tlp_stream_close(stream);
	reader_close(again);
	return status;
}

static void chart_piece(struct report *report, struct tlp_stream *stream, const struct piece *piece)
{
	uint64_t ticks = ticks_of(&stream->walk, stream->walk.broken);
	bool is_shown = range_holds(report->ticks, ticks) || !report->selection->text[0];
	char text[FINDING_TEXT_SIZE] = "";

	ticks = MAX(ticks, report->ticks.first);
	if (is_shown && piece->type == FRAME_GAP) {
		describe_gap(text, stream->walk.capture, piece);
		charts_mark(report->charts, "gap", ticks, text);
	} else if (is_shown && piece->type == FRAME_NOTE) {
		snprintf(text, sizeof(text), "%s%s%.*s", note_kind_name(piece->note.kind),
			 piece->data.bytes ? ": " : "", (int)piece->data.bytes,
			 piece->data.bytes ? (const char *)piece->data.data : "");
		charts_mark(report->charts, piece->note.kind == NOTE_TRIGGER ? "trigger" : "note",
			    ticks, text);
	}
	while (tlp_stream_next(stream)) {
		surroundings_take(report->surroundings, stream);
		if (stream->selected)
			charts_count(report->charts, &stream->traced);
	}
}

enum status report_prepare_page(struct report *report, struct reader *reader)
{
	struct tlp_stream *stream = NULL;
	struct reader *again;
	enum status status;
	struct piece piece;

	if (!report->ticks.given)
		return STATUS_OK;
	report->charts = charts_new(&report->traffic, report->ticks);
	report->surroundings =
		surroundings_new(&report->findings, line_layout_for(report->tlps, false));
	if (!report->charts || !report->surroundings)
		return fail("out of memory");
	if (reader_open_again(&again, reader))
		return STATUS_FAILED;
	status = tlp_stream_open(&stream, reader_capture(again), report->selection);
	while (!status && next_again(report, again, &stream->walk, &piece)) {
		status = tlp_stream_take(stream, &piece);
		chart_piece(report, stream, &piece);
	}
	status = unless_failed(status, again);
	tlp_stream_close(stream);
	reader_close(again);
	return status;
}

void report_close(struct report *report)
{
	if (!report)
		return;
	event_report_close(report->events);
	summary_free(&report->summary);
	reads_free(&report->reads);
	tlp_stream_close(report->tlps);
	free(report->charts);
	free(report->surroundings);
	free(report);
}
