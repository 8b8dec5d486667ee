/* SPDX-License-Identifier: MIT */
/* The TLP header that AER logs, as the kernel, its tracepoint and lspci print it. */
#ifndef AUXTAP_PROTO_PCIE_HEADER_LOG_H
#define AUXTAP_PROTO_PCIE_HEADER_LOG_H

#include "proto/pcie/tlp.h"

struct header_log {
	uint32_t word[TLP_WORDS];
	/* This is the PASID prefix if one was logged, or else the first prefix, or else 0. */
	uint32_t prefix;
	/* These point into the line: at the label, and past all that was understood after it. */
	const char *start, *end;
};

/*
 * Looks in one line for the first "TLP Header:", "HeaderLog:" or "TLP Header={". Returns 1 for a
 * header, 0 if the line has no such label, -ENODATA if the log is empty, -EPROTONOSUPPORT for a
 * flit-mode header, or -EBADMSG if four words do not follow.
 */
int header_log_find(struct header_log *log, const char *line);

/* Takes a word of up to eight hexadecimal digits, after any blanks, commas and "0x". */
bool header_word_take(const char **text, uint32_t *word);

#endif
