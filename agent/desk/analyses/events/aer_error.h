/* SPDX-License-Identifier: MIT */
/* A PCIe error, as far as its witnesses tell, and its words. */
#ifndef AUXTAP_AGENT_DESK_ANALYSES_EVENTS_AER_ERROR_H
#define AUXTAP_AGENT_DESK_ANALYSES_EVENTS_AER_ERROR_H

#include "agent/desk/analyses/findings.h"
#include "proto/base/text.h"

enum aer_witness {
	AER_TRACEPOINT = 1 << 0,
	AER_DRIVER = 1 << 1,
	AER_ROOT_PORT = 1 << 2, /* It tells only that a message came. */
	AER_FIRMWARE = 1 << 3,
	AER_DPC = 1 << 4,
};

/* The first three as in ras:aer_event. */
enum aer_severity {
	AER_NON_FATAL,
	AER_FATAL,
	AER_CORRECTABLE,
	AER_UNCORRECTABLE,
};

struct aer_error {
	unsigned int witnesses; /* enum aer_witness. 0 for no error. */
	enum aer_severity severity;
	uint64_t time_ns;
	struct short_text device;
	uint32_t status;     /* Without the masked bits. 0 if it is not known. */
	uint32_t pio_status; /* DPC's, for the root port's own requests. */
	bool has_header;
	uint32_t header[TLP_WORDS];
};

void aer_error_add_finding(const struct aer_error *error, struct findings *findings);

#endif
