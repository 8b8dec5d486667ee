// SPDX-License-Identifier: MIT
#include "proto/format/tlp_places.h"

/* The numbers are in LEB128: seven bits in each byte, and a top bit that says that more follow. */
#define DIGIT_BITS  7
#define MORE_DIGITS 0x80

static void put_leb128(struct packer *packer, uint64_t value)
{
	for (; value >= MORE_DIGITS; value >>= DIGIT_BITS)
		put_u8(packer, (uint8_t)(value | MORE_DIGITS));
	put_u8(packer, (uint8_t)value);
}

static uint64_t take_leb128(struct cursor *cursor)
{
	uint8_t digit = MORE_DIGITS;
	uint64_t value = 0;

	for (unsigned int shift = 0; digit & MORE_DIGITS && shift < 64; shift += DIGIT_BITS) {
		digit = take_u8(cursor);
		value |= (uint64_t)(digit % MORE_DIGITS) << shift;
	}
	return value;
}

void tlp_place_put(struct packer *packer, const struct tlp_place *before,
		   const struct tlp_place *place)
{
	put_leb128(packer, place->index - before->index);
	put_leb128(packer, place->entry - before->entry);
	put_leb128(packer, place->ticks - before->ticks);
	put_leb128(packer, place->latency);
}

bool tlp_place_take(struct cursor *cursor, struct tlp_place *place)
{
	place->index += take_leb128(cursor);
	place->entry += take_leb128(cursor);
	place->ticks += take_leb128(cursor);
	place->latency = take_leb128(cursor);
	return !cursor->overrun;
}
