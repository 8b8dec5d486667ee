/* SPDX-License-Identifier: MIT */
/* Traffic over time, by device and by address, for the page. It needs the totals beforehand. */
#ifndef AUXTAP_AGENT_DESK_ANALYSES_PCIE_CHARTS_H
#define AUXTAP_AGENT_DESK_ANALYSES_PCIE_CHARTS_H

#include "agent/base/json.h"
#include "agent/desk/analyses/pcie/traffic.h"

enum mark_kind {
	MARK_GAP,
	MARK_NOTE,
	MARK_TRIGGER
};

struct charts;

/* Covers that range of ticks. NULL if memory runs out. */
struct charts *charts_new(const struct traffic *traffic, struct range ticks);
/* Counts the decoder's current TLP. */
void charts_count(struct charts *charts, const struct traced_tlp *traced);
/* Where there are too many, gaps are left out first and a trigger never. */
void charts_mark(struct charts *charts, enum mark_kind kind, uint64_t ticks, const char *text);
void charts_write_json(const struct charts *charts, struct json *json, size_t most_marks);

#endif
