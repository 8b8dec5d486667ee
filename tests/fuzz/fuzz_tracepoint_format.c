// SPDX-License-Identifier: MIT
/* A tracepoint's format. The same bytes serve as the sample that its fields are taken from. */
#include "proto/perf/tracepoint_format.h"
#include "tests/fuzz/harness.h"

void fuzz(struct span input)
{
	struct tracepoint_format format;
	struct tracepoint_field field;
	struct cursor fields;
	uint64_t value;
	int result;

	if (tracepoint_format_parse(&format, input))
		return;
	fields = cursor_over(format.fields);
	while ((result = tracepoint_field_next(&fields, &field)) > 0) {
		assert_within(tracepoint_field_bytes(&field, input), input);
		tracepoint_field_number(&field, input, &value);
	}
	assert(!result);
	tracepoint_field_find(&format, "comm", &field);
}
