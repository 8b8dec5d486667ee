// SPDX-License-Identifier: MIT
/* The second half of the stream: takes each item apart when its turn has come. */
#include "agent/desk/decode/event_stream.h"

#include <inttypes.h>

#include "proto/base/text.h"

/* The fields of the tracepoint that stands for log lines in an exported perf.data. */
enum {
	LOG_NUMBER,
	LOG_FACILITY,
	LOG_LEVEL,
	LOG_TEXT,
	LOG_FIELDS
};

static uint64_t since_start(const struct event_stream *stream, uint64_t clock_ns)
{
	return stream->has_start && clock_ns > stream->start_ns ? clock_ns - stream->start_ns : 0;
}

static void set_time(struct event_stream *stream, struct event_item *item)
{
	if (item->has_time && item->type && !stream->has_start) {
		stream->start_ns = item->clock_ns;
		stream->has_start = true;
	}
	item->time_ns = since_start(stream, item->clock_ns);
	item->until_ns = MAX(since_start(stream, item->until_ns), item->time_ns);
	if (item->has_time && stream->wall_ns)
		item->wall_ns = stream->wall_ns + (item->clock_ns - stream->wall_at_ns);
}

static bool is_selected(const struct selection *selection, const struct event_item *item)
{
	return item->type->selected && range_holds(selection->rows, item->row) &&
	       range_holds(selection->time_ns, item->time_ns) &&
	       (!selection->address.given ||
		(item->fields & PERF_SAMPLE_ADDR &&
		 range_holds(selection->address, item->sample.address)));
}

static void restore_log_line(struct event_item *item)
{
	const struct event_field *fields = item->type->format->fields;
	struct span raw = item->sample.raw;
	struct span text = tracepoint_field_bytes(&fields[LOG_TEXT].layout, raw);
	uint64_t numbers[LOG_TEXT] = { 0 };

	if (!text.bytes || text.data[text.bytes - 1])
		return;
	for (size_t i = 0; i < LOG_TEXT; i++)
		tracepoint_field_number(&fields[i].layout, raw, &numbers[i]);
	item->kind = ITEM_LOG;
	item->fields = 0;
	item->task = NULL;
	item->line = (struct log_line){
		.number = numbers[LOG_NUMBER],
		.priority = (uint16_t)(numbers[LOG_FACILITY] * LOG_LEVELS + numbers[LOG_LEVEL]),
		.text = (const char *)text.data,
	};
}

static void open_sample(struct event_stream *stream, const struct perf_record *record,
			struct event_item *item)
{
	const struct event_table *table = &stream->capture->events;
	const struct event_entry *event = event_of_sample(table, record->body);
	const struct event_type *type =
		&stream->types[event ? (size_t)(event - table->events) : table->event_count];

	item->kind = ITEM_SAMPLE;
	item->type = type;
	if (!event || perf_sample_parse(&item->sample, &type->attr, record)) {
		item->sample = (struct perf_sample){ 0 };
		stream->unreadable_samples++;
		return;
	}
	item->fields = type->attr.sample_type;
	if (item->fields & PERF_SAMPLE_TID)
		item->task = task_name(&stream->tasks, item->sample.tid);
	if (type == stream->log_type && type->format && type->format->field_count == LOG_FIELDS)
		restore_log_line(item);
}

static void open_piece(struct event_stream *stream, const struct waiting_piece *waiting,
		       struct event_item *item)
{
	const struct piece *piece = &waiting->piece;

	item->kind = piece->type == FRAME_GAP ? ITEM_GAP : ITEM_NOTE;
	item->piece = piece;
	item->text = waiting->text;
	item->has_time = waiting->has_time;
	item->until_ns = waiting->has_time ? piece->time_ns : 0;
	if (item->kind == ITEM_NOTE && piece->note.kind == NOTE_CLOCK_STEP && stream->is_live) {
		stream->wall_ns = piece->note.value;
		stream->wall_at_ns = piece->note.time_ns;
	}
}

