// SPDX-License-Identifier: MIT
/* A kernel log or the output of lspci, and each header in it as text. */
#include "proto/pcie/header_scanner.h"
#include "proto/pcie/tlp_text.h"
#include "tests/fuzz/harness.h"

static void see_header(void *context, const struct scanned_header *header)
{
	struct tlp tlp = tlp_from_words(header->log.word, header->log.prefix);
	char text[TLP_FIELDS_BYTES];

	(void)context;
	assert(header->result && header->log.start < header->log.end);
	assert(tlp_spell_fields(text, &tlp) < text + sizeof(text));
}

void fuzz(struct span input)
{
	struct header_scanner scanner = { .see = see_header };
	char *log = text_of(input), *rest = log;

	for (uint64_t number = 1; rest; number++)
		header_scanner_take(&scanner, strsep(&rest, "\n"), number);
	header_scanner_finish(&scanner);
	free(log);
}
