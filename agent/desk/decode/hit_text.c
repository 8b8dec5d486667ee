// SPDX-License-Identifier: MIT
#include "agent/desk/decode/hit_text.h"

#include <inttypes.h>
#include <stdlib.h>

#include "agent/desk/decode/event_details.h"
#include "proto/base/text.h"
#include "proto/perf/perf_file.h"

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
	/* The trigger's filter most likely has its numbers in decimal. */
	buffers->details.is_pretty = buffers->details.keeps_numbers = true;
	write_string(&out, item->type->format ? item->type->format->name
					      : event_name_as_typed(item->type));
	write_format(&out, " in thread %" PRIu32 " on CPU %" PRIu32 ":", item->sample.tid,
		     item->sample.cpu);
	event_details_write(&buffers->details, item);
	buffers->text[out.buffered] = '\0';
	text_copy(text, size, buffers->text);
}

static struct span formats_of(const struct capture *capture)
{
	return description_find(&capture->description, SECTION_PERF_FEATURE,
				PERF_FEATURE_TRACING_DATA);
}

/* The events' ids differ from one recording to the next, but their types do not depend on those. */
static bool has_same_types(const struct capture *a, const struct capture *b)
{
	bool same = a->events.event_count == b->events.event_count &&
		    !strcmp(a->identity.arch, b->identity.arch) &&
		    spans_equal(formats_of(a), formats_of(b));

	for (size_t i = 0; same && i < a->events.event_count; i++)
		same = !strcmp(a->events.events[i].name, b->events.events[i].name) &&
		       spans_equal(a->events.events[i].attr, b->events.events[i].attr);
	return same;
}

static void forget_types(struct hit_speller *speller)
{
	event_types_free(speller->types, speller->model.events.event_count);
	event_table_free(&speller->model.events);
	description_free(&speller->model.description);
	*speller = (struct hit_speller){ .buffers = speller->buffers };
}

static void build_types(struct hit_speller *speller, const struct capture *capture)
{
	struct capture *model = &speller->model;

	forget_types(speller);
	model->identity = capture->identity;
	description_append(&model->description, SECTION_EVENTS, 0,
			   description_find(&capture->description, SECTION_EVENTS, 0));
	description_append(&model->description, SECTION_PERF_FEATURE, PERF_FEATURE_TRACING_DATA,
			   formats_of(capture));
	if (!model->description.error &&
	    !event_table_build(&model->events, &model->description, capture->name))
		speller->types = event_types_build(model);
}

void hit_speller_spell(struct hit_speller *speller, const struct capture *capture, struct span data,
		       char *text, size_t size)
{
	const struct event_table *table = &capture->events;
	struct event_item item = { .kind = ITEM_SAMPLE, .fields = SHOWN_FIELDS };
	struct cursor cursor = cursor_over(data);
	const struct event_entry *event = NULL;
	struct perf_record record;

	text[0] = '\0';
	if (!speller->types || !has_same_types(&speller->model, capture))
		build_types(speller, capture);
	if (!speller->buffers)
		speller->buffers = calloc(1, sizeof(*speller->buffers));
	if (speller->types && speller->buffers && perf_record_take(&cursor, &record))
		event = event_of_sample(table, record.body);
	item.type = event ? &speller->types[event - table->events] : NULL;
	if (item.type && (item.type->format || item.type->probe.target) &&
	    !perf_sample_parse(&item.sample, &item.type->attr, &record))
		write_hit(speller->buffers, &item, text, size);
}

void hit_speller_free(struct hit_speller *speller)
{
	forget_types(speller);
	free(speller->buffers);
}

void hit_text(const struct capture *capture, struct span data, char *text, size_t size)
{
	struct hit_speller speller = { 0 };

	hit_speller_spell(&speller, capture, data, text, size);
	hit_speller_free(&speller);
}
