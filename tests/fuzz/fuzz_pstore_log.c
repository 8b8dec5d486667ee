// SPDX-License-Identifier: MIT
/* A file of pstore, as log lines that a reader takes. */
#include "proto/format/pstore_log.h"
#include "tests/fuzz/harness.h"

void fuzz(struct span input)
{
	struct cursor text = cursor_over(input);
	struct pstore_heading heading;
	struct pstore_line line;

	if (pstore_heading_take(&text, &heading))
		assert(strlen(heading.dump) < sizeof(heading.dump));
	while (pstore_line_take(&text, &line)) {
		uint8_t storage[LOG_LINE_MAX_BYTES];
		struct packer packer = packer_over(storage, sizeof(storage));

		log_line_put(&packer, &line.line);
		assert(log_line_count(packer_span(&packer), NULL) == 1);
	}
	assert(!text.left && !text.overrun);
}
