/* SPDX-License-Identifier: MIT */
/* What a hisi_ptt event was told to record: the terms of its attr.config. */
#ifndef AUXTAP_PROTO_PCIE_PTT_CONFIG_H
#define AUXTAP_PROTO_PCIE_PTT_CONFIG_H

#include "proto/base/bytes.h"

enum ptt_type {
	PTT_POSTED = 1,
	PTT_NON_POSTED = 2,
	PTT_COMPLETION = 4,
	PTT_ALL_TYPES = 7,
};

enum ptt_format {
	PTT_FORMAT_4DW,
	PTT_FORMAT_8DW,
};

/* These are the meanings in 4DW. 8DW lacks the first value, and its last two are inbound only. */
enum ptt_direction {
	PTT_INBOUND,
	PTT_OUTBOUND,
	/* Both directions, but inbound leaves out the completions of the CPU's reads. */
	PTT_BOTH,
	PTT_BOTH_CPU_READS, /* Both directions, but inbound has only those completions. */
	PTT_8DW_INBOUND = PTT_BOTH,
};

struct ptt_config {
	uint8_t direction, types, format;
};

/* The bit positions are fixed here, because a reader does not have the node's sysfs to ask. */
static inline struct ptt_config ptt_config_from(uint64_t config)
{
	return (struct ptt_config){ .direction = config >> 20 & 0xf,
				    .types = config >> 24 & 0xff,
				    .format = config >> 32 & 0xf };
}

#endif
