// SPDX-License-Identifier: MIT
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "proto/bus/pec.h"
#include "proto/bus/pmbus_text.h"

#define ADDRESS			     0x5a
#define BYTES(literal)		     ((struct span){ (const uint8_t *)(literal), sizeof(literal) - 1 })
#define READ(device, code, literal)  take(device, code, true, BYTES(literal))
#define WRITE(device, code, literal) take(device, code, false, BYTES(literal))

static struct pmbus_access last;

static const char *take(struct pmbus_device *device, uint8_t code, bool is_read, struct span data)
{
	static char text[PMBUS_TEXT_SIZE];

	last = pmbus_device_take(device, &(struct pmbus_transfer){ ADDRESS, code, is_read, false,
								   PMBUS_MAYBE_PEC, data });
	pmbus_access_text(&last, text);
	return text;
}

/* The first four are from the TPS53676's and the LTC2978's datasheets. */
static void decodes_linear_numbers(void **state)
{
	(void)state;
	assert_true(pmbus_linear11(0xe804) == 0.5);
	assert_true(pmbus_linear11(0xe054) == 5.25);
	assert_true(pmbus_linear11(0xd280) == 10);
	assert_true(pmbus_linear16(0x03e6, 0x16) == 998.0 / 1024);
	assert_true(pmbus_linear11(0x07ff) == -1);
	assert_true(pmbus_linear11(0x7c00) == -1024.0 * 32768);
	assert_true(pmbus_linear11(0x8001) == 1.0 / 65536);
}

static void computes_the_pec(void **state)
{
	(void)state;
	assert_int_equal(pec_add_message(0, ADDRESS, false, BYTES("\x06\xab\xcd")), 0x5f);
	assert_int_equal(pec_add_bytes(0, BYTES("123456789")), 0xf4);
}

static void each_page_has_its_own_mode(void **state)
{
	struct pmbus_device device = { .format = PMBUS_FORMAT_LINEAR };

	(void)state;
	assert_string_equal(READ(&device, 0x8b, "\xe6\x03"), "READ_VOUT(0x8b) -> 0x03e6");
	assert_string_equal(READ(&device, 0x20, "\x16"),
			    "VOUT_MODE(0x20) -> 0x16 (linear, exponent -10)");
	assert_string_equal(READ(&device, 0x8b, "\xe6\x03"),
			    "READ_VOUT(0x8b) -> 0x03e6 (0.9746 V)");
	READ(&device, 0x00, "\x02");
	WRITE(&device, 0x00, "\x01");
	assert_string_equal(READ(&device, 0x8b, "\xe6\x03"), "READ_VOUT(0x8b) page 1 -> 0x03e6");
	WRITE(&device, 0x00, "\x02");
	assert_string_equal(WRITE(&device, 0x22, "\x00\xff"),
			    "VOUT_TRIM(0x22) page 2 <- 0xff00 (-0.25 V)");
	pmbus_device_forget(&device);
	assert_string_equal(READ(&device, 0x8b, "\xe6\x03"), "READ_VOUT(0x8b) -> 0x03e6");
	WRITE(&device, 0x00, "\x02");
	assert_string_equal(READ(&device, 0x8b, "\xe6\x03"), "READ_VOUT(0x8b) page 2 -> 0x03e6");
}

static void gives_a_value_only_in_a_linear_format(void **state)
{
	struct pmbus_device device = { 0 };

	(void)state;
	assert_string_equal(READ(&device, 0x88, "\x54\xe0"),
			    "READ_VIN(0x88) -> 0xe054 (5.25 V if linear)");
	READ(&device, 0x20, "\x40");
	assert_string_equal(READ(&device, 0x88, "\x54\xe0"), "READ_VIN(0x88) -> 0xe054");
	READ(&device, 0x20, "\x97");
	assert_string_equal(READ(&device, 0x8c, "\x80\xd2"), "READ_IOUT(0x8c) -> 0xd280 (10 A)");
	assert_string_equal(READ(&device, 0x8b, "\x00\x02"), "READ_VOUT(0x8b) -> 0x0200 (1 V)");
	assert_string_equal(READ(&device, 0x40, "\x00\x02"), "VOUT_OV_FAULT_LIMIT(0x40) -> 0x0200");
	assert_string_equal(READ(&device, 0x88, "\x54"), "READ_VIN(0x88) -> 0x54");
	device.format = PMBUS_FORMAT_DIRECT;
	assert_string_equal(READ(&device, 0x8c, "\x80\xd2"), "READ_IOUT(0x8c) -> 0xd280");
}

static void a_fault_comes_on_once(void **state)
{
	struct pmbus_device device = { 0 };

	(void)state;
	assert_string_equal(READ(&device, 0x78, "\x42"), "STATUS_BYTE(0x78) -> 0x42 (OFF|CML)");
	assert_int_equal(last.came_on | last.found_on, 0);
	READ(&device, 0x79, "\x48\x20");
	assert_int_equal(last.came_on, 0x0008);
	assert_int_equal(last.found_on, 0x2000);
	READ(&device, 0x78, "\x48");
	assert_string_equal(READ(&device, 0x79, "\xff\xff"), "STATUS_WORD(0x79) -> 0xffff");
	assert_int_equal(last.came_on | last.found_on, 0);
	READ(&device, 0x79, "\x48\x20");
	assert_int_equal(last.came_on | last.found_on, 0);
	assert_string_equal(READ(&device, 0x7d, "\x81"),
			    "STATUS_TEMPERATURE(0x7d) -> 0x81 (OT_FAULT|bit0)");
	assert_int_equal(last.found_on, 0x80);
}

static void a_pec_is_wrong_only_on_a_device_that_has_one(void **state)
{
	struct pmbus_device device = { .format = PMBUS_FORMAT_LINEAR };

	(void)state;
	READ(&device, 0x88, "\x54\xe0\xff");
	assert_int_equal(last.pec, PMBUS_PEC_DOUBTFUL);
	assert_string_equal(READ(&device, 0x88, "\x54\xe0\x13"),
			    "READ_VIN(0x88) -> 0xe054 (5.25 V) PEC ok");
	assert_string_equal(READ(&device, 0x88, "\x54\xe0\xff"),
			    "READ_VIN(0x88) -> 0xe054 PEC 0xff, expected 0x13");
}

static void a_block_is_text_only_if_it_is_printable(void **state)
{
	struct pmbus_device device = { 0 };

	(void)state;
	assert_string_equal(READ(&device, 0x99, "\003ADI"), "MFR_ID(0x99) -> \"ADI\"");
	assert_string_equal(READ(&device, 0x99, "\003\033[H"), "MFR_ID(0x99) -> [03 1b 5b 48]");
	assert_string_equal(READ(&device, 0xd0, "\x01\x02"), "command(0xd0) -> 0x0201");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(decodes_linear_numbers),
		cmocka_unit_test(computes_the_pec),
		cmocka_unit_test(each_page_has_its_own_mode),
		cmocka_unit_test(gives_a_value_only_in_a_linear_format),
		cmocka_unit_test(a_fault_comes_on_once),
		cmocka_unit_test(a_pec_is_wrong_only_on_a_device_that_has_one),
		cmocka_unit_test(a_block_is_text_only_if_it_is_printable),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
