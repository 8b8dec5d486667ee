// SPDX-License-Identifier: MIT
#include "agent/desk/decode/tlp_pairing.h"

#include <stdlib.h>

#include "agent/desk/base/selection.h"
#include "proto/pcie/tlp_rules.h"

static __attribute__((noinline)) struct flow *add_flow(struct pairing *pairing,
						       const struct tracer *tracer, uint16_t id)
{
	uint16_t **flow_of = &pairing->flow_of[tracer->index];
	struct flow *flow;

	if (pairing->flow_count == MAX_FLOWS) {
		pairing->unpaired++;
		return NULL;
	}
	if (!*flow_of)
		*flow_of = calloc(REQUESTER_IDS, sizeof(**flow_of));
	flow = *flow_of ? calloc(1, sizeof(*flow)) : NULL;
	if (!flow) {
		pairing->out_of_memory = true;
		return NULL;
	}
	flow->index = pairing->flow_count++;
	flow->requester = id;
	flow->tracer = tracer;
	(*flow_of)[id] = (uint16_t)pairing->flow_count;
	return pairing->flows[flow->index] = flow;
}

static void open_request(struct pair *pair, const struct traced_tlp *traced, bool selected)
{
	const struct tlp *tlp = &traced->tlp;
	struct request *request = &pair->flow->by_tag[tlp_tag(tlp)];

	pair->step = request->type ? PAIR_REOPENED : PAIR_OPENED;
	if (request->type)
		pair->request = *request;
	pair->flow->in_flight += !request->type;
	*request =
		(struct request){ .entry = traced->entry,
				  .ticks = traced->ticks,
				  .address = tlp_address(tlp),
				  .saturated = (uint32_t)traced->tracer->clock.saturated,
				  .tag = (uint16_t)tlp_tag(tlp),
				  .due_bytes =
					  tlp->type == TLP_MRD ? (uint16_t)tlp_due_bytes(tlp) : 0,
				  .type = tlp->type,
				  .selected = selected };
}

static void answer_request(struct pair *pair, const struct tlp *tlp)
{
	struct request *request = &pair->flow->by_tag[tlp_tag(tlp)];

	if (!request->type)
		return;
	pair->request = *request;
	pair->step = tlp_is_last_completion(tlp) ? PAIR_LAST : PAIR_PART;
	request->partly_answered = true;
	request->due_bytes -= (uint16_t)MIN(
		request->due_bytes, tlp_bytes(tlp) - tlp_lower_address(tlp) % TLP_WORD_BYTES);
	if (pair->step == PAIR_LAST) {
		request->type = TLP_UNKNOWN;
		pair->flow->in_flight--;
	}
}

void pairing_take(struct pairing *pairing, const struct traced_tlp *traced, bool selected,
		  struct pair *pair)
{
	const uint16_t *flow_of = pairing->flow_of[traced->tracer->index];
	const struct tlp *tlp = &traced->tlp;
	uint16_t id = tlp_requester(tlp);

	pair->flow = flow_of && flow_of[id] ? pairing->flows[flow_of[id] - 1] : NULL;
	if (!pair->flow && tlp_is(tlp, TLP_IS_NON_POSTED))
		pair->flow = add_flow(pairing, traced->tracer, id);
	if (pair->flow && tlp_is(tlp, TLP_IS_NON_POSTED))
		open_request(pair, traced, selected);
	else if (pair->flow)
		answer_request(pair, tlp);
}

void pairing_break(struct pairing *pairing, uint64_t tracers, request_visitor *visit, void *context)
{
	for (unsigned int i = 0; tracers && i < pairing->flow_count; i++) {
		struct flow *flow = pairing->flows[i];

		if (!(tracers >> flow->tracer->index & 1))
			continue;
		for (struct request *request = flow->by_tag; flow->in_flight; request++) {
			if (!request->type)
				continue;
			if (visit)
				visit(context, flow, request);
			request->type = TLP_UNKNOWN;
			flow->in_flight--;
		}
	}
}

enum status pairing_status(const struct pairing *pairing)
{
	return pairing->out_of_memory ? fail("out of memory") : STATUS_OK;
}

void pairing_free(struct pairing *pairing)
{
	for (unsigned int i = 0; i < pairing->flow_count; i++)
		free(pairing->flows[i]);
	for (size_t i = 0; i < MAX_TRACERS; i++)
		free(pairing->flow_of[i]);
	*pairing = (struct pairing){ .unpaired = pairing->unpaired };
}
