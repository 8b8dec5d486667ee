// SPDX-License-Identifier: MIT
#include "agent/store/perf_head.h"

#include <errno.h>
#include <stdlib.h>

#include "platform/fs/file.h"
#include "proto/base/text.h"
#include "proto/perf/perf_file.h"

#define ATTR_ENTRY_MAX_BYTES 4096
#define THREADS_FIX	     "join its files into one: perf inject -i FOLDER -o - >joined.data"

struct head_reader {
	struct perf_head *head;
	struct input *input;
	struct description *description;
	/* The events wait here, because their names and trace kinds come later in the file. */
	struct description events;
	uint32_t trace_pmu;
	bool has_tracepoints;
};

static enum status refuse_damaged(const struct input *input, const char *part)
{
	if (!input->error) {
		say("%s is a perf.data file that is cut or damaged in its %s", input->name, part);
		hint("no record can be read without that; copy the file again");
	}
	return STATUS_FAILED;
}

/*
 * Copies the next bytes of the input to a feature's section. Returns false if the input ends first.
 */
static bool copy_feature(struct head_reader *reader, uint32_t bit, uint64_t bytes)
{
	if (bytes > DESCRIPTION_MAX_BYTES)
		reader->description->error = -EFBIG;
	do {
		size_t wanted = (size_t)MIN(bytes, reader->input->capacity);
		struct span part = { input_peek(reader->input, wanted).data, wanted };

		if (reader->input->held < wanted)
			return false;
		description_append(reader->description, SECTION_PERF_FEATURE, bit, part);
		input_skip(reader->input, wanted);
		bytes -= wanted;
	} while (bytes && !reader->description->error);
	return true;
}

static void read_features(struct head_reader *reader, const struct perf_file_header *header)
{
	struct input *input = reader->input;
	uint64_t entry = reader->head->data_end;

	for (uint32_t bit = 0; bit < PERF_FEATURES; bit++) {
		struct perf_extent extent;
		struct cursor cursor;

		if (!perf_file_has_feature(header, bit))
			continue;
		input_seek(input, entry);
		entry += PERF_EXTENT_BYTES;
		cursor = cursor_over(input_peek(input, PERF_EXTENT_BYTES));
		extent = perf_extent_take(&cursor);
		if (cursor.overrun || !perf_extent_within(extent, input->file_bytes)) {
			reader->head->cut = true;
		} else if (bit != PERF_FEATURE_AUXTRACE) {
			/*
			 * The AUXTRACE index is left out, because its offsets fit only this file.
			 */
			input_seek(input, extent.offset);
			reader->head->cut |= !copy_feature(reader, bit, extent.bytes);
		}
	}
}

/* Reads the entry at the input's position. Returns whether it is sound. */
static bool read_attr_entry(struct head_reader *reader, size_t entry_bytes)
{
	struct cursor cursor = cursor_over(input_peek(reader->input, entry_bytes));
	struct event_entry event = { .attr = take_span(&cursor, entry_bytes - PERF_EXTENT_BYTES) };
	struct perf_extent ids = perf_extent_take(&cursor);
	uint8_t *storage;
	bool whole;

	if (cursor.overrun || ids.bytes % sizeof(uint64_t) || ids.bytes > DESCRIPTION_MAX_BYTES)
		return false;
	reader->has_tracepoints |= perf_attr_from(event.attr).type == PERF_TYPE_TRACEPOINT;
	input_skip(reader->input, entry_bytes);
	storage = malloc((size_t)ids.bytes + 1);
	if (!storage) {
		reader->events.error = -ENOMEM;
		return true;
	}
	event.ids = (struct span){ storage, (size_t)ids.bytes };
	whole = file_read_at(reader->input->fd, storage, event.ids.bytes, ids.offset) ==
		(ssize_t)event.ids.bytes;
	if (whole)
		description_add_event(&reader->events, &event);
	free(storage);
	return whole;
}

static bool peek_record(struct head_reader *reader, struct perf_record *record)
{
	struct input *input = reader->input;
	struct span unread = input_peek(input, PERF_RECORD_HEADER_BYTES);
	struct cursor cursor;

	unread = input_peek(input, perf_record_claimed_bytes(unread));
	unread.bytes = (size_t)MIN(unread.bytes, reader->head->data_end - input->position);
	cursor = cursor_over(unread);
	return perf_record_take(&cursor, record);
}

