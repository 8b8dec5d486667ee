// SPDX-License-Identifier: MIT
#include "proto/perf/print_format.h"

#include <ctype.h>

#include "proto/base/text.h"
#include "proto/perf/print_expression.h"

#define HEADING		"\nprint fmt:"
#define CONVERSION_SIZE 16

struct conversion {
	char letters[CONVERSION_SIZE]; /* Without flags and width: "lx" or "pI6c". */
	size_t stars;		       /* Each takes an argument before the value's. */
	bool has_precision;
	struct span last_star; /* Its argument. */
};

static const struct {
	const char *pattern;
	enum field_use_kind kind;
} conversion_kinds[] = {
	{ "[di]", USE_INT },
	{ "p[SsFfB]", USE_SYMBOL },
	{ "p[Ii]4", USE_IPV4 },
	{ "p[Ii]6", USE_IPV6 },
	{ "pI6c", USE_IPV6 },
	{ "pIS", USE_SOCKET_ADDRESS },
	{ "pIS[pc]", USE_SOCKET_ADDRESS },
	{ "pISpc", USE_SOCKET_ADDRESS },
	{ "p[Mm]", USE_MAC },
	{ "pU", USE_UUID },
	{ "pU[bB]", USE_UUID },
	{ "p", USE_HEX },
	{ "pK", USE_HEX },
	{ "p[!x]*", USE_NONE },
	{ "*[xX]", USE_HEX },
	{ "*o", USE_OCTAL },
	{ "c", USE_CHARACTER },
	{ "s", USE_TEXT },
};

/* These macros take a field's bare name. USE_NONE leaves the meaning to the conversion. */
static const struct {
	const char *call;
	enum field_use_kind kind;
} getters[] = {
	{ "__get_cpumask(", USE_CPU_MASK },   { "__get_rel_cpumask(", USE_CPU_MASK },
	{ "__get_bitmask(", USE_BITMASK },    { "__get_rel_bitmask(", USE_BITMASK },
	{ "__get_dynamic_array(", USE_NONE }, { "__get_rel_dynamic_array(", USE_NONE },
	{ "__get_sockaddr(", USE_NONE },      { "__get_rel_sockaddr(", USE_NONE },
};

static bool next_is_in(const struct cursor *text, const char *set)
{
	return text->left && *text->at && strchr(set, *text->at);
}

static bool take_conversion(struct cursor *text, struct conversion *conversion)
{
	size_t length = 0;

	*conversion = (struct conversion){ 0 };
	for (;;) {
		if (!text->left)
			return false;
		if (take_u8(text) != '%')
			continue;
		if (!next_is_in(text, "%"))
			break;
		take_u8(text);
	}
	while (next_is_in(text, "-+ #.*0123456789")) {
		conversion->has_precision |= next_is_in(text, ".");
		conversion->stars += take_u8(text) == '*';
	}
	while (length < 2 && next_is_in(text, "hlLzZtj"))
		conversion->letters[length++] = (char)take_u8(text);
	conversion->letters[length++] = (char)take_u8(text);
	/* The kernel takes all letters and digits after %p as part of the conversion. */
	while (conversion->letters[0] == 'p' && length < CONVERSION_SIZE - 1 && text->left &&
	       isalnum(*text->at))
		conversion->letters[length++] = (char)take_u8(text);
	return true;
}

static enum field_use_kind kind_of(const struct conversion *conversion)
{
	for (size_t i = 0; i < ARRAY_SIZE(conversion_kinds); i++)
		if (glob_matches(conversion_kinds[i].pattern, conversion->letters))
			return conversion_kinds[i].kind;
	return USE_NONE;
}

/* Takes a conversion and its value, without the parentheses around the whole value. */
static bool take_pair(struct print_format *format, struct conversion *conversion,
		      struct cursor *value)
{
	if (!take_conversion(&format->conversions, conversion))
		return false;
	for (size_t i = 0; i <= conversion->stars; i++) {
		*value = cursor_over(print_take_argument(&format->arguments));
		if (!value->left) {
			format->arguments.overrun = true;
			return false;
		}
		if (i < conversion->stars)
			conversion->last_star = (struct span){ value->at, value->left };
	}
	for (int depth = 0; depth < PRINT_MAX_DEPTH; depth++) {
		struct cursor rest = *value;
		struct span inner;

		if (!print_take(&rest, "("))
			break;
		inner = print_take_argument(&rest);
		if (!print_take(&rest, ")") || !print_is_over(&rest))
			break;
		*value = cursor_over(inner);
	}
	return true;
}

