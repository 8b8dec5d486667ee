/* SPDX-License-Identifier: MIT */
/* The part of a report that comes from samples and kernel log lines, and from traces but PCIe. */
#ifndef AUXTAP_AGENT_DESK_ANALYSES_EVENTS_EVENT_REPORT_H
#define AUXTAP_AGENT_DESK_ANALYSES_EVENTS_EVENT_REPORT_H

#include "agent/base/json.h"
#include "agent/desk/analyses/findings.h"
#include "agent/desk/base/selection.h"
#include "agent/store/capture.h"
#include "agent/store/piece.h"

struct event_report;

/*
 * Borrows all three. Close it even if this fails. It adds the findings of AER and of requests, but
 * not the gaps. AER events count whatever is selected, as long as they lie in the range of time.
 */
enum status event_report_open(struct event_report **opened, const struct capture *capture,
			      const struct selection *selection, struct findings *findings);
/* Takes every piece. */
enum status event_report_take(struct event_report *report, const struct piece *piece);
enum status event_report_finish(struct event_report *report);
/* Whether it has counted no sample and no log line. */
bool event_report_is_empty(const struct event_report *report);

/* Each section starts with an empty line. It writes nothing if there is nothing to say. */
void event_report_write_text(struct event_report *report, struct writer *out);
/*
 * Adds members to an open object, with at most most_rows in each list, and for a page the chart
 * too. It may be called again.
 */
void event_report_write_json(struct event_report *report, struct json *json, size_t most_rows,
			     bool for_page);
void event_report_close(struct event_report *report);

#endif
