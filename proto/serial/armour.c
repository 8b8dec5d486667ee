// SPDX-License-Identifier: MIT
#include "proto/serial/armour.h"

#include "proto/base/crc32c.h"

#define BASE	     85
#define WORD_DIGITS  5
#define PACKED_BYTES 60
#define CRC_AT	     (PACKED_BYTES - sizeof(uint32_t))
#define LAST_BLOCK   (ARMOUR_TAG_MASK + 1)
/* A block is no wider than it must be to hold this much, which bounds the encoder's memory. */
#define BLOCK_DATA_BYTES MIB
/* The last block keeps this much parity however short it is, to survive scattered loss. */
#define LEAST_PARITY_ROWS 16

_Static_assert(1 + PACKED_BYTES / 4 * WORD_DIGITS == ARMOUR_LINE_CHARS, "a line's length");

/* A line has no bit to spare for its kind, so that is told by how its CRC is flipped. */
static const uint32_t crc_flips[ARMOUR_KINDS] = {
	[ARMOUR_TELLS_STRIDE] = 0xffffffff,
	[ARMOUR_TELLS_SHAPE] = 0x55555555,
	[ARMOUR_VERSION_1] = 0,
};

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

/* Each character's place in digits, counted from 1. It is a table for speed. */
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

	put_u24(&packer, (line->tag & ARMOUR_TAG_MASK) | (line->in_last_block ? LAST_BLOCK : 0));
	put_u8(&packer, (uint8_t)(line->count - 1));
	put_u24(&packer, line->number);
	put_bytes(&packer, line->payload, sizeof(line->payload));
	put_u32(&packer, crc32c(0, packed, CRC_AT) ^ crc_flips[line->kind]);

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
	uint8_t kind = 0;
	uint32_t flip;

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
	flip = load_le32(packed + CRC_AT) ^ crc32c(0, packed, CRC_AT);
	while (flip != crc_flips[kind])
		if (++kind == ARMOUR_KINDS)
			return false;
	line->kind = kind;
	line->tag = take_u24(&cursor);
	line->in_last_block = line->tag & LAST_BLOCK;
	line->tag &= ARMOUR_TAG_MASK;
	line->count = (uint16_t)(take_u8(&cursor) + 1);
	line->number = take_u24(&cursor);
	memcpy(line->payload, cursor.at, sizeof(line->payload));
	return true;
}

static uint64_t divide_up(uint64_t value, uint64_t divisor)
{
	return (value + divisor - 1) / divisor;
}

/* Over all blocks. The padding takes at least one byte. */
static uint64_t columns_for(uint64_t dump_bytes, unsigned int parity)
{
	return divide_up(dump_bytes / ARMOUR_PAYLOAD_BYTES + 1, ARMOUR_BLOCK_ROWS - parity);
}

unsigned int armour_stride(uint64_t dump_bytes, unsigned int parity)
{
	uint64_t columns = columns_for(dump_bytes, parity);
	uint64_t blocks = divide_up(columns, columns_for(BLOCK_DATA_BYTES, parity));

	return (unsigned int)divide_up(columns, blocks);
}

static uint16_t parity_rows_for(uint64_t data_rows, unsigned int parity)
{
	uint64_t share = divide_up(data_rows * parity, ARMOUR_BLOCK_ROWS - parity);

	return (uint16_t)MAX(share, MIN(parity, LEAST_PARITY_ROWS));
}

uint64_t armour_line_count(uint64_t dump_bytes, unsigned int parity, unsigned int stride)
{
	uint64_t full_rows = dump_bytes / ARMOUR_PAYLOAD_BYTES / stride;
	uint64_t full_blocks = full_rows / (ARMOUR_BLOCK_ROWS - parity);
	uint64_t last_rows = full_rows % (ARMOUR_BLOCK_ROWS - parity) + 1;

	return (full_blocks * ARMOUR_BLOCK_ROWS + last_rows + parity_rows_for(last_rows, parity)) *
	       stride;
}

size_t armour_encoder_bytes(unsigned int parity)
{
	return (size_t)(1 + parity) * armour_stride(BLOCK_DATA_BYTES, parity) *
	       ARMOUR_PAYLOAD_BYTES;
}

size_t armour_row_bytes(const struct armour_encoder *encoder)
{
	return (size_t)encoder->stride * ARMOUR_PAYLOAD_BYTES;
}

/* The line in which the data ends is filled with a byte that counts itself, and the rest with 0. */
void armour_take_row(struct armour_encoder *encoder, unsigned int row, size_t bytes)
{
	size_t padding = ARMOUR_PAYLOAD_BYTES - bytes % ARMOUR_PAYLOAD_BYTES;

	encoder->last = bytes < armour_row_bytes(encoder);
	encoder->data_rows = encoder->parity_rows = 0;
	if (encoder->last) {
		memset(encoder->rows + bytes, 0, armour_row_bytes(encoder) - bytes);
		memset(encoder->rows + bytes, (int)padding, padding);
	}
	if (encoder->last || row + 1 == ARMOUR_BLOCK_ROWS - encoder->parity) {
		encoder->data_rows = (uint16_t)(row + 1);
		encoder->parity_rows = parity_rows_for(encoder->data_rows, encoder->parity);
	}
}

size_t armour_unpadded_bytes(struct span row)
{
	while (row.bytes > ARMOUR_PAYLOAD_BYTES && !row.data[row.bytes - 1])
		row.bytes -= ARMOUR_PAYLOAD_BYTES;
	return row.bytes - MIN(row.data[row.bytes - 1], ARMOUR_PAYLOAD_BYTES);
}

void armour_sum_row(struct armour_encoder *encoder, unsigned int row)
{
	struct span data = { encoder->rows, armour_row_bytes(encoder) };
	uint8_t *sums = encoder->rows + data.bytes;

	if (!row)
		memset(sums, 0, encoder->parity * data.bytes);
	erasure_add_row(sums, encoder->parity, row, data);
}

size_t armour_code_row(const struct armour_line *line, size_t row)
{
	if (line->kind != ARMOUR_TELLS_SHAPE || row < line->count)
		return row;
	return ERASURE_MAX_ROWS - 1 - (row - line->count);
}

void armour_print(const struct armour_encoder *encoder, uint32_t number,
		  char text[ARMOUR_LINE_CHARS])
{
	size_t row = number / encoder->stride % ARMOUR_BLOCK_ROWS;
	size_t index = number % encoder->stride;
	struct armour_line line = { encoder->tag, number, (uint16_t)encoder->stride,
				    .kind = ARMOUR_TELLS_STRIDE };

	if (encoder->data_rows) {
		line.kind = ARMOUR_TELLS_SHAPE;
		line.count = encoder->data_rows;
		line.in_last_block = encoder->last;
		index += (row + 1 - encoder->data_rows) * encoder->stride;
	}
	memcpy(line.payload, encoder->rows + index * ARMOUR_PAYLOAD_BYTES, sizeof(line.payload));
	armour_line_print(&line, text);
}
