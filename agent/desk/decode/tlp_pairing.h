/* SPDX-License-Identifier: MIT */
/* Pairs reads, and the other requests that want an answer, with their completions. */
#ifndef AUXTAP_AGENT_DESK_DECODE_TLP_PAIRING_H
#define AUXTAP_AGENT_DESK_DECODE_TLP_PAIRING_H

#include "agent/desk/decode/ptt_reader.h"

#define MAX_FLOWS 256

struct request {
	uint64_t entry, ticks, address;
	uint32_t saturated; /* The clock's count of them, when it was made. */
	uint16_t tag;
	uint8_t type; /* enum tlp_type, and TLP_UNKNOWN once it is closed. */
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
	PAIR_REOPENED, /* Its tag was still in use: by the request below. */
	PAIR_PART,
	PAIR_LAST,
};

struct pair {
	enum pair_step step;
	struct flow *flow;
	struct request request; /* As it was before this step. Not for PAIR_OPENED. */
};

/* Start from all zeros. */
struct pairing {
	struct flow *flows[MAX_FLOWS];
	unsigned int flow_count;
	uint16_t *flow_of[MAX_TRACERS]; /* By requester: the flow's index, plus one. */
	uint64_t unpaired;		/* Requests of requesters past MAX_FLOWS. */
	bool out_of_memory;
};

/* Takes every non-posted request and every completion, selected or not. */
void pairing_take(struct pairing *pairing, const struct traced_tlp *traced, bool selected,
		  struct pair *pair);

typedef void request_visitor(void *context, const struct flow *flow, const struct request *request);

/* Forgets the open requests of these tracers, a bit each. Any visit() hears of them first. */
void pairing_break(struct pairing *pairing, uint64_t tracers, request_visitor *visit,
		   void *context);
enum status pairing_status(const struct pairing *pairing);
void pairing_free(struct pairing *pairing); /* It keeps its count of the unpaired. */

#endif
