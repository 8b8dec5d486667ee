// SPDX-License-Identifier: MIT
#include "proto/bus/pec.h"

#define POLYNOMIAL 0x07 /* x^8 + x^2 + x + 1 */

uint8_t pec_add_bytes(uint8_t pec, struct span data)
{
	for (size_t i = 0; i < data.bytes; i++) {
		pec ^= data.data[i];
		for (int bit = 0; bit < 8; bit++)
			pec = (uint8_t)(pec << 1 ^ (pec & 0x80 ? POLYNOMIAL : 0));
	}
	return pec;
}

uint8_t pec_add_message(uint8_t pec, uint16_t address, bool is_read, struct span data)
{
	uint8_t first = (uint8_t)(address << 1 | is_read);

	return pec_add_bytes(pec_add_bytes(pec, (struct span){ &first, 1 }), data);
}
