// SPDX-License-Identifier: MIT
#include "proto/base/text.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <strings.h>

#define FRACTION_SCALE_MAX 1000000

/* A scale of 0 ends a table. */
struct unit {
	const char *name;
	uint64_t scale;
};

bool starts_with(const char *text, const char *prefix)
{
	return !strncmp(text, prefix, strlen(prefix));
}

bool take_prefix(const char **text, const char *prefix)
{
	bool found = starts_with(*text, prefix);

	*text += found ? strlen(prefix) : 0;
	return found;
}

bool ends_with(const char *text, const char *suffix)
{
	size_t length = strlen(text), suffix_length = strlen(suffix);

	return length >= suffix_length && !strcmp(text + length - suffix_length, suffix);
}

const char *text_after(const char *text, const char *label)
{
	const char *found = text ? strstr(text, label) : NULL;

	return found ? found + strlen(label) : NULL;
}

/* Returns what follows the pattern's first item if that matches c, or else NULL. */
static const char *match_item(const char *pattern, char c)
{
	bool negated = *pattern == '[' && (pattern[1] == '!' || pattern[1] == '^'), found = false;
	const char *at = pattern + 1 + negated;
	const char *end = *pattern == '[' && *at ? strchr(at + 1, ']') : NULL;

	if (!end)
		return *pattern == c || *pattern == '?' ? pattern + 1 : NULL;
	while (at < end) {
		const char *last = at[1] == '-' && at + 2 < end ? at + 2 : at;

		found |= c >= *at && c <= *last;
		at = last + 1;
	}
	return found != negated ? end + 1 : NULL;
}

bool glob_matches(const char *pattern, const char *text)
{
	const char *after_star = NULL, *retry = NULL, *rest;

	while (*text) {
		if (*pattern == '*') {
			after_star = ++pattern;
			retry = text;
		} else if ((rest = match_item(pattern, *text))) {
			pattern = rest;
			text++;
		} else if (after_star) {
			pattern = after_star;
			text = ++retry;
		} else {
			return false;
		}
	}
	return !pattern[strspn(pattern, "*")];
}

bool any_glob_matches(const char *const *patterns, const char *text)
{
	while (*patterns && !glob_matches(*patterns, text))
		patterns++;
	return *patterns;
}

bool text_copy(char *to, size_t size, const char *from)
{
	size_t length = strnlen(from, size - 1);

	memcpy(to, from, length);
	to[length] = '\0';
	return !from[length];
}

void list_append(char *list, size_t size, const char *item)
{
	size_t used = strlen(list);
	bool fits = used + strlen(item) + sizeof(", , ...") <= size;

	if (!ends_with(list, "..."))
		snprintf(list + used, size - used, "%s%s", used ? ", " : "", fits ? item : "...");
}

static unsigned int digit_value(char c)
{
	if (c >= '0' && c <= '9')
		return (unsigned int)(c - '0');
	if ((c | ' ') >= 'a' && (c | ' ') <= 'f')
		return (unsigned int)((c | ' ') - 'a' + 10);
	return UINT8_MAX;
}

int take_number(const char **text, unsigned int base, uint64_t *value)
{
	const char *at = *text;

	for (*value = 0; digit_value(*at) < base; at++)
		if (__builtin_mul_overflow(*value, base, value) ||
		    __builtin_add_overflow(*value, digit_value(*at), value))
			return -ERANGE;
	if (at == *text)
		return -EINVAL;
	*text = at;
	return 0;
}

int take_range(const char **text, uint64_t *first, uint64_t *last)
{
	int error = take_number(text, 10, first);

	*last = *first;
	if (!error && **text == '-') {
		++*text;
		error = take_number(text, 10, last);
	}
	if (error)
		return error;
	if (**text == ',' && (*text)[1])
		++*text;
	else if (**text)
		return -EINVAL;
	return *first <= *last ? 0 : -EINVAL;
}

