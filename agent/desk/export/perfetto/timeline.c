// SPDX-License-Identifier: MIT
#include "agent/desk/export/perfetto/timeline.h"

enum {
	TRACE_PACKET = 1,
	SEQUENCE_STATE_CLEARED = 1,
	SYSTEM_UTSNAME = 1,
	UTSNAME_SYSNAME = 1,
	UTSNAME_RELEASE = 3,
	UTSNAME_MACHINE = 4,
	SNAPSHOT_CLOCK = 1,
	CLOCK_ID = 1,
	CLOCK_TIMESTAMP = 2,
	REALTIME_CLOCK = 1,
	BOOTTIME_CLOCK = 6, /* Every packet's time is on this one. */
};

static void begin_bare_packet(struct timeline *timeline)
{
	timeline->packet_mark = protobuf_begin(&timeline->packet, TRACE_PACKET);
	protobuf_number(&timeline->packet, PACKET_SEQUENCE, timeline->sequence);
}

static void end_bare_packet(struct timeline *timeline)
{
	protobuf_end(&timeline->packet, timeline->packet_mark);
	protobuf_flush(&timeline->packet, timeline->out);
}

struct protobuf *packet_begin(struct timeline *timeline, uint64_t time_ns, enum packet_field field)
{
	begin_bare_packet(timeline);
	protobuf_number(&timeline->packet, PACKET_TIMESTAMP, timeline->start_ns + time_ns);
	timeline->content_mark = protobuf_begin(&timeline->packet, field);
	return &timeline->packet;
}

void packet_end(struct timeline *timeline)
{
	protobuf_end(&timeline->packet, timeline->content_mark);
	end_bare_packet(timeline);
}

uint32_t timeline_cpu(struct timeline *timeline, uint32_t cpu)
{
	timeline->cpus = MAX(timeline->cpus, cpu + 1);
	return timeline->first_cpu + cpu;
}

void timeline_open(struct timeline *timeline)
{
	begin_bare_packet(timeline);
	protobuf_number(&timeline->packet, PACKET_SEQUENCE_FLAGS, SEQUENCE_STATE_CLEARED);
	end_bare_packet(timeline);
}

enum status timeline_close(struct timeline *timeline)
{
	bool out_of_memory = timeline->packet.out_of_memory;

	protobuf_free(&timeline->packet);
	return out_of_memory ? fail("out of memory") : STATUS_OK;
}

void timeline_set_kernel(struct timeline *timeline, const char *release, const char *arch)
{
	struct protobuf *info = packet_begin(timeline, 0, PACKET_SYSTEM_INFO);
	size_t mark = protobuf_begin(info, SYSTEM_UTSNAME);

	protobuf_string(info, UTSNAME_SYSNAME, "Linux");
	protobuf_string(info, UTSNAME_RELEASE, release);
	protobuf_string(info, UTSNAME_MACHINE, arch);
	protobuf_end(info, mark);
	packet_end(timeline);
}

static void put_clock(struct protobuf *snapshot, uint32_t clock, uint64_t time_ns)
{
	size_t mark = protobuf_begin(snapshot, SNAPSHOT_CLOCK);

	protobuf_number(snapshot, CLOCK_ID, clock);
	protobuf_number(snapshot, CLOCK_TIMESTAMP, time_ns);
	protobuf_end(snapshot, mark);
}

void timeline_set_date(struct timeline *timeline, uint64_t wall_ns)
{
	struct protobuf *snapshot = packet_begin(timeline, 0, PACKET_CLOCK_SNAPSHOT);

	put_clock(snapshot, BOOTTIME_CLOCK, timeline->start_ns);
	put_clock(snapshot, REALTIME_CLOCK, wall_ns);
	packet_end(timeline);
}
