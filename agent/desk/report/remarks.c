// SPDX-License-Identifier: MIT
#include "agent/desk/report/remarks.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

static const struct {
	const char *key, *title;
} kinds[FINDING_KINDS] = {
	[FINDING_AER] = { "aer", "AER events" },
	[FINDING_FAILED_COMPLETION] = { "failed_completion", "Failed completions" },
	[FINDING_POISONED] = { "poisoned", "Poisoned TLPs" },
	[FINDING_ERROR_MESSAGE] = { "error_message", "Error messages" },
	[FINDING_UNANSWERED_READ] = { "unanswered_read", "Reads never answered" },
	[FINDING_TIMEOUT] = { "timeout", "Timeouts" },
	[FINDING_FAILED_REQUEST] = { "failed_request", "Failed requests" },
	[FINDING_UNFINISHED_REQUEST] = { "unfinished_request", "Unfinished requests" },
	[FINDING_UNDECODED] = { "undecoded", "Entries not understood" },
	[FINDING_GAP] = { "gap", "Gaps" },
};

const char *finding_key(enum finding_kind kind)
{
	return kinds[kind].key;
}

const char *finding_title(enum finding_kind kind)
{
	return kinds[kind].title;
}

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

enum blind_spot {
	WIDE_IS_ONE_WAY,
	NARROW_IS_REDUCED,
	ONE_WAY,
	NO_POSTED,
	NO_NON_POSTED,
	NO_COMPLETIONS,
	NO_CPU_ANSWERS,
	ONLY_CPU_ANSWERS,
	ONE_OUTBOUND_TYPE,
	BLIND_SPOTS,
};

static const char *const sentences[BLIND_SPOTS] = {
	[WIDE_IS_ONE_WAY] =
		"8DW covers one direction, so a read and its answer are not both in it. For latencies, record with format=4dw,direction=both.",
	[NARROW_IS_REDUCED] =
		"4DW drops the poison bit, the traffic class, the attributes and the PASID. 8DW has them.",
	[ONE_WAY] = "One direction was traced, so a read and its answer are not both in it.",
	[NO_POSTED] = "Posted TLPs were not traced: no writes, interrupts or error messages.",
	[NO_NON_POSTED] = "Non-posted TLPs were not traced: no reads.",
	[NO_COMPLETIONS] = "Completions were not traced: no failed ones, and no latencies.",
	[NO_CPU_ANSWERS] = "direction=2 leaves out the answers to the CPU's own reads.",
	[ONLY_CPU_ANSWERS] = "Inbound, direction=3 has only the answers to the CPU's own reads.",
	[ONE_OUTBOUND_TYPE] =
		"The tracer is documented to follow one outbound type at a time, so outbound TLPs may be missing.",
};

static void find_blind_spots(const struct tracer *tracer, bool found[BLIND_SPOTS])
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

static void remark_on_count(remark_writer *write, void *context, const char *what, uint64_t count)
{
	char sentence[REMARK_SIZE];

	snprintf(sentence, sizeof(sentence), "%s: %" PRIu64 ".", what, count);
	if (count)
		write(context, sentence);
}

void remark_on_blind_spots(const struct report *report, remark_writer *write, void *context)
{
	const struct walk *walk = &report->tlps->walk;
	bool found[BLIND_SPOTS] = { false };
	uint64_t cut_bytes = walk->cut_bytes;

	if (!walk->tracer_count && capture_has_pcie_trace(walk->capture))
		write(context, "The PCIe tracer was set up, but the capture holds no entry of it.");
	if (!walk->tracer_count)
		return;
	for (unsigned int i = 0; i < walk->tracer_count; i++) {
		find_blind_spots(&walk->tracers[i], found);
		cut_bytes += walk->tracers[i].stub_bytes;
	}
	for (size_t i = 0; i < BLIND_SPOTS; i++)
		if (found[i])
			write(context, sentences[i]);
	write(context,
	      "Link-layer errors (bad CRCs, replays, receiver errors) are not TLPs. Only AER shows them.");
	remark_on_count(
		write, context,
		"Latencies that span a pause too long for the time field, and so are lower bounds",
		report->reads.lower_bounds);
	remark_on_count(write, context, "Reads left unpaired, past the limit of requesters",
			report->tlps->pairing.unpaired);
	remark_on_count(write, context, "Bytes of entries that were cut short", cut_bytes);
}

void remark_on_clock(const struct report *report, char sentence[REMARK_SIZE])
{
	const struct walk *walk = &report->tlps->walk;
	bool mixed = false;

	for (unsigned int i = 1; i < walk->tracer_count; i++)
		mixed |= walk->tracers[i].clock.kind != walk->tracers[0].clock.kind;
	snprintf(sentence, REMARK_SIZE, "The undocumented time field is assumed to be %s, %s.%s",
		 mixed ? "a delta on some tracers and a running count on others"
		       : ptt_clock_meaning(walk->tracers[0].clock.kind),
		 report->selection->clock ? "as --clock says" : "as its values suggest",
		 report->findings.counts[FINDING_GAP] ? " Time does not run in a gap." : "");
}