int parse_number(const char *text, uint64_t *value)
{
	bool hex = !strncasecmp(text, "0x", 2);
	int error;

	text += hex ? 2 : 0;
	error = take_number(&text, hex ? 16 : 10, value);
	return !error && *text ? -EINVAL : error;
}

/* A decimal number, perhaps with a fraction, then one of the units. */
static int parse_quantity(const char *text, const struct unit *units, uint64_t *value)
{
	uint64_t whole, fraction = 0, fraction_scale = 1;
	int error = take_number(&text, 10, &whole);

	if (error)
		return error;
	if (*text == '.' && isdigit((unsigned char)text[1])) {
		for (text++; isdigit((unsigned char)*text); text++) {
			if (fraction_scale == FRACTION_SCALE_MAX)
				continue;
			fraction = fraction * 10 + digit_value(*text);
			fraction_scale *= 10;
		}
	}
	text += *text == ' ';
	while (units->scale && strcasecmp(units->name, text) != 0)
		units++;
	if (!units->scale)
		return -EINVAL;
	fraction = units->scale / fraction_scale * fraction +
		   units->scale % fraction_scale * fraction / fraction_scale;
	if (__builtin_mul_overflow(whole, units->scale, value) ||
	    __builtin_add_overflow(*value, fraction, value))
		return -ERANGE;
	return 0;
}

int parse_decimal(const char *text, uint64_t scale, uint64_t *value)
{
	return parse_quantity(text, (const struct unit[]){ { "", scale }, { "", 0 } }, value);
}

int parse_size(const char *text, uint64_t *bytes)
{
	static const struct unit units[] = {
		{ "", 1 },	     { "B", 1 },	   { "K", KIB },   { "KB", KIB },
		{ "KiB", KIB },	     { "M", MIB },	   { "MB", MIB },  { "MiB", MIB },
		{ "G", GIB },	     { "GB", GIB },	   { "GiB", GIB }, { "T", KIB * GIB },
		{ "TB", KIB * GIB }, { "TiB", KIB * GIB }, { "", 0 },
	};

	return parse_quantity(text, units, bytes);
}

int parse_duration(const char *text, uint64_t *ns)
{
	static const struct unit units[] = {
		{ "", NS_PER_S },	  { "ns", 1 },
		{ "us", NS_PER_US },	  { "ms", NS_PER_MS },
		{ "s", NS_PER_S },	  { "m", 60 * NS_PER_S },
		{ "min", 60 * NS_PER_S }, { "h", NS_PER_HOUR },
		{ "d", NS_PER_DAY },	  { "", 0 },
	};

	return parse_quantity(text, units, ns);
}

/* In the largest unit that fits, with one decimal unless it is exact. units rise in scale. */
static struct short_text quantity_text(uint64_t value, const struct unit *units)
{
	struct short_text out;

	while (units[1].scale && value >= units[1].scale)
		units++;
	if (value % units->scale)
		snprintf(out.text, sizeof(out.text), "%.24s %.4s",
			 ratio_text(value, units->scale).text, units->name);
	else
		snprintf(out.text, sizeof(out.text), "%" PRIu64 " %.4s", value / units->scale,
			 units->name);
	return out;
}

struct short_text size_text(uint64_t bytes)
{
	static const struct unit units[] = {
		{ "B", 1 },	{ "KiB", KIB },	      { "MiB", MIB },
		{ "GiB", GIB }, { "TiB", KIB * GIB }, { "", 0 },
	};

	return quantity_text(bytes, units);
}

struct short_text duration_text(uint64_t ns)
{
	static const struct unit units[] = {
		{ "ns", 1 },
		{ "us", NS_PER_US },
		{ "ms", NS_PER_MS },
		{ "s", NS_PER_S },
		{ "min", 60 * NS_PER_S },
		{ "h", NS_PER_HOUR },
		{ "d", NS_PER_DAY },
		{ "", 0 },
	};

	return quantity_text(ns, units);
}

struct short_text ratio_text(uint64_t numerator, uint64_t denominator)
{
	struct short_text out;
	uint64_t tenths;

