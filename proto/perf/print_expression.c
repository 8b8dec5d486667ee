// SPDX-License-Identifier: MIT
#include "proto/perf/print_expression.h"

#include <ctype.h>

#include "proto/base/text.h"

#define WORD_SIZE 64

/* From the loosest to the tightest, as in C. */
static const struct {
	char token[3];
	uint8_t level;
} operators[] = {
	{ "|", 1 },  { "^", 2 }, { "&", 3 }, { "<<", 4 },
	{ ">>", 4 }, { "+", 5 }, { "-", 5 }, { "*", 6 },
};

/* Many kernels leave these enums unresolved. They count from 1, and are part of the kernel's ABI.
 */
static const char *const tcp_states[] = {
	"TCP_ESTABLISHED", "TCP_SYN_SENT",  "TCP_SYN_RECV", "TCP_FIN_WAIT1",
	"TCP_FIN_WAIT2",   "TCP_TIME_WAIT", "TCP_CLOSE",    "TCP_CLOSE_WAIT",
	"TCP_LAST_ACK",	   "TCP_LISTEN",    "TCP_CLOSING",  "TCP_NEW_SYN_RECV",
};

bool print_is_over(struct cursor *text)
{
	while (text->left && isspace(*text->at))
		take_u8(text);
	return !text->left;
}

bool print_take(struct cursor *text, const char *token)
{
	size_t length = strlen(token);

	if (print_is_over(text) || text->left < length || memcmp(text->at, token, length))
		return false;
	take_span(text, length);
	return true;
}

bool print_take_name(struct cursor *text, struct span *name)
{
	size_t length = 0;

	print_is_over(text);
	while (length < text->left && (isalnum(text->at[length]) || text->at[length] == '_'))
		length++;
	*name = take_span(text, length);
	return length;
}

static bool take_quoted(struct cursor *text)
{
	size_t end = 1;

	if (print_is_over(text) || *text->at != '"')
		return false;
	while (end < text->left && !strchr("\"\\", text->at[end]))
		end++;
	if (end == text->left || text->at[end] != '"')
		return false;
	take_span(text, end + 1);
	return true;
}

bool print_take_string(struct cursor *text, struct span *string)
{
	const uint8_t *start, *end = NULL;

	print_is_over(text);
	for (start = text->at; take_quoted(text);)
		end = text->at;
	if (end)
		*string = (struct span){ start + 1, (size_t)(end - start) - 2 };
	return end;
}

void print_put_string(struct packer *out, struct span string)
{
	bool is_inside = true;

	for (size_t i = 0; i < string.bytes; i++) {
		if (string.data[i] == '"')
			is_inside = !is_inside;
		else if (is_inside)
			put_u8(out, string.data[i]);
	}
}

struct span print_take_argument(struct cursor *text)
{
	size_t length = 0, depth = 0;
	struct span argument;
	uint8_t quote = 0;

	for (print_is_over(text); length < text->left; length++) {
		uint8_t c = text->at[length];
		bool closes = c == ')' || c == '}' || c == ']';

		if (quote && c == '\\')
			length++;
		else if (quote)
			quote = c == quote ? 0 : quote;
		else if (c == '"' || c == '\'')
			quote = c;
		else if (c == '(' || c == '{' || c == '[')
			depth++;
		else if (!depth && (closes || c == ','))
			break;
		else if (closes)
			depth--;
	}
	argument = take_span(text, MIN(length, text->left));
	print_take(text, ",");
	return argument;
}

static bool take_word(struct cursor *text, char word[WORD_SIZE])
{
	struct span name;

	if (!print_take_name(text, &name) || name.bytes >= WORD_SIZE)
		return false;
	memcpy(word, name.data, name.bytes);
	word[name.bytes] = '\0';
	return true;
}

static bool take_literal(struct cursor *text, uint64_t *value)
{
	char word[WORD_SIZE];
	const char *at = word;
	unsigned int base;

	if (!take_word(text, word))
		return false;
	for (*value = 1; *value <= ARRAY_SIZE(tcp_states); ++*value)
		if (!strcmp(word, tcp_states[*value - 1]))
			return true;
	base = word[0] != '0' ? 10 : tolower(word[1]) == 'x' ? 16 : 8;
	at += base == 16 ? 2 : 0;
	return !take_number(&at, base, value) && !at[strspn(at, "uUlL")];
}