static void deliver(void *context, const struct ordered_item *ordered)
{
	struct event_stream *stream = context;
	struct event_item item = { .has_time = ordered->time_ns,
				   .clock_ns = ordered->time_ns,
				   .origin = ordered->origin };
	struct cursor cursor = cursor_over(ordered->data);
	struct waiting_piece waiting;
	struct perf_record record;

	if (ordered->kind == WAITING_RECORD) {
		perf_record_take(&cursor, &record);
		if (record.type != PERF_RECORD_SAMPLE) {
			task_names_learn(&stream->tasks, &record);
			return;
		}
		open_sample(stream, &record, &item);
	} else if (ordered->kind == WAITING_LOG) {
		item.kind = ITEM_LOG;
		item.type = stream->log_type;
		log_line_take(&cursor, &item.line);
	} else if (ordered->kind == WAITING_PIECE) {
		memcpy(&waiting, ordered->data.data, ordered->data.bytes);
		open_piece(stream, &waiting, &item);
	} else {
		item.kind = ITEM_BLIND;
		item.until_ns = take_u64(&cursor);
	}
	set_time(stream, &item);
	if (item.type) {
		item.row = stream->rows++;
		item.selected = is_selected(stream->selection, &item);
	}
	stream->handle(stream->context, &item);
}

static void set_clocks(struct event_stream *stream)
{
	const struct capture *capture = stream->capture;
	struct cursor clock = cursor_over(description_find(
		&capture->description, SECTION_PERF_FEATURE, PERF_FEATURE_CLOCK_DATA));

	stream->is_live = !capture->is_perf_data && capture->identity.origin == ORIGIN_LIVE;
	stream->has_start = stream->is_live && capture->has_id;
	if (stream->has_start) {
		stream->start_ns = stream->wall_at_ns = capture->identity.start_ns;
		stream->wall_ns = capture->identity.start_wall_ns;
		return;
	}
	/* What perf record -k leaves: a version and a clock id, and then both times. */
	take_u64(&clock);
	stream->wall_ns = take_u64(&clock);
	stream->wall_at_ns = take_u64(&clock);
}

enum status event_stream_open(struct event_stream *stream, const struct capture *capture,
			      const struct selection *selection, item_handler *handle,
			      void *context)
{
	stream->capture = capture;
	stream->selection = selection;
	stream->handle = handle;
	stream->context = context;
	stream->order = (struct time_order){ .deliver = deliver, .context = stream };
	stream->types = event_types_build(stream->capture);
	if (!stream->types || !time_order_init(&stream->order, TIME_ORDER_BYTES))
		return fail("out of memory for the events of %s", stream->capture->name);
	stream->type_count = stream->capture->events.event_count + 1;
	stream->log_type = &stream->types[stream->type_count - 1];
	for (size_t i = 0; i < stream->type_count; i++) {
		struct event_type *type = &stream->types[i];

		type->selected = selection_has_event(stream->selection, type->name);
		if (!strcmp(type->pmu, LOG_EVENT_NAME))
			stream->log_type = type;
	}
	stream->coverage = coverage_of(capture);
	stream->tasks.in_pid_namespace =
		description_find(&capture->description, SECTION_PID_NAMESPACE, 0).data;
	set_clocks(stream);
	return STATUS_OK;
}

void event_stream_flush(struct event_stream *stream)
{
	time_order_release(&stream->order, UINT64_MAX);
}

uint64_t event_stream_end_ns(const struct event_stream *stream)
{
	return since_start(stream, MAX(stream->order.newest_ns,
				       stream->is_live ? stream->capture->last_ns : 0));
}

uint64_t event_stream_whole_ns(const struct event_stream *stream)
{
	return stream->is_cut ? since_start(stream, stream->whole_until_ns)
			      : event_stream_end_ns(stream);
}

void event_stream_warn(const struct event_stream *stream)
{
	if (stream->order.overflowed && stream->order.late)
		say("%" PRIu64
		    " records came out of order: more than %s had to wait for their turn",
		    stream->order.late, size_text(TIME_ORDER_BYTES).text);
	if (stream->compressed_records) {
		say("records that perf record -z compressed are left out");
		hint("auxtap report gives the command that unpacks them");
	}
}

void event_stream_close(struct event_stream *stream)
{
	time_order_free(&stream->order);
	event_types_free(stream->types, stream->type_count);
}
