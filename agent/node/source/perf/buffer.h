/* SPDX-License-Identifier: MIT */
/*
 * One kernel buffer and the descriptors that write to it. Each CPU has one that all sampling events
 * share. Each AUX event has its own, so that it can be restarted alone, and so has each trigger, so
 * that no flood of other events can crowd out its hit.
 *
 * Reopening a buffer starts an epoch: the kernel hands out new ids and counts AUX bytes from zero.
 * Records are mapped back to the first ids and to rising offsets as they are drained, so a frame
 * never depends on another that damage may have taken.
 */
#ifndef AUXTAP_AGENT_NODE_SOURCE_PERF_BUFFER_H
#define AUXTAP_AGENT_NODE_SOURCE_PERF_BUFFER_H

#include "agent/base/board_rows.h"
#include "agent/node/plan/pmu.h"
#include "agent/node/source/perf/lost_records.h"
#include "agent/node/source/perf/stack_watch.h"
#include "agent/node/source/perf/task_sieve.h"

/* One event, opened for one thread or for the whole CPU. */
struct handle {
	const struct event *event;
	int tid;
	int fd;		   /* -1 if closed, or if the thread had ended. */
	uint64_t id;	   /* Of the first epoch: the one in the capture. */
	uint64_t epoch_id; /* The kernel's, now. */
};

/* What a tracer has shown since we last started it. */
struct trace_state {
	bool truncated;	     /* The driver has stopped, and said so. */
	bool start_failed;   /* It has stopped because it could not start. */
	bool restarted;	     /* The kernel has stopped it and started it again, or tried to. */
	bool ended_in_block; /* The last commit was part of a block, as only a stop makes. */
	bool guarded;	     /* See block_guard.h. */
	uint64_t full_at_ns; /* When the AUX area was found full, or 0. */
	/* These outlast a start. */
	uint64_t committed_ns;	    /* The time of the last AUX record. */
	unsigned int failed_starts; /* In a row. */
};

struct buffer {
	uint16_t source;
	const struct event *tracer; /* The AUX event, or NULL. */
	const void *owner;	    /* The buffer_owner of its events. */
	int cpu;
	uint32_t queue; /* perf decodes the AUX data of each queue apart. */
	size_t data_bytes;
	struct handle *handles; /* Leaders come before their members. */
	size_t handle_count;
	size_t watched; /* The handle to poll: the first whose tasks have not all ended. */

	struct stack_watch *stacks; /* NULL unless the kernel follows frame pointers. */
	struct perf_map map;
	uint32_t epoch;
	uint64_t cpu_inode;   /* Changes when its CPU has been offline. */
	uint64_t flush_at_ns; /* When to stop the tracer next, so that it delivers. */
	/* We have enabled it, though the kernel may have stopped its events since. */
	bool enabled;
	bool is_polled; /* One of its events is. */
	/* See nap_ns in struct event. The buffer is not polled until nap_until_ns. */
	uint64_t nap_ns, nap_since_ns, nap_until_ns;
	uint64_t seen_tail, seen_aux_tail; /* Its tails after the last pass. */
	bool paused;			   /* Disabled, until the drain has restarted it. */
	uint64_t aux_base;		   /* The AUX bytes of earlier epochs. */
	struct lost_records lost;
	struct trace_state trace;
	struct task_sieve sieve;
};

#define for_each_handle(each, buffer)                 \
	for (struct handle *each = (buffer)->handles; \
	     (each) < (buffer)->handles + (buffer)->handle_count; (each)++)

static inline bool buffer_has_tracer(const struct buffer *buffer)
{
	return BOARD_HAS_TRACERS && buffer->tracer;
}

/* Whether its tracer makes one trace for the PMU, on whichever CPU. */
static inline bool buffer_has_lone_tracer(const struct buffer *buffer)
{
	return BOARD_HAS_SERVER_PMUS && buffer->tracer && buffer->tracer->row->aux->one_per_pmu;
}

static inline bool buffer_restarts_by_reopening(const struct buffer *buffer)
{
	return BOARD_HAS_SERVER_PMUS && buffer->tracer &&
	       buffer->tracer->row->aux->restart_by_reopening;
}

/* The size of the blocks in which its tracer's driver fills the AUX area, or 0. */
static inline size_t buffer_block_bytes(const struct buffer *buffer)
{
	return BOARD_HAS_SERVER_PMUS ? buffer->tracer->row->aux->block_bytes : 0;
}

/* Opens the handles disabled, and maps the buffer. It stays unmapped if every thread had ended. */
enum status buffer_open(struct buffer *buffer, const struct plan *plan);
/* Which of a buffer's events to switch. */
enum buffer_events {
	EVENTS_ALL = 0,
	EVENTS_BUT_ON_EXEC = 1 << 0, /* The command's exec will enable those. */
	EVENTS_BUT_ON_DEMAND = 1 << 1,
	EVENTS_ONLY_ON_DEMAND = 1 << 2,
};

enum status buffer_enable(struct buffer *buffer, const struct plan *plan, unsigned int choice);
/* An AUX driver commits what it holds before this returns. */
void buffer_disable(struct buffer *buffer, unsigned int choice);
/*
 * The offset in the capture of a position in the AUX area. Where the area is no multiple of the
 * trace's entries, the driver skips the rest at its end, and those bytes have no offset.
 */
uint64_t buffer_aux_offset(const struct buffer *buffer, uint64_t position);
/* What is not drained by now is gone. The next open starts an epoch. */
void buffer_close(struct buffer *buffer);

#endif
