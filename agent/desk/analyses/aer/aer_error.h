/* SPDX-License-Identifier: MIT */
/* One PCIe error, put together from all the reports of it, and the wording of its finding. */
#ifndef AUXTAP_AGENT_DESK_ANALYSES_AER_AER_ERROR_H
#define AUXTAP_AGENT_DESK_ANALYSES_AER_AER_ERROR_H

#include "agent/desk/analyses/findings.h"
#include "proto/base/text.h"

enum aer_reporter {
	AER_TRACEPOINT = 1 << 0,
	AER_DRIVER = 1 << 1,
	AER_ROOT_PORT = 1 << 2, /* It says only that an error message arrived. */
	AER_FIRMWARE = 1 << 3,
	AER_DPC = 1 << 4,
};

/* The first three have the values that ras:aer_event gives them. */
enum aer_severity {
	AER_NON_FATAL,
	AER_FATAL,
	AER_CORRECTABLE,
	AER_UNCORRECTABLE,
};

struct aer_error {
	unsigned int reporters; /* enum aer_reporter. 0 for no error. */
	enum aer_severity severity;
	uint64_t time_ns;
	struct short_text device;
	uint32_t status;     /* Without the masked bits. 0 if it is not known. */
	uint32_t pio_status; /* DPC's, for the root port's own requests. */
	bool has_header;
	uint32_t header[TLP_WORDS];
};

extern const struct finding_kind aer_finding;

void aer_error_add_finding(const struct aer_error *error, struct findings *findings);

#endif
