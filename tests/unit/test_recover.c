// SPDX-License-Identifier: MIT
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>
#undef fail /* The product has one too. */

#include "agent/desk/pull/rebuild.h"
#include "proto/base/text.h"
#include "proto/format/frame.h"
#include "proto/serial/log_scanner.h"
#include "tests/helpers/unit/draw.h"

#define TAG	    0x2a
#define SEEDS	    100
#define FRAME_BYTES 4096

/* A capture of noise, and its lines. */
struct sent {
	uint8_t *bytes;
	size_t byte_count;
	struct found_line *lines;
	uint32_t line_count, stride;
};

static void print_rows(struct sent *sent, const struct armour_encoder *encoder, size_t rows)
{
	char text[ARMOUR_LINE_CHARS];

	for (size_t i = 0; i < rows * encoder->stride; i++) {
		armour_print(encoder, sent->line_count, text);
		assert_true(armour_line_parse(&sent->lines[sent->line_count++].line, text));
	}
}

static void print_lines(struct sent *sent, unsigned int parity)
{
	struct armour_encoder encoder = { TAG, parity, sent->stride,
					  .rows = malloc(armour_encoder_bytes(parity)) };
	uint64_t line_count = armour_line_count(sent->byte_count, parity, sent->stride);
	unsigned int row = 0;

	sent->lines = calloc(line_count, sizeof(*sent->lines));
	for (size_t at = 0; !encoder.last; at += armour_row_bytes(&encoder)) {
		size_t bytes = MIN(sent->byte_count - at, armour_row_bytes(&encoder));

		memcpy(encoder.rows, sent->bytes + at, bytes);
		armour_take_row(&encoder, row, bytes);
		armour_sum_row(&encoder, row);
		print_rows(sent, &encoder, 1 + encoder.parity_rows);
		row = encoder.data_rows ? 0 : row + 1;
	}
	assert_int_equal(sent->line_count, line_count);
	free(encoder.rows);
}

/* A printer that does not know the length yet takes the stride of a longer dump. */
static struct sent send_as_if(size_t bytes, unsigned int parity, size_t expected_bytes)
{
	struct sent sent = { .bytes = malloc(bytes + FRAME_BYTES),
			     .stride = armour_stride(expected_bytes, parity) };
	uint8_t noise[2 * FRAME_BYTES];

	for (uint64_t seed = 1, seq = 0; sent.byte_count < bytes; seq++) {
		size_t left = bytes - sent.byte_count;
		size_t body = (left < sizeof(noise) ? left : FRAME_BYTES) - FRAME_HEADER_BYTES;
		struct frame frame = { .header = { .type = FRAME_RECORDS, .seq = seq },
				       .meta = { noise, 0 },
				       .data = { noise, body } };

		fill_noise(&seed, noise, body);
		sent.byte_count += frame_encode(&frame, 0, NULL, sent.bytes + sent.byte_count);
	}
	assert_int_equal(sent.byte_count, bytes);
	print_lines(&sent, parity);
	return sent;
}

static struct sent send_dump(size_t bytes, unsigned int parity)
{
	return send_as_if(bytes, parity, bytes);
}

static void sent_free(struct sent *sent)
{
	free(sent->bytes);
	free(sent->lines);
}

/* Frees the assembler. */
static void assert_exact(struct assembler *assembler, const struct sent *sent)
{
	struct rebuilt rebuilt;

	assert_int_equal(dump_rebuild(assembler, assembler_find(assembler, TAG), &rebuilt), 0);
	assert_int_equal(rebuilt.missing.count + rebuilt.dropped_bytes, 0);
	assert_int_equal(rebuilt.byte_count, sent->byte_count);
	assert_true(!memcmp(rebuilt.bytes, sent->bytes, sent->byte_count));
	rebuilt_free(&rebuilt);
	assembler_free(assembler);
}

static void a_mebibyte_survives_three_percent_loss(void **state)
{
	struct sent sent = send_dump(MIB, ARMOUR_DEFAULT_PARITY);

	(void)state;
	for (uint64_t round = 1; round <= SEEDS; round++) {
		struct assembler assembler = { 0 };
		uint64_t seed = round;

		for (uint32_t i = 0; i < sent.line_count; i++)
			if (draw(&seed, 100) >= 3)
				assembler_add(&assembler, &sent.lines[i]);
		assert_in_range(sent.line_count - assembler.line_count, 600, 830);
		assert_exact(&assembler, &sent);
	}
	sent_free(&sent);
}

