/* SPDX-License-Identifier: MIT */
/*
 * Puts armour lines together again from plain text in which they are wrapped, stamped with the time
 * and cut by other messages. It knows no format of stamp or message: it tries joins, the likeliest
 * first, until a line's CRC is right.
 *
 * Each step of the search is paid from a credit, which grows with each character of text and each
 * new line that is found. So the time is linear in the length of the text, whatever that holds.
 */
#ifndef AUXTAP_PROTO_SERIAL_LINE_JOINER_H
#define AUXTAP_PROTO_SERIAL_LINE_JOINER_H

#include "proto/serial/armour.h"

#define JOINER_MAX_TEXT_CHARS  ((size_t)(64 * KIB))
#define JOINER_SEEN_BITS       ((size_t)1 << 20)
#define JOINER_MAX_STAMP_CHARS 64
#define JOINER_MAX_FRAGMENTS   256 /* Lines of text that one armour line may be spread over. */

/* What a logger put at the start of its lines. */
struct log_stamp {
	char delimiter; /* That ends each of its fields, or 0. */
	uint8_t count;	/* Of fields, or with no delimiter of characters. */
	bool on_wraps;	/* It is also before the later parts of a wrapped line. */
};

/* The digits that follow some place in the text, across wraps. */
struct digit_run {
	size_t length;
	char digits[ARMOUR_LINE_CHARS];
	uint32_t at[ARMOUR_LINE_CHARS];
};

struct found_line {
	struct armour_line line;
	bool guessed; /* One of many joins that were tried, so its CRC proves less. */
};

typedef void line_taker(void *context, const struct found_line *found);

struct joined_line {
	struct found_line found;
	uint32_t start, end; /* In the text. */
};

struct line_joiner {
	struct log_stamp stamp;		    /* The last that worked. */
	int64_t credit;			    /* In steps of about one character. */
	uint8_t seen[JOINER_SEEN_BITS / 8]; /* By a hash of tag and number. */
	bool is_digit[UINT8_MAX + 1];
	struct digit_run runs[1 + JOINER_MAX_FRAGMENTS];
	/* By start / ARMOUR_LINE_CHARS, which no two lines share. An end of 0 means none. */
	struct joined_line joined[JOINER_MAX_TEXT_CHARS / ARMOUR_LINE_CHARS];
};

void line_joiner_init(struct line_joiner *joiner);
/* Adds the credit for a line that was found, because more lines are likely near it. */
void line_joiner_add_credit(struct line_joiner *joiner, const struct found_line *found);
/* Hands over the armour lines in text, in order. The text's own lines end in '\n'. */
void line_joiner_search(struct line_joiner *joiner, struct span text, line_taker *take,
			void *context);

#endif
