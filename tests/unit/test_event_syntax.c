// SPDX-License-Identifier: MIT
#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "proto/perf/event_syntax.h"
#include "proto/perf/pmu_format.h"

static void expect(struct event_syntax *syntax, const char *name, const char *modifiers,
		   bool follows, struct event_spec *spec)
{
	assert_int_equal(event_syntax_next(syntax, spec), 1);
	assert_string_equal(spec->name, name);
	assert_string_equal(spec->modifiers, modifiers);
	assert_int_equal(spec->follows, follows);
}

static void reads_a_list_with_terms_groups_and_tracepoints(void **state)
{
	struct event_syntax syntax = {
		.at = "cpu/event=0xcd, edge/pp, {cycles:u,sched:sched_switch}:k,sched:*:k,intel_pt//"
	};
	struct event_spec spec;

	(void)state;
	expect(&syntax, "cpu", "pp", false, &spec);
	assert_string_equal(spec.text, "cpu/event=0xcd, edge/pp");
	assert_int_equal(spec.term_count, 2);
	assert_string_equal(spec.terms[0].value, "0xcd");
	assert_string_equal(spec.terms[1].name, "edge");
	assert_string_equal(spec.terms[1].value, "");
	expect(&syntax, "cycles", "uk", false, &spec);
	expect(&syntax, "sched:sched_switch", "k", true, &spec);
	expect(&syntax, "sched:*", "k", false, &spec);
	expect(&syntax, "intel_pt", "", false, &spec);
	assert_int_equal(event_syntax_next(&syntax, &spec), 0);
}

static void says_where_the_text_goes_wrong(void **state)
{
	static const char *const cases[][2] = {
		{ "cpu/event=1", "" }, { "cpu/event=/", "/" }, { "cpu/,a/", ",a/" },
		{ "cycles,", "" },     { "{a,b", "a,b" },      { "a b", "b" },
		{ "cpu//x", "x" },     { "a:b:zz", "zz" },     { "{a,{b}}", "{b}}" },
		{ "cycles:", "" },     { "a}", "}" },	       { "{}", "}" },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct event_syntax syntax = { .at = cases[i][0] };
		struct event_spec spec;
		int found;

		while ((found = event_syntax_next(&syntax, &spec)) > 0)
			continue;
		assert_int_equal(found, -EINVAL);
		assert_non_null(syntax.problem);
		assert_string_equal(syntax.at, cases[i][1]);
	}
}

static void values_fill_split_ranges_from_the_lowest_bit(void **state)
{
	static const char *const wrong[] = { "config:", "config:64", "config5:0", "cfg:1",
					     "config:3-1" };
	struct perf_attr attr = { .config = 0xf00 };
	struct pmu_field field;

	(void)state;
	assert_int_equal(pmu_field_parse(&field, "config:0-7,32-35"), 0);
	assert_int_equal(pmu_field_set(&field, &attr, 0x1c0), 0);
	assert_int_equal(attr.config, 0x100000fc0);
	assert_int_equal(pmu_field_get(&field, &attr), 0x1c0);
	assert_int_equal(pmu_field_set(&field, &attr, 0x1000), -ERANGE);
	assert_int_equal(attr.config, 0x100000fc0);

	assert_int_equal(pmu_field_parse(&field, "config3"), 0);
	assert_int_equal(pmu_field_set(&field, &attr, UINT64_MAX), 0);
	assert_int_equal(attr.config3, UINT64_MAX);
	for (size_t i = 0; i < ARRAY_SIZE(wrong); i++)
		assert_int_equal(pmu_field_parse(&field, wrong[i]), -EINVAL);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(reads_a_list_with_terms_groups_and_tracepoints),
		cmocka_unit_test(says_where_the_text_goes_wrong),
		cmocka_unit_test(values_fill_split_ranges_from_the_lowest_bit),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
