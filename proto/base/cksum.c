// SPDX-License-Identifier: MIT
#include "proto/base/cksum.h"

#define CKSUM_POLYNOMIAL 0x04c11db7U

static uint32_t cksum_byte(uint32_t crc, uint8_t byte)
{
	crc ^= (uint32_t)byte << 24;
	for (int bit = 0; bit < 8; bit++)
		crc = crc << 1 ^ (crc >> 31 ? CKSUM_POLYNOMIAL : 0);
	return crc;
}

uint32_t posix_cksum(struct span data)
{
	uint32_t crc = 0;

	for (size_t i = 0; i < data.bytes; i++)
		crc = cksum_byte(crc, data.data[i]);
	for (size_t length = data.bytes; length; length >>= 8)
		crc = cksum_byte(crc, (uint8_t)length);
	return ~crc;
}
