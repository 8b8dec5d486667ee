// SPDX-License-Identifier: MIT
/* The text of -e, of a PMU's alias, and of a file in a PMU's format folder. */
#include "proto/perf/event_syntax.h"
#include "proto/perf/pmu_format.h"
#include "tests/fuzz/harness.h"

static void parse_format(const char *text)
{
	struct perf_attr attr = { 0 };
	struct pmu_field field;
	uint64_t most;
	int error;

	if (pmu_field_parse(&field, text))
		return;
	most = pmu_field_max(&field);
	error = pmu_field_set(&field, &attr, most);
	assert(!error && pmu_field_get(&field, &attr) == most);
}

void fuzz(struct span input)
{
	char *text = text_of(input);
	struct event_syntax list = { .at = text }, alias = { .at = text };
	struct event_spec spec;
	int result;

	while ((result = event_syntax_next(&list, &spec)) > 0)
		assert(spec.term_count <= EVENT_MAX_TERMS && strlen(spec.text) < EVENT_TEXT_SIZE &&
		       strlen(spec.modifiers) < sizeof(spec.modifiers));
	assert(!result || (list.problem && list.at >= text && list.at <= text + strlen(text)));
	spec = (struct event_spec){ 0 };
	event_syntax_terms(&alias, &spec);
	parse_format(text);
	free(text);
}
