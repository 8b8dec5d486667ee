/* SPDX-License-Identifier: MIT */
/* Prints TLP headers that come from outside a trace. */
#ifndef AUXTAP_AGENT_DESK_EXPORT_HEADER_LISTING_H
#define AUXTAP_AGENT_DESK_EXPORT_HEADER_LISTING_H

#include "agent/desk/base/table.h"
#include "proto/base/text.h"
#include "proto/pcie/tlp.h"

/* Start with table.out and json set. */
struct header_listing {
	struct table table;
	bool json, from_log;
	uint64_t line, shown, empty, unread;
	struct short_text logger; /* The device that logged the header. */
};

void header_listing_begin(struct header_listing *listing);
/* count is at most eight. */
void header_listing_show(struct header_listing *listing, const struct tlp *tlp,
			 const uint32_t *words, size_t count);
/* Shows each header in a kernel log or in the output of lspci -vv. */
enum status header_listing_read_stdin(struct header_listing *listing);
void header_listing_end(struct header_listing *listing);

#endif
