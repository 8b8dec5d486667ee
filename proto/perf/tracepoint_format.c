// SPDX-License-Identifier: MIT
#include "proto/perf/tracepoint_format.h"

#include <errno.h>

#include "proto/base/text.h"

#define LINE_SIZE	 512
#define LOC_LENGTH_SHIFT 16

/* Copies the next line that is not blank, without its indent. Returns whether it was whole text. */
static bool take_line(struct cursor *cursor, char line[LINE_SIZE])
{
	size_t length = 0;
	bool whole = true;

	while (cursor->left) {
		char c = (char)take_u8(cursor);

		if (c == '\n' && length)
			break;
		if (!c || length == LINE_SIZE - 1)
			whole = false;
		else if (length || !strchr(" \t\n", c))
			line[length++] = c;
	}
	line[length] = '\0';
	return whole;
}

static bool skip(const char **text, const char *prefix)
{
	*text += strspn(*text, " \t");
	return take_prefix(text, prefix);
}

static bool take_attribute(const char **text, const char *key, uint16_t *value)
{
	uint64_t number;

	if (!skip(text, key) || take_number(text, 10, &number) || number > UINT16_MAX)
		return false;
	*value = (uint16_t)number;
	return skip(text, ";");
}

static void cut_suffix(char *text, const char *suffix)
{
	if (ends_with(text, suffix))
		text[strlen(text) - strlen(suffix)] = '\0';
}

/* "char comm[16]", "__data_loc char[] name" or "const void * skbaddr". */
static bool parse_declaration(struct tracepoint_field *field, char *declaration)
{
	char *name = ends_with(declaration, "]") ? strchr(declaration, '[') : NULL;
	const char *type = declaration;
	uint64_t count;

	if (name) {
		const char *digits = name + 1;

		field->shape = FIELD_ARRAY;
		if (!take_number(&digits, 10, &count) && !strcmp(digits, "]") &&
		    count <= UINT16_MAX)
			field->count = (uint16_t)count;
		*name = '\0';
	}
	name = declaration + strlen(declaration);
	while (name > declaration && name[-1] != ' ' && name[-1] != '*')
		name--;
	if (!*name || !text_copy(field->name, sizeof(field->name), name))
		return false;
	*name = '\0';
	cut_suffix(declaration, " ");
	cut_suffix(declaration, "[]");
	if (skip(&type, "__data_loc "))
		field->shape = FIELD_DATA_LOC;
	else if (skip(&type, "__rel_loc "))
		field->shape = FIELD_REL_LOC;
	return *type && text_copy(field->type, sizeof(field->type), type);
}

static bool is_located(const struct tracepoint_field *field)
{
	return field->shape == FIELD_DATA_LOC || field->shape == FIELD_REL_LOC;
}

int tracepoint_field_next(struct cursor *fields, struct tracepoint_field *field)
{
	char line[LINE_SIZE], *end;
	bool whole = take_line(fields, line);
	const char *rest;
	uint16_t sign = 0;

	if (!line[0] || starts_with(line, "print fmt:"))
		return 0;
	end = strchr(line, ';');
	if (!whole || !end || !starts_with(line, "field:"))
		return -EBADMSG;
	*field = (struct tracepoint_field){ 0 };
	*end = '\0';
	rest = end + 1;
	if (!parse_declaration(field, line + strlen("field:")) ||
	    !take_attribute(&rest, "offset:", &field->offset) ||
	    !take_attribute(&rest, "size:", &field->bytes) ||
	    (*rest && !take_attribute(&rest, "signed:", &sign)))
		return -EBADMSG;
	field->is_signed = sign;
	/* Old kernels declare an array that takes the rest of the sample with no brackets. */
	if (field->shape == FIELD_SCALAR && !field->bytes)
		field->shape = FIELD_ARRAY;
	field->is_text = field->shape != FIELD_SCALAR &&
			 (!strcmp(field->type, "char") || !strcmp(field->type, "const char"));
	return is_located(field) && field->bytes != sizeof(uint32_t) ? -EBADMSG : 1;
}

/* What follows key on the next line, or NULL. */
static const char *take_heading(struct cursor *cursor, char line[LINE_SIZE], const char *key)
{
	const char *rest = line;

	return take_line(cursor, line) && skip(&rest, key) ? rest : NULL;
}

int tracepoint_format_parse(struct tracepoint_format *format, struct span text)
{
	struct cursor cursor = cursor_over(text);
	struct tracepoint_field field;
	char line[LINE_SIZE];
	const char *value = take_heading(&cursor, line, "name: ");
	uint64_t id;
	int found;

	if (!value || !text_copy(format->name, sizeof(format->name), value))
		return -EBADMSG;
	value = take_heading(&cursor, line, "ID: ");
	if (!value || parse_number(value, &id) || id > UINT32_MAX ||
	    !take_heading(&cursor, line, "format:"))
		return -EBADMSG;
	format->id = (uint32_t)id;
	format->fields = (struct span){ cursor.at, cursor.left };
	do
		found = tracepoint_field_next(&cursor, &field);
	while (found > 0);
	return found;
}

bool tracepoint_field_find(const struct tracepoint_format *format, const char *name,
			   struct tracepoint_field *field)
{
	struct cursor fields = cursor_over(format->fields);

	while (tracepoint_field_next(&fields, field) > 0)
		if (!strcmp(field->name, name))
			return true;
	return false;
}

static struct span slice(struct span raw, size_t offset, size_t bytes)
{
	if (!raw.data || offset > raw.bytes || bytes > raw.bytes - offset)
		return (struct span){ NULL, 0 };
	return (struct span){ raw.data + offset, bytes };
}

struct span tracepoint_field_bytes(const struct tracepoint_field *field, struct span raw)
{
	struct span own = slice(raw, field->offset, field->bytes);
	size_t base = field->shape == FIELD_REL_LOC ? (size_t)field->offset + field->bytes : 0;
	uint32_t place;

	/* An array of no size is the rest of the sample. */
	if (own.data && field->shape == FIELD_ARRAY && !own.bytes)
		own.bytes = raw.bytes - field->offset;
	if (!own.data || !is_located(field))
		return own;
	place = load_le32(own.data);
	return slice(raw, base + (place & UINT16_MAX), place >> LOC_LENGTH_SHIFT);
}

int tracepoint_field_number(const struct tracepoint_field *field, struct span raw, uint64_t *value)
{
	struct span own = tracepoint_field_bytes(field, raw);

	if (field->shape != FIELD_SCALAR || !own.bytes || own.bytes > sizeof(*value))
		return -EBADMSG;
	*value = field->is_signed && own.data[own.bytes - 1] > INT8_MAX ? UINT64_MAX : 0;
	memcpy(value, own.data, own.bytes);
	return 0;
}
