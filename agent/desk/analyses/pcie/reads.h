/* SPDX-License-Identifier: MIT */
/* How long reads took, and which were never answered. Any request that wants an answer counts. */
#ifndef AUXTAP_AGENT_DESK_ANALYSES_PCIE_READS_H
#define AUXTAP_AGENT_DESK_ANALYSES_PCIE_READS_H

#include "agent/desk/analyses/findings.h"
#include "agent/desk/base/distribution.h"
#include "agent/desk/decode/tlp_decoder.h"

struct read_totals {
	uint16_t requester;
	bool answers_visible; /* If not, only issued means anything. */
	uint64_t issued, answered, split, failed, unanswered;
	uint64_t open; /* Still in time when the trace ended or broke. */
	unsigned int max_in_flight;
	struct distribution latency, first_latency; /* To the last completion, and to the first. */
};

/* A read with no answer. That is a finding only if the trace could have shown one. */
struct overdue {
	struct request request;
	uint64_t waited;
	bool tag_reused;
};

struct flow_watch {
	struct read_totals *totals;
	bool has_answers;
	uint64_t newest_answered; /* The entry of that request. */
	uint64_t overdue_count;
	struct overdue overdues[FINDINGS_PER_KIND];
};

/* Start from all zeros. */
struct reads {
	size_t total_count;
	struct read_totals totals[MAX_FLOWS]; /* One to a requester, on however many tracers. */
	struct flow_watch flows[MAX_FLOWS];
	bool has_answers[MAX_TRACERS];
	uint64_t slowest[MAX_TRACERS];
	uint64_t lower_bounds; /* Latencies that span a time field at its limit. */
	bool out_of_memory;
};

extern const struct finding_kind unanswered_read_finding;

/* Takes the decoder's current step, which is not PAIR_NOTHING. */
void reads_count(struct reads *reads, const struct tlp_decoder *decoder);
/* Takes a request that a gap or the end leaves open. */
void reads_leave_open(struct reads *reads, const struct flow *flow, const struct request *request);
void reads_finish(struct reads *reads, const struct tlp_decoder *decoder,
		  struct findings *findings);

/* NULL if it made no request. */
struct read_totals *reads_of(struct reads *reads, uint16_t requester);
void reads_free(struct reads *reads);

#endif
