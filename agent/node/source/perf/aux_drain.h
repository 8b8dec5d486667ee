/* SPDX-License-Identifier: MIT */
/* Moves a tracer's AUX area to the recorder, and finds the places where its trace breaks. */
#ifndef AUXTAP_AGENT_NODE_SOURCE_PERF_AUX_DRAIN_H
#define AUXTAP_AGENT_NODE_SOURCE_PERF_AUX_DRAIN_H

#include "agent/node/source/perf/buffer.h"

/*
 * Takes in the body of an AUX record, and changes its offset to the capture's. If the record shows
 * a break in the trace, fills in the gap and returns true.
 */
bool aux_inspect_record(struct buffer *buffer, uint8_t *body, uint64_t time_ns, struct gap *gap);
/* Drains the area as far as it is filled, but not past the position limit. */
void aux_drain(struct buffer *buffer, struct recorder *recorder, uint64_t limit);

/* Whether the tracer must be disabled, drained and started again. */
bool aux_has_stopped(const struct buffer *buffer);
/* For a tracer that is disabled and drained: records the break that no record told of. */
void aux_list_last_break(struct buffer *buffer, struct recorder *recorder);
/* Records that the tracer was stopped to make it deliver. */
void aux_flushed(const struct buffer *buffer, struct recorder *recorder);

#endif
