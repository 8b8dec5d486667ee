/* SPDX-License-Identifier: MIT */
/*
 * A systematic Reed-Solomon erasure code over GF(256), in its Cauchy form. The first data_rows rows
 * are data. Parity row p is the sum over data rows d of row[d] / (p xor d), and any data_rows
 * rows give back the rest.
 */
#ifndef AUXTAP_PROTO_SERIAL_ERASURE_H
#define AUXTAP_PROTO_SERIAL_ERASURE_H

#include "proto/base/bytes.h"

#define ERASURE_MAX_ROWS 256

struct erasure_block {
	uint8_t *rows; /* End to end. */
	size_t row_bytes, data_rows;
};

/*
 * Adds a data row's share to count parity rows, which lie end to end in sums: row 255, row 254 and
 * so on. Taken from that end, they can be summed before the number of data rows is known.
 */
void erasure_add_row(uint8_t *sums, size_t count, size_t data_row, struct span data);

/*
 * Fills in the data rows that are not present, and spoils the parity rows. Returns false, and
 * changes nothing, if too few rows are there.
 */
bool erasure_repair(const struct erasure_block *block, const bool present[ERASURE_MAX_ROWS]);

#endif
