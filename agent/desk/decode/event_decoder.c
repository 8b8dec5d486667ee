// SPDX-License-Identifier: MIT
/*
 * This is the second half of the event decoder. It parses each item that event_queue.c queued, in
 * order of time.
 */
#include "agent/desk/decode/event_decoder.h"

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

static uint64_t since_start(const struct event_decoder *decoder, uint64_t clock_ns)
{
	return decoder->has_start && clock_ns > decoder->start_ns ? clock_ns - decoder->start_ns
								  : 0;
}

static void set_time(struct event_decoder *decoder, struct event_item *item)
{
	if (item->has_time && item->type && !decoder->has_start) {
		decoder->start_ns = item->clock_ns;
		decoder->has_start = true;
	}
	item->time_ns = since_start(decoder, item->clock_ns);
	item->until_ns = MAX(since_start(decoder, item->until_ns), item->time_ns);
	if (item->has_time && decoder->wall_ns)
		item->wall_ns = decoder->wall_ns + (item->clock_ns - decoder->wall_at_ns);
}

static bool is_selected(const struct selection *selection, const struct event_item *item)
{
	const struct perf_sample *sample = &item->sample;
	bool has_ids = item->fields & PERF_SAMPLE_TID;
	/* Both are always asked, so that the selection learns what the capture has. */
	bool has_task =
		selection_has_task(selection, item->task, has_ids ? sample->pid : UNKNOWN_ID,
				   has_ids ? sample->tid : UNKNOWN_ID);
	bool has_cpu = selection_has_cpu(selection,
					 item->fields & PERF_SAMPLE_CPU ? sample->cpu : UNKNOWN_ID);

	return has_task && has_cpu && item->type->selected &&
	       range_holds(selection->rows, item->row) &&
	       range_holds(selection->time_ns, item->time_ns) &&
	       (!selection->address.given || (item->fields & PERF_SAMPLE_ADDR &&
					      range_holds(selection->address, sample->address)));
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

/* The registers of a 32-bit task hold nothing above their 32 bits. */
static bool shows_64_bits(const struct event_item *item)
{
	struct cursor arguments = cursor_over(item_bytes(item, KNOWN_CALL_ARGS));
	uint64_t any_bits = 0;

	while (arguments.left >= sizeof(any_bits))
		any_bits |= take_u64(&arguments);
	return any_bits > UINT32_MAX || item->sample.user_registers.abi == REGISTERS_OF_64_BITS;
}

static enum task_abi learn_abi(struct task_names *tasks, const struct event_item *item)
{
	const struct perf_sample *sample = &item->sample;
	enum task_abi of_process = task_entry(tasks, sample->pid)->abi;
	struct task_name *task = task_entry(tasks, sample->tid);
	bool ends_exec = task->in_exec && event_type_is(item->type, "raw_syscalls:sys_exit");

	if (shows_64_bits(item))
		task->abi = ABI_64_BITS;
	if (ends_exec || item->type->format->known[KNOWN_CALL_ARGS])
		task->in_exec = false;
	if (ends_exec)
		return ABI_CHANGING;
	return task->abi ? task->abi : of_process;
}

/*
 * The idle task never runs at a user address. There, an id of 0 is that of a task outside the
 * recorder's PID namespace.
 */
static void find_task(struct task_names *tasks, struct event_item *item)
{
	const struct perf_sample *sample = &item->sample;

	if (item->type->format && sample->tid)
		item->abi = learn_abi(tasks, item);
	if (sample->tid || (sample->cpu_mode != PERF_RECORD_MISC_USER &&
			    !perf_sample_depth(sample, PERF_CONTEXT_USER)))
		item->task = task_name(tasks, sample->tid);
}

static void open_sample(struct event_decoder *decoder, const struct perf_record *record,
			struct event_item *item)
{
	const struct event_table *table = &decoder->capture->events;
	const struct event_entry *event = event_of_sample(table, record->body);
	const struct event_type *type =
		&decoder->types[event ? (size_t)(event - table->events) : table->event_count];

	item->kind = ITEM_SAMPLE;
	item->type = type;
	if (!event || perf_sample_parse(&item->sample, &type->attr, record)) {
		item->sample = (struct perf_sample){ 0 };
		decoder->unreadable_samples++;
		return;
	}
	item->fields = type->attr.sample_type;
	/* A period that never changes may be left out of the samples. */
	if (!(item->fields & PERF_SAMPLE_PERIOD) && !(type->attr.flags & ATTR_FREQ) &&
	    type->attr.sample_period) {
		item->fields |= PERF_SAMPLE_PERIOD;
		item->sample.period = type->attr.sample_period;
	}
	if (item->fields & PERF_SAMPLE_TID)
		find_task(&decoder->tasks, item);
	if (type == decoder->log_type && type->format && type->format->field_count == LOG_FIELDS)
		restore_log_line(item);
}

static void open_piece(struct event_decoder *decoder, const struct waiting_piece *waiting,
		       struct event_item *item)
{
	const struct piece *piece = &waiting->piece;

	item->kind = piece->type == FRAME_GAP ? ITEM_GAP : ITEM_NOTE;
	item->piece = piece;
	item->text = waiting->text;
	item->has_time = waiting->has_time;
	item->until_ns = waiting->has_time ? piece->time_ns : 0;
	if (item->kind == ITEM_NOTE && piece->note.kind == NOTE_CLOCK_STEP && decoder->is_live) {
		decoder->wall_ns = piece->note.value;
		decoder->wall_at_ns = piece->note.time_ns;
	}
}

static void hand_over(struct event_decoder *decoder, struct event_item *item)
{
	/* A slice keeps a group's leader as a dummy, if only its members were selected. */
	if (item->type && decoder->slice.is_slice && event_is_dummy(&item->type->attr))
		return;
	if (item->type) {
		item->row = decoder->rows++;
		item->selected = is_selected(decoder->selection, item);
	}
	decoder->handle(decoder->context, item);
}

/* As in perf, each member of the leader's group gets a sample, whose period is what it counted. */
static void hand_over_members(struct event_decoder *decoder, struct event_item *item)
{
	const struct event_table *table = &decoder->capture->events;
	const struct event_type *leader = item->type;
	struct group_walk walk =
		group_walk_over(&decoder->group_totals, &leader->attr, &item->sample);

	item->fields = (item->fields | PERF_SAMPLE_PERIOD) & ~PERF_SAMPLE_RAW;
	item->sample.raw = (struct span){ NULL, 0 };
	while (group_next_rise(&walk, &item->sample.id, &item->sample.period)) {
		const struct event_entry *event = event_with_id(table, item->sample.id);

		item->type = event ? &decoder->types[event - table->events] : leader;
		/* A member that has a period takes its own samples. */
		if (item->type != leader && !item->type->attr.sample_period)
			hand_over(decoder, item);
	}
}

static void hand_over_count(struct event_decoder *decoder, struct span data)
{
	struct event_item moment = { .has_time = true };
	struct counter_reading reading;
	struct count count;

	memcpy(&reading, data.data, sizeof(reading));
	moment.clock_ns = reading.time_ns;
	if (!decoder->has_start) {
		decoder->start_ns = reading.time_ns;
		decoder->has_start = true;
	}
	set_time(decoder, &moment);
	count = (struct count){ .time_ns = moment.time_ns,
				.clock_ns = moment.clock_ns,
				.wall_ns = moment.wall_ns };
	if (counter_decoder_take(&decoder->counters, &reading, decoder->selection, &count) &&
	    count.selected && decoder->handle_count)
		decoder->handle_count(decoder->context, &count);
}

static void deliver(void *context, const struct ordered_item *ordered)
{
	struct event_decoder *decoder = context;
	struct event_item item = { .has_time = ordered->time_ns,
				   .clock_ns = ordered->time_ns,
				   .origin = ordered->origin,
				   .symbols = decoder->symbols };
	struct cursor cursor = cursor_over(ordered->data);
	struct waiting_piece waiting;
	struct perf_record record;

	if (ordered->kind == WAITING_READING) {
		hand_over_count(decoder, ordered->data);
		return;
	}
	if (ordered->kind == WAITING_RECORD) {
		perf_record_take(&cursor, &record);
		if (record.type != PERF_RECORD_SAMPLE) {
			task_names_learn(&decoder->tasks, &record);
			symbols_learn(decoder->symbols, &record);
			if (decoder->handle_task_record)
				decoder->handle_task_record(decoder->context, &record,
							    ordered->origin);
			return;
		}
		open_sample(decoder, &record, &item);
	} else if (ordered->kind == WAITING_LOG) {
		item.kind = ITEM_LOG;
		item.type = decoder->log_type;
		log_line_take(&cursor, &item.line);
	} else if (ordered->kind == WAITING_PIECE) {
		memcpy(&waiting, ordered->data.data, ordered->data.bytes);
		open_piece(decoder, &waiting, &item);
	} else {
		item.kind = ITEM_LOSS;
		item.until_ns = take_u64(&cursor);
	}
	set_time(decoder, &item);
	hand_over(decoder, &item);
	if (item.kind == ITEM_SAMPLE && item.sample.counts.bytes)
		hand_over_members(decoder, &item);
}

static void set_clocks(struct event_decoder *decoder)
{
	const struct capture *capture = decoder->capture;
	struct cursor clock = cursor_over(description_find(
		&capture->description, SECTION_PERF_FEATURE, PERF_FEATURE_CLOCK_DATA));

	decoder->is_live = !capture->is_perf_data && capture->identity.origin == ORIGIN_LIVE;
	decoder->has_start = decoder->is_live && capture->has_id;
	if (decoder->has_start) {
		decoder->start_ns = decoder->wall_at_ns = capture->identity.start_ns;
		decoder->wall_ns = capture->identity.start_wall_ns;
		return;
	}
	decoder->has_start = decoder->slice.is_slice;
	decoder->start_ns = decoder->slice.start_ns;
	/*
	 * perf record -k writes this feature. It holds a version and a clock id, which are skipped,
	 * and then one moment on the wall clock and on the samples' clock.
	 */
	take_u64(&clock);
	decoder->wall_ns = take_u64(&clock);
	decoder->wall_at_ns = take_u64(&clock);
}

enum status event_decoder_open(struct event_decoder *decoder, const struct capture *capture,
			       const struct selection *selection, item_handler *handle,
			       void *context)
{
	decoder->capture = capture;
	decoder->selection = selection;
	decoder->handle = handle;
	decoder->context = context;
	decoder->order = (struct time_order){ .deliver = deliver, .context = decoder };
	decoder->group_totals = KEYED_ROWS(struct group_total, MOST_GROUP_TOTALS);
	decoder->types = event_types_build(decoder->capture);
	decoder->symbols = symbols_open(capture, selection->symfs);
	if (!decoder->types || !decoder->symbols ||
	    !counter_decoder_open(&decoder->counters, capture, selection) ||
	    !time_order_init(&decoder->order, TIME_ORDER_BYTES))
		return fail("out of memory for the events of %s", decoder->capture->name);
	decoder->type_count = decoder->capture->events.event_count + 1;
	decoder->log_type = &decoder->types[decoder->type_count - 1];
	for (size_t i = 0; i < decoder->type_count; i++) {
		struct event_type *type = &decoder->types[i];

		type->selected = selection_has_event(decoder->selection, type->name);
		if (!strcmp(type->pmu, LOG_EVENT_NAME))
			decoder->log_type = type;
	}
	decoder->slice = slice_info_of(capture);
	decoder->coverage = coverage_of(capture);
	decoder->coverage.filtered |= decoder->slice.flags & SLICE_SOME_HITS;
	decoder->coverage.is_cut_to_tasks = decoder->slice.flags & SLICE_SOME_TASKS;
	decoder->tasks.in_pid_namespace =
		description_find(&capture->description, SECTION_PID_NAMESPACE, 0).data;
	set_clocks(decoder);
	return STATUS_OK;
}

void event_decoder_flush(struct event_decoder *decoder)
{
	time_order_release(&decoder->order, UINT64_MAX);
}

uint64_t event_decoder_first_ns(const struct event_decoder *decoder)
{
	struct range time_ns = decoder->selection->time_ns;

	return MAX(time_ns.given ? time_ns.first : 0, decoder->slice.first_ns);
}

uint64_t event_decoder_end_ns(const struct event_decoder *decoder)
{
	if (decoder->slice.is_slice)
		return decoder->slice.end_ns;
	return since_start(decoder, MAX(decoder->order.newest_ns,
					decoder->is_live ? decoder->capture->last_ns : 0));
}

uint64_t event_decoder_whole_ns(const struct event_decoder *decoder)
{
	return decoder->is_cut ? since_start(decoder, decoder->whole_until_ns)
			       : event_decoder_end_ns(decoder);
}

void event_decoder_warn(const struct event_decoder *decoder)
{
	if (time_order_misplaced(&decoder->order))
		say("%" PRIu64
		    " records came out of order: more than %s had to wait for their turn",
		    decoder->order.late, size_text(TIME_ORDER_BYTES).text);
	if (decoder->group_totals.overflowed || decoder->group_totals.out_of_memory)
		say("some members of groups are left out: there is room for the counts of %" PRIu32,
		    decoder->group_totals.count);
	if (decoder->compressed_records) {
		say("records that perf record -z compressed are left out");
		hint("auxtap report gives the command that unpacks them");
	}
}

void event_decoder_close(struct event_decoder *decoder)
{
	time_order_free(&decoder->order);
	keyed_rows_free(&decoder->group_totals);
	counter_decoder_close(&decoder->counters);
	symbols_close(decoder->symbols);
	event_types_free(decoder->types, decoder->type_count);
}
