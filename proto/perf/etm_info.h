/* SPDX-License-Identifier: MIT */
/*
 * The words of a CoreSight AUXTRACE_INFO, in version 1, which perf 6.1 and later read. A header of
 * version, PMU type << 32 | CPUs, and snapshot is followed by a block for each CPU: its magic, its
 * number, a count, and that many parameters, of which the second is its trace id.
 */
#ifndef AUXTAP_PROTO_PERF_ETM_INFO_H
#define AUXTAP_PROTO_PERF_ETM_INFO_H

#include "proto/base/bytes.h"

#define ETM_INFO_VERSION 1
#define ETM_MAGIC_V3	 0x3030303030303030
#define ETM_MAGIC_V4	 0x4040404040404040
#define ETM_MAGIC_ETE	 0x5050505050505050

/* The trace id that old kernels use without announcing it, and that later ones prefer. */
#define ETM_USUAL_TRACE_ID(cpu) (0x10 + 2 * (uint64_t)(cpu))

/*
 * In attr.config. Newer kernels take the term "timestamp" as a level, and perf 6.12 and its
 * predecessors know only the bit. That bit is also the one in an ETMv3's control register.
 */
#define ETM_CONFIG_TIMESTAMP_LEVEL ((uint64_t)0xf << 4)
#define ETM_CONFIG_TIMESTAMP	   ((uint64_t)1 << 28)

/*
 * An ETMv3's first parameter is attr.config, which perf takes for the control register. This sets
 * the bit there.
 */
void etm_info_fix_timestamps(uint8_t *words, size_t bytes);

/* Puts in the id that the kernel announced. Words that are not in this form stay as they are. */
void etm_info_set_trace_id(uint8_t *words, size_t bytes, uint32_t cpu, uint8_t trace_id);

#endif
