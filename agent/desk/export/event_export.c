// SPDX-License-Identifier: MIT
#include "agent/desk/export/event_export.h"

#include <stdlib.h>

#include "agent/desk/decode/event_decoder.h"
#include "agent/desk/decode/event_details.h"

#define TIME_COLUMNS   "row,time_ns,clock_ns,wall_ns,"
#define ORIGIN_COLUMNS "frame,place"
#define SAMPLE_COLUMNS "event,pmu,cpu,pid,tid,task,device,ip,exact_ip,period,address,weight,fields,"
#define LOSS_COLUMNS   "until_ns,cause,source,bytes,records,aux_offset,occurrences,"
#define COUNT_COLUMNS  "interval_ns,counter,cpu,value,unit,estimated,raw,enabled_ns,running_ns"

/* The JSON of the largest record fits in this, unless its format has fields that overlap. */
#define FIELDS_BYTES ((size_t)1 << 20)

struct event_export {
	struct table *table;
	struct event_details details;
	struct event_decoder decoder;
	uint8_t fields[FIELDS_BYTES];
};

static void write_times(struct table *table, uint64_t row, const struct event_item *item)
{
	table_number(table, row);
	table_number_if(table, item->time_ns, item->has_time);
	table_number_if(table, item->clock_ns, item->has_time);
	table_number_if(table, item->wall_ns, item->wall_ns);
}

static void write_origin(struct event_export *export, const struct event_item *item)
{
	bool in_frame = !export->decoder.capture->is_perf_data &&
			(item->kind != ITEM_GAP || gap_has_source(&item->piece->gap));

	table_number_if(export->table, item->origin / FRAME_MAX_RAW_BYTES, in_frame);
	table_number_if(export->table, item->origin % FRAME_MAX_RAW_BYTES, in_frame);
}

static void write_id(struct table *table, uint32_t id, uint64_t present)
{
	table_number_if(table, id, present && id != UINT32_MAX);
}

static void write_fields(struct event_export *export, const struct event_item *item)
{
	struct writer object = writer_over(-1, export->fields, sizeof(export->fields));

	export->details.out = &object;
	write_string(&object, "{");
	event_details_write(&export->details, item);
	write_string(&object, "}");
	export->details.out = NULL;
	if (object.position != object.buffered) {
		object.buffered = 0;
		write_string(&object, "{\"too_long\":true}");
	}
	table_json(export->table, (struct span){ export->fields, object.buffered });
}

static void write_event(void *context, const struct event_item *item)
{
	struct event_export *export = context;
	const struct perf_sample *sample = &item->sample;
	struct table *table = export->table;
	char device[DEVICE_NAME_SIZE];

	if (!item->selected)
		return;
	write_times(table, item->row, item);
	table_text(table, item->type->name);
	table_text(table, item->type->pmu);
	write_id(table, sample->cpu, item->fields & PERF_SAMPLE_CPU);
	write_id(table, sample->pid, item->fields & PERF_SAMPLE_TID);
	write_id(table, sample->tid, item->fields & PERF_SAMPLE_TID);
	table_text(table, item->task);
	table_text(table, item_device(item, device) ? device : NULL);
	table_hex_if(table, sample->ip, item->fields & PERF_SAMPLE_IP);
	table_number_if(table, sample->exact_ip, item->fields & PERF_SAMPLE_IP);
	table_number_if(table, sample->period, item->fields & PERF_SAMPLE_PERIOD);
	table_hex_if(table, sample->address, item->fields & PERF_SAMPLE_ADDR);
	table_number_if(table, sample->weight,
			item->fields & (PERF_SAMPLE_WEIGHT | PERF_SAMPLE_WEIGHT_STRUCT));
	write_fields(export, item);
	write_origin(export, item);
}

static void write_gap(void *context, const struct event_item *item)
{
	struct table *table = ((struct event_export *)context)->table;
	const struct gap *gap;

	if (item->kind != ITEM_GAP)
		return;
	gap = &item->piece->gap;
	write_times(table, table->rows, item);
	table_number_if(table, item->until_ns, item->has_time);
	table_word(table, gap_cause_name(gap->cause));
	table_text(table, gap_has_source(gap) ? item->text : NULL);
	table_number_if(table, gap->aux_bytes, gap->aux_bytes != GAP_UNKNOWN);
	table_number_if(table, gap->records, gap->records != GAP_UNKNOWN);
	table_number_if(table, gap->aux_offset, gap->aux_offset != GAP_UNKNOWN);
	table_number_if(table, gap->occurrences, gap->occurrences);
	write_origin(context, item);
}

static void write_count(void *context, const struct count *count)
{
	struct table *table = ((struct event_export *)context)->table;
	const struct counter *counter = count->counter;
	struct short_text value = count_value_text(count_value(counter, count->raw));

	write_times(table, table->rows,
		    &(struct event_item){ .has_time = true,
					  .time_ns = count->time_ns,
					  .clock_ns = count->clock_ns,
					  .wall_ns = count->wall_ns });
	table_number(table, count->time_ns - count->since_ns);
	table_text(table, counter->entry.name);
	write_id(table, count->cpu, true);
	table_digits(table, count_is_known(count->raw) ? value.text : NULL);
	table_text(table, counter->entry.unit[0] ? counter->entry.unit : NULL);
	table_number(table, count_is_estimate(count->raw));
	table_number(table, count->raw.value);
	table_number(table, count->raw.enabled_ns);
	table_number(table, count->raw.running_ns);
}

static void skip_item(void *context, const struct event_item *item)
{
	(void)context;
	(void)item;
}

static enum status export_items(struct reader *reader, const struct selection *selection,
				struct table *table, item_handler *write_row,
				count_handler *write_count_row)
{
	const struct capture *capture = reader_capture(reader);
	struct event_export *export = calloc(1, sizeof(*export));
	enum status status;
	struct piece piece;

	if (!export)
		return fail("out of memory");
	export->table = table;
	export->decoder.handle_count = write_count_row;
	export->details.as_json = true;
	export->details.registers = register_set_of(capture->identity.arch);
	status = event_decoder_open(&export->decoder, capture, selection, write_row, export);
	while (!status && !table->out->error && reader_next(reader, &piece))
		event_decoder_take(&export->decoder, &piece);
	if (!status && !table->out->error) {
		event_decoder_flush(&export->decoder);
		event_decoder_warn(&export->decoder);
	}
	event_decoder_close(&export->decoder);
	free(export);
	return status;
}

enum status event_table_export(struct reader *reader, const struct selection *selection,
			       struct table *table)
{
	table_begin(table, TIME_COLUMNS SAMPLE_COLUMNS ORIGIN_COLUMNS);
	return export_items(reader, selection, table, write_event, NULL);
}

enum status gap_table_export(struct reader *reader, const struct selection *selection,
			     struct table *table)
{
	table_begin(table, TIME_COLUMNS LOSS_COLUMNS ORIGIN_COLUMNS);
	return export_items(reader, selection, table, write_gap, NULL);
}

enum status counter_table_export(struct reader *reader, const struct selection *selection,
				 struct table *table)
{
	table_begin(table, TIME_COLUMNS COUNT_COLUMNS);
	return export_items(reader, selection, table, skip_item, write_count);
}
