// SPDX-License-Identifier: MIT
#include "proto/perf/perf_file.h"

#include <errno.h>

#define SIMPLEPERF_RECORD_TRACING_DATA 32777

#define MAP_PLACE_BYTES	   32 /* pid, tid, address, length and file offset. */
#define MAGIC_BYTES	   (sizeof(PERF_FILE_MAGIC) - 1)
#define FILTERS_MARK	   "AXFILTER"
#define FILTERS_MARK_BYTES (sizeof(FILTERS_MARK) - 1)

int perf_file_header_decode(struct perf_file_header *header, struct span bytes)
{
	struct cursor cursor = cursor_over(bytes);
	struct span magic = take_span(&cursor, MAGIC_BYTES);
	uint64_t header_bytes = take_u64(&cursor);

	*header = (struct perf_file_header){ .pipe = header_bytes == PERF_PIPE_HEADER_BYTES };
	if (cursor.overrun)
		return -ENODATA;
	if (memcmp(magic.data, PERF_FILE_MAGIC, MAGIC_BYTES) != 0)
		return -EBADMSG;
	if (header->pipe)
		return 0;
	if (header_bytes < PERF_FILE_HEADER_BYTES)
		return -EBADMSG;
	header->attr_entry_bytes = take_u64(&cursor);
	header->attrs = perf_extent_take(&cursor);
	header->data = perf_extent_take(&cursor);
	perf_extent_take(&cursor);
	for (size_t i = 0; i < sizeof(header->features); i++)
		header->features[i] = take_u8(&cursor);
	if (cursor.overrun)
		return -ENODATA;
	if (header->attr_entry_bytes < PERF_ATTR_SIZE_FIRST + PERF_EXTENT_BYTES ||
	    header->attrs.bytes % header->attr_entry_bytes ||
	    header->data.offset < PERF_FILE_HEADER_BYTES ||
	    !perf_extent_within(header->data, INT64_MAX))
		return -EBADMSG;
	return 0;
}

static void perf_extent_put(struct packer *packer, struct perf_extent extent)
{
	put_u64(packer, extent.offset);
	put_u64(packer, extent.bytes);
}

void perf_file_header_put(struct packer *packer, const struct perf_file_header *header)
{
	put_bytes(packer, PERF_FILE_MAGIC, MAGIC_BYTES);
	put_u64(packer, header->pipe ? PERF_PIPE_HEADER_BYTES : PERF_FILE_HEADER_BYTES);
	if (header->pipe)
		return;
	put_u64(packer, header->attr_entry_bytes);
	perf_extent_put(packer, header->attrs);
	perf_extent_put(packer, header->data);
	put_zeros(packer, PERF_EXTENT_BYTES);
	put_bytes(packer, header->features, sizeof(header->features));
}

bool perf_file_has_feature(const struct perf_file_header *header, uint32_t bit)
{
	return header->features[bit / 8] >> bit % 8 & 1;
}

void perf_file_set_feature(struct perf_file_header *header, uint32_t bit)
{
	header->features[bit / 8] |= (uint8_t)(1 << bit % 8);
}

struct perf_extent perf_extent_take(struct cursor *cursor)
{
	struct perf_extent extent;

	extent.offset = take_u64(cursor);
	extent.bytes = take_u64(cursor);
	return extent;
}

bool perf_extent_within(struct perf_extent extent, uint64_t file_bytes)
{
	return extent.offset <= file_bytes && extent.bytes <= file_bytes - extent.offset;
}

struct perf_attr perf_attr_from(struct span attr)
{
	struct perf_attr whole = { 0 };

	if (attr.bytes)
		memcpy(&whole, attr.data, MIN(attr.bytes, sizeof(whole)));
	return whole;
}

void perf_attr_put_portable(struct packer *packer, struct span attr)
{
	struct perf_attr portable = perf_attr_from(attr);

	portable.size = PERF_ATTR_SIZE_PORTABLE;
	put_bytes(packer, &portable, PERF_ATTR_SIZE_PORTABLE);
}

int perf_attr_record_split(struct span body, struct span *attr, struct span *ids)
{
	struct cursor cursor = cursor_over(body);
	uint32_t size = perf_attr_from(body).size;

	*attr = take_span(&cursor, size ? size : PERF_ATTR_SIZE_FIRST);
	*ids = take_span(&cursor, cursor.left - cursor.left % sizeof(uint64_t));
	return attr->bytes < PERF_ATTR_SIZE_FIRST ? -EBADMSG : 0;
}

int perf_auxtrace_decode(struct span body, struct aux_place *place, uint64_t *payload_bytes)
{
	struct cursor cursor = cursor_over(body);

	*payload_bytes = take_u64(&cursor);
	place->offset = take_u64(&cursor);
	place->reference = take_u64(&cursor);
	place->queue = take_u32(&cursor);
	place->tid = take_u32(&cursor);
	place->cpu = take_u32(&cursor);
	return cursor.overrun ? -EBADMSG : 0;
}

