/* SPDX-License-Identifier: MIT */
/*
 * Lists each record that the kernel lost, once, and with its true cause.
 *
 * The kernel tells of a loss in two ways. It writes a LOST record ahead of the next record that
 * fits, which may never come. Since Linux 6.0 each event also counts its losses, and that count
 * includes samples that were dropped on their way to a buffer that had room.
 */
#ifndef AUXTAP_AGENT_NODE_SOURCE_PERF_LOST_RECORDS_H
#define AUXTAP_AGENT_NODE_SOURCE_PERF_LOST_RECORDS_H

#include "agent/node/recorder/recorder.h"

struct buffer;

/* Of one buffer. All zeros when it is opened. */
struct lost_records {
	uint64_t listed;      /* In gaps. */
	uint64_t unannounced; /* Of those, how many a LOST record may yet repeat. */
	uint64_t full_head;   /* Where the buffer's head was when it was found full, or 0. */
	uint64_t counted_tail, counted_ns; /* The tail and the time at the last count. */
	size_t largest_record;
};

/* Whether the kernel may have run out of room, while it saw the buffer's tail at this position. */
bool lost_records_note_full(struct buffer *buffer, uint64_t tail);
/* Takes the count of a LOST record, and returns the part of it that no gap has listed. */
uint64_t lost_records_announced(struct lost_records *lost, uint64_t count);
/* For a buffer that has just been drained: lists what the events have counted besides. */
void lost_records_count(struct buffer *buffer, struct recorder *recorder);

#endif
