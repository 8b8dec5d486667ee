// SPDX-License-Identifier: MIT
#include "agent/desk/keys/csr.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>

#include "proto/base/text.h"

/* Both the first line and the last end so, also those of "NEW CERTIFICATE REQUEST". */
#define LABEL_END "REQUEST-----"

#define DER_INTEGER	 0x02
#define DER_BIT_STRING	 0x03
#define DER_OID		 0x06
#define DER_SEQUENCE	 0x30
#define DER_LONG_LENGTH	 0x80
#define MAX_LENGTH_BYTES 4

/* Reads what follows a backslash in JSON. A string that was quoted twice has two of them. */
static char take_escape(const char **text)
{
	char digits[sizeof("002B")];
	const char *end = digits;
	uint64_t code;

	*text += strspn(*text, "\\");
	if (**text && strchr("nrt", **text)) {
		++*text;
		return ' ';
	}
	if (**text != 'u')
		return ' '; /* As in \/, the next character stands for itself. */
	text_copy(digits, sizeof(digits), ++*text);
	if (take_number(&end, 16, &code))
		return ' ';
	*text += end - digits;
	return code <= SCHAR_MAX ? (char)code : ' ';
}

int csr_keep_base64(char *text)
{
	const char *at = text_after(text, LABEL_END), *end, *rest;

	if (!at)
		return -ENOENT;
	end = strstr(at, "-----END");
	rest = text_after(end, LABEL_END);
	if (!rest)
		return -ENODATA;
	if (strstr(rest, LABEL_END))
		return -E2BIG;
	/* Anything else may be dropped, since the request's signature would show a misreading. */
	while (at < end) {
		char next = *at++;

		if (next == '\\')
			next = take_escape(&at);
		if (isalnum((unsigned char)next) || next == '+' || next == '/' || next == '=')
			*text++ = next;
	}
	*text = '\0';
	return 0;
}

/* Returns the content of the next value. Another tag counts as an overrun. */
static struct span take_value(struct cursor *cursor, uint8_t tag)
{
	bool expected = take_u8(cursor) == tag;
	uint64_t bytes = take_u8(cursor);

	if (bytes & DER_LONG_LENGTH) {
		uint64_t length_bytes = bytes - DER_LONG_LENGTH;

		expected &= length_bytes <= MAX_LENGTH_BYTES;
		for (bytes = 0; length_bytes; length_bytes--)
			bytes = bytes << CHAR_BIT | take_u8(cursor);
	}
	cursor->overrun |= !expected;
	return take_span(cursor, bytes);
}

/* Returns the next value with its tag and its length. */
static struct span take_whole_sequence(struct cursor *cursor)
{
	const uint8_t *start = cursor->at;
	size_t left = cursor->left;

	take_value(cursor, DER_SEQUENCE);
	return (struct span){ start, left - cursor->left };
}

bool csr_split(struct span der, struct signed_bytes *parts)
{
	struct cursor file = cursor_over(der), request, content, fields, algorithm, bits;

	request = cursor_over(take_value(&file, DER_SEQUENCE));
	parts->content = take_whole_sequence(&request);
	algorithm = cursor_over(take_value(&request, DER_SEQUENCE));
	parts->algorithm = take_value(&algorithm, DER_OID);
	bits = cursor_over(take_value(&request, DER_BIT_STRING));
	take_u8(&bits); /* How many bits of the last byte are unused. */
	parts->signature = take_span(&bits, bits.left);

	content = cursor_over(parts->content);
	fields = cursor_over(take_value(&content, DER_SEQUENCE));
	take_value(&fields, DER_INTEGER);  /* The version. */
	take_value(&fields, DER_SEQUENCE); /* The subject. */
	parts->public_key = take_whole_sequence(&fields);
	return !(file.overrun || request.overrun || algorithm.overrun || bits.overrun ||
		 fields.overrun);
}
