// SPDX-License-Identifier: MIT
#include "agent/desk/export/perf/perf_output.h"

#include <errno.h>
#include <stdlib.h>

#include "agent/desk/export/perf/perf_attrs.h"
#include "proto/codec/trace_kind.h"
#include "proto/perf/etm_info.h"

/* A live record ends with the CPU, its padding and the identifier, so the CPU is this far back. */
#define CPU_FROM_END 16

#define INDEX_MEMORY_BYTES ((size_t)256 << 10)
#define ATTR_ENTRY_BYTES   (PERF_ATTR_SIZE_PORTABLE + PERF_EXTENT_BYTES)
/* In a pipe, this bit ends the features, and perf 6.1 to 6.12 fail on a higher one. */
#define PIPE_FEATURES_END 32
#define TIME_CONV_BYTES	  56

static void write_u64(struct writer *out, uint64_t value)
{
	write_bytes(out, &value, sizeof(value));
}

static void write_span(struct writer *out, struct span span)
{
	write_bytes(out, span.data, span.bytes);
}

static size_t padding(uint64_t bytes)
{
	return (size_t)(ROUND_UP(bytes, PERF_FILE_ALIGN) - bytes);
}

void perf_output_zeros(struct perf_output *output, size_t count)
{
	while (count--)
		write_bytes(&output->file.writer, "", 1);
}

/* Returns false, and writes nothing, if no record can hold that much. */
static bool write_record(struct perf_output *output, uint32_t type, uint16_t misc, struct span head,
			 struct span rest)
{
	uint8_t storage[PERF_RECORD_MAX_BYTES];
	struct packer packer = packer_over(storage, sizeof(storage));
	size_t mark = perf_record_begin(&packer, type, misc);

	put_bytes(&packer, head.data, head.bytes);
	put_bytes(&packer, rest.data, rest.bytes);
	perf_record_end(&packer, mark);
	write_span(&output->file.writer, packer_span(&packer));
	return !packer_full(&packer);
}

static struct span portable_attr(const struct perf_features *features,
				 const struct event_entry *event,
				 uint8_t storage[PERF_ATTR_SIZE_PORTABLE])
{
	struct packer packer = packer_over(storage, PERF_ATTR_SIZE_PORTABLE);

	perf_put_event_attr(&packer, features->capture, event, features->shared_fields);
	return packer_span(&packer);
}

static struct span encoded_header(const struct perf_output *output,
				  uint8_t storage[PERF_FILE_HEADER_BYTES])
{
	struct packer packer = packer_over(storage, PERF_FILE_HEADER_BYTES);

	perf_file_header_put(&packer, &output->header);
	return packer_span(&packer);
}

/* The data's size stays 0, which marks the file as unfinished, until the very end. */
static void begin_file(struct perf_output *output, const struct perf_features *features)
{
	const struct event_table *table = &features->capture->events;
	struct perf_file_header *header = &output->header;
	struct writer *out = &output->file.writer;
	uint64_t ids_at = PERF_FILE_HEADER_BYTES;
	uint8_t storage[ATTR_ENTRY_BYTES];

	header->attr_entry_bytes = ATTR_ENTRY_BYTES;
	header->attrs.offset = ids_at + table->id_count * sizeof(uint64_t);
	header->attrs.bytes = table->event_count * ATTR_ENTRY_BYTES;
	header->data.offset = header->attrs.offset + header->attrs.bytes;
	write_span(out, encoded_header(output, storage));
	for (size_t i = 0; i < table->event_count; i++)
		write_span(out, table->events[i].ids);
	for (size_t i = 0; i < table->event_count; i++) {
		write_span(out, portable_attr(features, &table->events[i], storage));
		write_u64(out, ids_at);
		write_u64(out, table->events[i].ids.bytes);
		ids_at += table->events[i].ids.bytes;
	}
}

static bool suits_a_pipe(const struct capture *capture, uint64_t bit)
{
	/*
	 * perf infers this feature's version from its length, and in a pipe gets that wrong for an
	 * older version, which a replay may have.
	 */
	if (bit == PERF_FEATURE_CPU_TOPOLOGY)
		return capture->identity.origin == ORIGIN_LIVE;
	return bit != PERF_FEATURE_AUXTRACE;
}

static void write_pipe_features(struct perf_output *output, const struct perf_features *features)
{
	for (uint64_t bit = PERF_FEATURE_HOSTNAME; bit <= PIPE_FEATURES_END; bit++) {
		struct span key = { (const uint8_t *)&bit, sizeof(bit) };
		struct span feature = perf_feature(features, (uint32_t)bit);

		if (bit == PIPE_FEATURES_END)
			feature.bytes = 0;
		else if (!feature.bytes || !suits_a_pipe(features->capture, bit))
			continue;
		if (!write_record(output, PERF_RECORD_HEADER_FEATURE, 0, key, feature) &&
		    (bit == PERF_FEATURE_EVENT_DESC || bit == PERF_FEATURE_CMDLINE))
			say("the %s of this many events do not fit in a pipe; a file keeps them",
			    bit == PERF_FEATURE_CMDLINE ? "filters" : "names");
	}
}

