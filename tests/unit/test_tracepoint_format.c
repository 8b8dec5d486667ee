// SPDX-License-Identifier: MIT
#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>

#include <cmocka.h>

#include "proto/perf/tracepoint_format.h"

#define HEAD "name: demo\nID: 417\nformat:\n"

static const char demo[] = HEAD "\tfield:short delta;\toffset:0;\tsize:2;\tsigned:1;\n\n"
				"\tfield:char comm[2];\toffset:2;\tsize:2;\tsigned:0;\n"
				"\tfield:__data_loc char[] name;\toffset:4;\tsize:4;\tsigned:0;\n"
				"\tfield:__rel_loc u8[] blob;\toffset:8;\tsize:4;\tsigned:0;\n"
				"\tfield:const void * at;\toffset:12;\tsize:4;\tsigned:0;\n"
				"\tfield:u8 mac[sizeof(x) + 1];\toffset:12;\tsize:4;\n"
				"\tfield:char rest[];\toffset:16;\tsize:0;\tsigned:0;\n\n"
				"print fmt: \"field:%s;\", REC->comm\n";
static const uint8_t sample[] = {
	0xfe, 0xff, 'a', 0, 16, 0, 3, 0, 5, 0, 2, 0, 0, 0, 0, 0x80, 'l', 'o', 0,
};
static const struct span raw = { sample, sizeof(sample) };

static int parse(struct tracepoint_format *format, const char *text)
{
	return tracepoint_format_parse(format,
				       (struct span){ (const uint8_t *)text, strlen(text) });
}

static struct tracepoint_field find(const char *name, const char *type, enum field_shape shape)
{
	struct tracepoint_format format;
	struct tracepoint_field field;

	assert_int_equal(parse(&format, demo), 0);
	assert_string_equal(format.name, "demo");
	assert_int_equal(format.id, 417);
	assert_true(tracepoint_field_find(&format, name, &field));
	assert_string_equal(field.type, type);
	assert_int_equal(field.shape, shape);
	return field;
}

static void reads_every_shape(void **state)
{
	struct tracepoint_field field = find("delta", "short", FIELD_SCALAR);
	uint64_t value;

	(void)state;
	assert_int_equal(tracepoint_field_number(&field, raw, &value), 0);
	assert_int_equal(value, (uint64_t)-2);
	field = find("at", "const void *", FIELD_SCALAR);
	assert_int_equal(tracepoint_field_number(&field, raw, &value), 0);
	assert_int_equal(value, 0x80000000);
	field = find("comm", "char", FIELD_ARRAY);
	assert_true(field.is_text && field.count == 2);
	assert_int_equal(find("mac", "u8", FIELD_ARRAY).count, 0);
	field = find("name", "char", FIELD_DATA_LOC);
	assert_string_equal(tracepoint_field_bytes(&field, raw).data, "lo");
	assert_null(tracepoint_field_bytes(&field, (struct span){ sample, raw.bytes - 1 }).data);
	field = find("blob", "u8", FIELD_REL_LOC);
	assert_ptr_equal(tracepoint_field_bytes(&field, raw).data, sample + 17);
	field = find("rest", "char", FIELD_ARRAY);
	assert_int_equal(tracepoint_field_bytes(&field, raw).bytes, 3);
}

static void refuses_malformed_formats(void **state)
{
	const char *bad[] = { "",
			      "name: x\nID: y\nformat:\n",
			      HEAD "field:int a;\toffset:65536;\tsize:4;\n",
			      HEAD "field:a;\toffset:0;\tsize:4;\n",
			      HEAD "field:__data_loc char[] a;\toffset:0;\tsize:2;\n",
			      HEAD "field:int a;\toffset:0;\n" };
	struct tracepoint_format format;

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		assert_int_equal(parse(&format, bad[i]), -EBADMSG);
}

static void assert_fields_stay_inside(const struct tracepoint_format *format)
{
	struct cursor fields = cursor_over(format->fields);
	struct tracepoint_field field;

	while (tracepoint_field_next(&fields, &field) > 0) {
		struct span own = tracepoint_field_bytes(&field, raw);

		assert_true(!own.data || own.data + own.bytes <= sample + sizeof(sample));
	}
}

static void stays_in_bounds_when_cut_or_changed(void **state)
{
	static const uint8_t changes[] = "\n []9;";
	struct tracepoint_format format;

	(void)state;
	for (size_t at = 1; at < sizeof(demo); at++) {
		uint8_t *text = malloc(sizeof(demo) - 1), *cut = malloc(at);

		memcpy(cut, demo, at);
		if (!tracepoint_format_parse(&format, (struct span){ cut, at }))
			assert_fields_stay_inside(&format);
		memcpy(text, demo, sizeof(demo) - 1);
		for (size_t i = 0; i < sizeof(changes); i++) {
			text[at - 1] = changes[i];
			if (!tracepoint_format_parse(&format,
						     (struct span){ text, sizeof(demo) - 1 }))
				assert_fields_stay_inside(&format);
		}
		free(text);
		free(cut);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(reads_every_shape),
		cmocka_unit_test(refuses_malformed_formats),
		cmocka_unit_test(stays_in_bounds_when_cut_or_changed),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