/* Half the parity's share of the text, which may cut into a line at either end. */
static uint32_t burst_lines(const struct sent *sent, unsigned int percent)
{
	return sent->line_count * percent / (2 * PERCENT) + 2;
}

static void survive_burst(const struct sent *sent, uint32_t first, uint32_t lines)
{
	struct assembler assembler = { 0 };

	for (uint32_t i = 0; i < sent->line_count; i++)
		if (i < first || i >= first + lines)
			assembler_add(&assembler, &sent->lines[i]);
	assert_exact(&assembler, sent);
}

/* At each step-th place, and at the very end. */
static void survive_bursts(size_t bytes, unsigned int percent, size_t expected_bytes, uint32_t step)
{
	unsigned int parity = (percent * ARMOUR_BLOCK_ROWS + PERCENT / 2) / PERCENT;
	struct sent sent = send_as_if(bytes, parity, expected_bytes);
	uint32_t lines = burst_lines(&sent, percent);

	for (uint32_t first = 0; first + lines < sent.line_count; first += step)
		survive_burst(&sent, first, lines);
	survive_burst(&sent, sent.line_count - lines, lines);
	sent_free(&sent);
}

static void a_burst_is_repaired_at_every_place(void **state)
{
	const size_t column = (ARMOUR_BLOCK_ROWS - ARMOUR_DEFAULT_PARITY) * ARMOUR_PAYLOAD_BYTES;
	const size_t sizes[] = {
		FRAME_HEADER_BYTES, 2 * ARMOUR_PAYLOAD_BYTES, 2000, column - 1, column, 3 * column
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++)
		survive_bursts(sizes[i], 10, sizes[i], 1);
}

static void a_burst_is_repaired_at_any_size_and_parity(void **state)
{
	(void)state;
	survive_bursts(MIB, 10, MIB, 997);
	survive_bursts(MIB, 1, MIB, 4999);
	survive_bursts(MIB, 50, MIB, 9973);
	survive_bursts(100 * KIB, 10, MIB, 499);
	for (unsigned int percent = 1; percent <= 50; percent++)
		survive_bursts((size_t)percent * 1001, percent, (size_t)percent * 1001, 499);
}

static void a_dump_of_several_blocks_survives_a_burst_across_two(void **state)
{
	struct sent sent = send_dump(2 * MIB + 100 * KIB, ARMOUR_DEFAULT_PARITY);
	uint32_t lines = ARMOUR_DEFAULT_PARITY * sent.stride;

	(void)state;
	survive_burst(&sent, ARMOUR_BLOCK_ROWS * sent.stride - lines, 2 * lines);
	sent_free(&sent);
}

static void a_dump_that_is_cut_short_keeps_its_whole_frames(void **state)
{
	struct sent sent = send_dump(32 * FRAME_BYTES, ARMOUR_DEFAULT_PARITY);
	struct assembler assembler = { 0 };

	(void)state;
	for (uint32_t lines = 1; lines < 30 * FRAME_BYTES / ARMOUR_PAYLOAD_BYTES; lines++) {
		struct rebuilt rebuilt;

		assembler_add(&assembler, &sent.lines[lines - 1]);
		if (lines % 97 != 1)
			continue;
		assert_int_equal(dump_rebuild(&assembler, assembler.dumps, &rebuilt), 0);
		assert_int_equal(rebuilt.frames, lines * ARMOUR_PAYLOAD_BYTES / FRAME_BYTES);
		assert_int_equal(rebuilt.missing.count, 1);
		assert_int_equal(rebuilt.missing.items->first, lines);
		assert_int_equal(rebuilt.missing.items->last, LINES_TO_THE_END);
		rebuilt_free(&rebuilt);
	}
	assembler_free(&assembler);
	sent_free(&sent);
}

