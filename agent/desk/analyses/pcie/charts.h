/* SPDX-License-Identifier: MIT */
/* Traffic over time, by device and by address, for the page. It needs the totals beforehand. */
#ifndef AUXTAP_AGENT_DESK_ANALYSES_PCIE_CHARTS_H
#define AUXTAP_AGENT_DESK_ANALYSES_PCIE_CHARTS_H

#include "agent/base/json.h"
#include "agent/desk/analyses/pcie/traffic.h"

struct charts;

/* Covers that range of ticks. NULL if memory runs out. */
struct charts *charts_new(const struct traffic *traffic, struct range ticks);
/* Counts the decoder's current TLP. */
void charts_count(struct charts *charts, const struct traced_tlp *traced);
/* kind is a word of our own, and is borrowed. */
void charts_mark(struct charts *charts, const char *kind, uint64_t ticks, const char *text);
void charts_write_json(const struct charts *charts, struct json *json, size_t most_marks);

#endif
