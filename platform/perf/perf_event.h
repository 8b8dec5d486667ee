/* SPDX-License-Identifier: MIT */
/* perf_event_open() and the buffers that it maps. */
#ifndef AUXTAP_PLATFORM_PERF_PERF_EVENT_H
#define AUXTAP_PLATFORM_PERF_PERF_EVENT_H

#include "proto/perf/kernel_ring.h"
#include "proto/perf/perf_abi.h"

#define ANY_CPU	 (-1)
#define ANY_TASK (-1)
#define OWN_TASK 0
#define NO_GROUP (-1)

/* Returns a descriptor. */
int perf_event_open(const struct perf_attr *attr, int tid, int cpu, int group_fd);
/* The same for the tasks of a cgroup, and of those below it. */
int perf_event_open_in_cgroup(const struct perf_attr *attr, int cgroup_fd, int cpu, int group_fd);
/* Opens it alone and closes it again. Returns 0, or why it was refused. */
int perf_event_try(const struct perf_attr *attr, int tid, int cpu);
int perf_event_enable(int fd);
int perf_event_disable(int fd);
int perf_event_id(int fd, uint64_t *id);
int perf_event_set_filter(int fd, const char *filter);
int perf_event_set_output(int fd, int buffer_fd);
#define PERF_MAX_READ_GROUP 32 /* Events, in a group whose leader has PERF_FORMAT_GROUP. */

/*
 * How many records the event has lost, or 0 without PERF_FORMAT_LOST.
 * Returns -EBUSY for a pinned event that its PMU did not start.
 */
int perf_event_lost(int fd, uint64_t read_format, uint64_t *lost);

struct perf_count {
	uint64_t value, enabled_ns, running_ns;
};

#define PERF_MAX_GROUP_COUNTS 64

/*
 * Reads a counter, or all of a group by its leader. Its read_format has both times and, for a
 * group, PERF_FORMAT_GROUP. Returns -ENODEV if the kernel has broken the group up, as it does when
 * a CPU goes offline, or has stopped a pinned event.
 */
int perf_event_counts(int fd, uint64_t read_format, struct perf_count *counts, size_t count);

/* From the CPU's counter to the perf clock. mult is 0 if the kernel does not tell. */
struct time_conversion {
	uint64_t shift, mult, zero, cycles, mask;
	bool has_zero, is_short;
};

/* Start from all zeros. */
struct perf_map {
	struct perf_control_page *control;
	struct kernel_ring data, aux;
};

int perf_map_data(struct perf_map *map, int fd, size_t data_bytes);
/* Maps it writable: the kernel then stops when it is full, and never overwrites. */
int perf_map_aux(struct perf_map *map, int fd, size_t aux_bytes);
void perf_unmap(struct perf_map *map);

uint64_t perf_map_data_head(const struct perf_map *map);
uint64_t perf_map_aux_head(const struct perf_map *map);
/* Moves the tail, which gives the bytes before it back to the kernel. */
void perf_map_release_data(struct perf_map *map, uint64_t tail);
void perf_map_release_aux(struct perf_map *map, uint64_t tail);
/* Changes only the tail that the kernel sees, until the next release. */
void perf_map_show_aux_tail(struct perf_map *map, uint64_t tail);

void perf_map_time_conversion(const struct perf_map *map, struct time_conversion *conversion);

#endif