/* Sends the wanted lines but for the first few, and returns how many were wanted. */
static size_t answer(struct assembler *assembler, const struct sent *sent, size_t withheld)
{
	struct line_ranges wanted;
	size_t count = 0;

	assert_int_equal(dump_wanted(assembler, TAG, sent->line_count, &wanted), 0);
	for (size_t i = 0; i < wanted.count; i++) {
		assert_true(wanted.items[i].last < sent->line_count);
		for (uint32_t line = wanted.items[i].first; line <= wanted.items[i].last; line++)
			if (++count > withheld)
				assembler_add(assembler, &sent->lines[line]);
	}
	free(wanted.items);
	return count;
}

static void every_wanted_line_is_needed_and_they_are_enough(void **state)
{
	(void)state;
	for (uint64_t round = 1; round <= 30; round++) {
		struct sent sent =
			send_dump((6 + round) * FRAME_BYTES, (unsigned int)round % 3 * 26);
		struct assembler assembler = { 0 };
		uint64_t seed = round;
		uint32_t burst = sent.line_count / 4, first = draw(&seed, 2 * burst);

		for (uint32_t i = 0; i < sent.line_count; i++)
			if (draw(&seed, 100) >= 20 && (i < first || i >= first + burst))
				assembler_add(&assembler, &sent.lines[i]);
		answer(&assembler, &sent, 1);
		assert_int_equal(answer(&assembler, &sent, 0), 1);
		assert_int_equal(answer(&assembler, &sent, 0), 0);
		assert_exact(&assembler, &sent);
		assert_int_equal(answer(&assembler, &sent, 0), sent.line_count);
		assert_exact(&assembler, &sent);
		sent_free(&sent);
	}
}

static void parity_overrules_contradictions_and_bad_guesses(void **state)
{
	struct sent sent = send_dump(8 * FRAME_BYTES, ARMOUR_DEFAULT_PARITY);
	struct found_line wrong[] = { sent.lines[0], sent.lines[1], sent.lines[2] };
	struct assembler assembler = { 0 };

	(void)state;
	wrong[0].line.count = 1;
	wrong[1].line.payload[0]++;
	wrong[2].line.payload[0]++;
	wrong[2].guessed = true;
	for (size_t i = 0; i < ARRAY_SIZE(wrong); i++)
		assembler_add(&assembler, &wrong[i]);
	for (uint32_t i = 0; i < sent.line_count; i++)
		if (i != 2)
			assembler_add(&assembler, &sent.lines[i]);
	assert_int_equal(assembler.dumps->disputed, 2);
	assert_exact(&assembler, &sent);
	sent_free(&sent);
}

static void note_text(void *context, const char *text)
{
	put_bytes(context, text, strlen(text));
	put_u8(context, '|');
}

static void note_line(void *context, const struct found_line *found)
{
	note_text(context, found->line.tag == TAG ? "LINE" : "?");
}

static void other_text_comes_clean_and_in_order(void **state)
{
	static struct log_scanner scanner;
	char notes[128] = "", line[ARMOUR_LINE_CHARS];
	struct packer packer = packer_over(notes, sizeof(notes));
	const char before[] = "\33]0;title\a\33[1mroot@bmc\33[0m:~# lx\bs\r\r\n\n";
	const char after[] = "\r\ndone\rlogin: ";

	(void)state;
	armour_line_print(&(struct armour_line){ .tag = TAG, .count = 1 }, line);
	log_scanner_init(&scanner, (struct log_listener){ note_line, note_text, &packer });
	log_scanner_feed(&scanner, (struct span){ (const uint8_t *)before, strlen(before) });
	log_scanner_feed(&scanner, (struct span){ (const uint8_t *)line, sizeof(line) });
	log_scanner_feed(&scanner, (struct span){ (const uint8_t *)after, strlen(after) });
	assert_string_equal(notes, "root@bmc:~# ls|LINE|done|");
	assert_string_equal(log_scanner_pending(&scanner), "login: ");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_mebibyte_survives_three_percent_loss),
		cmocka_unit_test(a_burst_is_repaired_at_every_place),
		cmocka_unit_test(a_burst_is_repaired_at_any_size_and_parity),
		cmocka_unit_test(a_dump_of_several_blocks_survives_a_burst_across_two),
		cmocka_unit_test(a_dump_that_is_cut_short_keeps_its_whole_frames),
		cmocka_unit_test(every_wanted_line_is_needed_and_they_are_enough),
		cmocka_unit_test(parity_overrules_contradictions_and_bad_guesses),
		cmocka_unit_test(other_text_comes_clean_and_in_order),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
