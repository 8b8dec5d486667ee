/* SPDX-License-Identifier: MIT */
/* The sentences that every form of a report shares: its limits, and what it assumed. */
#ifndef AUXTAP_AGENT_DESK_REPORT_REMARKS_H
#define AUXTAP_AGENT_DESK_REPORT_REMARKS_H

#include "agent/desk/report/report.h"

#define REMARK_SIZE 320

typedef void remark_writer(void *context, const char *sentence);

/* What this trace could not see. */
void remark_on_blind_spots(const struct report *report, remark_writer *write, void *context);
void remark_on_clock(const struct report *report, char sentence[REMARK_SIZE]);

const char *tracer_format_name(const struct tracer *tracer);
const char *tracer_direction_name(const struct tracer *tracer); /* NULL if it is not known. */

const char *finding_key(enum finding_kind kind);   /* "failed_completion" */
const char *finding_title(enum finding_kind kind); /* "Failed completions" */

#endif
