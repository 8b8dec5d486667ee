// SPDX-License-Identifier: MIT
/* Any text may come before a line, and how the bytes are cut into pieces changes nothing. */
#include "proto/base/crc32c.h"
#include "proto/serial/log_scanner.h"
#include "tests/fuzz/harness.h"

#define TAG 0x123456
/* The usual credit would take seconds to spend under the sanitizers. */
#define CREDIT 20000

struct heard {
	uint32_t sum, last_tag;
};

static void hear_line(void *context, const struct found_line *found)
{
	struct heard *heard = context;

	heard->sum = crc32c(heard->sum, found->line.payload, sizeof(found->line.payload));
	heard->last_tag = found->line.tag;
}

static void hear_text(void *context, const char *text)
{
	struct heard *heard = context;

	assert(*text && strlen(text) <= LOG_TEXT_CHARS);
	for (const char *at = text; *at; at++)
		assert(*at >= ' ' && *at <= '~');
	heard->sum = crc32c(heard->sum, text, strlen(text));
}

static uint32_t scan(struct span input, size_t step)
{
	static struct log_scanner scanner;
	struct cursor cursor = cursor_over(input);
	struct heard heard = { 0 };
	char line[1 + ARMOUR_LINE_CHARS] = "\n";

	log_scanner_init(&scanner, (struct log_listener){ hear_line, hear_text, &heard });
	scanner.joiner.credit = scanner.second_joiner.credit = CREDIT;
	while (cursor.left)
		log_scanner_feed(&scanner, take_span(&cursor, MIN(step, cursor.left)));
	log_scanner_settle(&scanner);
	armour_line_print(&(struct armour_line){ .tag = TAG, .count = 1 }, line + 1);
	log_scanner_feed(&scanner, (struct span){ (const uint8_t *)line, sizeof(line) });
	assert(heard.last_tag == TAG);
	return heard.sum;
}

void fuzz(struct span input)
{
	assert(scan(input, SIZE_MAX) == scan(input, 1 + input.bytes % 7));
}
