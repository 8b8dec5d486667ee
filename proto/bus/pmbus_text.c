// SPDX-License-Identifier: MIT
#include "proto/bus/pmbus_text.h"

#include <stdio.h>

#include "proto/base/digits.h"

#define SHOWN_BYTES 256
#define NUMBER_SIZE 32

static char *spell_byte(char *at, const char *before, uint8_t byte)
{
	return spell_hex(spell_text(spell_text(at, before), "0x"), byte, 2);
}

static char *spell_status(char *at, uint8_t code, uint16_t bits)
{
	const char *const *names = pmbus_status_register(code)->bits;
	const char *separator = "";

	for (unsigned int bit = PMBUS_STATUS_BITS; bit--;) {
		if (!(bits >> bit & 1))
			continue;
		at = spell_text(at, separator);
		at = names[bit] ? spell_text(at, names[bit])
				: spell_decimal(spell_text(at, "bit"), bit, 0);
		separator = "|";
	}
	return at;
}

void pmbus_status_text(uint8_t code, uint16_t bits, char text[PMBUS_TEXT_SIZE])
{
	*spell_status(text, code, bits) = '\0';
}

/* With up to four decimals, or four significant digits below 1. */
static char *spell_value(char *at, double value)
{
	if (value > -1 && value < 1)
		return at + snprintf(at, NUMBER_SIZE, "%.4g", value);
	at += snprintf(at, NUMBER_SIZE, "%.4f", value);
	while (at[-1] == '0')
		at--;
	return at - (at[-1] == '.');
}

static char *spell_vout_mode(char *at, uint8_t mode)
{
	static const char *const formats[] = { "linear", "VID", "direct", "half precision" };
	enum vout_format format = vout_format_of(mode);

	at = spell_text(at, formats[format]);
	if (format == VOUT_LINEAR)
		at += snprintf(at, NUMBER_SIZE, ", exponent %d", pmbus_exponent(mode));
	return spell_text(at, mode & VOUT_MODE_RELATIVE ? ", relative" : "");
}

/* Adds nothing if there is no more to say than the number. */
static char *spell_meaning(char *at, const struct pmbus_access *access)
{
	char *start = at;
	uint16_t bits;

	at = spell_text(at, " (");
	if (access->has_value) {
		at = spell_text(spell_value(at, access->value), " ");
		at = spell_text(at, pmbus_command(access->code)->unit);
		at = spell_text(at, access->value_is_assumed ? " if linear" : "");
	} else if (pmbus_access_status(access, &bits) && bits) {
		at = spell_status(at, access->code, bits);
	} else if (access->is_sound && access->code == PMBUS_VOUT_MODE &&
		   access->data.data[0] != UINT8_MAX) {
		at = spell_vout_mode(at, access->data.data[0]);
	} else {
		return start;
	}
	return spell_text(at, ")");
}

static bool is_plain_text(const struct pmbus_access *access)
{
	if (!access->is_sound || pmbus_command(access->code)->data != PMBUS_TEXT)
		return false;
	for (size_t i = 1; i < access->data.bytes; i++)
		if (access->data.data[i] < ' ' || access->data.data[i] > '~' ||
		    access->data.data[i] == '"')
			return false;
	return true;
}

static char *spell_data(char *at, const struct pmbus_access *access)
{
	enum pmbus_data kind = pmbus_command(access->code)->data;
	struct span data = access->data;

	if (is_plain_text(access)) {
		memcpy(spell_text(at, "\""), data.data + 1, data.bytes - 1);
		return spell_text(at + data.bytes, "\"");
	}
	if (data.bytes == 1)
		return spell_byte(at, "", data.data[0]);
	if (data.bytes == sizeof(uint16_t) && kind != PMBUS_BLOCK && kind != PMBUS_TEXT)
		return spell_hex(spell_text(at, "0x"), load_le16(data.data), 4);
	for (size_t i = 0; i < MIN(data.bytes, SHOWN_BYTES); i++)
		at = spell_hex(spell_text(at, i ? " " : "["), data.data[i], 2);
	return spell_text(at, data.bytes > SHOWN_BYTES ? " ...]" : "]");
}

static char *spell_pec(char *at, const struct pmbus_access *access)
{
	if (access->pec == PMBUS_PEC_ABSENT)
		return at;
	if (access->pec == PMBUS_PEC_RIGHT)
		return spell_text(at, " PEC ok");
	if (access->pec == PMBUS_PEC_WRONG)
		return spell_byte(spell_byte(at, " PEC ", access->seen_pec), ", expected ",
				  access->right_pec);
	at = spell_byte(at, " then ", access->seen_pec);
	return spell_byte(at, ", not the PEC ", access->right_pec);
}

void pmbus_access_text(const struct pmbus_access *access, char text[PMBUS_TEXT_SIZE])
{
	const char *name = pmbus_command(access->code)->name;
	char *at = spell_text(text, name ? name : "command");

	at = spell_text(spell_byte(at, "(", access->code), ")");
	if (access->has_page)
		at = spell_decimal(spell_text(at, " page "), access->page, 0);
	if (access->data.bytes) {
		at = spell_data(spell_text(at, access->is_read ? " -> " : " <- "), access);
		at = spell_meaning(at, access);
	}
	*spell_pec(at, access) = '\0';
}
