// SPDX-License-Identifier: MIT
#include "agent/desk/decode/event_details.h"

#include <inttypes.h>

#include "agent/base/json.h"
#include "agent/desk/decode/field_meaning.h"
#include "agent/desk/decode/probe_hit.h"
#include "proto/base/digits.h"
#include "proto/base/text.h"
#include "proto/perf/data_source.h"

#define VALUE_BYTES 32 /* A number in any style, with its punctuation. */
/* An unsigned number from here up, other than a small negative one, is a kernel address. */
#define KERNEL_ADDRESSES ((uint64_t)0xff << 56)

void write_column(struct writer *out, const char *text, size_t width)
{
	const char *rest = write_plain_start(out, text);
	size_t padding = width - MIN(width, (size_t)(rest - text));
	char *at;

	if (*rest) {
		write_printable(out, rest, padding);
		return;
	}
	at = writer_reserve(out, padding);
	writer_advance(out, spell_padding(at, at + padding));
}

void write_place(struct writer *out, struct code_place place)
{
	const struct function *function = place.function;

	if (function->name) {
		write_column(out, function->name, 0);
		write_format(out, "+0x%" PRIx64 " (", place.offset);
	} else {
		write_format(out, "0x%" PRIx64 " (", place.address);
	}
	write_column(out, function->binary->name, 0);
	if (!function->name && place.offset != place.address)
		write_format(out, "+0x%" PRIx64, place.offset);
	write_string(out, ")");
}

/* Returns the place for a short value. */
static char *begin(struct event_details *details, const char *key)
{
	struct writer *out = details->out;
	char *at = writer_reserve(out, 1);

	*at = details->as_json ? ',' : ' ';
	writer_advance(out, at + (details->has_member || !details->as_json));
	details->has_member = true;
	if (details->as_json)
		json_write_quoted(out, key);
	else
		write_column(out, key, 0);
	at = writer_reserve(out, 1 + VALUE_BYTES);
	*at++ = details->as_json ? ':' : '=';
	return at;
}

static char *spell_quote(const struct event_details *details, char *at)
{
	*at = '"';
	return at + details->as_json;
}

static char *spell_address(const struct event_details *details, char *at, uint64_t value)
{
	return spell_quote(details,
			   spell_hex(spell_text(spell_quote(details, at), "0x"), value, 1));
}

static char *spell_number(const struct event_details *details, char *at, uint64_t value,
			  bool is_signed)
{
	if (is_signed && value > INT64_MAX)
		return spell_decimal(spell_text(at, "-"), -value, 0);
	if (!details->as_json && value >= KERNEL_ADDRESSES)
		return spell_address(details, at, value);
	return spell_decimal(at, value, 0);
}

static void put_number(struct event_details *details, const char *key, uint64_t value)
{
	writer_advance(details->out, spell_decimal(begin(details, key), value, 0));
}

static void put_address(struct event_details *details, const char *key, uint64_t value)
{
	writer_advance(details->out, spell_address(details, begin(details, key), value));
}

static void put_words(struct event_details *details, const char *key, const char *text)
{
	writer_advance(details->out, begin(details, key));
	if (details->as_json)
		json_write_quoted(details->out, text);
	else
		write_column(details->out, text, 0);
}

static void put_hex_bytes(struct event_details *details, const char *key, struct span bytes)
{
	struct writer *out = details->out;

	writer_advance(out, spell_quote(details, begin(details, key)));
	for (size_t i = 0; i < bytes.bytes; i++)
		writer_advance(out, spell_hex(writer_reserve(out, VALUE_BYTES), bytes.data[i], 2));
	writer_advance(out, spell_quote(details, writer_reserve(out, 1)));
}

static void put_list(struct event_details *details, const struct event_field *field,
		     struct span bytes)
{
	struct tracepoint_field element;
	struct writer *out = details->out;
	uint64_t value;

