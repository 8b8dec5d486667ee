// SPDX-License-Identifier: MIT
#include "agent/desk/analyses/aer/aer_error.h"

#include <inttypes.h>
#include <stdio.h>

#include "proto/base/digits.h"
#include "proto/pcie/tlp_text.h"

#define NAMES_SIZE  320
#define HEADER_SIZE 96
#define STATUS_BITS 32

const struct finding_kind aer_finding = { "aer", "PCIe error", RANK_FAULT };

/* The names of the bits of each status register. */
static const char *const correctable_names[STATUS_BITS] = {
	[0] = "Receiver Error",
	[6] = "Bad TLP",
	[7] = "Bad DLLP",
	[8] = "Replay Number Rollover",
	[12] = "Replay Timer Timeout",
	[13] = "Advisory Non-Fatal Error",
	[14] = "Corrected Internal Error",
	[15] = "Header Log Overflow",
};

static const char *const uncorrectable_names[STATUS_BITS] = {
	[4] = "Data Link Protocol Error",
	[5] = "Surprise Down",
	[12] = "Poisoned TLP",
	[13] = "Flow Control Protocol Error",
	[14] = "Completion Timeout",
	[15] = "Completer Abort",
	[16] = "Unexpected Completion",
	[17] = "Receiver Overflow",
	[18] = "Malformed TLP",
	[19] = "ECRC Error",
	[20] = "Unsupported Request",
	[21] = "ACS Violation",
	[22] = "Uncorrectable Internal Error",
	[23] = "MC Blocked TLP",
	[24] = "AtomicOp Egress Blocked",
	[25] = "TLP Prefix Blocked",
	[26] = "Poisoned TLP Egress Blocked",
	[27] = "DMWr Request Egress Blocked",
	[28] = "IDE Check Failed",
	[29] = "Misrouted IDE TLP",
	[30] = "PCRC Check Failed",
	[31] = "TLP Translation Egress Blocked",
};

static const char *const pio_names[STATUS_BITS] = {
	[0] = "configuration UR", [1] = "configuration CA", [2] = "configuration timeout",
	[8] = "I/O UR",		  [9] = "I/O CA",	    [10] = "I/O timeout",
	[16] = "memory UR",	  [17] = "memory CA",	    [18] = "memory timeout",
};

static void list_bits(char list[NAMES_SIZE], uint32_t status, const char *const names[STATUS_BITS])
{
	for (unsigned int bit = 0; bit < STATUS_BITS; bit++) {
		struct short_text number;

		if (!(status >> bit & 1))
			continue;
		snprintf(number.text, sizeof(number.text), "bit %u", bit);
		list_append(list, NAMES_SIZE, names[bit] ? names[bit] : number.text);
	}
}

static void describe_header(char text[HEADER_SIZE], const uint32_t header[TLP_WORDS])
{
	struct span words = { (const uint8_t *)header, TLP_WORDS * sizeof(*header) };
	struct tlp tlp = tlp_from_words(header, 0);
	char *at = spell_words(spell_text(text, "; it logged the header "), words);

	*spell_text(tlp_spell_type(spell_text(at, " ("), &tlp), ")") = '\0';
}

void aer_error_add_finding(const struct aer_error *error, struct findings *findings)
{
	static const char *const severities[] = {
		[AER_NON_FATAL] = "uncorrectable non-fatal",
		[AER_FATAL] = "uncorrectable fatal",
		[AER_CORRECTABLE] = "correctable",
		[AER_UNCORRECTABLE] = "uncorrectable",
	};
	struct finding *finding;
	struct short_text status = { "" };
	char names[NAMES_SIZE] = "", header[HEADER_SIZE] = "", key[FINDING_KEY_SIZE];

	if (error->has_header)
		describe_header(header, error->header);
	snprintf(key, sizeof(key), "%s %d %" PRIx32 " %" PRIx32 " %u%s", error->device.text,
		 error->severity, error->status, error->pio_status, error->reporters & AER_DPC,
		 header);
	finding = findings_note(findings, &aer_finding,
				(struct occurrence){ .key = key, .time_ns = error->time_ns });
	if (!finding)
		return;
	list_bits(names, error->status,
		  error->severity == AER_CORRECTABLE ? correctable_names : uncorrectable_names);
	list_bits(names, error->pio_status, pio_names);
	if (error->status)
		snprintf(status.text, sizeof(status.text), " (status 0x%08" PRIx32 ")",
			 error->status);
	snprintf(finding->text, sizeof(finding->text), "%s error at %s: %s%s%s%s",
		 severities[error->severity],
		 error->device.text[0] ? error->device.text : "an unnamed device",
		 names[0] ? names : "its status was not logged", status.text,
		 error->reporters & AER_DPC ? "; DPC took the link down" : "", header);
	text_copy(finding->device, sizeof(finding->device), error->device.text);
	finding->has_header = error->has_header;
	memcpy(finding->header, error->header, sizeof(finding->header));
}
