/* SPDX-License-Identifier: MIT */
/* A capture as text, a line for each TLP, sample, log line, gap and note. */
#ifndef AUXTAP_AGENT_DESK_EXPORT_DUMP_H
#define AUXTAP_AGENT_DESK_EXPORT_DUMP_H

#include "agent/base/writer.h"
#include "agent/desk/base/selection.h"
#include "agent/store/follow.h"

#define MOST_CONTEXT_LINES 1000

struct dump_style {
	bool has_words; /* A TLP shows its raw entry. */
	bool is_pretty; /* Events have the wall time, symbols, and the meanings of their fields. */
	/* If it is given, only completions whose latency in ticks is within it are shown. */
	struct range latency;
	uint64_t context; /* This many TLPs are shown on either side of each that is selected. */
};

/* Reads to the capture's end, or to an error of out. follow may be NULL. */
enum status dump_capture(struct reader *reader, struct follow *follow,
			 const struct selection *selection, struct dump_style style,
			 struct writer *out);

#endif
