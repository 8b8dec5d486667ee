/* SPDX-License-Identifier: MIT */
/* Names for a memory sample's data_src. Each is empty where the PMU says nothing. */
#ifndef AUXTAP_PROTO_PERF_DATA_SOURCE_H
#define AUXTAP_PROTO_PERF_DATA_SOURCE_H

#include "proto/base/bytes.h"

#define DATA_SOURCE_TEXT_SIZE 48

enum data_source_part {
	DATA_SOURCE_OPERATION, /* "load" */
	DATA_SOURCE_LEVEL,     /* "L1 hit", "remote RAM hit" */
	DATA_SOURCE_SNOOP,
	DATA_SOURCE_TLB,
	DATA_SOURCE_LOCK,
	DATA_SOURCE_BLOCKED,
	DATA_SOURCE_PARTS,
};

/* One word, for a key or a heading. */
const char *data_source_part_name(enum data_source_part part);
void data_source_text(uint64_t source, enum data_source_part part,
		      char text[DATA_SOURCE_TEXT_SIZE]);

#endif