struct print_format print_format_of(const struct tracepoint_format *format)
{
	struct span text = format->fields;
	const uint8_t *heading = memmem(text.data, text.bytes, HEADING, strlen(HEADING));
	struct print_format found = { .arguments = cursor_over(text) }, trial;
	struct conversion conversion;
	struct cursor value;

	if (!heading)
		return (struct print_format){ 0 };
	take_span(&found.arguments, (size_t)(heading - text.data) + strlen(HEADING));
	found.conversions = cursor_over(print_take_argument(&found.arguments));
	for (trial = found; take_pair(&trial, &conversion, &value);)
		continue;
	return !trial.arguments.overrun && print_is_over(&trial.arguments)
		       ? found
		       : (struct print_format){ 0 };
}

static bool take_field(struct cursor *text, struct print_term *term)
{
	return print_take_term(text, term) && term->field.bytes && !term->is_element;
}

/* __print_flags(FIELD, "|", NAMES) or __print_symbolic(FIELD, NAMES) */
static bool take_table(struct cursor *text, struct field_use *use)
{
	bool is_flags = print_take(text, "__print_flags");
	struct print_term term;

	if (!is_flags && !print_take(text, "__print_symbolic"))
		return false;
	print_take(text, "_u64");
	if (!print_take(text, "(") || !take_field(text, &term) || !print_take(text, ","))
		return false;
	if (is_flags)
		print_take_argument(text);
	*use = (struct field_use){ .kind = is_flags ? USE_FLAGS : USE_SYMBOLIC,
				   .field = term.field,
				   .mask = term.value,
				   .names = { text->at, 0 } };
	while (print_take_argument(text).bytes)
		use->names.bytes = (size_t)(text->at - use->names.data);
	return print_take(text, ")");
}

/* FIELD ? TABLE : "text" */
static bool read_table_or_zero(struct cursor text, struct field_use *use)
{
	struct print_term test;

	return take_field(&text, &test) && print_take(&text, "?") && take_table(&text, use) &&
	       spans_equal(test.field, use->field) && test.value == use->mask &&
	       print_take(&text, ":") && print_take_string(&text, &use->if_zero) &&
	       print_is_over(&text);
}

/* FIELD == NUMBER ? */
static bool take_test(struct cursor *text, struct print_term *field, uint64_t *value)
{
	struct cursor rest = *text;
	bool is_enclosed = print_take(&rest, "(");
	struct print_term number;

	if (!take_field(&rest, field) || field->value != UINT64_MAX || !print_take(&rest, "==") ||
	    !print_take_term(&rest, &number) || number.field.bytes ||
	    (is_enclosed && !print_take(&rest, ")")) || !print_take(&rest, "?"))
		return false;
	*value = number.value;
	*text = rest;
	return true;
}

/* GUARD == NUMBER ? TABLE : TABLE */
static bool read_two_tables(struct cursor text, struct field_use *use)
{
	struct print_term guard;
	struct field_use other;
	uint64_t value;

	if (!take_test(&text, &guard, &value) || !take_table(&text, use) ||
	    !print_take(&text, ":") || !take_table(&text, &other) || !print_is_over(&text))
		return false;
	use->guard = guard.field;
	use->guard_value = value;
	use->other_names = other.names;
	use->other_mask = other.mask;
	return other.kind == use->kind && spans_equal(other.field, use->field);
}

/* A text such as "" or ", " is punctuation, and no name of a value. */
static bool take_name(struct cursor *text, struct span *name)
{
	return print_take_string(text, name) && name->bytes && isalnum(name->data[0]);
}

/* FIELD == 1 ? "one" : FIELD == 2 ? "two" : "other" */
static bool read_choices(struct cursor text, struct field_use *use)
{
	struct print_term test;
	struct span name;
	uint64_t value;

	*use = (struct field_use){ .kind = USE_SYMBOLIC,
				   .mask = UINT64_MAX,
				   .names = { text.at, 0 } };
	while (take_test(&text, &test, &value)) {
		if (!use->field.bytes)
			use->field = test.field;
		if (!spans_equal(test.field, use->field) || !take_name(&text, &name) ||
		    !print_take(&text, ":"))
			return false;
		use->names.bytes = (size_t)(text.at - use->names.data);
	}
	return use->field.bytes && take_name(&text, &use->if_unnamed) && print_is_over(&text);
}

