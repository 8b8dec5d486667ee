/* SPDX-License-Identifier: MIT */
/*
 * A capture's bytes as lines of text that survive a console.
 *
 * A line is a mark and 60 bytes in base 85: a tag, a count, its number, the payload and a CRC32C.
 * Each line thus says where it belongs, and any may be lost.
 *
 * The lines form blocks of up to 256 rows, and a row is "stride" lines in succession. A block has
 * its data rows first, in the capture's order, and then its parity rows. Each column is repaired
 * by itself, so a burst of lost lines costs every column only a few. The last block may have
 * fewer rows, and its last data row ends in padding.
 */
#ifndef AUXTAP_PROTO_SERIAL_ARMOUR_H
#define AUXTAP_PROTO_SERIAL_ARMOUR_H

#include "proto/serial/erasure.h"

#define ARMOUR_MARK	     '@'
#define ARMOUR_LINE_CHARS    76 /* With the mark, and without the line's end. */
#define ARMOUR_PAYLOAD_BYTES 49
#define ARMOUR_BLOCK_ROWS    ERASURE_MAX_ROWS
#define ARMOUR_MAX_STRIDE    256
#define ARMOUR_TAG_MASK	     0x7fffff
#define ARMOUR_MAX_LINES     ((uint32_t)1 << 24)
/* Parity rows in a whole block. With the default, 3% loss ruins one column in 45 million. */
#define ARMOUR_DEFAULT_PARITY 26
#define ARMOUR_MAX_PARITY     128

/* What a line's count tells. A block's shape is known only once its data has ended. */
enum armour_kind {
	ARMOUR_TELLS_STRIDE, /* In the data rows but the last. */
	ARMOUR_TELLS_SHAPE,  /* In the last data row, and the parity rows. */
	ARMOUR_VERSION_1, /* Every line of release 0.1.0: it tells the shape, with a stride of 1. */
	ARMOUR_KINDS
};

struct armour_line {
	uint32_t tag, number;
	uint16_t count;	    /* The stride, or the data rows of its block: 1 to 256. */
	uint8_t kind;	    /* enum armour_kind */
	bool in_last_block; /* A part of the shape. */
	uint8_t payload[ARMOUR_PAYLOAD_BYTES];
};

/* Whether a line may hold c after its mark. */
bool armour_is_digit(char c);
void armour_line_print(const struct armour_line *line, char text[ARMOUR_LINE_CHARS]);
/* Returns whether this is an intact line. */
bool armour_line_parse(struct armour_line *line, const char text[ARMOUR_LINE_CHARS]);

/* The stride that makes one block of a dump of up to 1 MiB, and even blocks of a larger one. */
unsigned int armour_stride(uint64_t dump_bytes, unsigned int parity);
uint64_t armour_line_count(uint64_t dump_bytes, unsigned int parity, unsigned int stride);

/* Makes a dump's lines a row at a time, so it holds a block's parity but not its data. */
struct armour_encoder {
	/* The caller sets these. */
	uint32_t tag;
	unsigned int parity, stride;
	uint8_t *rows; /* Of armour_encoder_bytes(): one data row, and then the parity rows. */

	/* The block's shape if the data row is its last, and otherwise zeros. */
	uint16_t data_rows, parity_rows;
	bool last;
};

/* Enough for any stride that armour_stride() gives with this parity. */
size_t armour_encoder_bytes(unsigned int parity);
size_t armour_row_bytes(const struct armour_encoder *encoder);
/* The caller has put data row number row of a block at rows. One that is not full ends the dump. */
void armour_take_row(struct armour_encoder *encoder, unsigned int row, size_t bytes);
/* Adds that row to the parity, which starts anew with row 0. */
void armour_sum_row(struct armour_encoder *encoder, unsigned int row);
/* For a line of the row that was taken last or, once all are summed, of a parity row after it. */
void armour_print(const struct armour_encoder *encoder, uint32_t number,
		  char text[ARMOUR_LINE_CHARS]);

/* Where a line from this row of its block goes in the erasure code of its column. */
size_t armour_code_row(const struct armour_line *line, size_t row);
/* How much of the last data row of a dump is not padding. */
size_t armour_unpadded_bytes(struct span row);

#endif