void perf_auxtrace_put(struct packer *packer, const struct aux_place *place, uint64_t payload_bytes)
{
	size_t mark = perf_record_begin(packer, PERF_RECORD_AUXTRACE, 0);

	put_u64(packer, payload_bytes);
	put_u64(packer, place->offset);
	put_u64(packer, place->reference);
	put_u32(packer, place->queue);
	put_u32(packer, place->tid);
	put_u32(packer, place->cpu);
	perf_record_end(packer, mark);
}

uint32_t perf_auxtrace_info_kind(struct span body)
{
	struct cursor cursor = cursor_over(body);

	return take_u32(&cursor);
}

uint32_t perf_auxtrace_info_pmu(struct span body)
{
	struct cursor cursor = cursor_over(body);
	uint32_t kind = (uint32_t)take_u64(&cursor);
	uint64_t first = take_u64(&cursor), second = take_u64(&cursor);

	if (kind == TRACE_CS_ETM)
		return (uint32_t)(second >> 32);
	/* The old SPE layout ends here. The new one has a version and a length before the type. */
	if (kind == TRACE_ARM_SPE && cursor.left)
		return (uint32_t)take_u64(&cursor);
	return (uint32_t)first;
}

const char *perf_map_build_id(const struct perf_record *record, struct build_id *id)
{
	struct cursor cursor = cursor_over(record->body);
	struct span bytes;

	take_span(&cursor, MAP_PLACE_BYTES);
	*id = (struct build_id){ .size = (uint8_t)take_u32(&cursor) };
	bytes = take_span(&cursor, PERF_BUILD_ID_BYTES);
	take_u64(&cursor); /* Protection and flags. */
	if (!(record->misc & PERF_RECORD_MISC_MMAP_BUILD_ID) || !id->size ||
	    id->size > bytes.bytes || !cursor.left || !memchr(cursor.at, '\0', cursor.left))
		return NULL;
	memcpy(id->bytes, bytes.data, id->size);
	return (const char *)cursor.at;
}

bool perf_pmu_name(struct span mappings, uint32_t type, char *name, size_t name_size)
{
	struct cursor cursor = cursor_over(mappings);
	uint32_t count = take_u32(&cursor);

	for (uint32_t i = 0; i < MIN(count, PERF_MAX_PMU_MAPPINGS) && !cursor.overrun; i++) {
		if (take_u32(&cursor) == type) {
			take_text(&cursor, name, name_size);
			return name[0];
		}
		take_span(&cursor, take_u32(&cursor));
	}
	return false;
}

void perf_command_line_put(struct packer *packer, struct span words, struct span filters,
			   struct span slice)
{
	const char *word = (const char *)words.data;
	uint32_t count = 0;

	for (size_t i = 0; i < words.bytes; i++)
		count += !words.data[i];
	put_u32(packer, count);
	for (; count; count--, word += strlen(word) + 1)
		put_text(packer, word);
	put_bytes(packer, FILTERS_MARK, FILTERS_MARK_BYTES);
	put_u32(packer, (uint32_t)filters.bytes);
	put_bytes(packer, filters.data, filters.bytes);
	put_bytes(packer, slice.data, slice.bytes);
}

struct span perf_command_line_filters(struct span feature)
{
	struct cursor cursor = cursor_over(feature);
	struct span mark, filters;

	for (uint32_t count = take_u32(&cursor); count && !cursor.overrun; count--)
		take_span(&cursor, take_u32(&cursor));
	mark = take_span(&cursor, FILTERS_MARK_BYTES);
	filters = take_span(&cursor, take_u32(&cursor));
	if (cursor.overrun || memcmp(mark.data, FILTERS_MARK, FILTERS_MARK_BYTES) != 0)
		return (struct span){ 0 };
	return filters;
}

struct span perf_command_line_slice(struct span feature)
{
	struct span filters = perf_command_line_filters(feature);
	struct cursor cursor = cursor_over(feature);

	if (!filters.data)
		return filters;
	take_span(&cursor, (size_t)(filters.data - feature.data) + filters.bytes);
	return take_span(&cursor, cursor.left);
}

struct perf_event_names perf_event_names_over(struct span feature)
{
	struct perf_event_names names = { .cursor = cursor_over(feature) };

	take_u32(&names.cursor);
	names.attr_bytes = take_u32(&names.cursor);
	return names;
}

void perf_event_names_take(struct perf_event_names *names, char *name, size_t name_size)
{
	uint64_t ids;

	take_span(&names->cursor, names->attr_bytes);
	ids = take_u32(&names->cursor);
	take_text(&names->cursor, name, name_size);
	take_span(&names->cursor, ids * sizeof(uint64_t));
}

struct span perf_inline_tracing_data(const struct perf_record *record)
{
	struct cursor body = cursor_over(record->body);
	uint32_t bytes = take_u32(&body);

	/* perf's own record may have four bytes of padding. */
	if ((record->type != PERF_RECORD_HEADER_TRACING_DATA &&
	     record->type != SIMPLEPERF_RECORD_TRACING_DATA) ||
	    bytes <= sizeof(uint32_t) || bytes > body.left)
		return (struct span){ NULL, 0 };
	return take_span(&body, bytes);
}