static bool read_table(struct cursor text, struct field_use *use)
{
	return take_table(&text, use) && print_is_over(&text);
}

/* Looks at the next argument for: FIELD & BIT ? "text" : "" */
static void find_suffix(struct print_format rest, struct field_use *use)
{
	struct conversion conversion;
	struct span suffix, otherwise;
	struct print_term test;
	struct cursor text;

	if (next_is_in(&rest.conversions, "%") && take_pair(&rest, &conversion, &text) &&
	    take_field(&text, &test) && spans_equal(test.field, use->field) &&
	    !(test.value & use->mask) && print_take(&text, "?") &&
	    print_take_string(&text, &suffix) && print_take(&text, ":") &&
	    print_take_string(&text, &otherwise) && !otherwise.bytes && print_is_over(&text)) {
		use->suffix = suffix;
		use->suffix_mask = test.value;
	}
}

/* __print_array() prints in hex, under whatever condition it stands. */
static bool read_array(struct cursor text, struct field_use *use)
{
	static const char call[] = "__print_array(";
	const uint8_t *found = memmem(text.at, text.left, call, strlen(call));
	struct print_term term;

	if (!found)
		return false;
	take_span(&text, (size_t)(found - text.at) + strlen(call));
	*use = (struct field_use){ .kind = USE_HEX };
	if (print_take(&text, "__get_dynamic_array("))
		return print_take_name(&text, &use->field);
	if (!take_field(&text, &term))
		return false;
	use->field = term.field;
	return true;
}

static bool read_field(struct cursor text, enum field_use_kind kind, struct field_use *use)
{
	struct print_term term;

	*use = (struct field_use){ .kind = kind };
	for (size_t i = 0; i < ARRAY_SIZE(getters); i++) {
		if (print_take(&text, getters[i].call)) {
			use->kind = getters[i].kind ? getters[i].kind : kind;
			return print_take_name(&text, &use->field) && print_take(&text, ")") &&
			       print_is_over(&text);
		}
	}
	use->is_by_address = print_take(&text, "&");
	if (!print_take_term(&text, &term) || !term.field.bytes || !print_is_over(&text))
		return false;
	use->field = term.field;
	/* Hex is true of a whole field even where only a part of it is printed. */
	return kind == USE_HEX || (term.value == UINT64_MAX && !term.is_element);
}

bool print_format_next_use(struct print_format *format, struct field_use *use)
{
	struct conversion conversion;
	struct cursor value;

	while (take_pair(format, &conversion, &value)) {
		if (read_table(value, use) || read_table_or_zero(value, use)) {
			find_suffix(*format, use);
			return true;
		}
		if (read_two_tables(value, use) || read_choices(value, use) ||
		    read_array(value, use))
			return true;
		if (read_field(value, kind_of(&conversion), use) && use->kind)
			return true;
	}
	return false;
}

static bool read_whole_field(struct span argument, struct span *name)
{
	struct cursor text = cursor_over(argument);
	struct print_term term;

	if (!take_field(&text, &term) || term.value != UINT64_MAX || !print_is_over(&text))
		return false;
	*name = term.field;
	return true;
}

bool print_format_next_length(struct print_format *format, struct span *array, struct span *length)
{
	struct conversion conversion;
	struct cursor value;

	while (take_pair(format, &conversion, &value)) {
		struct span data = { value.at, value.left }, count = conversion.last_star;

		if (print_take(&value, "__print_hex(") || print_take(&value, "__print_hex_str(") ||
		    print_take(&value, "__print_array(")) {
			data = print_take_argument(&value);
			count = print_take_argument(&value);
		} else if (!starts_with(conversion.letters, "ph") &&
			   !(conversion.letters[0] == 's' && conversion.has_precision)) {
			continue;
		}
		if (read_whole_field(data, array) && read_whole_field(count, length))
			return true;
	}
	return false;
}

bool print_format_next_name(struct cursor *names, uint64_t *value, struct span *name)
{
	struct print_term term;

	if (take_test(names, &term, value))
		return print_take_string(names, name) && print_take(names, ":");
	for (;;) {
		struct cursor entry = cursor_over(print_take_argument(names));

		if (!entry.left)
			return false;
		if (print_take(&entry, "{") && print_take_term(&entry, &term) &&
		    !term.field.bytes && print_take(&entry, ",") &&
		    print_take_string(&entry, name) && name->bytes && print_take(&entry, "}")) {
			*value = term.value;
			return true;
		}
	}
}
