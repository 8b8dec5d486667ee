// SPDX-License-Identifier: MIT
#include "agent/desk/base/table.h"

#include "agent/base/json.h"
#include "proto/base/digits.h"
#include "proto/base/text.h"

/* This is room for a cell's punctuation, its column's name, and a number or a word. */
#define CELL_BYTES 160

void table_begin(struct table *table, const char *columns)
{
	table->columns = table->column = columns;
	if (table->format == TABLE_CSV)
		write_format(table->out, "%s\n", columns);
	else if (table->format == TABLE_JSON_LIST)
		write_string(table->out, "[");
}

void table_end(struct table *table)
{
	if (table->format == TABLE_JSON_LIST)
		write_string(table->out, table->rows ? "\n]\n" : "]\n");
}

/* Writes what stands before a value, and returns the place for it. */
static char *begin_cell(struct table *table, bool present)
{
	const char *name = table->column;
	char *at = writer_reserve(table->out, CELL_BYTES);

	while (*table->column && *table->column != ',')
		table->column++;
	if (table->format == TABLE_CSV || !present)
		return at;
	if (table->format == TABLE_JSON_LIST && !table->has_member)
		at = spell_text(at, table->rows ? ",\n  " : "\n  ");
	*at++ = table->has_member ? ',' : '{';
	*at++ = '"';
	while (name < table->column)
		*at++ = *name++;
	table->has_member = true;
	return spell_literal(at, "\":");
}

static void end_cell(struct table *table, char *at)
{
	if (*table->column) {
		table->column++;
		if (table->format == TABLE_CSV)
			*at++ = ',';
	} else {
		if (table->format != TABLE_CSV)
			*at++ = '}';
		if (table->format != TABLE_JSON_LIST)
			*at++ = '\n';
		table->column = table->columns;
		table->has_member = false;
		table->rows++;
	}
	writer_advance(table->out, at);
}

static void table_absent(struct table *table)
{
	end_cell(table, begin_cell(table, false));
}

void table_number(struct table *table, uint64_t value)
{
	end_cell(table, spell_decimal(begin_cell(table, true), value, 0));
}

void table_number_if(struct table *table, uint64_t value, bool present)
{
	if (present)
		table_number(table, value);
	else
		table_absent(table);
}

void table_hex_if(struct table *table, uint64_t value, bool present)
{
	char word[sizeof("0x") + 2 * sizeof(value)] = "0x";

	if (present)
		spell_hex(word + strlen("0x"), value, 1);
	table_word(table, present ? word : NULL);
}

void table_digits(struct table *table, const char *digits)
{
	end_cell(table, spell_text(begin_cell(table, digits), digits ? digits : ""));
}

void table_word(struct table *table, const char *word)
{
	const char *quote = table->format == TABLE_CSV ? "" : "\"";
	char *at = begin_cell(table, word);

	if (word)
		at = spell_text(spell_text(spell_text(at, quote), word), quote);
	end_cell(table, at);
}

static void write_csv_text(struct writer *out, const char *text)
{
	char first = text[strspn(text, " ")];

	write_string(out, first && strchr("=+-@", first) ? "\"'" : "\"");
	while (*(text = write_plain_start(out, text))) {
		size_t length = printable_length(text);

		if (*text == '"')
			write_string(out, "\"");
		if (length)
			write_bytes(out, text, length);
		else
			write_format(out, "\\x%02x", (uint8_t)*text);
		text += MAX(length, 1);
	}
	write_string(out, "\"");
}

void table_text(struct table *table, const char *text)
{
	writer_advance(table->out, begin_cell(table, text));
	if (text && table->format == TABLE_CSV)
		write_csv_text(table->out, text);
	else if (text)
		json_write_quoted(table->out, text);
	end_cell(table, writer_reserve(table->out, CELL_BYTES));
}

void table_json(struct table *table, struct span json)
{
	const char *quote = table->format == TABLE_CSV ? "\"" : "";

	writer_advance(table->out, spell_text(begin_cell(table, true), quote));
	for (size_t i = 0; i < json.bytes; i++) {
		char *at = writer_reserve(table->out, 2);

		*at++ = (char)json.data[i];
		writer_advance(table->out, json.data[i] == '"' ? spell_text(at, quote) : at);
	}
	end_cell(table, spell_text(writer_reserve(table->out, CELL_BYTES), quote));
}
