// SPDX-License-Identifier: MIT
#include <errno.h>
#include <fnmatch.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "proto/base/cpu_set.h"
#include "proto/base/text.h"
#include "tests/helpers/unit/draw.h"

static void parses_sizes_and_times(void **state)
{
	static const char *const wrong[] = { "", "M", "-1", "12x", "1.", "1..5", "0x10", "1 M B" };
	uint64_t value;

	(void)state;
	assert_true(!parse_size("16M", &value) && value == 16 * MIB);
	assert_true(!parse_size("1.5 GiB", &value) && value == 1536 * MIB);
	assert_true(!parse_size("64k", &value) && value == 65536);
	assert_true(!parse_duration("10", &value) && value == 10 * NS_PER_S);
	assert_true(!parse_duration("0.25s", &value) && value == 250 * NS_PER_MS);
	assert_true(!parse_duration("5m", &value) && value == 300 * NS_PER_S);
	assert_true(!parse_number("0xffffffffffffffff", &value) && value == UINT64_MAX);
	assert_int_equal(parse_number("18446744073709551616", &value), -ERANGE);
	assert_int_equal(parse_size("17179869184G", &value), -ERANGE);
	for (size_t i = 0; i < ARRAY_SIZE(wrong); i++)
		assert_int_equal(parse_size(wrong[i], &value), -EINVAL);
}

static void parses_only_whole_hexadecimal_bytes(void **state)
{
	static const char *const wrong[] = { "", "a", "abc", "0g", "g0", "ab ", "0x", "aabbcc" };
	uint8_t bytes[2];

	(void)state;
	assert_int_equal(parse_hex("0aFf", bytes, sizeof(bytes)), 2);
	assert_memory_equal(bytes, "\x0a\xff", 2);
	for (size_t i = 0; i < ARRAY_SIZE(wrong); i++)
		assert_int_equal(parse_hex(wrong[i], bytes, sizeof(bytes)), 0);
}

static void prints_quantities(void **state)
{
	(void)state;
	assert_string_equal(size_text(0).text, "0 B");
	assert_string_equal(size_text(1536).text, "1.5 KiB");
	assert_string_equal(size_text(16 * MIB).text, "16 MiB");
	assert_string_equal(size_text(UINT64_MAX).text, "16777216.0 TiB");
	assert_string_equal(duration_text(90 * NS_PER_S).text, "1.5 min");
	assert_string_equal(ratio_text(1, 0).text, "0.0");
}

static void spells_out_what_a_terminal_would_obey(void **state)
{
	char out[80] = "";
	struct packer packer = packer_over(out, sizeof(out) - 1);

	(void)state;
	put_printable(&packer, "\303\251\033[2J\n\302\233\300\200\355\240\200\342\202");
	assert_string_equal(out,
			    "\303\251\\x1b[2J\\x0a\\xc2\\x9b\\xc0\\x80\\xed\\xa0\\x80\\xe2\\x82");
}

static void suggests_only_what_is_close(void **state)
{
	struct nearest near = { .word = "durtion" }, far = { .word = "colour" };
	static const char *const names[] = { "direction", "duration", "ring" };

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		nearest_offer(&near, names[i]);
		nearest_offer(&far, names[i]);
	}
	assert_string_equal(near.best, "duration");
	assert_string_equal(far.best, "");
}

static void a_full_list_ends_in_dots(void **state)
{
	char list[20] = "";

	(void)state;
	for (int i = 0; i < 9; i++)
		list_append(list, sizeof(list), "item");
	assert_string_equal(list, "item, item, ...");
}

static void globs_match_as_fnmatch_does(void **state)
{
	static const char *const items[] = { "a", "b", "*", "?", "[ab]", "[!a]", "[a-c]", "[]a]" };
	uint64_t seed = 1;

	(void)state;
	for (int i = 0; i < 20000; i++) {
		char pattern[32] = "", text[8] = "";
		struct packer packer = packer_over(pattern, sizeof(pattern));

		for (uint32_t n = draw(&seed, 5); n--;) {
			const char *item = items[draw(&seed, ARRAY_SIZE(items))];

			put_bytes(&packer, item, strlen(item));
		}
		for (uint32_t n = draw(&seed, 6); n--;)
			text[n] = "abc]"[draw(&seed, 4)];
		assert_int_equal(glob_matches(pattern, text), !fnmatch(pattern, text, 0));
	}
	assert_true(glob_matches("a[", "a["));
}

static void cpu_lists_round_trip(void **state)
{
	static const char *const wrong[] = { "3-1", "1,", ",1", "1-", "a", "1 2" };
	struct cpu_set set;
	char text[64];

	(void)state;
	assert_int_equal(cpu_set_parse(&set, "64,0-3,31-32,2,4095"), 0);
	assert_string_equal(cpu_set_text(&set, text, sizeof(text)), "0-3,31-32,64,4095");
	assert_int_equal(cpu_set_count(&set), 8);
	assert_string_equal(cpu_set_text(&set, text, 18), "0-3,31-32...");
	assert_int_equal(cpu_set_parse(&set, "0-4096"), -ERANGE);
	for (size_t i = 0; i < ARRAY_SIZE(wrong); i++)
		assert_int_equal(cpu_set_parse(&set, wrong[i]), -EINVAL);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(parses_sizes_and_times),
		cmocka_unit_test(parses_only_whole_hexadecimal_bytes),
		cmocka_unit_test(prints_quantities),
		cmocka_unit_test(spells_out_what_a_terminal_would_obey),
		cmocka_unit_test(suggests_only_what_is_close),
		cmocka_unit_test(a_full_list_ends_in_dots),
		cmocka_unit_test(globs_match_as_fnmatch_does),
		cmocka_unit_test(cpu_lists_round_trip),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
