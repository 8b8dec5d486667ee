// SPDX-License-Identifier: MIT
#include "agent/desk/export/perfetto/ftrace.h"

#include <stdio.h>

#include "agent/desk/decode/field_meaning.h"
#include "agent/desk/decode/probe_hit.h"
#include "proto/base/digits.h"

#define STACK_TEXT_SIZE 1024

enum {
	BUNDLE_CPU = 1,
	BUNDLE_EVENT = 2,
	EVENT_TIMESTAMP = 1,
	EVENT_TID = 2,
	GENERIC_NAME = 1,
	GENERIC_FIELD = 2,
	FIELD_NAME = 1,
	FIELD_TEXT = 3,
	FIELD_SIGNED = 4,
	FIELD_UNSIGNED = 5,
};

struct ftrace_marks ftrace_begin(struct timeline *timeline, struct ftrace_place place,
				 enum ftrace_kind kind)
{
	struct protobuf *bundle = packet_begin(timeline, place.time_ns, PACKET_FTRACE_EVENTS);
	struct ftrace_marks marks;

	protobuf_number(bundle, BUNDLE_CPU, timeline_cpu(timeline, place.cpu));
	marks.event = protobuf_begin(bundle, BUNDLE_EVENT);
	protobuf_number(bundle, EVENT_TIMESTAMP, timeline->start_ns + place.time_ns);
	protobuf_number(bundle, EVENT_TID, timeline_id(timeline, place.tid));
	marks.fields = protobuf_begin(bundle, kind);
	return marks;
}

void ftrace_end(struct timeline *timeline, struct ftrace_marks marks)
{
	protobuf_end(&timeline->packet, marks.fields);
	protobuf_end(&timeline->packet, marks.event);
	packet_end(timeline);
}

static void put_words(struct protobuf *event, const char *name, const char *text)
{
	size_t mark = protobuf_begin(event, GENERIC_FIELD);

	protobuf_string(event, FIELD_NAME, name);
	protobuf_string(event, FIELD_TEXT, text);
	protobuf_end(event, mark);
}

static void put_number(struct protobuf *event, const char *name, uint64_t value, bool is_signed)
{
	size_t mark = protobuf_begin(event, GENERIC_FIELD);

	protobuf_string(event, FIELD_NAME, name);
	protobuf_number(event, is_signed ? FIELD_SIGNED : FIELD_UNSIGNED, value);
	protobuf_end(event, mark);
}

static void put_address(struct protobuf *event, const char *name, uint64_t address)
{
	struct short_text text;

	*spell_hex(spell_text(text.text, "0x"), address, 1) = '\0';
	put_words(event, name, text.text);
}

/* Spells a list as its elements, and other data as its bytes in hexadecimal. */
static void spell_elements(char text[FIELD_MEANING_SIZE], const struct event_field *field,
			   struct span bytes)
{
	bool is_list = field->style == STYLE_LIST;
	struct tracepoint_field element = { .bytes = is_list ? field->element_bytes : 1,
					    .is_signed = is_list && field->layout.is_signed };
	const char *last = text + FIELD_MEANING_SIZE - sizeof(struct short_text);
	char *at = text;
	uint64_t value;

	for (; at < last && !tracepoint_field_number(&element, bytes, &value);
	     element.offset += element.bytes) {
		bool is_negative = element.is_signed && value > INT64_MAX;

		at = spell_text(at, element.offset ? " " : "");
		at = spell_text(at, is_negative ? "-" : "");
		at = is_list ? spell_decimal(at, is_negative ? -value : value, 0)
			     : spell_hex(at, value, 2);
	}
	*spell_text(at, element.offset < bytes.bytes ? " ..." : "") = '\0';
}

static void put_field(struct protobuf *event, const struct event_item *item,
		      const struct event_field *field)
{
	struct span bytes = event_field_bytes(field, item->sample.raw);
	const char *name = field->layout.name;
	char text[FIELD_MEANING_SIZE];
	uint64_t value = 0;

	if (!bytes.data)
		return;
	tracepoint_field_number(&field->layout, item->sample.raw, &value);
	if (field_meaning(item, field, text)) {
		put_words(event, name, text);
	} else if (field->style == STYLE_NUMBER) {
		put_number(event, name, value, field->layout.is_signed);
	} else if (field->style == STYLE_POINTER) {
		put_address(event, name, value);
	} else {
		if (field->style == STYLE_DEV_T)
			*spell_dev_t(text, value) = '\0';
		else if (field->style == STYLE_TEXT)
			snprintf(text, sizeof(text), "%.*s", (int)bytes.bytes,
				 (const char *)bytes.data);
		else
			spell_elements(text, field, bytes);
		put_words(event, name, text);
	}
}

/* The innermost function comes first. */
static void put_stack(struct protobuf *event, const struct event_item *item)
{
	struct stack_walk walk = symbols_walk(item->symbols, &item->sample);
	char text[STACK_TEXT_SIZE] = "";
	struct code_place place;

	while (stack_next(&walk, &place))
		list_append(text, sizeof(text), function_label(place.function));
	put_words(event, "stack", text);
}

void ftrace_write_sample(struct timeline *timeline, struct ftrace_place place,
			 const struct event_item *item)
{
	struct ftrace_marks marks = ftrace_begin(timeline, place, FTRACE_GENERIC);
	const struct event_format *format = item->type->format;
	struct protobuf *event = &timeline->packet;
	struct probe_hit hit = probe_hit_of(item);

	protobuf_string(event, GENERIC_NAME, item->type->name);
	for (size_t i = 0; format && i < format->field_count; i++)
		put_field(event, item, &format->fields[i]);
	for (size_t i = 0; i < hit.count; i++)
		put_address(event, probe_value_name(item->type, i), hit.values[i]);
	if (!format && item->fields & PERF_SAMPLE_PERIOD)
		put_number(event, "period", item->sample.period, false);
	if (!format && item->fields & PERF_SAMPLE_ADDR)
		put_address(event, "address", item->sample.address);
	if (item->sample.callchain.bytes || (!format && item->fields & PERF_SAMPLE_IP))
		put_stack(event, item);
	ftrace_end(timeline, marks);
}
