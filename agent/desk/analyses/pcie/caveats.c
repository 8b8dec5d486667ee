// SPDX-License-Identifier: MIT
#include "agent/desk/analyses/pcie/caveats.h"

#include <stdio.h>

#include "agent/desk/analyses/gaps.h"

const char *tracer_format_name(const struct tracer *tracer)
{
	return tracer->width == PTT_WIDE ? "8DW" : "4DW";
}

const char *tracer_direction_name(const struct tracer *tracer)
{
	if (!tracer->has_config || tracer->config.direction > PTT_BOTH_CPU_READS)
		return NULL;
	if (tracer->config.direction == PTT_OUTBOUND)
		return "outbound";
	return tracer->width == PTT_NARROW && tracer->config.direction ? "both directions"
								       : "inbound";
}

enum limitation {
	WIDE_IS_ONE_WAY,
	NARROW_IS_REDUCED,
	ONE_WAY,
	NO_POSTED,
	NO_NON_POSTED,
	NO_COMPLETIONS,
	NO_CPU_ANSWERS,
	ONLY_CPU_ANSWERS,
	ONE_OUTBOUND_TYPE,
	LIMITATIONS,
};

static const char *const sentences[LIMITATIONS] = {
	[WIDE_IS_ONE_WAY] =
		"8DW covers one direction, so a read and its answer are not both in it. For latencies, record with format=4dw,direction=both.",
	[NARROW_IS_REDUCED] =
		"4DW drops the poison bit, the traffic class, the attributes and the PASID. 8DW has them.",
	[ONE_WAY] = "One direction was traced, so a read and its answer are not both in it.",
	[NO_POSTED] = "Posted TLPs were not traced: no writes, interrupts or error messages.",
	[NO_NON_POSTED] = "Non-posted TLPs were not traced: no reads.",
	[NO_COMPLETIONS] = "Completions were not traced: no failed ones, and no latencies.",
	[NO_CPU_ANSWERS] =
		"The answers to the CPU's own reads were not traced. Only direction=3 has them.",
	[ONLY_CPU_ANSWERS] = "Inbound, direction=3 has only the answers to the CPU's own reads.",
	[ONE_OUTBOUND_TYPE] =
		"The tracer is documented to follow one outbound type at a time, so outbound TLPs may be missing.",
};

static void find_limitations(const struct tracer *tracer, bool found[LIMITATIONS])
{
	unsigned int direction = tracer->config.direction, types = tracer->config.types;
	bool narrow = tracer->width == PTT_NARROW;

	found[narrow ? NARROW_IS_REDUCED : WIDE_IS_ONE_WAY] = true;
	if (!tracer->has_config)
		return;
	found[ONE_WAY] |= narrow && direction < PTT_BOTH;
	found[NO_POSTED] |= !(types & PTT_POSTED);
	found[NO_NON_POSTED] |= !(types & PTT_NON_POSTED);
	found[NO_COMPLETIONS] |= !(types & PTT_COMPLETION);
	found[NO_CPU_ANSWERS] |= direction == PTT_BOTH && types & PTT_COMPLETION;
	found[ONLY_CPU_ANSWERS] |= direction == PTT_BOTH_CPU_READS;
	found[ONE_OUTBOUND_TYPE] |= narrow && direction >= PTT_BOTH && types & (types - 1);
}

void pcie_list_not_seen(struct analysis *analysis, sentence_writer *write, void *to)
{
	const struct pcie_traffic *pcie = analysis->state;
	const struct ptt_reader *ptt = &pcie->context->tlps->ptt;
	bool found[LIMITATIONS] = { false };
	uint64_t cut_bytes = ptt->cut_bytes;

	if (!ptt->tracer_count && capture_has_pcie_trace(ptt->capture))
		write(to, "The PCIe tracer was set up, but the capture holds no entry of it.");
	if (!ptt->tracer_count)
		return;
	for (unsigned int i = 0; i < ptt->tracer_count; i++) {
		find_limitations(&ptt->tracers[i], found);
		cut_bytes += ptt->tracers[i].partial_bytes;
	}
	for (size_t i = 0; i < LIMITATIONS; i++)
		if (found[i])
			write(to, sentences[i]);
	write(to,
	      "Link-layer errors (bad CRCs, replays, receiver errors) are not TLPs. Only AER shows them.");
	list_count(
		write, to,
		"Latencies that span a pause too long for the time field, and so are lower bounds",
		pcie->reads.lower_bounds, ".");
	list_count(write, to, "Reads left unpaired, past the limit of requesters",
		   pcie->context->tlps->pairing.unpaired, ".");
	list_count(write, to, "Bytes of entries that were cut short", cut_bytes, ".");
}

void describe_clock(const struct pcie_traffic *pcie, char sentence[CAVEAT_SIZE])
{
	const struct ptt_reader *ptt = &pcie->context->tlps->ptt;
	const struct finding_list *gaps = findings_of(&pcie->context->findings, &gap_finding);
	bool mixed = false;

	for (unsigned int i = 1; i < ptt->tracer_count; i++)
		mixed |= ptt->tracers[i].clock.kind != ptt->tracers[0].clock.kind;
	snprintf(sentence, CAVEAT_SIZE, "The undocumented time field is assumed to be %s, %s.%s",
		 mixed ? "a delta on some tracers and a running count on others"
		       : ptt_clock_meaning(ptt->tracers[0].clock.kind),
		 pcie->context->selection->clock ? "as --clock says" : "as its values suggest",
		 gaps && gaps->count ? " Time does not run in a gap." : "");
}
