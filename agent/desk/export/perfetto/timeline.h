/* SPDX-License-Identifier: MIT */
/*
 * One capture's share of a Perfetto trace. A trace is a run of packets, whose field numbers are
 * those of perfetto_trace.proto. Perfetto sorts the packets by time, so they may come in any order.
 */
#ifndef AUXTAP_AGENT_DESK_EXPORT_PERFETTO_TIMELINE_H
#define AUXTAP_AGENT_DESK_EXPORT_PERFETTO_TIMELINE_H

#include "agent/desk/base/protobuf.h"

#define MACHINE_NAME_SIZE 96

enum packet_field {
	PACKET_FTRACE_EVENTS = 1,
	PACKET_PROCESS_TREE = 2,
	PACKET_CLOCK_SNAPSHOT = 6,
	PACKET_TIMESTAMP = 8,
	PACKET_SEQUENCE = 10,
	PACKET_TRACK_EVENT = 11,
	PACKET_INTERNED_DATA = 12,
	PACKET_SEQUENCE_FLAGS = 13,
	PACKET_SYSTEM_INFO = 45,
	PACKET_DEFAULTS = 59,
	PACKET_TRACK_DESCRIPTOR = 60,
	PACKET_PERF_SAMPLE = 66,
};

struct timeline {
	struct writer *out;
	struct protobuf packet;
	size_t packet_mark, content_mark;

	char machine[MACHINE_NAME_SIZE];
	bool is_shared;	   /* Other captures are on it too. */
	uint32_t sequence; /* The capture's number, from 1. */
	/* These are added to the capture's times, CPUs and task ids. */
	uint64_t start_ns;
	uint32_t first_cpu, first_id;

	uint32_t cpus; /* The highest CPU that was written, as the capture numbers it, plus one. */
	uint32_t tracks;
};

/*
 * These enclose the content of a packet, which the caller adds to the message that is returned.
 * The time counts from the capture's start.
 */
struct protobuf *packet_begin(struct timeline *timeline, uint64_t time_ns, enum packet_field field);
void packet_end(struct timeline *timeline);

/* Returns the number that one of the capture's CPUs has in the trace. */
uint32_t timeline_cpu(struct timeline *timeline, uint32_t cpu);

/* Starts the capture's sequence of packets. */
void timeline_open(struct timeline *timeline);
/* Fails if memory ran out for a packet. */
enum status timeline_close(struct timeline *timeline);
/* Perfetto reads a task's state by the kernel's release. */
void timeline_set_kernel(struct timeline *timeline, const char *release, const char *arch);
/* The capture's start was at this time since 1970. */
void timeline_set_date(struct timeline *timeline, uint64_t wall_ns);

#endif
