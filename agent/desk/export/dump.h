/* SPDX-License-Identifier: MIT */
/* A capture as text, a line for each TLP, sample, log line, gap and note. */
#ifndef AUXTAP_AGENT_DESK_EXPORT_DUMP_H
#define AUXTAP_AGENT_DESK_EXPORT_DUMP_H

#include "agent/base/writer.h"
#include "agent/desk/base/selection.h"
#include "agent/store/follow.h"

/*
 * Reads to the capture's end, or to an error of out. follow may be NULL. With has_words a TLP shows
 * its raw entry.
 */
enum status dump_capture(struct reader *reader, struct follow *follow,
			 const struct selection *selection, bool has_words, struct writer *out);

#endif