	element.shape = FIELD_SCALAR;
	element.bytes = field->element_bytes;
	element.is_signed = field->layout.is_signed;
	writer_advance(out, spell_text(begin(details, field->layout.name), "["));
	for (element.offset = 0; !tracepoint_field_number(&element, bytes, &value);
	     element.offset += element.bytes) {
		char *at = spell_text(writer_reserve(out, VALUE_BYTES), element.offset ? "," : "");

		writer_advance(out, spell_number(details, at, value, element.is_signed));
	}
	write_string(out, "]");
}

static void put_field(struct event_details *details, const struct event_field *field,
		      struct span raw)
{
	const struct tracepoint_field *layout = &field->layout;
	struct span bytes = event_field_bytes(field, raw);
	uint64_t value = 0;

	tracepoint_field_number(layout, raw, &value);
	if (!bytes.data) {
		writer_advance(details->out, spell_text(begin(details, layout->name),
							details->as_json ? "null" : "?"));
	} else if (field->style == STYLE_NUMBER) {
		writer_advance(details->out, spell_number(details, begin(details, layout->name),
							  value, layout->is_signed));
	} else if (field->style == STYLE_POINTER) {
		put_address(details, layout->name, value);
	} else if (field->style == STYLE_DEV_T) {
		*spell_dev_t(details->text, value) = '\0';
		put_words(details, layout->name, details->text);
	} else if (field->style == STYLE_TEXT) {
		memcpy(details->text, bytes.data, bytes.bytes);
		details->text[bytes.bytes] = '\0';
		put_words(details, layout->name, details->text);
	} else if (field->style == STYLE_LIST) {
		put_list(details, field, bytes);
	} else {
		put_hex_bytes(details, layout->name, bytes);
	}
}

static void put_fields(struct event_details *details, const struct event_item *item)
{
	const struct event_format *format = item->type->format;

	for (size_t i = 0; i < format->field_count; i++) {
		const struct event_field *field = &format->fields[i];

		if (details->is_pretty && field_meaning(item, field, details->text) &&
		    !(details->keeps_numbers && starts_with(details->text, "0x")))
			put_words(details, field->layout.name, details->text);
		else
			put_field(details, field, item->sample.raw);
	}
}

static void put_registers(struct event_details *details, const char *prefix, uint64_t mask,
			  struct span values)
{
	for (struct cursor cursor = cursor_over(values); cursor.left && mask; mask &= mask - 1) {
		unsigned int bit = (unsigned int)__builtin_ctzll(mask);
		char *name = spell_text(details->text, prefix);

		if (!details->registers || !register_name(details->registers, bit, name))
			*spell_decimal(spell_text(name, "reg"), bit, 0) = '\0';
		put_address(details, details->text, take_u64(&cursor));
	}
}

/*
 * Writes the first word of each entry as a list of addresses. It leaves out the markers that
 * separate a callchain's kernel and user parts.
 */
static void put_addresses(struct event_details *details, const char *key, struct span entries,
			  size_t entry_bytes)
{
	struct writer *out = details->out;
	const char *separator = "";

	if (!entries.bytes)
		return;
	writer_advance(out, spell_text(begin(details, key), "["));
	for (size_t i = 0; i < entries.bytes; i += entry_bytes) {
		uint64_t address = load_le64(entries.data + i);
		char *at = spell_text(writer_reserve(out, VALUE_BYTES), separator);

		if (address >= PERF_CONTEXT_FIRST)
			continue;
		writer_advance(out, spell_address(details, at, address));
		separator = ",";
	}
	write_string(out, "]");
}

static void put_ip(struct event_details *details, const struct event_item *item)
{
	struct code_place place;
	struct stack_walk walk;

	if (!details->is_pretty || !item->sample.ip) {
		put_address(details, "ip", item->sample.ip);
		return;
	}
	walk = symbols_walk(item->symbols, &item->sample);
	stack_next(&walk, &place);
	writer_advance(details->out, begin(details, "ip"));
	write_place(details->out, place);
}