/*
 * Takes what follows the "(" of a cast, and gives the bits that the cast keeps. Only words that
 * look like types count, or "(SOME_ENUM) - 1" would be read as -1.
 */
static bool take_cast(struct cursor *text, uint64_t *kept)
{
	static const struct {
		const char *pattern;
		uint64_t kept;
	} types[] = {
		{ "*[us]8", UINT8_MAX },   { "char", UINT8_MAX },     { "*[us]16", UINT16_MAX },
		{ "short", UINT16_MAX },   { "*[us]32", UINT32_MAX }, { "int", UINT64_MAX },
		{ "*[us]64", UINT64_MAX }, { "long", UINT64_MAX },    { "*signed", UINT64_MAX },
		{ "*_t", UINT64_MAX },
	};
	struct cursor rest = *text;
	char word[WORD_SIZE];
	bool is_type = false;

	for (*kept = UINT64_MAX; take_word(&rest, word);) {
		for (size_t i = 0; i < ARRAY_SIZE(types); i++) {
			if (glob_matches(types[i].pattern, word)) {
				is_type = true;
				*kept &= types[i].kept;
			}
		}
	}
	if (print_take(&rest, "*")) {
		is_type = true;
		*kept = UINT64_MAX;
	}
	if (!is_type || !print_take(&rest, ")"))
		return false;
	*text = rest;
	return true;
}

static bool take_binary(struct cursor *text, struct print_term *term, int level, int depth);

static bool take_unary(struct cursor *text, struct print_term *term, int depth)
{
	uint64_t number;
	bool inverts;

	*term = (struct print_term){ .value = UINT64_MAX };
	if (depth++ > PRINT_MAX_DEPTH)
		return false;
	if (print_take(text, "REC->")) {
		if (!print_take_name(text, &term->field))
			return false;
		term->is_element = print_take(text, "[");
		return !term->is_element || (take_literal(text, &number) && print_take(text, "]"));
	}
	inverts = print_take(text, "~");
	if (inverts || print_take(text, "-")) {
		if (!take_unary(text, term, depth) || term->field.bytes)
			return false;
		term->value = inverts ? ~term->value : -term->value;
		return true;
	}
	if (!print_take(text, "("))
		return take_literal(text, &term->value);
	if (!take_cast(text, &number))
		return take_binary(text, term, 0, depth) && print_take(text, ")");
	if (!take_unary(text, term, depth))
		return false;
	term->value &= number;
	return true;
}

/* The only thing that may be done to a field is to mask it with a constant. */
static bool apply(char operation, struct print_term *left, const struct print_term *right)
{
	if (right->field.bytes || (left->field.bytes && operation != '&'))
		return false;
	if (strchr("<>", operation) && right->value >= 64)
		return false;
	switch (operation) {
	case '|':
		left->value |= right->value;
		return true;
	case '^':
		left->value ^= right->value;
		return true;
	case '&':
		left->value &= right->value;
		return true;
	case '<':
		left->value <<= right->value;
		return true;
	case '>':
		/* With the top bit set, the result depends on a type that is not tracked. */
		if (left->value > INT64_MAX)
			return false;
		left->value >>= right->value;
		return true;
	case '+':
		left->value += right->value;
		return true;
	case '-':
		left->value -= right->value;
		return true;
	default:
		left->value *= right->value;
		return true;
	}
}

/* Takes operands for as long as the operators between them bind tighter than level. */
static bool take_binary(struct cursor *text, struct print_term *term, int level, int depth)
{
	if (!take_unary(text, term, depth))
		return false;
	for (;;) {
		struct print_term right;
		size_t i = 0;

		while (i < ARRAY_SIZE(operators) &&
		       (operators[i].level <= level || !print_take(text, operators[i].token)))
			i++;
		if (i == ARRAY_SIZE(operators))
			return true;
		if (!take_binary(text, &right, operators[i].level, depth) ||
		    !apply(operators[i].token[0], term, &right))
			return false;
	}
}

bool print_take_term(struct cursor *text, struct print_term *term)
{
	return take_binary(text, term, 0, 0);
}
