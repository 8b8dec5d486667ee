/* SPDX-License-Identifier: MIT */
/* Numbers as people type and read them, and foreign text made safe to show. */
#ifndef AUXTAP_PROTO_BASE_TEXT_H
#define AUXTAP_PROTO_BASE_TEXT_H

#include "proto/base/bytes.h"

#define NS_PER_US   ((uint64_t)1000)
#define NS_PER_MS   ((uint64_t)1000000)
#define NS_PER_S    ((uint64_t)1000000000)
#define NS_PER_HOUR (3600 * NS_PER_S)
#define NS_PER_DAY  (24 * NS_PER_HOUR)
#define PERCENT	    100

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* Returned by value, so that several can stand in one printf. */
struct short_text {
	char text[32];
};

static inline const char *plural(uint64_t count)
{
	return count == 1 ? "" : "s";
}

/* An empty span is no name, so it matches no text. */
static inline bool span_is(struct span span, const char *text)
{
	return span.bytes && span.bytes == strlen(text) && !memcmp(span.data, text, span.bytes);
}

bool starts_with(const char *text, const char *prefix);
/* Moves text past prefix if it starts so, and returns whether it did. */
bool take_prefix(const char **text, const char *prefix);
bool ends_with(const char *text, const char *suffix);
/* What follows label in text, or NULL if text lacks it or is NULL. */
const char *text_after(const char *text, const char *label);
/* With *, ? and [a-z] or [!a-z], on bytes. fnmatch() would cost a BMC 14 KB of Unicode tables. */
bool glob_matches(const char *pattern, const char *text);
bool any_glob_matches(const char *const *patterns, const char *text); /* They end with NULL. */
/* Copies as much as fits in size, with a NUL. Returns whether all of it did. */
bool text_copy(char *to, size_t size, const char *from);
/* Adds an item to a list such as "a, b", which ends in "..." once it is full. */
void list_append(char *list, size_t size, const char *item);

/* The parsers return 0, -EINVAL or -ERANGE. Only those named take_ allow anything to follow. */
int take_number(const char **text, unsigned int base, uint64_t *value);
int take_range(const char **text, uint64_t *first, uint64_t *last); /* An item of "0-3,8". */
int parse_number(const char *text, uint64_t *value); /* Decimal, or hexadecimal after 0x. */
int parse_decimal(const char *text, uint64_t scale, uint64_t *value); /* 2.5, times scale. */
int parse_size(const char *text, uint64_t *bytes);  /* 4096, 64k, 1.5M, 16MiB, 2G */
int parse_duration(const char *text, uint64_t *ns); /* 250ms, 1.5s, 10 (seconds), 5m, 2h, 7d */

struct short_text size_text(uint64_t bytes);  /* "512 B", "16 MiB", "1.5 GiB" */
struct short_text duration_text(uint64_t ns); /* "250 ms", "1.5 s", "2 h" */
struct short_text ratio_text(uint64_t numerator, uint64_t denominator); /* "12.9" */

/* Writes two digits for each byte, and a NUL. */
void hex_text(char *text, struct span bytes);
/* The reverse. Returns the number of bytes, or 0 if text holds anything else or too many. */
size_t parse_hex(const char *text, uint8_t *data, size_t capacity);

/* The length of the printable UTF-8 character at text, or 0 for a control or a stray byte. */
size_t printable_length(const char *text);
/* Writes text, without its NUL, with every other byte spelled as \xHH. */
void put_printable(struct packer *packer, const char *text);

#define NEAREST_SIZE 128

/* Finds the candidate that a mistyped word most likely means. Start with only word set. */
struct nearest {
	const char *word;
	char best[NEAREST_SIZE]; /* Empty while nothing is close. */
	size_t distance;
	void (*see_each)(const char *candidate, void *context); /* Hears of each, if it is set. */
	void *context;
};

void nearest_offer(struct nearest *nearest, const char *candidate);

#endif
