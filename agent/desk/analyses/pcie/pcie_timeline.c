// SPDX-License-Identifier: MIT
/*
 * What happened on the link over time, and around each finding? This is for the page alone. In
 * BOARD_ANALYSES it follows the analyses whose second pass ties a finding to a TLP.
 */
#include <stdio.h>
#include <stdlib.h>

#include "agent/desk/analyses/gaps.h"
#include "agent/desk/analyses/pcie/charts.h"
#include "agent/desk/analyses/pcie/pcie_traffic.h"
#include "agent/desk/analyses/pcie/surroundings.h"

struct timeline {
	const struct analysis_context *context;
	struct charts *charts;
	struct surroundings *surroundings;
};

static void chart_piece(void *state, struct tlp_decoder *decoder, const struct piece *piece)
{
	struct timeline *timeline = state;
	const struct analysis_context *context = timeline->context;
	uint64_t ticks = ptt_reader_break_ticks(&decoder->ptt);
	bool is_shown = range_holds(context->ticks, ticks) || !context->selection->text[0];
	char text[FINDING_TEXT_SIZE] = "";

	ticks = MAX(ticks, context->ticks.first);
	if (is_shown && piece->type == FRAME_GAP) {
		describe_gap(text, decoder->ptt.capture, piece);
		charts_mark(timeline->charts, MARK_GAP, ticks, text);
	} else if (is_shown && piece->type == FRAME_NOTE) {
		snprintf(text, sizeof(text), "%s%s%.*s", note_kind_name(piece->note.kind),
			 piece->data.bytes ? ": " : "", (int)piece->data.bytes,
			 piece->data.bytes ? (const char *)piece->data.data : "");
		charts_mark(timeline->charts,
			    piece->note.kind == NOTE_TRIGGER ? MARK_TRIGGER : MARK_NOTE, ticks,
			    text);
	}
	while (tlp_decoder_next(decoder)) {
		surroundings_take(timeline->surroundings, decoder);
		if (decoder->selected)
			charts_count(timeline->charts, &decoder->traced);
	}
}

static enum status second_pass(struct analysis *analysis)
{
	const struct analysis_context *context = analysis->context;
	const struct pcie_traffic *pcie = analysis_state_of(context, &pcie_traffic_analysis);
	struct timeline *timeline = analysis->state;

	if (!context->for_page || !context->ticks.given || !pcie)
		return STATUS_OK;
	timeline->context = context;
	timeline->charts = charts_new(&pcie->traffic, context->ticks);
	timeline->surroundings =
		surroundings_new(&context->findings, line_format_for(context->tlps, false));
	if (!timeline->charts || !timeline->surroundings)
		return fail("out of memory");
	return analysis_reread_tlps(context, chart_piece, timeline);
}

static void write_page_json(struct analysis *analysis, struct json *json, size_t most_rows)
{
	const struct timeline *timeline = analysis->state;
	struct line_format format = line_format_for(analysis->context->tlps, false);
	char heading[TLP_LINE_SIZE] = "";

	if (!timeline->charts)
		return;
	spell_tlp_heading(heading, &format, analysis->context->selection);
	json_string(json, "context_heading", heading);
	charts_write_json(timeline->charts, json, most_rows);
}

static void write_finding_json(struct analysis *analysis, const struct finding *finding,
			       struct json *json)
{
	const struct timeline *timeline = analysis->state;

	if (timeline->surroundings && finding->has_entry)
		surroundings_write_json(timeline->surroundings, json, "context", finding);
}

static void close_timeline(struct analysis *analysis)
{
	struct timeline *timeline = analysis->state;

	free(timeline->charts);
	surroundings_free(timeline->surroundings);
}

const struct analysis_row pcie_timeline_analysis = {
	.state_bytes = sizeof(struct timeline),
	.second_pass = second_pass,
	.write_page_json = write_page_json,
	.write_finding_json = write_finding_json,
	.close = close_timeline,
};
