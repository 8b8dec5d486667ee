// SPDX-License-Identifier: MIT
#include "agent/desk/analyses/pcie/faults.h"

#include <inttypes.h>
#include <stdio.h>

#include "proto/pcie/tlp_text.h"

void finding_place(struct finding *finding, uint16_t requester, uint64_t entry, uint64_t ticks)
{
	text_copy(finding->device, sizeof(finding->device), pci_id_text(requester).text);
	finding->has_entry = true;
	finding->entry = entry;
	finding->ticks = ticks;
}

static struct finding *add(struct findings *findings, enum finding_kind kind,
			   const struct traced_tlp *traced)
{
	struct finding *finding = findings_add(findings, kind);

	if (finding)
		finding_place(finding, tlp_requester(&traced->tlp), traced->entry, traced->ticks);
	return finding;
}

static const char *status_meaning(unsigned int status)
{
	return status == TLP_STATUS_UR	  ? "UR (Unsupported Request)"
	       : status == TLP_STATUS_CA  ? "CA (Completer Abort)"
	       : status == TLP_STATUS_CRS ? "CRS (retry later)"
					  : "a reserved status";
}

static void describe_failure(struct finding *finding, const struct tlp_stream *stream)
{
	const struct request *request = &stream->pair.request;
	const struct tlp *tlp = &stream->traced.tlp;
	char asked[64] = "a request";

	if (stream->pair.step && tlp_types[request->type].traits & TLP_IS_CONFIG)
		text_copy(asked, sizeof(asked), tlp_types[request->type].name);
	else if (stream->pair.step)
		snprintf(asked, sizeof(asked), "%s of %#" PRIx64, tlp_types[request->type].name,
			 request->address);
	snprintf(finding->text, sizeof(finding->text), "%s by %s, tag 0x%03x, got %s from %s",
		 asked, pci_title(&stream->names, tlp_requester(tlp)).text, tlp_tag(tlp),
		 status_meaning(tlp_status(tlp)),
		 pci_title(&stream->names, tlp_completer(tlp)).text);
}

static void describe_poison(struct finding *finding, const struct tlp_stream *stream)
{
	const struct tlp *tlp = &stream->traced.tlp;
	struct short_text place = { "" };

	if (tlp_has_address(tlp))
		snprintf(place.text, sizeof(place.text), " at %#" PRIx64, tlp_address(tlp));
	snprintf(finding->text, sizeof(finding->text), "%s of %u bytes%s %s %s is poisoned",
		 tlp_types[tlp->type].name, tlp_bytes(tlp), place.text,
		 tlp_is(tlp, TLP_IS_COMPLETION) ? "for" : "from",
		 pci_title(&stream->names, tlp_requester(tlp)).text);
}

static void describe_unknown(struct finding *finding, const struct traced_tlp *traced)
{
	char words[PTT_WIDE / TLP_WORD_BYTES * WORD_COLUMNS];

	*spell_words(words, (struct span){ traced->bytes, traced->tracer->width }) = '\0';
	finding->device[0] = '\0';
	snprintf(finding->text, sizeof(finding->text), "an entry that is no known TLP: %s", words);
}

void faults_add(struct findings *findings, const struct tlp_stream *stream)
{
	const struct traced_tlp *traced = &stream->traced;
	const struct tlp *tlp = &traced->tlp;
	struct finding *finding;

	if (!tlp->type) {
		if ((finding = add(findings, FINDING_UNDECODED, traced)))
			describe_unknown(finding, traced);
		return;
	}
	if (tlp_is(tlp, TLP_IS_COMPLETION) && tlp_status(tlp) != TLP_STATUS_SC &&
	    (finding = add(findings, FINDING_FAILED_COMPLETION, traced)))
		describe_failure(finding, stream);
	if (tlp_has(tlp, TLP_POISONED) && (finding = add(findings, FINDING_POISONED, traced)))
		describe_poison(finding, stream);
	if (tlp_is_error_message(tlp) && (finding = add(findings, FINDING_ERROR_MESSAGE, traced)))
		snprintf(finding->text, sizeof(finding->text), "%s from %s",
			 tlp_message_name(tlp_message_code(tlp)),
			 pci_title(&stream->names, tlp_requester(tlp)).text);
}
