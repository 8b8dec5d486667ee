// SPDX-License-Identifier: MIT
#include "proto/serial/erasure.h"

#define POLYNOMIAL  0x11d
#define ORDER	    255
#define MAX_MISSING (ERASURE_MAX_ROWS / 2) /* Each missing row needs a parity row. */

struct field {
	uint8_t log[ORDER + 1], power[2 * ORDER];
};

static void field_init(struct field *field)
{
	unsigned int value = 1;

	for (size_t exponent = 0; exponent < ORDER; exponent++) {
		field->power[exponent] = field->power[exponent + ORDER] = (uint8_t)value;
		field->log[value] = (uint8_t)exponent;
		value = value << 1 ^ (value & 0x80 ? POLYNOMIAL : 0);
	}
}

static uint8_t multiply(const struct field *field, uint8_t a, uint8_t b)
{
	return a && b ? field->power[field->log[a] + field->log[b]] : 0;
}

static uint8_t inverse(const struct field *field, size_t value)
{
	return field->power[ORDER - field->log[value]];
}

/* Multiplies each byte of a word, by doubling and adding. */
static unsigned long multiply_each(unsigned long bytes, uint8_t factor)
{
	const unsigned long ones = ~0UL / UINT8_MAX;
	unsigned long product = 0;

	for (; factor; factor >>= 1) {
		unsigned long carries = bytes >> 7 & ones;

		product ^= bytes & -(factor & 1UL);
		bytes = (bytes ^ carries << 7) << 1 ^ carries * (POLYNOMIAL & UINT8_MAX);
	}
	return product;
}

static void add_multiple(const struct field *field, uint8_t *to, const uint8_t *from, size_t bytes,
			 uint8_t factor)
{
	unsigned long sum, term;
	size_t i = 0;

	for (; i + sizeof(sum) <= bytes; i += sizeof(sum)) {
		memcpy(&sum, to + i, sizeof(sum));
		memcpy(&term, from + i, sizeof(term));
		sum ^= multiply_each(term, factor);
		memcpy(to + i, &sum, sizeof(sum));
	}
	for (; i < bytes; i++)
		to[i] ^= multiply(field, from[i], factor);
}

static uint8_t *row(const struct erasure_block *block, size_t index)
{
	return block->rows + index * block->row_bytes;
}

/* Takes the shares of the data rows that are present out of a parity row. */
static void add_data(const struct field *field, const struct erasure_block *block, size_t parity,
		     const bool *present)
{
	for (size_t data = 0; data < block->data_rows; data++)
		if (present[data])
			add_multiple(field, row(block, parity), row(block, data), block->row_bytes,
				     inverse(field, parity ^ data));
}

void erasure_add_row(uint8_t *sums, size_t count, size_t data_row, struct span data)
{
	struct field field;

	field_init(&field);
	for (size_t i = 0; i < count; i++)
		add_multiple(&field, sums + i * data.bytes, data.data, data.bytes,
			     inverse(&field, (ERASURE_MAX_ROWS - 1 - i) ^ data_row));
}

/* Gauss-Jordan. Every square part of a Cauchy matrix is regular, so no pivot is ever zero. */
static void solve(const struct field *field, const struct erasure_block *block,
		  const uint8_t *missing, const uint8_t *spare, size_t count)
{
	uint8_t matrix[MAX_MISSING][MAX_MISSING];

	for (size_t i = 0; i < count; i++)
		for (size_t j = 0; j < count; j++)
			matrix[i][j] = inverse(field, spare[i] ^ missing[j]);
	for (size_t pivot = 0; pivot < count; pivot++) {
		for (size_t i = 0; i < count; i++) {
			uint8_t factor = multiply(field, matrix[i][pivot],
						  inverse(field, matrix[pivot][pivot]));

			if (i == pivot)
				continue;
			add_multiple(field, matrix[i], matrix[pivot], count, factor);
			add_multiple(field, row(block, spare[i]), row(block, spare[pivot]),
				     block->row_bytes, factor);
		}
	}
	for (size_t i = 0; i < count; i++) {
		memset(row(block, missing[i]), 0, block->row_bytes);
		add_multiple(field, row(block, missing[i]), row(block, spare[i]), block->row_bytes,
			     inverse(field, matrix[i][i]));
	}
}

bool erasure_repair(const struct erasure_block *block, const bool present[ERASURE_MAX_ROWS])
{
	uint8_t missing[ERASURE_MAX_ROWS], spare[ERASURE_MAX_ROWS];
	size_t missing_count = 0, spare_count = 0;
	struct field field;

	for (size_t i = 0; i < ERASURE_MAX_ROWS; i++) {
		if (i < block->data_rows && !present[i])
			missing[missing_count++] = (uint8_t)i;
		if (i >= block->data_rows && present[i])
			spare[spare_count++] = (uint8_t)i;
	}
	if (missing_count > spare_count)
		return false;
	field_init(&field);
	for (size_t i = 0; i < missing_count; i++)
		add_data(&field, block, spare[i], present);
	solve(&field, block, missing, spare, missing_count);
	return true;
}
