// SPDX-License-Identifier: MIT
#include "proto/armour.h"

#include "proto/crc32c.h"

#define BASE	     85
#define WORD_DIGITS  5
#define PACKED_BYTES 60
#define CRC_AT	     (PACKED_BYTES - sizeof(uint32_t))
#define LAST_GROUP   (ARMOUR_TAG_MASK + 1)
/* The last group keeps this much parity however short it is, so that it too survives a burst. */
#define BURST_LINES 16

_Static_assert(1 + PACKED_BYTES / 4 * WORD_DIGITS == ARMOUR_LINE_CHARS, "a line's length");

/*
 * Printable ASCII less the mark, the escapes of ssh, ipmitool and conserver (~ & ^), and what a
 * shell or a quoted log would act on (" ' ` $ \).
 */
static const char digits[BASE + 1] = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"
				     "abcdefghijklmnopqrstuvwxyz!#%()*+,-./:;<=>?[]_{|}";

#define TWO(c, n)   [c] = (n), [(c) + 1] = (n) + 1
#define EIGHT(c, n) TWO(c, n), TWO((c) + 2, (n) + 2), TWO((c) + 4, (n) + 4), TWO((c) + 6, (n) + 6)
#define LETTERS(c, n) \
	EIGHT(c, n), EIGHT((c) + 8, (n) + 8), EIGHT((c) + 16, (n) + 16), TWO((c) + 24, (n) + 24)

/* Each character's place in digits, counted from 1. Reading a log is mostly this. */
/* clang-format off */
static const uint8_t places[UINT8_MAX + 1] = {
	EIGHT('0', 1), TWO('8', 9), LETTERS('A', 11), LETTERS('a', 37),
	['!'] = 63, ['#'] = 64, ['%'] = 65, EIGHT('(', 66), TWO(':', 74), TWO('<', 76), TWO('>', 78),
	['['] = 80, [']'] = 81, ['_'] = 82, TWO('{', 83), ['}'] = 85,
};
/* clang-format on */

/* BASE for any other character. */
static uint32_t digit_value(char c)
{
	return places[(uint8_t)c] ? places[(uint8_t)c] - 1u : BASE;
}

bool armour_is_digit(char c)
{
	return digit_value(c) < BASE;
}

static void put_u24(struct packer *packer, uint32_t value)
{
	put_u16(packer, (uint16_t)value);
	put_u8(packer, (uint8_t)(value >> 16));
}

static uint32_t take_u24(struct cursor *cursor)
{
	uint32_t low = take_u16(cursor);

	return low | (uint32_t)take_u8(cursor) << 16;
}

void armour_line_print(const struct armour_line *line, char text[ARMOUR_LINE_CHARS])
{
	uint8_t packed[PACKED_BYTES];
	struct packer packer = packer_over(packed, sizeof(packed));

	put_u24(&packer, (line->tag & ARMOUR_TAG_MASK) | (line->in_last_group ? LAST_GROUP : 0));
	put_u8(&packer, (uint8_t)(line->data_lines - 1));
	put_u24(&packer, line->number);
	put_bytes(&packer, line->payload, sizeof(line->payload));
	put_u32(&packer, crc32c(0, packed, CRC_AT));

	*text++ = ARMOUR_MARK;
	for (size_t at = 0; at < PACKED_BYTES; at += sizeof(uint32_t), text += WORD_DIGITS) {
		uint32_t word = load_le32(packed + at);

		for (size_t i = WORD_DIGITS; i--; word /= BASE)
			text[i] = digits[word % BASE];
	}
}

bool armour_line_parse(struct armour_line *line, const char text[ARMOUR_LINE_CHARS])
{
	uint8_t packed[PACKED_BYTES];
	struct cursor cursor = cursor_over((struct span){ packed, sizeof(packed) });

	if (*text++ != ARMOUR_MARK)
		return false;
	for (size_t at = 0; at < PACKED_BYTES; at += sizeof(uint32_t)) {
		uint64_t word = 0;

		for (size_t i = 0; i < WORD_DIGITS; i++) {
			uint32_t digit = digit_value(*text++);

			if (digit == BASE)
				return false;
			word = word * BASE + digit;
		}
		if (word > UINT32_MAX)
			return false;
		store_le32(packed + at, (uint32_t)word);
	}
	if (load_le32(packed + CRC_AT) != crc32c(0, packed, CRC_AT))
		return false;
	line->tag = take_u24(&cursor);
	line->in_last_group = line->tag & LAST_GROUP;
	line->tag &= ARMOUR_TAG_MASK;
	line->data_lines = (uint16_t)(take_u8(&cursor) + 1);
	line->number = take_u24(&cursor);
	memcpy(line->payload, cursor.at, sizeof(line->payload));
	return true;
}

size_t armour_group_bytes(unsigned int parity)
{
	return (size_t)(ARMOUR_GROUP_LINES - parity) * ARMOUR_PAYLOAD_BYTES;
}

static size_t last_group_lines(size_t data_lines, unsigned int parity)
{
	size_t whole = ARMOUR_GROUP_LINES - parity;
	size_t share = (data_lines * parity + whole - 1) / whole;

	return data_lines + MAX(share, MIN(parity, BURST_LINES));
}

uint64_t armour_line_count(uint64_t dump_bytes, unsigned int parity)
{
	size_t rest = (size_t)(dump_bytes % armour_group_bytes(parity));

	return dump_bytes / armour_group_bytes(parity) * ARMOUR_GROUP_LINES +
	       last_group_lines(rest / ARMOUR_PAYLOAD_BYTES + 1, parity);
}

static struct erasure_block block_of(struct armour_group *group)
{
	return (struct erasure_block){ group->rows, ARMOUR_PAYLOAD_BYTES, group->data_lines };
}

void armour_group_seal(struct armour_group *group, size_t data_bytes, unsigned int parity)
{
	size_t padding = ARMOUR_PAYLOAD_BYTES - data_bytes % ARMOUR_PAYLOAD_BYTES;
	struct erasure_block block;

	group->last = data_bytes < armour_group_bytes(parity);
	group->data_lines = (uint16_t)(data_bytes / ARMOUR_PAYLOAD_BYTES + group->last);
	group->lines = ARMOUR_GROUP_LINES;
	if (group->last) {
		memset(group->rows + data_bytes, (int)padding, padding);
		group->lines = (uint16_t)last_group_lines(group->data_lines, parity);
	}
	block = block_of(group);
	erasure_encode(&block, group->lines);
}

void armour_group_print(const struct armour_group *group, size_t index,
			char text[ARMOUR_LINE_CHARS])
{
	struct armour_line line = {
		.tag = group->tag,
		.number = group->number * ARMOUR_GROUP_LINES + (uint32_t)index,
		.data_lines = group->data_lines,
		.in_last_group = group->last,
	};

	memcpy(line.payload, group->rows + index * ARMOUR_PAYLOAD_BYTES, sizeof(line.payload));
	armour_line_print(&line, text);
}

bool armour_group_repair(struct armour_group *group, const bool present[ARMOUR_GROUP_LINES])
{
	struct erasure_block block = block_of(group);

	return erasure_repair(&block, present);
}

struct span armour_group_data(const struct armour_group *group)
{
	size_t bytes = (size_t)group->data_lines * ARMOUR_PAYLOAD_BYTES;

	if (group->last)
		bytes -= MIN(group->rows[bytes - 1], ARMOUR_PAYLOAD_BYTES);
	return (struct span){ group->rows, bytes };
}