/* In a pipe, the tracing data and the build ids have record types of their own. */
static void write_pipe_tables(struct perf_output *output, const struct perf_features *features)
{
	struct span tracing = perf_feature(features, PERF_FEATURE_TRACING_DATA), none = { 0 };
	struct cursor build_ids = cursor_over(perf_feature(features, PERF_FEATURE_BUILD_ID));
	uint64_t padded = tracing.bytes + padding(tracing.bytes);
	struct perf_record entry;

	if (tracing.bytes) {
		write_record(output, PERF_RECORD_HEADER_TRACING_DATA, 0,
			     (struct span){ (const uint8_t *)&padded, sizeof(padded) }, none);
		write_span(&output->file.writer, tracing);
		perf_output_zeros(output, padding(tracing.bytes));
	}
	while (perf_record_take(&build_ids, &entry))
		write_record(output, PERF_RECORD_HEADER_BUILD_ID, entry.misc, entry.body, none);
}

static enum status begin_pipe(struct perf_output *output, const struct perf_features *features)
{
	const struct event_table *table = &features->capture->events;
	uint8_t storage[ATTR_ENTRY_BYTES];

	output->header.pipe = true;
	write_span(&output->file.writer, encoded_header(output, storage));
	for (size_t i = 0; i < table->event_count; i++) {
		const struct event_entry *event = &table->events[i];

		if (!write_record(output, PERF_RECORD_HEADER_ATTR, 0,
				  portable_attr(features, event, storage), event->ids))
			return fail(
				"%s has %zu ids, more than perf takes in a pipe: name a file with -o",
				event->name, event->ids.bytes / sizeof(uint64_t));
	}
	write_pipe_features(output, features);
	write_pipe_tables(output, features);
	return STATUS_OK;
}

static bool holds_time_conversion(struct span records)
{
	struct cursor cursor = cursor_over(records);
	struct perf_record record;

	while (perf_record_take(&cursor, &record))
		if (record.type == PERF_RECORD_TIME_CONV)
			return true;
	return false;
}

/* Without a TIME_CONV record, perf divides by zero as it decodes SPE. */
static void supply_time_conversion(struct perf_output *output)
{
	static const uint8_t shift_0_mult_1[TIME_CONV_BYTES - PERF_RECORD_HEADER_BYTES] = {
		[sizeof(uint64_t)] = 1
	};

	write_record(output, PERF_RECORD_TIME_CONV, 0,
		     (struct span){ shift_0_mult_1, sizeof(shift_0_mult_1) }, (struct span){ 0 });
}

static void write_kind_prelude(struct perf_output *output, struct span records, bool live)
{
	struct writer *out = &output->file.writer;
	struct cursor cursor = cursor_over(records);
	struct perf_record record;

	while (perf_record_take(&cursor, &record)) {
		struct cursor words = cursor_over(record.body);

		if (record.type != PERF_RECORD_AUXTRACE_INFO || take_u64(&words) != TRACE_CS_ETM ||
		    !words.left || output->etm_info) {
			write_span(out, record.whole);
			continue;
		}
		output->etm_info = malloc(words.left);
		if (!output->etm_info) {
			out->error = -ENOMEM;
			return;
		}
		memcpy(output->etm_info, words.at, words.left);
		output->etm_info_bytes = words.left;
		if (live)
			etm_info_fix_timestamps(output->etm_info, words.left);
		write_bytes(out, record.whole.data, record.whole.bytes - words.left);
		output->etm_info_at = out->position;
		write_bytes(out, output->etm_info, words.left);
	}
}

void perf_output_notice(struct perf_output *output, struct span records)
{
	struct cursor cursor = cursor_over(records);
	struct perf_record record;

	while (output->etm_info && perf_record_take(&cursor, &record))
		if (record.type == PERF_RECORD_AUX_OUTPUT_HW_ID && record.body.bytes > CPU_FROM_END)
			etm_info_set_trace_id(
				output->etm_info, output->etm_info_bytes,
				load_le32(record.body.data + record.body.bytes - CPU_FROM_END),
				record.body.data[0]);
}

static void write_prelude(struct perf_output *output, const struct capture *capture)
{
	const struct description *description = &capture->description;
	struct span common = description_find(description, SECTION_PERF_PRELUDE, TRACE_NONE);
	struct span spe = description_find(description, SECTION_PERF_PRELUDE, TRACE_ARM_SPE);

	if (spe.data && !holds_time_conversion(common) && !holds_time_conversion(spe))
		supply_time_conversion(output);
	write_span(&output->file.writer, common);
	for (size_t i = 0; i < description->count; i++) {
		uint32_t key = description->sections[i].key;

		if (description->sections[i].kind == SECTION_PERF_PRELUDE && key != TRACE_NONE &&
		    perf_output_takes(output, key))
			write_kind_prelude(output,
					   description_find(description, SECTION_PERF_PRELUDE, key),
					   capture->identity.origin == ORIGIN_LIVE);
	}
}

