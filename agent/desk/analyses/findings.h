/* SPDX-License-Identifier: MIT */
/* What a report puts first. All are counted, and the first of each kind are kept. */
#ifndef AUXTAP_AGENT_DESK_ANALYSES_FINDINGS_H
#define AUXTAP_AGENT_DESK_ANALYSES_FINDINGS_H

#include "proto/pcie/tlp.h"

#define FINDINGS_PER_KIND 100
#define FINDING_TEXT_SIZE 640

/* In the order in which a report shows them. */
enum finding_kind {
	FINDING_AER,
	FINDING_FAILED_COMPLETION,
	FINDING_POISONED,
	FINDING_ERROR_MESSAGE,
	FINDING_UNANSWERED_READ,
	FINDING_TIMEOUT,
	FINDING_FAILED_REQUEST,
	FINDING_UNFINISHED_REQUEST,
	FINDING_UNDECODED,
	FINDING_GAP,
	FINDING_KINDS,
};

struct finding {
	/* One sentence, without its time or its full stop. Any bytes will do. */
	char text[FINDING_TEXT_SIZE];
	char device[64]; /* Or empty. */

	bool has_time;
	uint64_t time_ns; /* Since the capture's start. */

	bool has_entry; /* Its place in the PCIe trace. */
	uint64_t entry, ticks;

	bool has_header; /* AER logged this one. The report looks for it in the trace. */
	uint32_t header[TLP_WORDS];
	uint64_t header_matches;
};

/* Start from all zeros. It is large: keep it off the stack. */
struct findings {
	uint64_t counts[FINDING_KINDS];
	struct finding kept[FINDING_KINDS][FINDINGS_PER_KIND];
};

/* Counts one. Returns it, all zeros, to be filled in, or NULL if enough of its kind are kept. */
static inline struct finding *findings_add(struct findings *findings, enum finding_kind kind)
{
	uint64_t index = findings->counts[kind]++;

	return index < FINDINGS_PER_KIND ? &findings->kept[kind][index] : NULL;
}

static inline size_t findings_kept(const struct findings *findings, enum finding_kind kind)
{
	return (size_t)MIN(findings->counts[kind], FINDINGS_PER_KIND);
}

#endif
