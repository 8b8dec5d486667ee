/* SPDX-License-Identifier: MIT */
/*
 * Finds each logged TLP header, and the device that logged it, in text as people pass it on: quoted
 * in a mail, wrapped, or run together into one line.
 */
#ifndef AUXTAP_PROTO_PCIE_HEADER_SCANNER_H
#define AUXTAP_PROTO_PCIE_HEADER_SCANNER_H

#include "proto/base/text.h"
#include "proto/pcie/header_log.h"

#define HEADER_LINE_SIZE 4096
#define HEADER_HELD_SIZE 512

struct scanned_header {
	int result; /* As header_log_find() returns it, but never 0. */
	struct header_log log;
	struct short_text logger; /* Empty if it is not known. */
	uint64_t line;
};

/* Start with the first two set. */
struct header_scanner {
	void (*see)(void *context, const struct scanned_header *header);
	void *context;

	/* The devices that the text has named so far, each in the way of one kind of log. */
	struct short_text in_line, in_lspci, in_firmware, in_tracepoint;
	struct short_text *announced; /* The one of those that the next word gives, or NULL. */
	/* Between calls, this holds the end of a line if a header may go on in the next. */
	char text[HEADER_HELD_SIZE + HEADER_LINE_SIZE];
	uint64_t held_line, last_line;
	bool is_open; /* The last line ended between a device and its message. */
};

/*
 * Takes a line without its end. One that does not fit in HEADER_LINE_SIZE comes in parts with the
 * same number, each cut after a blank.
 */
void header_scanner_take(struct header_scanner *scanner, const char *line, uint64_t number);
void header_scanner_finish(struct header_scanner *scanner);

#endif
