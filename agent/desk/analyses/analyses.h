/* SPDX-License-Identifier: MIT */
/* Runs the board's analyses: decodes each piece once, and hands the result to all of them. */
#ifndef AUXTAP_AGENT_DESK_ANALYSES_ANALYSES_H
#define AUXTAP_AGENT_DESK_ANALYSES_ANALYSES_H

#include "agent/desk/analyses/analysis.h"

/*
 * The context starts with only reader, selection, for_page and recording_loss set. Close it even if
 * this fails.
 */
enum status analyses_open(struct analysis_context *context);
enum status analyses_take(struct analysis_context *context, const struct piece *piece);
/* Call it after the last piece. It includes any second passes. */
enum status analyses_finish(struct analysis_context *context);
/* Lists what the decoder and the analyses had to leave out. */
void analyses_list_limits(const struct analysis_context *context, sentence_writer *write, void *to);
void analyses_close(struct analysis_context *context);

#endif