static void put_columns(struct event_details *details, const struct event_item *item)
{
	const struct perf_sample *sample = &item->sample;

	if (item->fields & PERF_SAMPLE_IP)
		put_ip(details, item);
	if (sample->exact_ip)
		write_string(details->out, " exact");
	if (item->fields & PERF_SAMPLE_PERIOD)
		put_number(details, "period", sample->period);
	if (item->fields & PERF_SAMPLE_ADDR)
		put_address(details, "addr", sample->address);
	if (item->fields & (PERF_SAMPLE_WEIGHT | PERF_SAMPLE_WEIGHT_STRUCT))
		put_number(details, "weight", sample->weight);
}

static void put_memory(struct event_details *details, const struct event_item *item)
{
	const struct perf_sample *sample = &item->sample;

	if (sample->weight2)
		put_number(details, "weight2", sample->weight2);
	if (sample->weight3)
		put_number(details, "weight3", sample->weight3);
	if (item->fields & PERF_SAMPLE_PHYS_ADDR)
		put_address(details, "phys_addr", sample->physical_address);
	if (sample->transaction)
		put_address(details, "transaction", sample->transaction);
	if (!(item->fields & PERF_SAMPLE_DATA_SRC))
		return;
	put_address(details, "data_src", sample->data_source);
	for (enum data_source_part part = 0; part < DATA_SOURCE_PARTS; part++) {
		data_source_text(sample->data_source, part, details->text);
		if (details->text[0])
			put_words(details, data_source_part_name(part), details->text);
	}
}

/* Returns whether that tells all that the sample's registers were recorded for. */
static bool put_probe_values(struct event_details *details, const struct event_item *item)
{
	struct probe_hit hit = probe_hit_of(item);

	for (size_t i = 0; i < hit.count; i++) {
		const char *name = probe_value_name(item->type, i);

		if (details->is_pretty)
			put_words(details, name, probe_value_text(item->type, hit.values[i]).text);
		else
			put_address(details, name, hit.values[i]);
	}
	return hit.count && !hit.has_other_registers;
}

void event_details_write(struct event_details *details, const struct event_item *item)
{
	const struct event_format *format = item->type->format;
	const struct perf_sample *sample = &item->sample;
	const struct perf_attr *attr = &item->type->attr;
	bool registers_told;

	details->has_member = false;
	if (item->kind == ITEM_LOG) {
		put_number(details, "number", item->line.number);
		put_number(details, "facility", item->line.priority / LOG_LEVELS);
		put_number(details, "level", item->line.priority % LOG_LEVELS);
		put_words(details, "text", item->line.text);
		return;
	}
	registers_told = item->type->probe.target && put_probe_values(details, item);
	if (format && sample->raw.bytes) {
		put_fields(details, item);
	} else {
		if (!details->as_json)
			put_columns(details, item);
		put_memory(details, item);
		/* The kernel pads empty raw data to four bytes, which are not worth showing. */
		if (sample->raw.bytes > sizeof(uint32_t))
			put_hex_bytes(details, "raw", sample->raw);
	}
	if (!registers_told || sample->interrupt_registers.values.bytes)
		put_registers(details, "user.", attr->sample_regs_user,
			      sample->user_registers.values);
	if (!registers_told)
		put_registers(details, "intr.", attr->sample_regs_intr,
			      sample->interrupt_registers.values);
	if (!details->is_pretty)
		put_addresses(details, "callchain", sample->callchain, sizeof(uint64_t));
	put_addresses(details, "branches_from", sample->branches, PERF_BRANCH_BYTES);
}

void event_details_write_text(struct event_details *details, const struct event_item *item)
{
	if (item->kind == ITEM_LOG) {
		write_format(details->out, " <%u> ", item->line.priority % LOG_LEVELS);
		write_column(details->out, item->line.text, 0);
	} else if (!item->fields) {
		write_string(details->out, " (not understood)");
	} else {
		event_details_write(details, item);
	}
}
