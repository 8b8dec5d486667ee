/* SPDX-License-Identifier: MIT */
/* How a report for a terminal begins: the worst findings, all of them, and what was checked. */
#ifndef AUXTAP_AGENT_DESK_REPORT_FINDINGS_TEXT_H
#define AUXTAP_AGENT_DESK_REPORT_FINDINGS_TEXT_H

#include "agent/desk/report/report.h"

void findings_write_text(const struct report *report, struct writer *out);

#endif
