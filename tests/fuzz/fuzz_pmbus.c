// SPDX-License-Identifier: MIT
/* Transfers to one PMBus device, each as a code, flags, a length and data, and their words. */
#include "proto/bus/pmbus_text.h"
#include "tests/fuzz/harness.h"

void fuzz(struct span input)
{
	struct cursor cursor = cursor_over(input);
	struct pmbus_device device = { .format = take_u8(&cursor) % (PMBUS_FORMAT_DIRECT + 1) };
	char text[PMBUS_TEXT_SIZE];

	while (cursor.left) {
		struct pmbus_transfer transfer = { .code = take_u8(&cursor) };
		unsigned int flags = take_u8(&cursor);
		struct pmbus_access access;

		transfer.is_read = flags & 1;
		transfer.failed = flags & 2;
		transfer.pec_use = (flags >> 4) % (PMBUS_MAYBE_PEC + 1);
		transfer.data = take_span(&cursor, take_u8(&cursor) + (flags & 4 ? 256u : 0));
		if (flags & 8)
			pmbus_device_forget(&device);
		access = pmbus_device_take(&device, &transfer);
		assert_within(access.data, input);
		assert(access.is_sound || !(access.has_value || access.came_on || access.found_on));
		pmbus_access_text(&access, text);
		for (const char *at = text; *at; at++)
			assert(*at >= ' ' && *at <= '~');
	}
}
