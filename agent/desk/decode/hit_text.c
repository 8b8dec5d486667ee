// SPDX-License-Identifier: MIT
#include "agent/desk/decode/hit_text.h"

#include <inttypes.h>
#include <stdlib.h>

#include "agent/desk/decode/event_details.h"
#include "proto/base/text.h"

#define SHOWN_FIELDS (PERF_SAMPLE_TID | PERF_SAMPLE_CPU | PERF_SAMPLE_RAW)

struct hit_buffers {
	struct event_details details;
	char text[16 * PERF_RECORD_MAX_BYTES]; /* It holds any sample, however it is spelled. */
};

static void write_item(struct hit_buffers *buffers, const struct event_item *item, char *text,
		       size_t size)
{
	struct writer out = writer_over(-1, buffers->text, sizeof(buffers->text) - 1);

	buffers->details.out = &out;
	buffers->details.is_pretty = true;
	write_printable(&out, item->type->name, 0);
	event_details_write_text(&buffers->details, item);
	buffers->text[out.buffered] = '\0';
	if (text_copy(text, size, buffers->text) || size < sizeof("..."))
		return;
	/* The cut must not fall within a UTF-8 character. */
	for (size -= sizeof("..."); size && (text[size] & 0xc0) == 0x80;)
		size--;
	memcpy(text + size, "...", sizeof("..."));
}

void item_text(const struct event_item *item, char *text, size_t size)
{
	struct hit_buffers *buffers = calloc(1, sizeof(*buffers));

	text[0] = '\0';
	if (buffers)
		write_item(buffers, item, text, size);
	free(buffers);
}

static void write_hit(struct hit_buffers *buffers, const struct event_item *item, char *text,
		      size_t size)
{
	struct writer out = writer_over(-1, buffers->text, sizeof(buffers->text) - 1);

	buffers->details.out = &out;
	write_string(&out, item->type->format ? item->type->format->name
					      : event_name_as_typed(item->type));
	write_format(&out, " in thread %" PRIu32 " on CPU %" PRIu32 ":", item->sample.tid,
		     item->sample.cpu);
	event_details_write(&buffers->details, item);
	buffers->text[out.buffered] = '\0';
	text_copy(text, size, buffers->text);
}

void hit_text(const struct capture *capture, struct span data, char *text, size_t size)
{
	const struct event_table *table = &capture->events;
	struct event_item item = { .kind = ITEM_SAMPLE, .fields = SHOWN_FIELDS };
	struct event_type *types = event_types_build(capture);
	struct hit_buffers *buffers = calloc(1, sizeof(*buffers));
	struct cursor cursor = cursor_over(data);
	const struct event_entry *event = NULL;
	struct perf_record record;

	text[0] = '\0';
	if (types && buffers && perf_record_take(&cursor, &record))
		event = event_of_sample(table, record.body);
	item.type = event ? &types[event - table->events] : NULL;
	if (item.type && (item.type->format || item.type->probe.target) &&
	    !perf_sample_parse(&item.sample, &item.type->attr, &record))
		write_hit(buffers, &item, text, size);
	event_types_free(types, table->event_count);
	free(buffers);
}