/* simpleperf has its tracing data in a record, somewhere before the first sample. */
static void find_tracing_data(struct head_reader *reader)
{
	struct perf_record record;

	while (peek_record(reader, &record) && record.type != PERF_RECORD_SAMPLE &&
	       record.type != PERF_RECORD_AUXTRACE) {
		struct span data = perf_inline_tracing_data(&record);

		if (data.data) {
			description_append(reader->description, SECTION_PERF_FEATURE,
					   PERF_FEATURE_TRACING_DATA, data);
			return;
		}
		input_skip(reader->input, record.whole.bytes);
	}
}

static enum status read_file_layout(struct head_reader *reader,
				    const struct perf_file_header *header)
{
	static const struct file_kind threads = { CONTENT_FOREIGN,
						  "one file of a perf record --threads folder",
						  THREADS_FIX };
	struct input *input = reader->input;

	if (perf_file_has_feature(header, PERF_FEATURE_DIR_FORMAT))
		return input_refuse(input, &threads);
	if (input_make_seekable(input))
		return STATUS_FAILED;
	if (header->attr_entry_bytes > ATTR_ENTRY_MAX_BYTES ||
	    !perf_extent_within(header->attrs, input->file_bytes))
		return refuse_damaged(input, "list of events");
	input_seek(input, header->attrs.offset);
	while (input->position < header->attrs.offset + header->attrs.bytes &&
	       !reader->events.error)
		if (!read_attr_entry(reader, (size_t)header->attr_entry_bytes))
			return refuse_damaged(input, "list of events");

	/*
	 * perf writes the data's size and the features only when it ends, so a size of 0 means that
	 * the file is unfinished.
	 */
	reader->head->cut = !header->data.bytes;
	if (header->data.bytes) {
		reader->head->data_end = header->data.offset + header->data.bytes;
		read_features(reader, header);
	}
	if (reader->has_tracepoints && !perf_file_has_feature(header, PERF_FEATURE_TRACING_DATA)) {
		input_seek(input, header->data.offset);
		find_tracing_data(reader);
	}
	input_seek(input, header->data.offset);
	return STATUS_OK;
}

static void take_feature_record(struct head_reader *reader, struct span body)
{
	struct cursor cursor = cursor_over(body);
	uint64_t bit = take_u64(&cursor);

	/* An empty one ends the list. */
	if (cursor.left && bit < PERF_FEATURES && bit != PERF_FEATURE_AUXTRACE)
		description_append(reader->description, SECTION_PERF_FEATURE, (uint32_t)bit,
				   take_span(&cursor, cursor.left));
}

/* Returns 1 for a record that the description takes, 0 for any other, or -EBADMSG. */
static int take_leading_record(struct head_reader *reader, const struct perf_record *record)
{
	struct cursor body = cursor_over(record->body);
	struct event_entry event = { 0 };

	switch (record->type) {
	case PERF_RECORD_HEADER_ATTR:
		if (perf_attr_record_split(record->body, &event.attr, &event.ids))
			return -EBADMSG;
		description_add_event(&reader->events, &event);
		break;
	case PERF_RECORD_HEADER_EVENT_TYPE: /* Obsolete: perf skips it too. */
		break;
	case PERF_RECORD_HEADER_TRACING_DATA:
		if (perf_inline_tracing_data(record).data)
			break;
		input_skip(reader->input, record->whole.bytes);
		return copy_feature(reader, PERF_FEATURE_TRACING_DATA, take_u32(&body)) ? 1
											: -EBADMSG;
	case PERF_RECORD_HEADER_FEATURE:
		take_feature_record(reader, record->body);
		break;
	case PERF_RECORD_AUXTRACE_INFO:
		reader->head->trace_kind = perf_auxtrace_info_kind(record->body);
		reader->trace_pmu = perf_auxtrace_info_pmu(record->body);
		description_append(reader->description, SECTION_PERF_PRELUDE,
				   reader->head->trace_kind, record->whole);
		break;
	case PERF_RECORD_THREAD_MAP:
		/* Only the empty one that auxtap exports is part of the prelude. */
		if (take_u64(&body))
			return 0;
		description_append(reader->description, SECTION_PERF_PRELUDE, 0, record->whole);
		break;
	case PERF_RECORD_TIME_CONV:
	case PERF_RECORD_ID_INDEX:
		description_append(reader->description, SECTION_PERF_PRELUDE, 0, record->whole);
		break;
	default:
		return 0;
	}
	input_skip(reader->input, record->whole.bytes);
	return 1;
}

