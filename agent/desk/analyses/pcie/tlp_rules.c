// SPDX-License-Identifier: MIT
/* Which TLPs does the specification forbid? Only what the trace proves is a finding. */
#include "proto/pcie/tlp_rules.h"

#include <inttypes.h>
#include <stdio.h>

#include "agent/desk/analyses/analysis.h"
#include "proto/pcie/tlp_text.h"

#define SMALLEST_LIMIT	  128
#define SMALLEST_BOUNDARY 64
#define PROBLEM_SIZE	  200
/*
 * A completion may answer a read from before the trace began or resumed, but not after this many
 * times as long as the slowest answer took.
 */
#define STRAY_FACTOR 16

/* A completion with a tag that no read has used since the trace's last break. */
struct stray {
	struct traced_tlp traced;
	uint64_t since_break;
};

struct rule_watch {
	struct tracer_watch {
		uint64_t break_entry, break_ticks;
		uint64_t slowest;
	} tracers[MAX_TRACERS];
	size_t stray_count;
	struct stray strays[FINDINGS_PER_KIND]; /* Those that came longest after a break. */
};

static const struct finding_kind malformed = { "malformed_tlp", "Malformed TLP", RANK_FAULT };
static const struct finding_kind bad_completion = { "bad_completion", "Bad completion",
						    RANK_FAULT };

/* A requester's breaches of one rule are repeats. */
static void add(struct analysis *analysis, const struct finding_kind *kind,
		const struct traced_tlp *traced, const char *rule, const char *problem)
{
	const struct tlp *tlp = &traced->tlp;
	char key[FINDING_KEY_SIZE], type[TLP_FIELDS_BYTES];
	struct short_text place;
	struct finding *finding;

	snprintf(key, sizeof(key), "%x %s", tlp_requester(tlp), rule);
	finding = findings_note_tlp(&analysis->context->findings, kind, key, traced);
	if (!finding)
		return;
	*tlp_spell_type(type, tlp) = '\0';
	if (tlp_has_address(tlp))
		snprintf(place.text, sizeof(place.text), "at %#" PRIx64, tlp_address(tlp));
	else
		snprintf(place.text, sizeof(place.text), "with tag 0x%03x", tlp_tag(tlp));
	snprintf(finding->text, sizeof(finding->text), "%.16s of %u bytes %s %s %s %s", type,
		 tlp_bytes(tlp), place.text, tlp_is(tlp, TLP_IS_COMPLETION) ? "for" : "from",
		 pci_title(&analysis->context->tlps->names, tlp_requester(tlp)).text, problem);
}

static void check_size(struct analysis *analysis, const struct tlp_decoder *decoder)
{
	const struct tlp *tlp = &decoder->traced.tlp;
	bool is_read = tlp_is(tlp, TLP_IS_READ);
	const char *rule = is_read ? "maximum read request" : "maximum payload";
	const struct pci_setup *setup = pci_setup_of(&decoder->names, tlp_requester(tlp));
	unsigned int limit = is_read ? setup->max_read_request : setup->max_payload;
	char problem[PROBLEM_SIZE];

	/* The CPU's side sends under IDs whose settings need not be those of the link. */
	if (!limit || tlp_bytes(tlp) <= limit ||
	    pci_names_is_host(&decoder->names, tlp_requester(tlp)))
		return;
	snprintf(problem, sizeof(problem),
		 "is above that device's %s, %u bytes when the capture began", rule, limit);
	add(analysis, &malformed, &decoder->traced, rule, problem);
}

/*
 * 4DW does not show whether a read asks for address translations. It may get fewer than it asked
 * for, in a completion that ends on a read completion boundary.
 */
static bool may_be_translation(const struct request *request, const struct tlp *tlp)
{
	return request->address % TLP_MAX_BYTES == 0 &&
	       request->due_bytes <= 2 * SMALLEST_BOUNDARY &&
	       tlp_byte_count(tlp) < request->due_bytes &&
	       (tlp_lower_address(tlp) + tlp_byte_count(tlp)) % SMALLEST_BOUNDARY == 0;
}

static void check_count(struct analysis *analysis, const struct tlp_decoder *decoder)
{
	const struct request *request = &decoder->pair.request;
	const struct tlp *tlp = &decoder->traced.tlp;
	unsigned int spanned = request->due_bytes + tlp_lower_address(tlp) % TLP_WORD_BYTES;
	char problem[PROBLEM_SIZE];

	/* A PCI-X completer that sets BCM counts only this part. */
	if (!request->due_bytes || !tlp_has(tlp, TLP_HAS_DATA) ||
	    tlp_status(tlp) != TLP_STATUS_SC || tlp->word[1] & TLP_BCM ||
	    (tlp_byte_count(tlp) == request->due_bytes &&
	     tlp_bytes(tlp) < spanned + TLP_WORD_BYTES) ||
	    may_be_translation(request, tlp))
		return;
	snprintf(problem, sizeof(problem),
		 "has the byte count %u, where %u bytes were due to the read of %#" PRIx64
		 " at entry %" PRIu64,
		 tlp_byte_count(tlp), request->due_bytes, request->address, request->entry);
	add(analysis, &bad_completion, &decoder->traced, "count", problem);
}