	for (; numerator > UINT64_MAX / 20; numerator /= 2)
		denominator /= 2;
	tenths = denominator ? (numerator * 10 + denominator / 2) / denominator : 0;
	snprintf(out.text, sizeof(out.text), "%" PRIu64 ".%u", tenths / 10,
		 (unsigned int)(tenths % 10));
	return out;
}

void hex_text(char *text, struct span bytes)
{
	static const char digits[] = "0123456789abcdef";

	for (size_t i = 0; i < bytes.bytes; i++) {
		*text++ = digits[bytes.data[i] >> 4];
		*text++ = digits[bytes.data[i] & 0xf];
	}
	*text = '\0';
}

size_t parse_hex(const char *text, uint8_t *data, size_t capacity)
{
	size_t bytes = 0;

	for (; *text; text += 2) {
		if (bytes == capacity || digit_value(text[0]) > 0xf || digit_value(text[1]) > 0xf)
			return 0;
		data[bytes++] = (uint8_t)(digit_value(text[0]) << 4 | digit_value(text[1]));
	}
	return bytes;
}

size_t printable_length(const char *text)
{
	static const uint32_t least[] = { 0, 0, 0xa0 /* past the C1 controls */, 0x800, 0x10000 };
	uint32_t code = (uint8_t)text[0];
	size_t length = code >= 0xf0 ? 4 : code >= 0xe0 ? 3 : 2;

	if (code < 0xc0 || code > 0xf4)
		return code >= ' ' && code <= '~';
	code &= 0x7fu >> length;
	for (size_t i = 1; i < length; i++) {
		if (((uint8_t)text[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | ((uint8_t)text[i] & 0x3f);
	}
	if (code < least[length] || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff))
		return 0;
	/* Line separators and direction overrides rearrange what is around them. */
	if ((code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069))
		return 0;
	return length;
}

void put_printable(struct packer *packer, const char *text)
{
	while (*text) {
		size_t length = printable_length(text);
		char escape[sizeof("\\xHH")];

		if (length) {
			put_bytes(packer, text, length);
			text += length;
		} else {
			snprintf(escape, sizeof(escape), "\\x%02x", (uint8_t)*text++);
			put_bytes(packer, escape, sizeof(escape) - 1);
		}
	}
}

static bool same_letter(char a, char b)
{
	return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* Counts the letters that are added, dropped or changed, and the neighbours that are swapped. */
static size_t count_slips(const char *word, const char *meant)
{
	uint8_t rows[3][NEAREST_SIZE] = { 0 }; /* Of the table of distances, the last three. */
	size_t typed = strlen(word), length = strlen(meant);

	for (size_t i = 0; i <= typed; i++) {
		uint8_t *row = rows[i % 3], *last = rows[(i + 2) % 3], *before = rows[(i + 1) % 3];

		for (size_t j = 0; j <= length; j++) {
			int slips = (int)(i + j);

			if (i && j)
				slips = MIN(last[j - 1] + !same_letter(word[i - 1], meant[j - 1]),
					    MIN(last[j], row[j - 1]) + 1);
			if (i > 1 && j > 1 && same_letter(word[i - 1], meant[j - 2]) &&
			    same_letter(word[i - 2], meant[j - 1]))
				slips = MIN(slips, before[j - 2] + 1);
			row[j] = (uint8_t)slips;
		}
	}
	return rows[typed % 3][length];
}

void nearest_offer(struct nearest *nearest, const char *candidate)
{
	size_t length = strlen(candidate), typed = strlen(nearest->word), slips;

	if (nearest->see_each)
		nearest->see_each(candidate, nearest->context);
	if (length >= NEAREST_SIZE || typed >= NEAREST_SIZE)
		return;
	slips = count_slips(nearest->word, candidate);
	/* Close is one slip, and one more for every six letters, up to three. */
	if (slips >= typed || slips > MIN(1 + typed / 6, 3) ||
	    (nearest->best[0] && slips >= nearest->distance))
		return;
	nearest->distance = slips;
	memcpy(nearest->best, candidate, length + 1);
}
