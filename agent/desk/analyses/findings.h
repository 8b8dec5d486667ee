/* SPDX-License-Identifier: MIT */
/* What went wrong, which a report puts first. All are counted, and the first of each kind are kept.
 */
#ifndef AUXTAP_AGENT_DESK_ANALYSES_FINDINGS_H
#define AUXTAP_AGENT_DESK_ANALYSES_FINDINGS_H

#include "proto/pcie/tlp.h"

#define FINDINGS_PER_KIND 100
#define FINDING_TEXT_SIZE 640

/* A report lists the kinds by rank, and those of one rank in the order of BOARD_ANALYSES. */
enum finding_rank {
	RANK_FAULT,	   /* Something went wrong on the traced machine. */
	RANK_CAPTURE_FLAW, /* A part of the capture is missing or makes no sense. */
	FINDING_RANKS,
};

struct finding_kind {
	const char *key;   /* For JSON: "failed_request". The page shows it with spaces. */
	const char *title; /* For text: "Failed requests". */
	enum finding_rank rank;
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

struct finding_list {
	const struct finding_kind *kind;
	uint64_t count;
	struct finding kept[FINDINGS_PER_KIND];
};

/* There is a list for each kind that an analysis names in its row. */
struct findings {
	struct finding_list *lists;
	size_t list_count;
};

#define for_each_finding_list(list, findings)               \
	for (struct finding_list *list = (findings)->lists; \
	     (list) < (findings)->lists + (findings)->list_count; (list)++)

/* Returns NULL for a kind that no analysis of this board names. */
struct finding_list *findings_of(const struct findings *findings, const struct finding_kind *kind);
/* Counts one. Returns it, all zeros, to be filled in, or NULL if enough of its kind are kept. */
struct finding *findings_add(struct findings *findings, const struct finding_kind *kind);

/* Ties a finding to a TLP of the PCIe trace. */
void finding_place(struct finding *finding, uint16_t requester, uint64_t entry, uint64_t ticks);

static inline size_t findings_kept(const struct finding_list *list)
{
	return (size_t)MIN(list->count, FINDINGS_PER_KIND);
}

#endif
