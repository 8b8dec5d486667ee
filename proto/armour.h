/* SPDX-License-Identifier: MIT */
/*
 * A capture's bytes as lines of text that survive a console.
 *
 * A line is a mark and 60 bytes in base 85: a tag, its number, how many data lines its group has,
 * the payload and a CRC32C. Every line thus places itself, and any may be lost. Each group of 256
 * lines has data lines and then parity lines. The last group is shorter, and its data ends in a
 * byte that counts the padding, itself included.
 */
#ifndef AUXTAP_PROTO_ARMOUR_H
#define AUXTAP_PROTO_ARMOUR_H

#include "proto/erasure.h"

#define ARMOUR_MARK	     '@'
#define ARMOUR_LINE_CHARS    76 /* With the mark, and without the line's end. */
#define ARMOUR_PAYLOAD_BYTES 49
#define ARMOUR_GROUP_LINES   ERASURE_MAX_ROWS
#define ARMOUR_TAG_MASK	     0x7fffff
#define ARMOUR_MAX_LINES     ((uint32_t)1 << 24)
/* Parity lines in a whole group. With the default, 3% loss beats one group in 45 million. */
#define ARMOUR_DEFAULT_PARITY 26
#define ARMOUR_MAX_PARITY     128

struct armour_line {
	uint32_t tag, number;
	uint16_t data_lines; /* Of its group. */
	bool in_last_group;
	uint8_t payload[ARMOUR_PAYLOAD_BYTES];
};

/* Whether a line may hold c after its mark. */
bool armour_is_digit(char c);
void armour_line_print(const struct armour_line *line, char text[ARMOUR_LINE_CHARS]);
/* Returns whether this is an intact line. */
bool armour_line_parse(struct armour_line *line, const char text[ARMOUR_LINE_CHARS]);

struct armour_group {
	uint32_t tag, number;
	uint16_t data_lines, lines; /* A receiver does not learn lines, and needs it not. */
	bool last;
	uint8_t rows[ARMOUR_GROUP_LINES * ARMOUR_PAYLOAD_BYTES];
};

/* What a whole group carries. The last one carries less, which may be nothing. */
size_t armour_group_bytes(unsigned int parity);
uint64_t armour_line_count(uint64_t dump_bytes, unsigned int parity);

/* For a group with its tag and number set, and data_bytes at the start of rows: fills in the rest.
 */
void armour_group_seal(struct armour_group *group, size_t data_bytes, unsigned int parity);
/* index is below the group's lines. */
void armour_group_print(const struct armour_group *group, size_t index,
			char text[ARMOUR_LINE_CHARS]);

/* For a group with the rows that are present in place. Returns whether its data is now whole. */
bool armour_group_repair(struct armour_group *group, const bool present[ARMOUR_GROUP_LINES]);
/* The data of a group whose last data line is right, without the padding. */
struct span armour_group_data(const struct armour_group *group);

#endif