static enum status read_leading_records(struct head_reader *reader)
{
	struct input *input = reader->input;
	int taken = 1;

	while (taken > 0 && !reader->description->error && !reader->events.error) {
		struct perf_record record;

		taken = peek_record(reader, &record) ? take_leading_record(reader, &record) : 0;
		if (input->position > reader->head->data_end)
			taken = -EBADMSG;
	}
	return taken < 0 ? refuse_damaged(input, "event descriptions") : STATUS_OK;
}

static void add_events(struct head_reader *reader)
{
	struct cursor events = cursor_over(description_find(&reader->events, SECTION_EVENTS, 0));
	struct perf_event_names names = perf_event_names_over(description_find(
		reader->description, SECTION_PERF_FEATURE, PERF_FEATURE_EVENT_DESC));
	struct event_entry event;

	while (!event_entry_take(&events, &event)) {
		perf_event_names_take(&names, event.name, sizeof(event.name));
		if (perf_attr_from(event.attr).type == reader->trace_pmu)
			event.trace_kind = reader->head->trace_kind;
		description_add_event(reader->description, &event);
	}
}

/* Only a file that auxtap exported lists its events' filters. */
static void add_filters(struct description *description)
{
	struct span filters = perf_command_line_filters(
		description_find(description, SECTION_PERF_FEATURE, PERF_FEATURE_CMDLINE));

	if (filters.data)
		description_append(description, SECTION_FILTERS, 0, filters);
}

static void feature_text(const struct description *description, uint32_t bit, char *text,
			 size_t text_size)
{
	struct cursor cursor =
		cursor_over(description_find(description, SECTION_PERF_FEATURE, bit));

	take_text(&cursor, text, text_size);
}

static enum status read_head(struct head_reader *reader)
{
	struct input *input = reader->input;
	const struct file_kind *kind = file_kind(input_peek(input, FILE_KIND_HEAD_BYTES));
	struct perf_file_header header;
	int error;

	if (kind->content != CONTENT_PERF_DATA)
		return input_refuse(input, kind);
	if (perf_file_header_decode(&header, input_peek(input, PERF_FILE_HEADER_BYTES)))
		return refuse_damaged(input, "header");
	if (header.pipe)
		input_skip(input, PERF_PIPE_HEADER_BYTES);
	else if (read_file_layout(reader, &header))
		return STATUS_FAILED;
	if (read_leading_records(reader) || input->error)
		return STATUS_FAILED;
	add_events(reader);
	add_filters(reader->description);
	error = reader->events.error ? reader->events.error : reader->description->error;
	if (error == -EFBIG)
		return fail("the events and features of %s take more than %s, which is the limit",
			    input->name, size_text(DESCRIPTION_MAX_BYTES).text);
	if (error)
		return fail("cannot read %s: %s", input->name, error_text(error));
	return reader->events.count ? STATUS_OK : refuse_damaged(input, "list of events");
}

enum status perf_head_read(struct perf_head *head, struct input *input,
			   struct description *description, struct identity *identity)
{
	struct head_reader reader = { .head = head, .input = input, .description = description };
	enum status status;

	*head = (struct perf_head){ .data_end = PERF_DATA_UNBOUNDED };
	status = read_head(&reader);
	description_free(&reader.events);
	identity->origin = ORIGIN_REPLAY;
	feature_text(description, PERF_FEATURE_HOSTNAME, identity->host, sizeof(identity->host));
	feature_text(description, PERF_FEATURE_OSRELEASE, identity->kernel,
		     sizeof(identity->kernel));
	feature_text(description, PERF_FEATURE_ARCH, identity->arch, sizeof(identity->arch));
	return status;
}

static bool folder_holds(const char *folder, const char *name)
{
	char path[PATH_MAX];

	return !path_join(path, folder, name) && path_exists(path);
}

bool perf_folder_refused(const char *path)
{
	if (!folder_holds(path, "data"))
		return false;
	if (folder_holds(path, "data.0")) {
		say("%s is a perf record --threads folder", path);
		hint(THREADS_FIX);
		return true;
	}
	if (folder_holds(path, "kcore_dir")) {
		say("%s is a perf record --kcore folder", path);
		hint("name the recording in it: %s/data", path);
		return true;
	}
	return false;
}
