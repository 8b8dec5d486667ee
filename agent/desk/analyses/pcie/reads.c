// SPDX-License-Identifier: MIT
#include "agent/desk/analyses/pcie/reads.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/*
 * A read that is open at the end is overdue once it has waited this many times as long as the
 * slowest answer. Less will do if a later read of its requester has been answered.
 */
#define OVERDUE_FACTOR	 16
#define OVERTAKEN_FACTOR 2

const struct finding_kind unanswered_read_finding = { "unanswered_read", "Read never answered",
						      RANK_FAULT };

struct read_totals *reads_of(struct reads *reads, uint16_t requester)
{
	for (size_t i = 0; i < reads->total_count; i++)
		if (reads->totals[i].requester == requester)
			return &reads->totals[i];
	return NULL;
}

PER_ENTRY struct flow_watch *watch_of(struct reads *reads, const struct flow *flow)
{
	struct flow_watch *watch = &reads->flows[flow->index];

	if (!watch->totals)
		watch->totals = reads_of(reads, flow->requester);
	if (!watch->totals) {
		watch->totals = &reads->totals[reads->total_count++];
		watch->totals->requester = flow->requester;
	}
	return watch;
}

static void add_overdue(struct flow_watch *watch, const struct flow *flow,
			const struct request *request, bool tag_reused)
{
	if (watch->overdue_count < FINDINGS_PER_KIND)
		watch->overdues[watch->overdue_count] =
			(struct overdue){ *request, flow->tracer->clock.ticks - request->ticks,
					  tag_reused };
	watch->overdue_count++;
}

static void count_answer(struct reads *reads, struct flow_watch *watch,
			 const struct tlp_decoder *decoder)
{
	const struct tracer *tracer = decoder->traced.tracer;
	const struct request *request = &decoder->pair.request;
	uint64_t latency = tlp_decoder_latency(decoder);
	struct read_totals *totals = watch->totals;

	watch->has_answers = reads->has_answers[tracer->index] = true;
	watch->newest_answered = MAX(watch->newest_answered, request->entry);
	reads->slowest[tracer->index] = MAX(reads->slowest[tracer->index], latency);
	if (!request->selected)
		return;
	if (tlp_status(&decoder->traced.tlp) != TLP_STATUS_SC) {
		totals->failed++;
		return;
	}
	if (!request->partly_answered && !distribution_add(&totals->first_latency, latency))
		reads->out_of_memory = true;
	if (decoder->pair.step != PAIR_LAST)
		return;
	totals->answered++;
	totals->split += request->partly_answered;
	reads->lower_bounds += request->saturated != (uint32_t)tracer->clock.saturated;
	if (!distribution_add(&totals->latency, latency))
		reads->out_of_memory = true;
}

void reads_count(struct reads *reads, const struct tlp_decoder *decoder)
{
	const struct pair *pair = &decoder->pair;
	struct flow_watch *watch = watch_of(reads, pair->flow);

	if (pair->step >= PAIR_PART) {
		count_answer(reads, watch, decoder);
		return;
	}
	if (pair->step == PAIR_REOPENED && pair->request.selected)
		add_overdue(watch, pair->flow, &pair->request, true);
	if (decoder->selected) {
		watch->totals->issued++;
		watch->totals->max_in_flight =
			MAX(watch->totals->max_in_flight, pair->flow->in_flight);
	}
}

void reads_leave_open(struct reads *reads, const struct flow *flow, const struct request *request)
{
	struct flow_watch *watch = watch_of(reads, flow);
	uint64_t waited = flow->tracer->clock.ticks - request->ticks;
	unsigned int factor =
		watch->newest_answered > request->entry ? OVERTAKEN_FACTOR : OVERDUE_FACTOR;

	if (!request->selected)
		return;
	if (reads->has_answers[flow->tracer->index] &&
	    waited > factor * MAX(reads->slowest[flow->tracer->index], 1))
		add_overdue(watch, flow, request, false);
	else
		watch->totals->open++;
}

/*
 * Whether the trace would have shown an answer to this flow. It would if it has any for the flow.
 * Otherwise the tracer must have shown answers to others, and be set to record this side's.
 */
static bool shows_answers(const struct reads *reads, const struct tlp_decoder *decoder,
			  const struct flow *flow)
{
	const struct tracer *tracer = flow->tracer;
	bool is_host = pci_names_is_host(&decoder->names, flow->requester);

	if (reads->flows[flow->index].has_answers)
		return true;
	return reads->has_answers[tracer->index] && tracer->has_config &&
	       tracer->width == PTT_NARROW &&
	       tracer->config.direction == (is_host ? PTT_BOTH_CPU_READS : PTT_BOTH);
}

static void describe(struct finding *finding, const struct tlp_decoder *decoder,
		     const struct flow *flow, const struct overdue *overdue)
{
	const struct request *request = &overdue->request;
	struct short_text place = { "" };

	if (!(tlp_types[request->type].traits & TLP_IS_CONFIG))
		snprintf(place.text, sizeof(place.text), " of %#" PRIx64, request->address);
	finding_place(finding, flow->requester, request->entry, request->ticks);
	snprintf(finding->text, sizeof(finding->text),
		 "%s%s by %s, tag 0x%03x, was %s: %s %" PRIu64 " %s", tlp_types[request->type].name,
		 place.text, pci_title(&decoder->names, flow->requester).text, request->tag,
		 request->partly_answered ? "answered only in part" : "never answered",
		 overdue->tag_reused ? "its tag was used again after" : "it was still open after",
		 shown_time(decoder->selection, overdue->waited), shown_unit(decoder->selection));
}

static int earliest_first(const void *left, const void *right)
{
	const struct finding *a = left, *b = right;

	return (a->entry > b->entry) - (a->entry < b->entry);
}

/* Returns a place for a finding, so that the earliest of all requesters are the ones kept. */
static struct finding *room_for(struct findings *findings, uint64_t entry)
{
	struct finding *finding = findings_add(findings, &unanswered_read_finding);
	struct finding *kept = findings_of(findings, &unanswered_read_finding)->kept,
		       *latest = kept;

	if (finding)
		return finding;
	for (size_t i = 0; i < FINDINGS_PER_KIND; i++)
		latest = kept[i].entry > latest->entry ? &kept[i] : latest;
	return latest->entry > entry ? latest : NULL;
}

void reads_finish(struct reads *reads, const struct tlp_decoder *decoder, struct findings *findings)
{
	struct finding_list *list = findings_of(findings, &unanswered_read_finding);

	for (unsigned int i = 0; i < decoder->pairing.flow_count; i++) {
		const struct flow *flow = decoder->pairing.flows[i];
		struct flow_watch *watch = watch_of(reads, flow);
		size_t kept = (size_t)MIN(watch->overdue_count, FINDINGS_PER_KIND);

		if (!shows_answers(reads, decoder, flow))
			continue;
		watch->totals->answers_visible = true;
		watch->totals->unanswered += watch->overdue_count;
		for (size_t j = 0; j < kept; j++) {
			struct finding *finding =
				room_for(findings, watch->overdues[j].request.entry);

			if (finding)
				describe(finding, decoder, flow, &watch->overdues[j]);
		}
		list->count += watch->overdue_count - kept;
	}
	qsort(list->kept, list->kept_count, sizeof(struct finding), earliest_first);
}

void reads_free(struct reads *reads)
{
	for (size_t i = 0; i < reads->total_count; i++) {
		distribution_free(&reads->totals[i].latency);
		distribution_free(&reads->totals[i].first_latency);
	}
}
