// SPDX-License-Identifier: MIT
/* A tracepoint's format. The same bytes serve as the sample that its fields are taken from. */
#include "proto/perf/print_format.h"
#include "tests/fuzz/harness.h"

static void walk_names(struct span names, struct span input)
{
	struct cursor cursor = cursor_over(names);
	struct span name;
	uint64_t value;

	while (print_format_next_name(&cursor, &value, &name))
		assert_within(name, input);
}

static void walk_uses(const struct tracepoint_format *format, struct span input)
{
	struct print_format print = print_format_of(format);
	struct field_use use;

	while (print_format_next_use(&print, &use)) {
		assert_within(use.field, input);
		walk_names(use.names, input);
		walk_names(use.other_names, input);
	}
}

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
	walk_uses(&format, input);
}
