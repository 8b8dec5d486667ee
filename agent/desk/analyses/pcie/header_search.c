// SPDX-License-Identifier: MIT
#include "agent/desk/analyses/pcie/header_search.h"

#include <inttypes.h>
#include <stdio.h>

/* What a 4DW entry keeps of the first word. */
#define REDUCED_BITS (0x7f0003ffu | TLP_T9 | TLP_T8 | TLP_TH)

#define for_each_header(finding, findings)                                                   \
	for (struct finding *finding = (findings)->kept[FINDING_AER];                        \
	     finding < (findings)->kept[FINDING_AER] + findings_kept(findings, FINDING_AER); \
	     finding++)                                                                      \
		if (finding->has_header)

static uint32_t hash_of(const uint32_t word[TLP_WORDS])
{
	return hash_to_bits((uint64_t)word[1] << 32 | word[2], HEADER_SEARCH_BITS);
}

bool header_search_begin(struct header_search *search, struct findings *findings)
{
	bool any = false;

	*search = (struct header_search){ .findings = findings };
	for_each_header(finding, findings) any = search->wanted[hash_of(finding->header)] = true;
	return any;
}

static bool matches(const struct tlp *tlp, const uint32_t header[TLP_WORDS])
{
	return tlp->word[0] == (header[0] & (tlp->reduced ? REDUCED_BITS : UINT32_MAX)) &&
	       !memcmp(tlp->word + 1, header + 1, (tlp_header_words(tlp) - 1) * sizeof(*header));
}

/* Of several, the last that can have come before the error is the likeliest. */
static void try_tlp(struct header_search *search, const struct traced_tlp *traced)
{
	uint64_t after_ns = search->commit_ns[traced->tracer->index];

	for_each_header(finding, search->findings)
	{
		if (!matches(&traced->tlp, finding->header) ||
		    (finding->has_time && after_ns > finding->time_ns))
			continue;
		finding->header_matches++;
		finding->has_entry = true;
		finding->entry = traced->entry;
		finding->ticks = traced->ticks;
	}
}

enum status header_search_take(struct header_search *search, struct walk *walk,
			       const struct piece *piece)
{
	const struct identity *identity = &walk->capture->identity;
	enum status status = walk_take(walk, piece);
	bool has_tlps = walk_has_tlps(walk);
	struct traced_tlp traced;

	while (walk_next(walk, &traced))
		if (traced.tlp.type && search->wanted[hash_of(traced.tlp.word)])
			try_tlp(search, &traced);
	/* A block was full before it was read, so only the previous one's time is a sure bound. */
	if (has_tlps && piece->flags & FRAME_ENDS_COMMIT && identity->origin == ORIGIN_LIVE) {
		unsigned int index = walk->tracer->index;

		search->commit_ns[index] = search->read_ns[index];
		search->read_ns[index] = capture_since_start(walk->capture, piece->time_ns);
	}
	return status;
}

void header_search_finish(struct header_search *search)
{
	for_each_header(finding, search->findings)
	{
		size_t used = strlen(finding->text), room = sizeof(finding->text) - used;

		if (finding->header_matches > 1)
			snprintf(finding->text + used, room,
				 "; the trace has it %" PRIu64 " times, the last as entry %" PRIu64,
				 finding->header_matches, finding->entry);
		else if (finding->header_matches)
			snprintf(finding->text + used, room, "; the trace has it as entry %" PRIu64,
				 finding->entry);
		else
			snprintf(finding->text + used, room, "; the trace does not have it");
	}
}
