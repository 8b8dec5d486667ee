// SPDX-License-Identifier: MIT
#include "agent/desk/decode/event_format.h"

#include <stdio.h>
#include <stdlib.h>

#include "proto/base/text.h"
#include "proto/perf/print_expression.h"

static const struct {
	const char *name;
	uint8_t known;
} known_names[] = {
	{ "adapter_nr", KNOWN_ADAPTER_NR },
	{ "addr", KNOWN_ADDR },
	{ "cid", KNOWN_CID },
	{ "ctrl_id", KNOWN_CTRL_ID },
	{ "dev", KNOWN_DEVICE },
	{ "s_dev", KNOWN_DEVICE },
	{ "disk", KNOWN_DEVICE },
	{ "dev_name", KNOWN_DEVICE },
	{ "devname", KNOWN_DEVICE },
	{ "device", KNOWN_DEVICE },
	{ "port_name", KNOWN_DEVICE },
	{ "wiphy_name", KNOWN_DEVICE },
	{ "error", KNOWN_ERROR },
	{ "ret", KNOWN_ERROR },
	{ "res", KNOWN_ERROR },
	{ "status", KNOWN_ERROR },
	{ "flags", KNOWN_FLAGS },
	{ "msg_nr", KNOWN_MSG_NR },
	{ "nr_msgs", KNOWN_NR_MSGS },
	{ "nr_sector", KNOWN_NR_SECTOR },
	{ "opcode", KNOWN_OPCODE },
	{ "qid", KNOWN_QID },
	{ "rwbs", KNOWN_RWBS },
	{ "sector", KNOWN_SECTOR },
	{ "severity", KNOWN_SEVERITY },
	{ "tlp_header", KNOWN_TLP_HEADER },
	{ "tlp_header_valid", KNOWN_TLP_HEADER_VALID },
};

static const struct {
	const char *event, *field;
	uint8_t role;
} roles[] = {
	{ "raw_syscalls:*", "id", ROLE_CALL },
	{ "raw_syscalls:*", "ret", ROLE_CALL_RESULT },
	{ "syscalls:*", "__syscall_nr", ROLE_NATIVE_CALL },
	{ "syscalls:sys_exit_*", "ret", ROLE_CALL_RESULT },
	{ "*", "__probe_func", ROLE_PROBED_CODE },
	{ "*", "__probe_ip", ROLE_PROBED_CODE },
	{ "*", "__probe_ret_ip", ROLE_PROBED_CODE },
	{ "*", "err", ROLE_ERROR },
	{ "*", "errno", ROLE_ERROR },
	{ "*", "error", ROLE_ERROR },
	{ "*", "rc", ROLE_ERROR },
	{ "*", "res", ROLE_ERROR },
	{ "*", "result", ROLE_ERROR },
	{ "*", "ret", ROLE_ERROR },
	{ "*", "retval", ROLE_ERROR },
	{ "*", "status", ROLE_ERROR },
};

/* A dynamic array tells the size of its elements only by their type. */
static uint8_t element_bytes(const struct tracepoint_field *field)
{
	if (field->count)
		return (uint8_t)MIN(field->bytes / field->count, UINT8_MAX);
	if (ends_with(field->type, "64"))
		return sizeof(uint64_t);
	if (ends_with(field->type, "32") || ends_with(field->type, "int"))
		return sizeof(uint32_t);
	return ends_with(field->type, "16") ? sizeof(uint16_t) : 1;
}

static enum field_style style_of(const struct event_field *field)
{
	const struct tracepoint_field *layout = &field->layout;

	if (layout->is_text)
		return STYLE_TEXT;
	if (layout->shape != FIELD_SCALAR)
		return field->element_bytes > 1 && field->element_bytes <= sizeof(uint64_t)
			       ? STYLE_LIST
			       : STYLE_BYTES;
	if (!layout->bytes || layout->bytes > sizeof(uint64_t))
		return STYLE_BYTES;
	if (!strcmp(layout->type, "dev_t"))
		return STYLE_DEV_T;
	return strchr(layout->type, '*') || starts_with(layout->name, "__probe_") ? STYLE_POINTER
										  : STYLE_NUMBER;
}

