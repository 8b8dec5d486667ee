/* SPDX-License-Identifier: MIT */
/*
 * The page of `report --html`. Between the two calls goes the report's JSON, with each <
 * spelled as \u003c so that no text can end the element that holds it.
 */
#ifndef AUXTAP_AGENT_DESK_REPORT_PAGE_PAGE_H
#define AUXTAP_AGENT_DESK_REPORT_PAGE_PAGE_H

#include "agent/base/writer.h"

void page_write_opening(struct writer *out);
void page_write_closing(struct writer *out);

#endif
