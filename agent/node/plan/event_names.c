// SPDX-License-Identifier: MIT
#include "agent/node/plan/event_names.h"

#include <ctype.h>
#include <stdlib.h>

#include "agent/node/device/tracefs.h"
#include "agent/node/plan/pmu.h"

struct search {
	struct event_names *names;
	char *const *patterns;
	const char *row;
	bool out_of_memory;
};

static const char *in_lower_case(char lower[EVENT_TEXT_SIZE], const char *text)
{
	text_copy(lower, EVENT_TEXT_SIZE, text);
	for (char *at = lower; *at; at++)
		*at = (char)tolower((unsigned char)*at);
	return lower;
}

static bool matches(char *const *patterns, const char *name)
{
	char pattern[EVENT_TEXT_SIZE], lower_name[EVENT_TEXT_SIZE];

	name = in_lower_case(lower_name, name);
	for (; *patterns; patterns++) {
		in_lower_case(pattern, *patterns);
		if (strpbrk(pattern, "*?[") ? glob_matches(pattern, name)
					    : strstr(name, pattern) != NULL)
			return true;
	}
	return false;
}

static void consider(const char *name, void *context)
{
	struct search *search = context;
	struct event_names *names = search->names;
	struct event_name **found, *entry;

	if (!matches(search->patterns, name))
		return;
	found = realloc(names->found, (names->count + 1) * sizeof(struct event_name *));
	names->found = found ? found : names->found;
	entry = found ? malloc(sizeof(*entry) + strlen(name) + 1) : NULL;
	if (!entry) {
		search->out_of_memory = true;
		return;
	}
	entry->row = search->row;
	memcpy(entry->name, name, strlen(name) + 1);
	found[names->count++] = entry;
}

static enum status consider_tracepoint(const char *name, void *search)
{
	consider(name, search);
	return STATUS_OK;
}

static int by_row_and_name(const void *a, const void *b)
{
	const struct event_name *const *first = a, *const *second = b;
	int order = strcmp((*first)->row, (*second)->row);

	return order ? order : strcmp((*first)->name, (*second)->name);
}

/* The core PMUs of a hybrid machine share most of their names. */
static void sort_uniquely(struct event_names *names)
{
	size_t kept = 0;

	if (names->count)
		qsort(names->found, names->count, sizeof(struct event_name *), by_row_and_name);
	for (size_t i = 0; i < names->count; i++) {
		if (kept && !by_row_and_name(&names->found[kept - 1], &names->found[i]))
			free(names->found[i]);
		else
			names->found[kept++] = names->found[i];
	}
	names->count = kept;
}

/*
 * Returns whether the machine has a PMU of this row. A PMU with no named events is offered under
 * its own name.
 */
static bool consider_pmus(struct search *search, const struct pmu_row *row)
{
	char pmu[PMU_NAME_SIZE] = "";
	bool present = false;

	while (pmu_next(pmu)) {
		if (pmu_row_of(pmu) != row)
			continue;
		present = true;
		if (!row->offer_names)
			consider(pmu, search);
	}
	return present;
}

enum status event_names_find(struct event_names *names, char *const *patterns)
{
	struct search search = { .names = names, .patterns = patterns };
	struct nearest listener = { .word = "", .see_each = consider, .context = &search };
	enum status status = tracefs_require();

	*names = (struct event_names){ 0 };
	for_each_row(row) {
		search.row = row->name;
		if ((consider_pmus(&search, row) || !row->owns) && row->offer_names)
			row->offer_names(&listener);
	}
	for_each_source_row(row) {
		search.row = row->name;
		if (row->name)
			consider(row->name, &search);
	}
	if (source_counting()) {
		search.row = source_counting()->row->name;
		source_counting()->row->offer_names(&listener);
	}
	search.row = "tracepoint";
	if (!status)
		status = tracepoints_visit(EVERY_TRACEPOINT, consider_tracepoint, &search);
	sort_uniquely(names);
	if (search.out_of_memory)
		return fail("out of memory");
	return status;
}

void event_names_free(struct event_names *names)
{
	for (size_t i = 0; i < names->count; i++)
		free(names->found[i]);
	free(names->found);
}
