// SPDX-License-Identifier: MIT
#include "proto/perf/data_source.h"

#include "proto/base/text.h"

/* The fields of union perf_mem_data_src. Most start with a bit for "not available". */
enum {
	OPERATION_AT = 1,
	OUTCOME_AT = 6,
	OLD_LEVEL_AT = 8,
	SNOOP_AT = 20,
	LOCK_AT = 25,
	TLB_OUTCOME_AT = 27,
	TLB_AT = 29,
	LEVEL_AT = 33,
	REMOTE_AT = 37,
	SNOOP_EXTRA_AT = 38,
	BLOCKED_AT = 41,
	HOPS_AT = 43,
	LEVEL_MASK = 0xf,
	HOPS_MASK = 7,
};

#define OUTCOMES "hit,miss,"

/* Adds the names of the bits that are set. names has one for each bit, with a comma after it. */
static void add_names(char *text, uint64_t bits, const char *names)
{
	const char *separator = " ";

	for (size_t length; *names; names += length + 1, bits >>= 1) {
		size_t used = strlen(text);

		length = strcspn(names, ",");
		if (!(bits & 1) || !length || used + 1 + length >= DATA_SOURCE_TEXT_SIZE)
			continue;
		if (used)
			text[used++] = *separator;
		text_copy(text + used, length + 1, names);
		separator = "/";
	}
}

static void add_level(char *text, uint64_t source)
{
	char level[DATA_SOURCE_TEXT_SIZE] = "";
	uint64_t number = (uint64_t)1 << (source >> LEVEL_AT & LEVEL_MASK);
	static const char numbered[] =
		",L1,L2,L3,L4,L2 MHB,memory-side cache,level 7,uncached,CXL,I/O,any cache,LFB,RAM,PMEM,";

	add_names(level, number, numbered);
	if (level[0]) {
		add_names(text, source >> REMOTE_AT, "remote,");
		add_names(text, (uint64_t)1 << (source >> HOPS_AT & HOPS_MASK),
			  ",core,node,socket,board,");
		add_names(text, number, numbered);
	} else {
		add_names(text, source >> OLD_LEVEL_AT,
			  "L1,LFB,L2,L3,RAM,remote RAM (1 hop),remote RAM (2 hops),"
			  "remote cache (1 hop),remote cache (2 hops),I/O,uncached,");
	}
	add_names(text, source >> OUTCOME_AT, OUTCOMES);
}

const char *data_source_part_name(enum data_source_part part)
{
	static const char *const names[] = { "op", "level", "snoop", "tlb", "lock", "blocked" };

	return names[part];
}

void data_source_text(uint64_t source, enum data_source_part part, char text[DATA_SOURCE_TEXT_SIZE])
{
	text[0] = '\0';
	switch (part) {
	case DATA_SOURCE_OPERATION:
		add_names(text, source >> OPERATION_AT, "load,store,prefetch,exec,");
		break;
	case DATA_SOURCE_LEVEL:
		add_level(text, source);
		break;
	case DATA_SOURCE_SNOOP:
		add_names(text, source >> SNOOP_AT, "none,hit,miss,HITM,");
		add_names(text, source >> SNOOP_EXTRA_AT, "forward,peer,");
		break;
	case DATA_SOURCE_TLB:
		add_names(text, source >> TLB_AT, "L1,L2,walker,OS,");
		add_names(text, source >> TLB_OUTCOME_AT, OUTCOMES);
		break;
	case DATA_SOURCE_LOCK:
		add_names(text, source >> LOCK_AT, "yes,");
		break;
	default:
		add_names(text, source >> BLOCKED_AT, "data,address,");
	}
}
