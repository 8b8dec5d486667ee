// SPDX-License-Identifier: MIT
#include "agent/desk/analyses/gaps.h"

#include <inttypes.h>
#include <stdio.h>

#include "agent/desk/base/wording.h"

const struct finding_kind gap_finding = { "gap", "Gap", RANK_CAPTURE_FLAW };

void describe_gap(char text[FINDING_TEXT_SIZE], const struct capture *capture,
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

static void take_piece(struct analysis *analysis, const struct piece *piece)
{
	const struct ptt_reader *ptt = &analysis->context->tlps->ptt;
	const struct capture *capture = analysis->context->capture;
	struct finding *finding;

	if (piece->type != FRAME_GAP)
		return;
	finding = findings_add(&analysis->context->findings, &gap_finding);
	if (!finding)
		return;
	describe_gap(finding->text, capture, piece);
	finding->has_time = capture->has_id && piece->gap.since_ns >= capture->identity.start_ns;
	finding->time_ns = piece->gap.since_ns - capture->identity.start_ns;
	finding->has_entry = ptt->broken;
	finding->entry = ptt->entries;
	finding->ticks = ptt_reader_break_ticks(ptt);
}

static void add_earlier_loss(struct analysis *analysis)
{
	const struct recording_loss *loss = analysis->context->recording_loss;
	struct findings *findings = &analysis->context->findings;
	/* perf counts the same loss in both ways. */
	uint64_t records = MAX(loss->records, loss->samples);
	struct finding *finding;

	if (records && (finding = findings_add(findings, &gap_finding)))
		snprintf(finding->text, sizeof(finding->text),
			 "perf's recording had lost %" PRIu64 " record%s", records,
			 plural(records));
	if (loss->aux_truncations && (finding = findings_add(findings, &gap_finding)))
		snprintf(finding->text, sizeof(finding->text),
			 "perf's recording has %" PRIu64 " truncation%s of its trace",
			 loss->aux_truncations, plural(loss->aux_truncations));
}

static void list_not_seen(struct analysis *analysis, sentence_writer *write, void *to)
{
	const struct slice_info *slice = &analysis->context->events->slice;
	bool has_samples = analysis->context->has_events;

	if (slice->is_slice)
		write(to, "This is a slice. Whatever was cut away was not examined.");
	if (has_samples && slice->flags & SLICE_ENDS_EARLY)
		write(to,
		      "It does not show how the requests, calls and waits that were open at its end turned out.");
	if (has_samples && slice->flags & SLICE_SOME_HITS)
		write(to,
		      "It has only some of each event's samples, so waits and missing results are not judged.");
	else if (has_samples && slice->flags & SLICE_SOME_TASKS)
		write(to,
		      "It has only some tasks' samples, so most waits and all missing results are not judged.");
	if (slice->flags & SLICE_UNPAIRED)
		write(to,
		      "A TLP's request or answer may have been cut away, so reads are neither timed nor checked.");
	if (slice->flags & SLICE_UNTIMED)
		write(to,
		      "The slice has been through perf.data, which does not keep the time between its TLPs. Their times and rates are wrong.");
}

const struct analysis_row gaps_analysis = {
	.finding_kinds = (const struct finding_kind *const[]){ &gap_finding, NULL },
	.take_piece = take_piece,
	.finish = add_earlier_loss,
	.list_not_seen = list_not_seen,
};