static void keep_stray(struct rule_watch *watch, struct stray stray)
{
	struct stray *earliest = watch->strays;

	if (watch->stray_count < ARRAY_SIZE(watch->strays)) {
		watch->strays[watch->stray_count++] = stray;
		return;
	}
	for (struct stray *each = earliest; each < watch->strays + watch->stray_count; each++)
		earliest = each->since_break < earliest->since_break ? each : earliest;
	if (earliest->since_break < stray.since_break)
		*earliest = stray;
}

/* The requester's reads are in this trace, and yet none is open under this tag. */
static void check_unpaired(struct analysis *analysis, const struct tlp_decoder *decoder)
{
	const struct traced_tlp *traced = &decoder->traced;
	const struct request *last = &decoder->pair.flow->by_tag[tlp_tag(&traced->tlp)];
	struct rule_watch *watch = analysis->state;
	const struct tracer_watch *tracer = &watch->tracers[traced->tracer->index];
	char problem[PROBLEM_SIZE];

	if (!last->partly_answered || last->entry < tracer->break_entry) {
		keep_stray(watch, (struct stray){ *traced, traced->ticks - tracer->break_ticks });
		return;
	}
	snprintf(problem, sizeof(problem),
		 "fits no request: the last with that tag, at entry %" PRIu64 ", had its answer",
		 last->entry);
	add(analysis, &bad_completion, traced, "stray", problem);
}

static void take_tlp(struct analysis *analysis, const struct tlp_decoder *decoder)
{
	const struct traced_tlp *traced = &decoder->traced;
	struct rule_watch *watch = analysis->state;
	uint64_t *slowest = &watch->tracers[traced->tracer->index].slowest;
	const char *rule;

	if (decoder->pair.step >= PAIR_PART)
		*slowest = MAX(*slowest, MAX(tlp_decoder_latency(decoder), 1));
	if (!decoder->selected)
		return;
	if (tlp_bytes(&traced->tlp) > SMALLEST_LIMIT)
		check_size(analysis, decoder);
	if (decoder->pair.step >= PAIR_PART)
		check_count(analysis, decoder);
	else if (tlp_is(&traced->tlp, TLP_IS_COMPLETION) && decoder->pair.flow &&
		 !tlp_decoder_has_latency(decoder))
		check_unpaired(analysis, decoder);
	else if ((rule = tlp_broken_rule(&traced->tlp)))
		add(analysis, &malformed, traced, rule, rule);
}

static void take_piece(struct analysis *analysis, const struct piece *piece)
{
	const struct ptt_reader *ptt = &analysis->context->tlps->ptt;
	struct rule_watch *watch = analysis->state;

	(void)piece;
	for (unsigned int i = 0; i < ptt->tracer_count; i++) {
		if (!(ptt->broken >> i & 1))
			continue;
		watch->tracers[i].break_entry = ptt->entries;
		watch->tracers[i].break_ticks = ptt->tracers[i].clock.ticks;
	}
}

static bool knows_limits(const struct pci_names *names)
{
	for (size_t id = 0; id < REQUESTER_IDS; id++)
		if (pci_setup_of(names, (uint16_t)id)->max_payload)
			return true;
	return false;
}

static void finish(struct analysis *analysis)
{
	const struct analysis_context *context = analysis->context;
	const struct rule_watch *watch = analysis->state;

	for (const struct stray *stray = watch->strays; stray < watch->strays + watch->stray_count;
	     stray++) {
		uint64_t slowest = watch->tracers[stray->traced.tracer->index].slowest;

		if (slowest && stray->since_break / STRAY_FACTOR >
				       MAX(slowest, context->tlps->slice.slowest_ticks))
			add(analysis, &bad_completion, &stray->traced, "stray",
			    "fits no request in the trace");
	}
	if (!context->ticks.given)
		return;
	analysis_add_check(analysis,
			   (struct check){ "malformed TLPs", "a PCIe tracer", "pcie", true });
	analysis_add_check(analysis,
			   (struct check){ "TLPs above a device's size limits",
					   "the devices' settings, which a live capture keeps",
					   NULL, knows_limits(&context->tlps->names) });
}

const struct analysis_row tlp_rules_analysis = {
	.finding_kinds = (const struct finding_kind *const[]){ &malformed, &bad_completion, NULL },
	.state_bytes = sizeof(struct rule_watch),
	.take_piece = take_piece,
	.take_tlp = take_tlp,
	.finish = finish,
};
