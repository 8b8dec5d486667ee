// SPDX-License-Identifier: MIT
/* A line of a kernel log or of lspci, and the header in it as text. */
#include "proto/pcie/header_log.h"
#include "proto/pcie/tlp_text.h"
#include "tests/fuzz/harness.h"

void fuzz(struct span input)
{
	char *line = text_of(input), text[TLP_FIELDS_BYTES];
	struct header_log log;

	if (header_log_find(&log, line) > 0) {
		struct tlp tlp = tlp_from_words(log.word, log.prefix);

		assert(tlp_spell_fields(text, &tlp) < text + sizeof(text));
	}
	free(line);
}
