// SPDX-License-Identifier: MIT
#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#include "proto/format/log_line.h"
#include "proto/perf/perf_sample.h"
#include "tests/helpers/unit/draw.h"

#define PAIR(low, high) ((uint64_t)(high) << 32 | (low))

static const struct perf_attr everything = {
	.sample_type = (PERF_BIT(25) - 1) & ~PERF_SAMPLE_WEIGHT,
	.read_format = PERF_BIT(5) - 1,
	.branch_sample_type = PERF_SAMPLE_BRANCH_HW_INDEX | PERF_SAMPLE_BRANCH_COUNTERS,
	.sample_regs_user = 0x101,
	.sample_regs_intr = 0x7,
};

/* clang-format off */
static const uint64_t words[] = {
	1, 2, PAIR(3, 4), 5, 6, 1, 7, PAIR(8, 0), 9,		/* Up to the period. */
	2, 0, 0, 0, 0, 0, 0, 0, 0,				/* A group of two. */
	5, PERF_CONTEXT_KERNEL, 10, PERF_CONTEXT_USER, 11, 12,	/* Callchain. */
	PAIR(4, 13),						/* Raw. */
	1, 14, 15, 0, 0, 16,					/* Branches. */
	2, 17, 0,						/* User registers. */
	16, 18, 0, 8,						/* Stack. */
	PAIR(19, 21 << 16 | 20), 22, 23,			/* Up to the transaction. */
	0,							/* No interrupt registers. */
	24, 25, 26, 27, 8, 28,					/* Up to AUX. */
};
/* clang-format on */

/* From a copy of the exact size, so that ASan sees any read past it. */
static int parse_copy(const struct perf_attr *attr, const void *body, size_t bytes)
{
	uint8_t *copy = malloc(bytes + !bytes);
	struct perf_sample sample;
	int error;

	memcpy(copy, body, bytes);
	error = perf_sample_parse(&sample, attr, &(struct perf_record){ .body = { copy, bytes } });
	assert_true(perf_sample_depth(&sample, PERF_CONTEXT_USER) <= bytes / sizeof(uint64_t));
	free(copy);
	return error;
}

static void assert_words(struct span span, size_t count, uint64_t first)
{
	assert_int_equal(span.bytes, count * sizeof(uint64_t));
	assert_int_equal(load_le64(span.data), first);
}

static void finds_every_field(void **state)
{
	const struct perf_record record = { .misc = PERF_RECORD_MISC_EXACT_IP,
					    .body = { (const uint8_t *)words, sizeof(words) } };
	struct perf_sample s;

	(void)state;
	assert_int_equal(perf_sample_parse(&s, &everything, &record), 0);
	assert_true(s.exact_ip && s.id == 1 && s.ip == 2 && s.pid == 3 && s.tid == 4);
	assert_true(s.time_ns == 5 && s.address == 6 && s.stream_id == 7 && s.cpu == 8);
	assert_true(s.period == 9 && s.raw.bytes == 4 && load_le32(s.raw.data) == 13);
	assert_words(s.counts, 9, 2);
	assert_int_equal(perf_sample_depth(&s, PERF_CONTEXT_KERNEL), 1);
	assert_int_equal(perf_sample_depth(&s, PERF_CONTEXT_USER), 2);
	assert_int_equal(s.branch_index, 14);
	assert_words(s.branches, 3, 15);
	assert_words(s.branch_counters, 1, 16);
	assert_words(s.user_registers.values, 2, 17);
	assert_words(s.user_stack, 1, 18);
	assert_true(s.weight == 19 && s.weight2 == 20 && s.weight3 == 21 && s.data_source == 22);
	assert_true(s.transaction == 23 && !s.interrupt_registers.values.bytes);
	assert_true(s.physical_address == 24 && s.cgroup == 25);
	assert_true(s.data_page_bytes == 26 && s.code_page_bytes == 27);
	assert_words(s.aux, 1, 28);
}

static void refuses_every_cut_and_a_count_that_wraps(void **state)
{
	const struct perf_attr chain = { .sample_type = PERF_SAMPLE_CALLCHAIN };
	const uint64_t wraps[] = { PERF_BIT(61) + 1, 0 };

	(void)state;
	for (size_t bytes = 0; bytes < sizeof(words); bytes++)
		assert_int_equal(parse_copy(&everything, words, bytes), -EBADMSG);
	assert_int_equal(parse_copy(&chain, wraps, sizeof(wraps)), -EBADMSG);
}

static void stays_within_any_record(void **state)
{
	uint64_t seed = 1, body[ARRAY_SIZE(words)];

	(void)state;
	for (int i = 0; i < 20000; i++) {
		struct perf_attr attr = everything;

		attr.sample_type = draw(&seed, 1 << 25);
		attr.read_format = draw(&seed, 1 << 5);
		memcpy(body, words, sizeof(body));
		body[draw(&seed, ARRAY_SIZE(body))] = UINT64_MAX >> draw(&seed, 64);
		parse_copy(&attr, body, sizeof(body));
	}
}

static void a_log_line_survives_and_no_cut_one_does(void **state)
{
	char record[] = "30,339,5140900,-,caller=T1;eth0: up; 1,2\n SUBSYSTEM=net\n";
	uint8_t storage[LOG_LINE_MAX_BYTES];
	struct packer packer = packer_over(storage, sizeof(storage));
	struct log_line line;
	struct cursor cursor;

	(void)state;
	assert_int_equal(log_line_parse(&line, (char[]){ "6,1,2,-" }), -EBADMSG);
	assert_int_equal(log_line_parse(&line, record), 0);
	log_line_put(&packer, &line);
	for (size_t bytes = 0; bytes < packer.bytes; bytes++)
		assert_int_equal(log_line_count((struct span){ storage, bytes }, NULL), 0);
	cursor = cursor_over(packer_span(&packer));
	assert_true(log_line_take(&cursor, &line));
	assert_true(line.priority == 30 && line.number == 339 && line.time_ns == 5140900000);
	assert_string_equal(line.text, "eth0: up; 1,2");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(finds_every_field),
		cmocka_unit_test(refuses_every_cut_and_a_count_that_wraps),
		cmocka_unit_test(stays_within_any_record),
		cmocka_unit_test(a_log_line_survives_and_no_cut_one_does),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
