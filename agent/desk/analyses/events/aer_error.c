// SPDX-License-Identifier: MIT
#include "agent/desk/analyses/events/aer_error.h"

#include <inttypes.h>
#include <stdio.h>

#include "proto/base/digits.h"
#include "proto/pcie/tlp_text.h"

#define NAMES_SIZE  320
#define HEADER_SIZE 96

/* A name for each bit from 0, with a comma after it. */
static const char correctable_names[] =
	"Receiver Error,,,,,,Bad TLP,Bad DLLP,Replay Number Rollover,,,,Replay Timer Timeout,"
	"Advisory Non-Fatal Error,Corrected Internal Error,Header Log Overflow,";
static const char uncorrectable_names[] =
	",,,,Data Link Protocol Error,Surprise Down,,,,,,,Poisoned TLP,Flow Control Protocol Error,"
	"Completion Timeout,Completer Abort,Unexpected Completion,Receiver Overflow,Malformed TLP,"
	"ECRC Error,Unsupported Request,ACS Violation,Uncorrectable Internal Error,MC Blocked TLP,"
	"AtomicOp Egress Blocked,TLP Prefix Blocked,Poisoned TLP Egress Blocked,"
	"DMWr Request Egress Blocked,IDE Check Failed,Misrouted IDE TLP,PCRC Check Failed,"
	"TLP Translation Egress Blocked,";
static const char pio_names[] =
	"configuration UR,configuration CA,configuration timeout,,,,,,I/O UR,I/O CA,I/O timeout,,,,,,"
	"memory UR,memory CA,memory timeout,";

static void list_bits(char list[NAMES_SIZE], uint32_t status, const char *names)
{
	for (unsigned int bit = 0; status; bit++, status >>= 1) {
		size_t length = strcspn(names, ",");
		struct short_text name;

		if (length)
			text_copy(name.text, MIN(length + 1, sizeof(name.text)), names);
		else
			snprintf(name.text, sizeof(name.text), "bit %u", bit);
		if (status & 1)
			list_append(list, NAMES_SIZE, name.text);
		names += length + !!names[length];
	}
}

static void word_header(char text[HEADER_SIZE], const uint32_t header[TLP_WORDS])
{
	struct span words = { (const uint8_t *)header, TLP_WORDS * sizeof(*header) };
	struct tlp tlp = tlp_from_words(header, 0);
	char *at = spell_words(spell_text(text, "; it logged the header "), words);

	*spell_text(tlp_spell_type(spell_text(at, " ("), &tlp), ")") = '\0';
}

void aer_error_add_finding(const struct aer_error *error, struct findings *findings)
{
	static const char severities[][sizeof("uncorrectable non-fatal")] = {
		[AER_NON_FATAL] = "uncorrectable non-fatal",
		[AER_FATAL] = "uncorrectable fatal",
		[AER_CORRECTABLE] = "correctable",
		[AER_UNCORRECTABLE] = "uncorrectable",
	};
	struct finding *finding = findings_add(findings, FINDING_AER);
	struct short_text status = { "" };
	char names[NAMES_SIZE] = "", header[HEADER_SIZE] = "";

	if (!finding)
		return;
	list_bits(names, error->status,
		  error->severity == AER_CORRECTABLE ? correctable_names : uncorrectable_names);
	list_bits(names, error->pio_status, pio_names);
	if (error->has_header)
		word_header(header, error->header);
	if (error->status)
		snprintf(status.text, sizeof(status.text), " (status 0x%08" PRIx32 ")",
			 error->status);
	snprintf(finding->text, sizeof(finding->text), "%s error at %s: %s%s%s%s",
		 severities[error->severity],
		 error->device.text[0] ? error->device.text : "an unnamed device",
		 names[0] ? names : "its status was not logged", status.text,
		 error->witnesses & AER_DPC ? "; DPC took the link down" : "", header);
	text_copy(finding->device, sizeof(finding->device), error->device.text);
	finding->has_time = true;
	finding->time_ns = error->time_ns;
	finding->has_header = error->has_header;
	memcpy(finding->header, error->header, sizeof(finding->header));
}
