// SPDX-License-Identifier: MIT
/* A record of /dev/kmsg, which must survive being stored, and the data of a log frame. */
#include "proto/format/log_line.h"
#include "tests/fuzz/harness.h"

void fuzz(struct span input)
{
	char *record = text_of((struct span){ input.data, MIN(input.bytes, LOG_TEXT_SIZE - 1) });
	uint8_t stored[LOG_LINE_MAX_BYTES];
	struct packer packer = packer_over(stored, sizeof(stored));
	struct cursor cursor = cursor_over(input);
	struct log_line line, again;

	while (log_line_take(&cursor, &line))
		assert_within((struct span){ (const uint8_t *)line.text, strlen(line.text) + 1 },
			      input);
	if (!log_line_parse(&line, record)) {
		bool taken;

		log_line_put(&packer, &line);
		cursor = cursor_over(packer_span(&packer));
		taken = log_line_take(&cursor, &again);
		assert(taken && !cursor.left && !strcmp(line.text, again.text));
		assert(line.time_ns == again.time_ns && line.number == again.number);
	}
	free(record);
}
