/* SPDX-License-Identifier: MIT */
/*
 * A systematic Reed-Solomon erasure code over GF(256), in its Cauchy form. The first data_rows rows
 * are data. Parity row p is the sum over data rows d of row[d] / (p xor d), and any data_rows
 * rows give back the rest.
 */
#ifndef AUXTAP_PROTO_ERASURE_H
#define AUXTAP_PROTO_ERASURE_H

#include "proto/bytes.h"

#define ERASURE_MAX_ROWS 256

struct erasure_block {
	uint8_t *rows; /* End to end. */
	size_t row_bytes, data_rows;
};

/* Computes the parity rows up to, but not including, end. */
void erasure_encode(const struct erasure_block *block, size_t end);

/*
 * Fills in the data rows that are not present, and spoils the parity rows. Returns false, and
 * changes nothing, if too few rows are there.
 */
bool erasure_repair(const struct erasure_block *block, const bool present[ERASURE_MAX_ROWS]);

#endif
