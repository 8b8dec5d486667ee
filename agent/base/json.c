// SPDX-License-Identifier: MIT
#include "agent/base/json.h"

#include <inttypes.h>

#include "proto/base/text.h"

#define INDENT_COLUMNS 2

void json_write_quoted(struct writer *out, const char *text)
{
	write_string(out, "\"");
	while (*(text = write_plain_start(out, text))) {
		size_t length = *text == '<' ? 0 : printable_length(text);

		if (*text == '"' || *text == '\\')
			write_string(out, "\\");
		if (length)
			write_bytes(out, text, length);
		else
			write_format(out, "\\u%04x", (uint8_t)*text);
		text += MAX(length, 1);
	}
	write_string(out, "\"");
}

static void break_line(const struct json *json)
{
	if (json->compact)
		return;
	write_string(json->out, "\n");
	write_spaces(json->out, (size_t)json->depth * INDENT_COLUMNS);
}

static void begin_value(struct json *json, const char *key)
{
	if (json->depth) {
		write_string(json->out, json->has_member ? "," : "");
		break_line(json);
	}
	json->has_member = true;
	if (key) {
		json_write_quoted(json->out, key);
		write_string(json->out, json->compact ? ":" : ": ");
	}
}

static void open_bracket(struct json *json, const char *key, const char *bracket)
{
	begin_value(json, key);
	write_string(json->out, bracket);
	json->depth++;
	json->has_member = false;
}

static void close_bracket(struct json *json, const char *bracket)
{
	json->depth--;
	if (json->has_member)
		break_line(json);
	json->has_member = true;
	write_string(json->out, bracket);
	if (!json->depth)
		write_string(json->out, "\n");
}

void json_begin_object(struct json *json, const char *key)
{
	open_bracket(json, key, "{");
}

void json_end_object(struct json *json)
{
	close_bracket(json, "}");
}

void json_begin_array(struct json *json, const char *key)
{
	open_bracket(json, key, "[");
}

void json_end_array(struct json *json)
{
	close_bracket(json, "]");
}

void json_string(struct json *json, const char *key, const char *text)
{
	begin_value(json, key);
	if (text)
		json_write_quoted(json->out, text);
	else
		write_string(json->out, "null");
}

void json_number(struct json *json, const char *key, uint64_t value)
{
	begin_value(json, key);
	write_format(json->out, "%" PRIu64, value);
}

void json_number_or_null(struct json *json, const char *key, uint64_t value, bool known)
{
	if (known)
		json_number(json, key, value);
	else
		json_string(json, key, NULL);
}

void json_signed_or_null(struct json *json, const char *key, int64_t value, bool known)
{
	begin_value(json, key);
	if (known)
		write_format(json->out, "%" PRId64, value);
	else
		write_string(json->out, "null");
}

void json_real(struct json *json, const char *key, double value)
{
	begin_value(json, key);
	write_format(json->out, "%.10g", value);
}

void json_real_or_null(struct json *json, const char *key, double value, bool known)
{
	if (known)
		json_real(json, key, value);
	else
		json_string(json, key, NULL);
}

void json_hex(struct json *json, const char *key, uint64_t value)
{
	begin_value(json, key);
	write_format(json->out, "\"0x%" PRIx64 "\"", value);
}

void json_bool(struct json *json, const char *key, bool value)
{
	begin_value(json, key);
	write_string(json->out, value ? "true" : "false");
}
