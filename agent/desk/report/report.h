/* SPDX-License-Identifier: MIT */
/* What a capture says: gathered in fixed memory, then written as text, as JSON or as a page. */
#ifndef AUXTAP_AGENT_DESK_REPORT_REPORT_H
#define AUXTAP_AGENT_DESK_REPORT_REPORT_H

#include "agent/desk/analyses/events/event_report.h"
#include "agent/desk/analyses/pcie/charts.h"
#include "agent/desk/analyses/pcie/reads.h"
#include "agent/desk/analyses/pcie/surroundings.h"
#include "agent/desk/report/info/summary.h"

#define PAGE_MAX_BYTES 1900000

struct report {
	const struct selection *selection;
	struct summary summary;
	struct findings findings;
	struct event_report *events;

	struct tlp_stream *tlps;
	struct traffic traffic;
	struct reads reads;
	struct range ticks; /* Of the selected TLPs. Not given if there are none. */

	/* Only for a page. */
	struct charts *charts;
	struct surroundings *surroundings;
};

/* Reads the rest of the capture. The report borrows the reader. Close it even if this fails. */
enum status report_gather(struct report **opened, struct reader *reader,
			  const struct selection *selection);
/* Each reads the capture again, if it has to. */
enum status report_find_headers(struct report *report, struct reader *reader);
enum status report_prepare_page(struct report *report, struct reader *reader);
void report_close(struct report *report);

void report_write_text(struct report *report, struct writer *out);
void report_write_json(struct report *report, struct writer *out);
void report_write_page(struct report *report, struct writer *out);

/* By Little's law, over the whole of the selected time. */
static inline double report_mean_in_flight(const struct report *report,
					   const struct read_totals *reads)
{
	return reads->latency.sum / (double)MAX(report->ticks.last - report->ticks.first, 1);
}

/* Parts of those. */
void report_write_traffic_text(struct report *report, struct writer *out);
void report_write_traffic_json(struct report *report, struct json *json, size_t most_rows);

#endif
