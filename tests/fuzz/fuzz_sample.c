// SPDX-License-Identifier: MIT
/* An attr, then the body of a sample. */
#include "proto/perf/perf_file.h"
#include "proto/perf/perf_sample.h"
#include "tests/fuzz/harness.h"

static void check_spans(const struct perf_sample *sample, struct span body)
{
	const struct span spans[] = { sample->counts,
				      sample->callchain,
				      sample->raw,
				      sample->branches,
				      sample->branch_counters,
				      sample->user_registers.values,
				      sample->interrupt_registers.values,
				      sample->user_stack,
				      sample->aux };

	for (size_t i = 0; i < ARRAY_SIZE(spans); i++)
		assert_within(spans[i], body);
}

void fuzz(struct span input)
{
	struct cursor cursor = cursor_over(input);
	struct perf_attr attr = perf_attr_from(take_span(&cursor, MIN(sizeof(attr), input.bytes)));
	struct perf_record record = { .type = PERF_RECORD_SAMPLE };
	struct perf_sample sample;

	record.whole = record.body = take_span(&cursor, cursor.left);
	if (perf_sample_parse(&sample, &attr, &record))
		return;
	check_spans(&sample, record.body);
	assert(perf_sample_depth(&sample, PERF_CONTEXT_USER) <=
	       sample.callchain.bytes / sizeof(uint64_t));
}
