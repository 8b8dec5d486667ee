/* SPDX-License-Identifier: MIT */
/* What the board's analyses say of a capture, written as text, as JSON or as a page. */
#ifndef AUXTAP_AGENT_DESK_REPORT_REPORT_H
#define AUXTAP_AGENT_DESK_REPORT_REPORT_H

#include "agent/desk/analyses/analyses.h"
#include "agent/desk/report/info/summary.h"
#include "agent/desk/report/nearby_events.h"

#define PAGE_MAX_BYTES 1900000

struct report {
	struct summary summary;
	struct analysis_context context;
	struct finding_order order;
	struct nearby_events nearby[NEARBY_FINDINGS];
};

/*
 * Reads the rest of the capture, and reads it again if an analysis asks. The report borrows the
 * reader and the selection. Close it even if this fails.
 */
enum status report_gather(struct report **opened, struct reader *reader,
			  const struct selection *selection, bool for_page);
void report_close(struct report *report);

void report_write_text(struct report *report, struct writer *out);
void report_write_json(struct report *report, struct writer *out);
/* The report must have been gathered for a page. */
void report_write_page(struct report *report, struct writer *out);

#endif
