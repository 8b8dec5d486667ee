// SPDX-License-Identifier: MIT
/* A settings file. */
#include "proto/base/config.h"
#include "tests/fuzz/harness.h"

void fuzz(struct span input)
{
	static struct config_entry entry;
	char *text = memcpy(calloc(input.bytes + 1, 1), input.data, input.bytes);
	struct config_reader reader = { text, text + input.bytes, "node1",
					input.bytes % 2 ? "0123" : NULL, 0 };
	enum config_result result;
	bool on;

	while ((result = config_next(&reader, &entry)) == CONFIG_ENTRY) {
		assert(reader.next <= reader.end && reader.line <= input.bytes);
		assert(entry.key[0] &&
		       !entry.key[strspn(entry.key, "abcdefghijklmnopqrstuvwxyz0123456789-")]);
		if (!entry.has_value)
			continue;
		assert(!strpbrk(entry.value, "\r\n"));
		config_parse_switch(entry.value, &on);
	}
	assert(result == CONFIG_END ? reader.next == reader.end : reader.line > 0);
	free(text);
}
