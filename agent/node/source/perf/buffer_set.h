/* SPDX-License-Identifier: MIT */
/* Which buffers and handles a plan takes. */
#ifndef AUXTAP_AGENT_NODE_SOURCE_PERF_BUFFER_SET_H
#define AUXTAP_AGENT_NODE_SOURCE_PERF_BUFFER_SET_H

#include "agent/node/source/perf/buffer.h"

#define BUFFER_SET_MAX_BUFFERS 32768
#define BUFFER_SET_MAX_HANDLES 1000000
/* How long to keep trying for a moment in which the traced processes start no thread. */
#define REOPEN_FOR_NS (2 * NS_PER_S)

struct buffer_set {
	/* The sideband's and the common ones, then each trigger's and tracer's. */
	struct buffer *buffers;
	size_t buffer_count;
	struct handle *handles;
	size_t handle_count;
	int *tids;
	size_t tid_count;
};

#define for_each_buffer(each, set)                                                                \
	for (struct buffer *each = (set)->buffers; (each) < (set)->buffers + (set)->buffer_count; \
	     (each)++)

/* Opens nothing. Free the set whatever it returns. */
enum status buffer_set_build(struct buffer_set *set, const struct plan *plan);
/* What the kernel locks for these buffers. */
uint64_t buffer_set_bytes(const struct buffer_set *set);
/* The same, and for the perf clock's, which counts against the same limit. */
uint64_t buffer_set_locked_bytes(const struct buffer_set *set);
/*
 * Opens every buffer, disabled. Close them whatever it returns. It builds the set anew if a traced
 * process starts a thread meanwhile.
 */
enum status buffer_set_open(struct buffer_set *set, struct plan *plan);
/* Fills in only the threads of a set that is all zeros. The first time, each process must exist. */
enum status buffer_set_list_threads(struct buffer_set *set, const struct plan_settings *settings,
				    bool first_time);
/* Whether a thread has started since the list was made. Past the deadline, it only warns. */
bool buffer_set_must_reopen(const struct buffer_set *set, const struct plan *plan,
			    uint64_t deadline_ns);
void buffer_set_free(struct buffer_set *set);

#endif