enum status perf_output_open(struct perf_output *output, const char *path, unsigned int flags,
			     uint32_t kind)
{
	int error = path_format(output->path, "%s%s%s", path, kind ? "." : "",
				kind ? trace_kind(kind)->name : "");

	output->header = (struct perf_file_header){ 0 };
	output->index = (struct spill_buffer){ .memory_bytes = INDEX_MEMORY_BYTES };
	output->kind = kind;
	output->file = (struct output_file){ .writer.fd = -1 };
	if (error)
		return fail("cannot create %s: %s", path, error_text(error));
	return output_file_open(&output->file, output->path, flags);
}

bool perf_output_takes(const struct perf_output *output, uint32_t kind)
{
	return output->kind == TRACE_NONE || output->kind == kind;
}

enum status perf_output_begin(struct perf_output *output, const struct perf_features *features)
{
	if (output->file.seekable)
		begin_file(output, features);
	else if (begin_pipe(output, features))
		return STATUS_FAILED;
	write_prelude(output, features->capture);
	return STATUS_OK;
}

void perf_output_auxtrace(struct perf_output *output, const struct aux_place *place,
			  uint64_t payload_bytes)
{
	struct writer *out = &output->file.writer;
	uint8_t storage[PERF_AUXTRACE_BYTES];
	struct packer packer = packer_over(storage, sizeof(storage));

	if (!output->header.pipe)
		spill_append(&output->index, &out->position, sizeof(out->position));
	perf_auxtrace_put(&packer, place, payload_bytes);
	write_span(out, packer_span(&packer));
}

static void write_index(struct perf_output *output)
{
	struct writer *out = &output->file.writer;
	uint64_t offset;

	write_u64(out, output->index.bytes / sizeof(offset));
	for (uint64_t at = 0; at < output->index.bytes; at += sizeof(offset)) {
		spill_read_at(&output->index, at, &offset, sizeof(offset));
		write_u64(out, offset);
		write_u64(out, PERF_AUXTRACE_BYTES);
	}
}

static void write_file_features(struct perf_output *output, const struct perf_features *features)
{
	uint64_t index_bytes =
		sizeof(uint64_t) + output->index.bytes / sizeof(uint64_t) * PERF_EXTENT_BYTES;
	struct writer *out = &output->file.writer;
	uint32_t bits[PERF_FEATURES];
	size_t count = 0;
	uint64_t at;

	for (uint32_t bit = 0; bit < PERF_FEATURES; bit++) {
		if (bit == PERF_FEATURE_AUXTRACE ? !output->index.bytes
						 : !perf_feature(features, bit).data)
			continue;
		perf_file_set_feature(&output->header, bit);
		bits[count++] = bit;
	}
	at = out->position + count * PERF_EXTENT_BYTES;
	for (size_t i = 0; i < count; i++) {
		uint64_t bytes = bits[i] == PERF_FEATURE_AUXTRACE
					 ? index_bytes
					 : perf_feature(features, bits[i]).bytes;

		write_u64(out, at);
		write_u64(out, bytes);
		at += bytes;
	}
	for (size_t i = 0; i < count; i++) {
		if (bits[i] == PERF_FEATURE_AUXTRACE)
			write_index(output);
		else
			write_span(out, perf_feature(features, bits[i]));
	}
}

static void finish_file(struct perf_output *output, const struct perf_features *features)
{
	struct writer *out = &output->file.writer;
	uint8_t storage[PERF_FILE_HEADER_BYTES];
	struct span header;

	/* perf takes a file with no data for an unfinished one. */
	if (out->position == output->header.data.offset)
		perf_output_end_round(output);
	output->header.data.bytes = out->position - output->header.data.offset;
	write_file_features(output, features);
	header = encoded_header(output, storage);
	if (!writer_flush(out))
		out->error = file_write_at(out->fd, header.data, header.bytes, 0);
	if (!out->error)
		out->error = file_write_at(out->fd, output->etm_info, output->etm_info_bytes,
					   output->etm_info_at);
}

void perf_output_end_round(struct perf_output *output)
{
	write_record(output, PERF_RECORD_FINISHED_ROUND, 0, (struct span){ 0 }, (struct span){ 0 });
}

enum status perf_output_finish(struct perf_output *output, const struct perf_features *features)
{
	if (!output->header.pipe)
		finish_file(output, features);
	return output->index.failed ? STATUS_FAILED : output_file_commit(&output->file);
}

void perf_output_close(struct perf_output *output)
{
	output_file_close(&output->file);
	spill_free(&output->index);
	free(output->etm_info);
}
