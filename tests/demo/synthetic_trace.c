// SPDX-License-Identifier: MIT
/* Writes to stdout a perf.data with a synthetic 8DW hisi_ptt trace: two drives moving pages. */
#include <linux/perf_event.h>
#include <stdio.h>

#include "proto/bytes.h"

#define PMU_NAME   "hisi_ptt0_2"
#define PMU_TYPE   42
#define PMU_CONFIG 0x103280005 /* filter=0x80005,direction=2,type=3,format=1 */

#define BLOCKS	    4
#define BLOCK_BYTES (4 * MIB) /* The driver delivers this much at a time. */

#define ENTRY_MARKER 0xffffffff
#define TLP_READ     0x20000000
#define TLP_WRITE    0x60000000
#define ALL_BYTES    0xff
#define READ_BYTES   512
#define WRITE_BYTES  256
#define PAGE_BYTES   4096
#define MEMORY_BASE  0x2080000000
#define MEMORY_PAGES 65536
#define MAX_IDLE     256

#define FILE_HEADER_BYTES   104
#define ATTR_BYTES	    PERF_ATTR_SIZE_VER7
#define SECTION_BYTES	    16
#define RECORD_INFO	    70
#define RECORD_INFO_BYTES   24
#define RECORD_TRACE	    71
#define RECORD_TRACE_BYTES  48
#define KIND_HISI_PTT	    6
#define FEATURE_PMU_MAPPING 16

#define IDS_AT	   FILE_HEADER_BYTES
#define ATTR_AT	   (IDS_AT + sizeof(uint64_t))
#define DATA_AT	   (ATTR_AT + ATTR_BYTES + SECTION_BYTES)
#define DATA_BYTES (RECORD_INFO_BYTES + BLOCKS * (RECORD_TRACE_BYTES + BLOCK_BYTES))

struct drive {
	uint16_t requester;
	uint8_t tag;
	bool writing;
	uint64_t address;
};

/* Marsaglia's xorshift: every run gives the same trace. */
static uint32_t random_below(uint32_t limit)
{
	static uint32_t state = 1;

	state ^= state << 13;
	state ^= state >> 17;
	state ^= state << 5;
	return state % limit;
}

static void put_entry(struct packer *out, struct drive *drive)
{
	uint32_t ticks = 2 + random_below(2);

	if (drive->address % PAGE_BYTES == 0) {
		drive->address = MEMORY_BASE + (uint64_t)random_below(MEMORY_PAGES) * PAGE_BYTES;
		drive->writing = random_below(3);
		ticks += random_below(MAX_IDLE);
	}

	uint32_t bytes = drive->writing ? WRITE_BYTES : READ_BYTES;
	uint32_t tag = drive->writing ? 0 : drive->tag++;

	put_u32(out, ENTRY_MARKER);
	put_u32(out, 0);
	put_u32(out, (drive->writing ? TLP_WRITE : TLP_READ) | bytes / 4);
	put_u32(out, (uint32_t)drive->requester << 16 | tag << 8 | ALL_BYTES);
	put_u32(out, (uint32_t)(drive->address >> 32));
	put_u32(out, (uint32_t)drive->address);
	put_u32(out, 0);
	put_u32(out, ticks);
	drive->address += bytes;
}

static void put_section(struct packer *out, uint64_t offset, uint64_t bytes)
{
	put_u64(out, offset);
	put_u64(out, bytes);
}

static void put_record_header(struct packer *out, uint32_t type, uint16_t bytes)
{
	put_u32(out, type);
	put_u16(out, 0);
	put_u16(out, bytes);
}

static void put_opening(struct packer *out)
{
	const struct perf_event_attr attr = {
		.type = PMU_TYPE,
		.size = ATTR_BYTES,
		.config = PMU_CONFIG,
		.sample_period = 1,
		.sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TID | PERF_SAMPLE_TIME,
	};

	put_bytes(out, "PERFILE2", sizeof(uint64_t));
	put_u64(out, FILE_HEADER_BYTES);
	put_u64(out, ATTR_BYTES + SECTION_BYTES);
	put_section(out, ATTR_AT, ATTR_BYTES + SECTION_BYTES);
	put_section(out, DATA_AT, DATA_BYTES);
	put_section(out, 0, 0);
	put_u64(out, 1 << FEATURE_PMU_MAPPING);
	put_zeros(out, FILE_HEADER_BYTES - out->bytes);

	put_u64(out, 1); /* The event's id. */
	put_bytes(out, &attr, MIN(sizeof(attr), ATTR_BYTES));
	put_zeros(out, ATTR_AT + ATTR_BYTES - out->bytes);
	put_section(out, IDS_AT, sizeof(uint64_t));

	put_record_header(out, RECORD_INFO, RECORD_INFO_BYTES);
	put_u64(out, KIND_HISI_PTT);
	put_u64(out, PMU_TYPE);
}

static void put_block(struct packer *out, uint64_t offset)
{
	static struct drive drives[] = { { .requester = 0x0100 }, { .requester = 0x0200 } };
	struct drive *drive = drives;

	put_record_header(out, RECORD_TRACE, RECORD_TRACE_BYTES);
	put_u64(out, BLOCK_BYTES);
	put_u64(out, offset);
	put_u64(out, 0);	  /* reference */
	put_u32(out, 0);	  /* ring */
	put_u32(out, UINT32_MAX); /* no thread */
	put_u64(out, 0);	  /* CPU */

	for (size_t end = out->bytes + BLOCK_BYTES; out->bytes < end;) {
		if (random_below(4) == 0)
			drive = &drives[random_below(ARRAY_SIZE(drives))];
		put_entry(out, drive);
	}
}

static void put_pmu_mapping(struct packer *out)
{
	put_u32(out, 1);
	put_u32(out, PMU_TYPE);
	put_text(out, PMU_NAME);
}

int main(void)
{
	static uint8_t file[DATA_AT + DATA_BYTES + KIB];
	struct packer out = packer_over(file, sizeof(file));
	struct packer measure = packer_over(NULL, 0);

	put_opening(&out);
	for (uint64_t block = 0; block < BLOCKS; block++)
		put_block(&out, block * BLOCK_BYTES);
	put_pmu_mapping(&measure);
	put_section(&out, out.bytes + SECTION_BYTES, measure.bytes);
	put_pmu_mapping(&out);

	if (fwrite(file, out.bytes, 1, stdout) == 1 && fflush(stdout) == 0)
		return 0;
	perror("synthetic_trace: cannot write the trace");
	return 1;
}
