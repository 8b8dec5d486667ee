/* SPDX-License-Identifier: MIT */
/* Moves a kernel buffer's content to the recorder, and notes what the kernel lost. */
#ifndef AUXTAP_AGENT_NODE_SOURCE_PERF_DRAIN_H
#define AUXTAP_AGENT_NODE_SOURCE_PERF_DRAIN_H

#include "agent/node/source/perf/buffer.h"

/*
 * Drains the data ring, then the AUX area, as far as they were filled when it began. scratch holds
 * the recorder's piece_bytes. Afterwards, aux_has_stopped() tells whether to restart the tracer.
 */
void buffer_drain(struct buffer *buffer, struct recorder *recorder, uint8_t *scratch);
/* Drains only the data ring, and stops at the first record that is later than until_ns. */
void buffer_drain_until(struct buffer *buffer, struct recorder *recorder, uint8_t *scratch,
			uint64_t until_ns);
/* The time of the next record to drain, or CLOCK_NEVER if there is none. */
uint64_t buffer_oldest_ns(const struct buffer *buffer, uint8_t *scratch);

/* For a buffer that is disabled and drained: records the losses that no record told of. */
void buffer_list_last_losses(struct buffer *buffer, struct recorder *recorder, bool closing);
/* Notes that the buffer's events have seen nothing since some time after since_ns. */
void buffer_detached(const struct buffer *buffer, struct recorder *recorder, uint64_t since_ns);

#endif
