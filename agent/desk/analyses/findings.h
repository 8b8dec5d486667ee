/* SPDX-License-Identifier: MIT */
/* What went wrong, which a report puts first. All are counted, and some of each kind are kept. */
#ifndef AUXTAP_AGENT_DESK_ANALYSES_FINDINGS_H
#define AUXTAP_AGENT_DESK_ANALYSES_FINDINGS_H

#include "agent/desk/decode/ptt_reader.h"
#include "proto/pcie/tlp.h"
#include "proto/perf/perf_record.h"

#define FINDINGS_PER_KIND 100
#define FINDING_TEXT_SIZE 640
#define FINDING_KEY_SIZE  256

/* The summary goes by rank, and within a rank by the longest single delay. */
enum finding_rank {
	RANK_CRASH,	   /* The kernel crashed or hung, or killed a task. */
	RANK_FAULT,	   /* Something failed on the traced machine. */
	RANK_DELAY,	   /* Something took too long. */
	RANK_CAPTURE_FLAW, /* A part of the capture is missing or makes no sense. */
	FINDING_RANKS,
};

struct finding_kind {
	const char *key;   /* For JSON: "failed_request". The page shows it with spaces. */
	const char *title; /* For text: "Failed request". */
	enum finding_rank rank;
};

/* An access that an IOMMU refused. Some name only its page. */
struct refused_dma {
	uint64_t address;
	uint16_t requester, bytes;
	bool is_stream; /* The requester is assumed to be the low half of an SMMU's stream ID. */
};

struct finding {
	/* One sentence, without its time or its full stop. Any bytes will do. */
	char text[FINDING_TEXT_SIZE];
	char device[64]; /* Or empty. */

	bool has_time;
	uint64_t time_ns; /* Since the capture's start. */

	char task[TASK_NAME_SIZE]; /* Or empty. */
	uint32_t tid;		   /* Or 0. */

	/* The text, the time and the task are those of its worst repeat, or the first of equals. */
	uint64_t count;
	bool text_has_count;
	uint64_t first_ns, last_ns;
	uint64_t worst_ns, lost_ns; /* The time lost by the worst repeat, and by all. */
	char key[FINDING_KEY_SIZE];

	bool has_entry; /* Its place in the PCIe trace. */
	uint64_t entry, ticks;
	bool has_request; /* It is a completion, and this is the entry that it answers. */
	uint64_t request_entry;

	bool has_header; /* AER logged this one. The report looks for it in the trace. */
	uint32_t header[TLP_WORDS];
	struct refused_dma dma; /* Unless its bytes are 0, the report looks for this too. */
	uint64_t header_matches;
};

struct finding_list {
	const struct finding_kind *kind;
	uint64_t count; /* With repeats, and with those that are not kept. */
	size_t kept_count;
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
/* Counts one that has no repeats. Returns it to be filled in, or NULL if enough are kept. */
struct finding *findings_add(struct findings *findings, const struct finding_kind *kind);

/* One time that something went wrong. */
struct occurrence {
	const char *key;  /* Occurrences of one kind with the same key are repeats. */
	uint64_t time_ns; /* When it began, since the capture's start. */
	uint64_t lost_ns; /* How long it held something up, or 0. */
	const char *task; /* The victim, or NULL. */
	uint32_t tid;
	uint64_t repeats, last_ns; /* For a caller that has counted further ones itself. */
};

/*
 * Counts it. If it is the first or the worst of its repeats, this returns the finding, whose text
 * the caller then writes, without the count. A full list gives up its least finding for a worse
 * one.
 */
struct finding *findings_note(struct findings *findings, const struct finding_kind *kind,
			      struct occurrence occurrence);

/* The same for a fault of a TLP, which has a place in the trace and no time. */
struct finding *findings_note_tlp(struct findings *findings, const struct finding_kind *kind,
				  const char *key, const struct traced_tlp *traced);

/* Ties a finding to a TLP of the PCIe trace. */
void finding_place(struct finding *finding, uint16_t requester, uint64_t entry, uint64_t ticks);

#endif
