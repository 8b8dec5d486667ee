/* SPDX-License-Identifier: MIT */
/* Synthetic hisi_ptt entries: long DMA runs among scattered requests, from many requesters. */
#ifndef AUXTAP_TESTS_UNIT_PTT_TRAFFIC_H
#define AUXTAP_TESTS_UNIT_PTT_TRAFFIC_H

#include "proto/base/bytes.h"

#define TRAFFIC_MAX_REQUESTERS 1024

struct traffic {
	bool wide; /* 8DW, where every other requester has PASID prefixes. */
	bool running_clock;
	bool completions;
	uint32_t requesters;
	uint64_t seed;
};

/* The last entry may be cut short. */
void fill_traffic(struct traffic traffic, uint8_t *out, size_t bytes);

#endif
