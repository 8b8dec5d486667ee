// SPDX-License-Identifier: MIT
#include "proto/perf/perf_record.h"

#define MISC_AT	     4
#define SIZE_AT	     6
#define RECORD_ALIGN 8
#define HOST_PID     UINT32_MAX

bool perf_record_take(struct cursor *cursor, struct perf_record *record)
{
	size_t size;

	if (cursor->left < PERF_RECORD_HEADER_BYTES)
		return false;
	size = load_le16(cursor->at + SIZE_AT);
	if (size < PERF_RECORD_HEADER_BYTES || size > cursor->left)
		return false;
	record->type = load_le32(cursor->at);
	record->misc = load_le16(cursor->at + MISC_AT);
	record->whole = (struct span){ cursor->at, size };
	record->body = (struct span){ cursor->at + PERF_RECORD_HEADER_BYTES,
				      size - PERF_RECORD_HEADER_BYTES };
	cursor->at += size;
	cursor->left -= size;
	return true;
}

size_t perf_record_claimed_bytes(struct span bytes)
{
	return bytes.bytes < PERF_RECORD_HEADER_BYTES ? PERF_RECORD_HEADER_BYTES
						      : load_le16(bytes.data + SIZE_AT);
}

bool perf_task_change_read(struct span body, struct task_change *change)
{
	struct cursor cursor = cursor_over(body);

	change->pid = take_u32(&cursor);
	change->parent_pid = take_u32(&cursor);
	change->tid = take_u32(&cursor);
	change->parent_tid = take_u32(&cursor);
	change->time_ns = take_u64(&cursor);
	return !cursor.overrun;
}

struct made_code perf_made_code_take(struct cursor *body)
{
	struct made_code code = { .start = take_u64(body) };

	code.bytes = take_u32(body);
	take_u16(body); /* Its type. */
	code.flags = take_u16(body);
	return code;
}

size_t perf_record_begin(struct packer *packer, uint32_t type, uint16_t misc)
{
	size_t mark = packer->bytes;

	put_u32(packer, type);
	put_u16(packer, misc);
	put_u16(packer, 0);
	return mark;
}

void perf_record_end(struct packer *packer, size_t mark)
{
	size_t size = packer->bytes - mark;

	put_zeros(packer, ROUND_UP(size, RECORD_ALIGN) - size);
	if (!packer_full(packer))
		store_le16(packer->storage + mark + SIZE_AT, (uint16_t)(packer->bytes - mark));
}

void perf_put_string(struct packer *packer, const char *text)
{
	size_t length = strlen(text);

	put_bytes(packer, text, length);
	put_zeros(packer, ROUND_UP(length + 1, RECORD_ALIGN) - length);
}

void perf_put_made_code(struct packer *packer, const struct made_code *code, const char *name)
{
	put_u64(packer, code->start);
	put_u32(packer, code->bytes);
	put_u16(packer, PERF_KSYMBOL_TYPE_BPF);
	put_u16(packer, code->flags);
	perf_put_string(packer, name);
}

void perf_put_sample_id(struct packer *packer, uint64_t sample_type, const struct sample_id *id)
{
	if (sample_type & PERF_SAMPLE_TID) {
		put_u32(packer, id->pid);
		put_u32(packer, id->tid);
	}
	if (sample_type & PERF_SAMPLE_TIME)
		put_u64(packer, id->time_ns);
	if (sample_type & PERF_SAMPLE_ID)
		put_u64(packer, id->id);
	if (sample_type & PERF_SAMPLE_STREAM_ID)
		put_u64(packer, id->id);
	if (sample_type & PERF_SAMPLE_CPU)
		put_u64(packer, id->cpu);
	if (sample_type & PERF_SAMPLE_IDENTIFIER)
		put_u64(packer, id->id);
}

void perf_put_build_id(struct packer *packer, uint16_t cpu_mode, const struct build_id *id,
		       const char *path)
{
	size_t mark = perf_record_begin(packer, 0, cpu_mode | PERF_RECORD_MISC_BUILD_ID_SIZE);

	put_u32(packer, HOST_PID);
	put_bytes(packer, id->bytes, sizeof(id->bytes));
	put_u32(packer, id->size);
	perf_put_string(packer, path);
	perf_record_end(packer, mark);
}

struct span perf_records_take(struct cursor *cursor, size_t most_bytes)
{
	struct cursor part = { cursor->at, MIN(cursor->left, most_bytes), false };
	struct perf_record record;
	size_t bytes = 0;

	while (perf_record_take(&part, &record))
		bytes += record.whole.bytes;
	return take_span(cursor, bytes);
}