static void recognise(struct event_format *format, const struct event_field *field)
{
	const char *name = field->layout.name;

	if (!strcmp(name, "name") && starts_with(format->name, "net:"))
		name = "dev";
	if (!strcmp(name, "args") && !strcmp(format->name, "raw_syscalls:sys_enter"))
		format->known[KNOWN_CALL_ARGS] = field;
	for (size_t i = 0; i < ARRAY_SIZE(known_names); i++) {
		enum known_field known = known_names[i].known;

		if (!format->known[known] && !strcmp(name, known_names[i].name) &&
		    (known != KNOWN_DEVICE || field->style == STYLE_DEV_T ||
		     field->style == STYLE_TEXT))
			format->known[known] = field;
	}
}

static uint8_t role_of(const struct event_format *format, const struct event_field *field)
{
	for (size_t i = 0; i < ARRAY_SIZE(roles); i++)
		if (!strcmp(field->layout.name, roles[i].field) &&
		    glob_matches(roles[i].event, format->name))
			return roles[i].role;
	return ROLE_NONE;
}

uint64_t event_field_key(const struct event_field *field, uint64_t value)
{
	return field->layout.bytes == sizeof(uint32_t) && value >= (uint64_t)INT32_MIN
		       ? (uint32_t)value
		       : value;
}

static struct span keep_text(struct packer *texts, struct span text)
{
	size_t start = texts->bytes;

	print_put_string(texts, text);
	return (struct span){ texts->storage + start, texts->bytes - start };
}

/* The names are copied behind the entries. Returns NULL if memory runs out. */
static struct value_names *compile_names(const struct event_field *field,
					 const struct field_use *use)
{
	size_t count = 0,
	       text_bytes = use->if_zero.bytes + use->if_unnamed.bytes + use->suffix.bytes;
	struct cursor cursor = cursor_over(use->names);
	struct value_names *names;
	struct value_name entry;
	struct packer texts;

	for (;
	     count < FIELD_MAX_NAMES && print_format_next_name(&cursor, &entry.value, &entry.name);
	     count++)
		text_bytes += entry.name.bytes;
	names = malloc(sizeof(*names) + count * sizeof(entry) + text_bytes);
	if (!names)
		return NULL;
	texts = packer_over(names->entries + count, text_bytes);
	*names = (struct value_names){ .mask = use->mask, .suffix_mask = use->suffix_mask };
	names->if_zero = keep_text(&texts, use->if_zero);
	names->if_unnamed = keep_text(&texts, use->if_unnamed);
	names->suffix = keep_text(&texts, use->suffix);
	for (cursor = cursor_over(use->names); names->count < count;) {
		print_format_next_name(&cursor, &entry.value, &entry.name);
		names->entries[names->count++] =
			(struct value_name){ event_field_key(field, entry.value),
					     keep_text(&texts, entry.name) };
	}
	return names;
}

static struct event_field *field_named(struct event_format *format, struct span name)
{
	for (size_t i = 0; i < format->field_count; i++)
		if (span_is(name, format->fields[i].layout.name))
			return &format->fields[i];
	return NULL;
}

static void adopt_names(struct event_format *format, struct event_field *field,
			const struct field_use *use)
{
	struct field_use other = { .names = use->other_names, .mask = use->other_mask };

	free(field->names);
	free(field->other_names);
	field->guard = field_named(format, use->guard);
	field->guard_value = use->guard_value;
	field->names = use->guard.bytes && !field->guard ? NULL : compile_names(field, use);
	field->other_names = field->guard ? compile_names(field, &other) : NULL;
}

static void adopt_use(struct event_format *format, struct event_field *field,
		      const struct field_use *use)
{
	/* Conversions such as %pI4 read memory, and what a pointer led to was not recorded. */
	bool reads_memory =
		use->kind == USE_TEXT || (use->kind >= USE_IPV4 && use->kind < USE_FLAGS);
	bool is_memory = field->layout.shape != FIELD_SCALAR || use->is_by_address;

	if (use->kind <= field->use || (use->kind != USE_HEX && reads_memory != is_memory))
		return;
	field->use = (uint8_t)use->kind;
	if (use->kind >= USE_FLAGS)
		adopt_names(format, field, use);
}

