/* SPDX-License-Identifier: MIT */
/*
 * Writes a connection's frames to the store. The connection's loop appends them, and a disk thread
 * runs the steps that wait for the disk, one job at a time:
 *
 *   open    creates a segment, once the capture's lock is granted.
 *   sync    puts what was appended on disk, so that it can be acknowledged.
 *   rotate  seals a segment that is large or old enough, and creates the next.
 *   seal    seals the last segment, when the exchange ends.
 *
 * Each job is a run_ function on the disk thread, and then an after_ function on the loop.
 */
#ifndef AUXTAP_AGENT_DESK_COLLECTOR_CONNECTION_SEGMENT_WRITER_H
#define AUXTAP_AGENT_DESK_COLLECTOR_CONNECTION_SEGMENT_WRITER_H

#include "agent/desk/collector/connection/connection.h"

/* Requests the lock of the capture that the agent's hello named. */
void segment_writer_lock(struct connection *connection);
/*
 * How many bytes may be read next, given `pending` bytes that are read but not yet appended.
 * Returns 0 if a disk job must finish first.
 */
size_t segment_writer_room(const struct connection *connection, size_t pending, uint64_t now_ns);
void segment_writer_append(struct connection *connection, struct span bytes, uint64_t now_ns);

/* Starts the disk work that is called for, if any. No job may be running. */
void segment_writer_next_job(struct connection *connection, unsigned int flags, uint64_t now_ns);

#endif
