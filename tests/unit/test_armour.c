// SPDX-License-Identifier: MIT
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "proto/serial/armour.h"
#include "tests/helpers/unit/draw.h"

static void a_line_is_plain_text_and_any_changed_character_shows(void **state)
{
	struct armour_line line = { ARMOUR_TAG_MASK,
				    ARMOUR_MAX_LINES - 1,
				    256,
				    ARMOUR_TELLS_SHAPE,
				    true,
				    { 0 } },
			   back;
	char text[ARMOUR_LINE_CHARS];
	uint64_t seed = 1;
	int digits = 0;

	(void)state;
	for (int c = 0; c < 256; c++)
		digits += armour_is_digit((char)c);
	assert_int_equal(digits, 85);
	fill_noise(&seed, line.payload, sizeof(line.payload));
	armour_line_print(&line, text);
	assert_true(armour_line_parse(&back, text));
	assert_true(back.tag == line.tag && back.number == line.number && back.in_last_block);
	assert_int_equal(back.count, 256);
	assert_int_equal(back.kind, ARMOUR_TELLS_SHAPE);
	assert_memory_equal(back.payload, line.payload, sizeof(line.payload));
	for (size_t at = 0; at < sizeof(text); at++) {
		char right = text[at];

		assert_true(right > ' ' && right < '~');
		for (int c = 0; c < 256; c++) {
			text[at] = (char)c;
			assert_int_equal(armour_line_parse(&back, text), text[at] == right);
		}
		text[at] = right;
	}
}

static void lose_and_repair(uint64_t *seed, size_t data_rows, size_t parity, bool one_too_many)
{
	static uint8_t sent[ERASURE_MAX_ROWS][ARMOUR_PAYLOAD_BYTES];
	static uint8_t got[ERASURE_MAX_ROWS][ARMOUR_PAYLOAD_BYTES];
	struct erasure_block block = { got[0], ARMOUR_PAYLOAD_BYTES, data_rows };
	struct armour_line shape = { .count = (uint16_t)data_rows, .kind = ARMOUR_TELLS_SHAPE };
	bool present[ERASURE_MAX_ROWS] = { false };

	memset(sent, 0, sizeof(sent));
	fill_noise(seed, (uint8_t *)sent, data_rows * ARMOUR_PAYLOAD_BYTES);
	for (size_t row = 0; row < data_rows; row++)
		erasure_add_row((uint8_t *)sent + data_rows * ARMOUR_PAYLOAD_BYTES, parity, row,
				(struct span){ sent[row], ARMOUR_PAYLOAD_BYTES });
	for (size_t row = 0; row < data_rows + parity; row++) {
		memcpy(got[armour_code_row(&shape, row)], sent[row], ARMOUR_PAYLOAD_BYTES);
		present[armour_code_row(&shape, row)] = true;
	}
	for (size_t left = parity + one_too_many; left;) {
		size_t row = draw(seed, ERASURE_MAX_ROWS);

		left -= present[row];
		present[row] = false;
		memset(got[row], 0xee, ARMOUR_PAYLOAD_BYTES);
	}
	assert_int_equal(erasure_repair(&block, present), !one_too_many);
	if (!one_too_many)
		assert_memory_equal(got, sent, data_rows * ARMOUR_PAYLOAD_BYTES);
}

static const unsigned int parities[] = { 0, 1, ARMOUR_DEFAULT_PARITY, ARMOUR_MAX_PARITY };

static void a_column_survives_as_many_losses_as_it_has_parity_rows(void **state)
{
	uint64_t seed = 1;

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(parities); i++) {
		uint32_t whole = ARMOUR_BLOCK_ROWS - parities[i];
		const size_t edges[] = { 1, 2, whole - 1, whole };

		for (size_t n = 0; n < 24; n++)
			lose_and_repair(&seed, n < 8 ? edges[n / 2] : 1 + draw(&seed, whole),
					parities[i], n % 2);
	}
}

/* --budget relies on the first, since a capture may end anywhere below its limit. */
static void a_longer_dump_never_has_fewer_lines_or_outgrows_the_encoder(void **state)
{
	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(parities); i++) {
		struct armour_encoder encoder = { .parity = parities[i] };
		uint64_t before = 0;

		for (uint64_t bytes = 0; bytes < 5 * MIB; bytes += ARMOUR_PAYLOAD_BYTES) {
			uint64_t lines;

			encoder.stride = armour_stride(bytes, encoder.parity);
			lines = armour_line_count(bytes, encoder.parity, encoder.stride);
			assert_true(lines >= before && encoder.stride <= ARMOUR_MAX_STRIDE);
			assert_true((1 + encoder.parity) * armour_row_bytes(&encoder) <=
				    armour_encoder_bytes(encoder.parity));
			before = lines;
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_line_is_plain_text_and_any_changed_character_shows),
		cmocka_unit_test(a_column_survives_as_many_losses_as_it_has_parity_rows),
		cmocka_unit_test(a_longer_dump_never_has_fewer_lines_or_outgrows_the_encoder),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
