// SPDX-License-Identifier: MIT
#include "agent/desk/export/perf/perf_log.h"

#include "proto/base/text.h"
#include "proto/perf/tracing_formats.h"

#define SYSTEM		   "auxtap"
#define TEXT_AT		   24
#define DATA_LOC_SHIFT	   16
#define RAW_ALIGN	   8
#define FIXED_HEADER_BYTES (sizeof(fixed_header) - 1)
#define NO_DATA_SOURCE	   0x5080021 /* Each field of this data source says "not available". */
#define BLANK_SIZE	   512

_Static_assert(LOG_TRACEPOINT_ID == 65535, "the format spells it out");

static const char format[] =
	"name: " LOG_EVENT_NAME "\nID: 65535\nformat:\n"
	"\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n"
	"\tfield:unsigned char common_flags;\toffset:2;\tsize:1;\tsigned:0;\n"
	"\tfield:unsigned char common_preempt_count;\toffset:3;\tsize:1;\tsigned:0;\n"
	"\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n\n"
	"\tfield:u64 number;\toffset:8;\tsize:8;\tsigned:0;\n"
	"\tfield:u16 facility;\toffset:16;\tsize:2;\tsigned:0;\n"
	"\tfield:u16 level;\toffset:18;\tsize:2;\tsigned:0;\n"
	"\tfield:__data_loc char[] text;\toffset:20;\tsize:4;\tsigned:0;\n\n"
	"print fmt: \"<%u> %s\", REC->level, __get_str(text)\n";

/* Magic, version, little-endian, a long of 8 bytes and a page of 4096. */
static const char fixed_header[] = "\027\010\104tracing0.6\0\0\010\0\020\0\0";
/* perf insists on the layout of ftrace's pages, though no sample has it. */
static const char page_format[] = "\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;\n"
				  "\tfield: local_t commit;\toffset:8;\tsize:8;\tsigned:1;\n"
				  "\tfield: char data;\toffset:16;\tsize:4080;\tsigned:1;\n";

static void put_blob(struct packer *packer, const char *text)
{
	put_u64(packer, strlen(text));
	put_bytes(packer, text, strlen(text));
}

/* Tracing data with no format in it. */
static struct span blank(uint8_t storage[BLANK_SIZE])
{
	struct packer packer = packer_over(storage, BLANK_SIZE);

	put_bytes(&packer, fixed_header, FIXED_HEADER_BYTES);
	put_bytes(&packer, "header_page", sizeof("header_page"));
	put_blob(&packer, page_format);
	put_bytes(&packer, "header_event", sizeof("header_event"));
	put_blob(&packer, "\n");
	/* No ftrace formats, systems, kallsyms or printk formats, and no command lines. */
	put_zeros(&packer, 4 * sizeof(uint32_t) + sizeof(uint64_t));
	return packer_span(&packer);
}

void perf_log_put_tracing_data(struct packer *packer, const void *context)
{
	struct span data = *(const struct span *)context;
	uint8_t storage[BLANK_SIZE];
	struct cursor cursor;

	if (!data.bytes)
		data = blank(storage);
	cursor = cursor_over(data);
	tracing_formats_skip_to_systems(&cursor);
	put_bytes(packer, data.data, data.bytes - cursor.left);
	put_u32(packer, take_u32(&cursor) + 1);
	put_bytes(packer, SYSTEM, sizeof(SYSTEM));
	put_u32(packer, 1);
	put_blob(packer, format);
	put_bytes(packer, cursor.at, cursor.left);
}

static void put_if(struct packer *packer, uint64_t wanted, uint64_t value)
{
	if (wanted)
		put_u64(packer, value);
}

/* The kernel does not say which task or CPU wrote a line. */
void perf_log_put_sample(struct packer *packer, const struct log_line *line, uint64_t fields)
{
	size_t mark = perf_record_begin(packer, PERF_RECORD_SAMPLE, PERF_RECORD_MISC_KERNEL);
	struct packer measure = packer_over(NULL, 0);
	uint32_t text_size, raw_bytes;

	put_printable(&measure, line->text);
	text_size = (uint32_t)measure.bytes + 1;
	raw_bytes = (uint32_t)(ROUND_UP(sizeof(uint32_t) + TEXT_AT + text_size, RAW_ALIGN) -
			       sizeof(uint32_t));
	put_u64(packer, LOG_EVENT_ID);
	put_u64(packer, 0);	     /* IP. */
	put_u64(packer, UINT64_MAX); /* pid and tid. */
	put_u64(packer, line->time_ns);
	put_if(packer, fields & PERF_SAMPLE_ADDR, 0);
	put_u64(packer, UINT32_MAX); /* CPU. */
	put_if(packer, fields & PERF_SAMPLE_PERIOD, 1);
	put_if(packer, fields & PERF_SAMPLE_CALLCHAIN, 0);
	put_u32(packer, raw_bytes);
	put_u32(packer, LOG_TRACEPOINT_ID);
	put_u32(packer, UINT32_MAX);
	put_u64(packer, line->number);
	put_u16(packer, line->priority / LOG_LEVELS);
	put_u16(packer, line->priority % LOG_LEVELS);
	put_u32(packer, text_size << DATA_LOC_SHIFT | TEXT_AT);
	put_printable(packer, line->text);
	put_zeros(packer, raw_bytes - TEXT_AT - measure.bytes);
	put_if(packer, fields & (PERF_SAMPLE_WEIGHT | PERF_SAMPLE_WEIGHT_STRUCT), 0);
	put_if(packer, fields & PERF_SAMPLE_DATA_SRC, NO_DATA_SOURCE);
	put_if(packer, fields & PERF_SAMPLE_TRANSACTION, 0);
	perf_record_end(packer, mark);
}
