/* SPDX-License-Identifier: MIT */
/* Pairs reads, and the other requests that want an answer, with their completions. */
#ifndef AUXTAP_AGENT_DESK_DECODE_TLP_PAIRING_H
#define AUXTAP_AGENT_DESK_DECODE_TLP_PAIRING_H

#include "agent/desk/decode/ptt_reader.h"

#define MAX_FLOWS 256

struct request {
	uint64_t entry, ticks, address;
	/* This is the value of the tracer's clock.saturated when the request was made. */
	uint32_t saturated;
	uint16_t tag;
	uint16_t due_bytes; /* What a memory read has yet to get. 0 for other requests. */
	uint8_t type;	    /* enum tlp_type, and TLP_UNKNOWN once it is closed. */
	bool partly_answered, selected;
};

/* The requests of one requester on one tracer. */
struct flow {
	unsigned int index; /* Below MAX_FLOWS. */
	uint16_t requester;
	const struct tracer *tracer;
	unsigned int in_flight;
	struct request by_tag[TLP_TAGS];
};

enum pair_step {
	PAIR_NOTHING,
	PAIR_OPENED,
	PAIR_REOPENED, /* A new request reused the tag of one that was still open. */
	PAIR_PART,
	PAIR_LAST,
};

struct pair {
	enum pair_step step;
	struct flow *flow;
	/*
	 * This is a copy of the request that was answered or replaced, from before this step. It is
	 * not set for PAIR_NOTHING or PAIR_OPENED.
	 */
	struct request request;
};

/* Start from all zeros. */
struct pairing {
	struct flow *flows[MAX_FLOWS];
	unsigned int flow_count;
	uint16_t *flow_of[MAX_TRACERS]; /* By requester: the flow's index, plus one. */
	/* This counts the requests that were not followed because MAX_FLOWS was reached. */
	uint64_t unpaired;
	bool out_of_memory;
};

/* Takes every non-posted request and every completion, selected or not. */
void pairing_take(struct pairing *pairing, const struct traced_tlp *traced, bool selected,
		  struct pair *pair);

typedef void request_visitor(void *context, const struct flow *flow, const struct request *request);

/*
 * Forgets the open requests of the tracers whose bits are set. If visit is not NULL, it is called
 * for each request first.
 */
void pairing_break(struct pairing *pairing, uint64_t tracers, request_visitor *visit,
		   void *context);
enum status pairing_status(const struct pairing *pairing);
void pairing_free(struct pairing *pairing); /* It keeps its count of the unpaired. */

#endif