/* The kernel declares a bitmask as an array of longs, and prints a mask of CPUs like any other. */
static void recognise_mask(struct event_field *field)
{
	const struct tracepoint_field *layout = &field->layout;

	if (layout->shape == FIELD_SCALAR)
		return;
	if (!field->use && !strcmp(layout->type, "unsigned long") && strstr(layout->name, "mask"))
		field->use = USE_BITMASK;
	if (!strcmp(layout->type, "cpumask_t") ||
	    (field->use == USE_BITMASK && strstr(layout->name, "cpu")))
		field->use = USE_CPU_MASK;
}

static void adopt_uses(struct event_format *format, const struct tracepoint_format *parsed)
{
	struct print_format print = print_format_of(parsed);
	struct field_use use;

	while (print_format_next_use(&print, &use)) {
		struct event_field *field = field_named(format, use.field);

		if (field)
			adopt_use(format, field, &use);
	}
	for (size_t i = 0; i < format->field_count; i++)
		recognise_mask(&format->fields[i]);
}

static void adopt_lengths(struct event_format *format, const struct tracepoint_format *parsed)
{
	struct print_format print = print_format_of(parsed);
	struct span array_name, length_name;

	while (print_format_next_length(&print, &array_name, &length_name)) {
		struct event_field *array = field_named(format, array_name);
		const struct event_field *length = field_named(format, length_name);

		if (array && length && array->layout.shape == FIELD_ARRAY) {
			array->is_partly_filled = true;
			array->length = length;
		}
	}
	/* This event declares a buffer that the kernel neither fills nor prints. */
	if (!strcmp(format->name, "smbus:smbus_read"))
		for (size_t i = 0; i < format->field_count; i++)
			format->fields[i].is_partly_filled |=
				!strcmp(format->fields[i].layout.name, "buf");
}

struct span event_field_bytes(const struct event_field *field, struct span raw)
{
	struct span bytes = tracepoint_field_bytes(&field->layout, raw);
	uint64_t count = 0;

	if (!field->is_partly_filled)
		return bytes;
	if (field->length)
		tracepoint_field_number(&field->length->layout, raw, &count);
	if (count < bytes.bytes)
		bytes.bytes = MIN(bytes.bytes, (size_t)count * field->element_bytes);
	return bytes;
}

void event_format_free(const struct event_format *format)
{
	for (size_t i = 0; format && i < format->field_count; i++) {
		free(format->fields[i].names);
		free(format->fields[i].other_names);
	}
	free((void *)format);
}

static bool next_own_field(struct cursor *cursor, struct tracepoint_field *field)
{
	while (tracepoint_field_next(cursor, field) > 0)
		if (!starts_with(field->name, "common_"))
			return true;
	return false;
}

struct event_format *event_format_compile(const struct tracepoint_format *parsed,
					  const char *system, size_t *fields_left)
{
	struct cursor cursor = cursor_over(parsed->fields);
	struct tracepoint_field counted;
	struct event_format *format;
	size_t count = 0;

	while (next_own_field(&cursor, &counted))
		count++;
	if (count > EVENT_MAX_FIELDS || count >= *fields_left)
		return NULL;
	format = calloc(1, sizeof(*format) + count * sizeof(format->fields[0]));
	if (!format)
		return NULL;
	*fields_left -= count + 1;
	snprintf(format->name, sizeof(format->name), "%s:%s", system, parsed->name);
	for (cursor = cursor_over(parsed->fields); format->field_count < count;) {
		struct event_field *field = &format->fields[format->field_count++];

		next_own_field(&cursor, &field->layout);
		field->element_bytes = element_bytes(&field->layout);
		field->style = (uint8_t)style_of(field);
		field->role = role_of(format, field);
		recognise(format, field);
	}
	adopt_uses(format, parsed);
	adopt_lengths(format, parsed);
	return format;
}
