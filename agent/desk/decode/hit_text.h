/* SPDX-License-Identifier: MIT */
/* The sample that fired a trigger, in words. */
#ifndef AUXTAP_AGENT_DESK_DECODE_HIT_TEXT_H
#define AUXTAP_AGENT_DESK_DECODE_HIT_TEXT_H

#include "agent/store/capture.h"

/*
 * Describes the sample in the data of a FRAME_TRIGGER_HIT. The text is cut to size, and is empty if
 * the sample cannot be parsed.
 */
void hit_text(const struct capture *capture, struct span data, char *text, size_t size);

#endif
