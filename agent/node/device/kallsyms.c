// SPDX-License-Identifier: MIT
#include "agent/node/device/kallsyms.h"

#include "proto/base/text.h"

bool kallsyms_next(struct line_reader *symbols, struct kallsyms_line *symbol)
{
	char *line = line_reader_next(symbols);
	const char *digits;

	if (!line)
		return false;
	digits = symbol->digits = next_word(&line);
	take_number(&digits, 16, &symbol->address);
	symbol->is_function = strchr("tTwW", *next_word(&line));
	symbol->name = next_word(&line);
	return true;
}
