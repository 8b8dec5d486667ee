// SPDX-License-Identifier: MIT
#include "agent/node/pmu/kernel_symbol.h"

#include <stdio.h>

#include "agent/node/device/kallsyms.h"
#include "proto/base/text.h"

struct search {
	const char *name;
	bool is_function;
	struct nearest *nearest; /* If set, it is offered every other name. */
	size_t matches;
	uint64_t address;
	char addresses[160];
	char copies[160]; /* What the compiler has made of it, such as NAME.isra.0. */
};

static int search_symbols(struct search *search)
{
	struct line_reader symbols;
	int error = line_reader_open(&symbols, KALLSYMS_PATH);
	struct kallsyms_line symbol;
	char text[32];

	while (kallsyms_next(&symbols, &symbol)) {
		const char *name = symbol.name;

		if (search->is_function && !symbol.is_function)
			continue;
		if (!strcmp(name, search->name)) {
			snprintf(text, sizeof(text), "0x%.16s", symbol.digits);
			list_append(search->addresses, sizeof(search->addresses), text);
			search->address = symbol.address;
			search->matches++;
		} else if (starts_with(name, search->name) && name[strlen(search->name)] == '.') {
			list_append(search->copies, sizeof(search->copies), name);
		} else if (search->nearest) {
			nearest_offer(search->nearest, name);
		}
	}
	line_reader_close(&symbols);
	return MIN(error, 0);
}

static enum status refuse_unknown(const char *name, bool is_function)
{
	struct nearest nearest = { .word = name };
	struct search search = { .name = name, .is_function = is_function, .nearest = &nearest };

	search_symbols(&search);
	say("this kernel has no %s \"%s\"", is_function ? "function" : "symbol", name);
	if (search.copies[0]) {
		hint("the compiler made it %s, whose arguments may differ", search.copies);
		return STATUS_USAGE;
	}
	hint_nearest(nearest.best);
	hint("%s, or its module is not loaded; see " KALLSYMS_PATH,
	     is_function ? "it may be inlined" : "variables need CONFIG_KALLSYMS_ALL=y");
	return STATUS_USAGE;
}

enum status kernel_symbol_find(struct plan *plan, const char *name, bool is_function,
			       uint64_t *address)
{
	struct search search = { .name = name, .is_function = is_function };
	int error = search_symbols(&search);

	if (error)
		return fail("cannot look for \"%s\" in " KALLSYMS_PATH ": %s", name,
			    error_text(error));
	*address = search.address;
	plan->lacks_event = !search.matches;
	if (search.matches > 1)
		return misuse("this kernel has %zu symbols \"%s\"; give the address of one: %s",
			      search.matches, name, search.addresses);
	return search.matches ? STATUS_OK : refuse_unknown(name, is_function);
}

bool symbol_cut_offset(char *symbol, uint64_t *offset)
{
	char *plus = strchr(symbol, '+');

	*offset = 0;
	if (plus)
		*plus = '\0';
	return symbol[0] && !(plus && parse_number(plus + 1, offset));
}
