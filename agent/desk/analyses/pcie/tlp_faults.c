// SPDX-License-Identifier: MIT
/* Which TLPs show a fault by themselves? */
#include <inttypes.h>
#include <stdio.h>

#include "agent/desk/analyses/analysis.h"
#include "proto/pcie/tlp_text.h"

static const struct finding_kind failed_completion = { "failed_completion", "Failed completion",
						       RANK_FAULT };
static const struct finding_kind poisoned = { "poisoned", "Poisoned TLP", RANK_FAULT };
static const struct finding_kind error_message = { "error_message", "Error message", RANK_FAULT };
static const struct finding_kind undecoded = { "undecoded", "Entry not understood",
					       RANK_CAPTURE_FLAW };

/* Faults are repeats if they agree in their requester, type of TLP, detail and address. */
static struct finding *add(struct findings *findings, const struct finding_kind *kind,
			   const struct traced_tlp *traced, uint32_t detail, uint64_t address)
{
	char key[FINDING_KEY_SIZE];

	snprintf(key, sizeof(key), "%x %x %" PRIx32 " %" PRIx64, tlp_requester(&traced->tlp),
		 traced->tlp.type, detail, address);
	return findings_note_tlp(findings, kind, key, traced);
}

static const char *status_meaning(unsigned int status)
{
	return status == TLP_STATUS_UR	  ? "UR (Unsupported Request)"
	       : status == TLP_STATUS_CA  ? "CA (Completer Abort)"
	       : status == TLP_STATUS_CRS ? "CRS (retry later)"
					  : "a reserved status";
}

static void describe_failure(struct finding *finding, const struct tlp_decoder *decoder)
{
	const struct request *request = &decoder->pair.request;
	const struct tlp *tlp = &decoder->traced.tlp;
	char asked[64] = "a request";

	finding->has_request = decoder->pair.step;
	finding->request_entry = request->entry;
	if (decoder->pair.step && tlp_types[request->type].traits & TLP_IS_CONFIG)
		text_copy(asked, sizeof(asked), tlp_types[request->type].name);
	else if (decoder->pair.step)
		snprintf(asked, sizeof(asked), "%s of %#" PRIx64, tlp_types[request->type].name,
			 request->address);
	snprintf(finding->text, sizeof(finding->text), "%s by %s, tag 0x%03x, got %s from %s",
		 asked, pci_title(&decoder->names, tlp_requester(tlp)).text, tlp_tag(tlp),
		 status_meaning(tlp_status(tlp)),
		 pci_title(&decoder->names, tlp_completer(tlp)).text);
}

static void describe_poison(struct finding *finding, const struct tlp_decoder *decoder)
{
	const struct tlp *tlp = &decoder->traced.tlp;
	struct short_text place = { "" };

	if (tlp_has_address(tlp))
		snprintf(place.text, sizeof(place.text), " at %#" PRIx64, tlp_address(tlp));
	snprintf(finding->text, sizeof(finding->text), "%s of %u bytes%s %s %s is poisoned",
		 tlp_types[tlp->type].name, tlp_bytes(tlp), place.text,
		 tlp_is(tlp, TLP_IS_COMPLETION) ? "for" : "from",
		 pci_title(&decoder->names, tlp_requester(tlp)).text);
}

static void describe_unknown(struct finding *finding, const struct traced_tlp *traced)
{
	char words[PTT_WIDE / TLP_WORD_BYTES * WORD_COLUMNS];

	*spell_words(words, (struct span){ traced->bytes, traced->tracer->width }) = '\0';
	finding_place(finding, 0, traced->entry, traced->ticks);
	finding->device[0] = '\0';
	snprintf(finding->text, sizeof(finding->text), "an entry that is no known TLP: %s", words);
}

static void add_faults(struct analysis *analysis, const struct tlp_decoder *decoder)
{
	struct findings *findings = &analysis->context->findings;
	const struct traced_tlp *traced = &decoder->traced;
	const struct tlp *tlp = &traced->tlp;
	struct finding *finding;

	if (!tlp->type) {
		if ((finding = findings_add(findings, &undecoded)))
			describe_unknown(finding, traced);
		return;
	}
	if (tlp_is(tlp, TLP_IS_COMPLETION) && tlp_status(tlp) != TLP_STATUS_SC &&
	    (finding = add(findings, &failed_completion, traced,
			   (uint32_t)tlp_completer(tlp) << CHAR_BIT | tlp_status(tlp),
			   decoder->pair.step ? decoder->pair.request.address : 0)))
		describe_failure(finding, decoder);
	if (tlp_has(tlp, TLP_POISONED) &&
	    (finding = add(findings, &poisoned, traced, 0,
			   tlp_has_address(tlp) ? tlp_address(tlp) : 0)))
		describe_poison(finding, decoder);
	if (tlp_is_error_message(tlp) &&
	    (finding = add(findings, &error_message, traced, tlp_message_code(tlp), 0)))
		snprintf(finding->text, sizeof(finding->text), "%s from %s",
			 tlp_message_name(tlp_message_code(tlp)),
			 pci_title(&decoder->names, tlp_requester(tlp)).text);
}

static void finish(struct analysis *analysis)
{
	const struct analysis_context *context = analysis->context;
	const struct ptt_reader *ptt = &context->tlps->ptt;
	bool has_poison_bit = false, has_both_directions = false;

	for (size_t i = 0; context->ticks.given && i < ptt->tracer_count; i++) {
		const struct tracer *tracer = &ptt->tracers[i];

		has_poison_bit |= tracer->width == PTT_WIDE;
		has_both_directions |= tracer->width == PTT_NARROW && tracer->has_config &&
				       tracer->config.direction >= PTT_BOTH;
	}
	analysis_add_check(analysis,
			   (struct check){ "failed completions and PCIe error messages",
					   "a PCIe tracer", "pcie", context->ticks.given });
	if (!context->ticks.given)
		return;
	analysis_add_check(analysis,
			   (struct check){ "poisoned TLPs", "format=8dw", NULL, has_poison_bit });
	analysis_add_check(analysis, (struct check){ "reads that are never answered",
						     "format=4dw,direction=both", NULL,
						     has_both_directions });
}

static const struct finding_kind *const finding_kinds[] = {
	&failed_completion, &poisoned, &error_message, &undecoded, NULL,
};

const struct analysis_row tlp_faults_analysis = {
	.finding_kinds = finding_kinds,
	.take_faulty_tlp = add_faults,
	.finish = finish,
};
