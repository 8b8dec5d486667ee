// SPDX-License-Identifier: MIT
#include "agent/desk/analyses/analysis.h"

#include <inttypes.h>
#include <stdio.h>

#define SENTENCE_SIZE 160

void analysis_add_check(struct analysis *analysis, struct check check)
{
	struct analysis_context *context = analysis->context;

	check.is_done &= !context->events->compressed_records;
	if (context->check_count < MOST_CHECKS)
		context->checks[context->check_count++] = check;
}

bool analysis_has_event(const struct analysis *analysis, const char *glob)
{
	const struct event_decoder *events = analysis->context->events;

	for (size_t i = 0; i < events->type_count; i++)
		if (events->types[i].selected && event_type_is(&events->types[i], glob))
			return true;
	return false;
}

bool analysis_has_every_hit(const struct analysis *analysis, const char *glob)
{
	const struct event_decoder *events = analysis->context->events;

	for (size_t i = 0; i < events->type_count; i++)
		if (events->types[i].selected && event_type_is(&events->types[i], glob) &&
		    coverage_is_whole(&events->coverage, &events->types[i]))
			return true;
	return false;
}

bool analysis_has_log(const struct analysis *analysis)
{
	const struct event_type *log = analysis->context->events->log_type;

	return log->selected && !strcmp(log->pmu, LOG_EVENT_NAME);
}

void *analysis_state_of(const struct analysis_context *context, const struct analysis_row *row)
{
	for (struct analysis *analysis = context->analyses; analysis->row; analysis++)
		if (analysis->row == row)
			return analysis->state;
	return NULL;
}

enum status analysis_reread_tlps(const struct analysis_context *context, piece_visitor *visit,
				 void *state)
{
	struct tlp_decoder *decoder = NULL;
	struct reader *again;
	enum status status;
	struct piece piece;

	if (reader_open_again(&again, context->reader))
		return STATUS_FAILED;
	status = tlp_decoder_open(&decoder, reader_capture(again), context->selection);
	while (!status && reader_next(again, &piece)) {
		/* A capture that is still arriving has grown since the first pass. */
		if (piece.type == FRAME_AUX && decoder->ptt.entries >= context->tlps->ptt.entries)
			break;
		status = tlp_decoder_take(decoder, &piece);
		visit(state, decoder, &piece);
	}
	if (reader_status(again) == STATUS_FAILED)
		status = STATUS_FAILED;
	tlp_decoder_close(decoder);
	reader_close(again);
	return status;
}

void list_count(sentence_writer *write, void *to, const char *what, uint64_t count,
		const char *ending)
{
	char sentence[SENTENCE_SIZE];

	snprintf(sentence, sizeof(sentence), "%s: %" PRIu64 "%s", what, count, ending);
	if (count)
		write(to, sentence);
}

void write_json_sentence(void *to, const char *sentence)
{
	json_string(to, NULL, sentence);
}
