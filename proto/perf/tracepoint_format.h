/* SPDX-License-Identifier: MIT */
/* A tracepoint's format file, from tracefs or from a capture. It may hold any bytes. */
#ifndef AUXTAP_PROTO_PERF_TRACEPOINT_FORMAT_H
#define AUXTAP_PROTO_PERF_TRACEPOINT_FORMAT_H

#include "proto/base/bytes.h"

#define KERNEL_MINOR_BITS    20 /* In the kernel's own dev_t, which is not that of stat(). */
#define TRACEPOINT_WORD_SIZE 128

enum field_shape {
	FIELD_SCALAR,
	FIELD_ARRAY,
	FIELD_DATA_LOC, /* A u32: length << 16 | offset from the start of the sample. */
	FIELD_REL_LOC,	/* The same, with the offset from the end of the field. */
};

struct tracepoint_field {
	char name[TRACEPOINT_WORD_SIZE];
	char type[TRACEPOINT_WORD_SIZE]; /* Of one element, without __data_loc or brackets. */
	enum field_shape shape;
	uint16_t offset, bytes;
	uint16_t count; /* Of an array's elements; 0 if the format gives no number. */
	bool is_signed;
	bool is_text;
};

/* Borrows the text that it was parsed from. */
struct tracepoint_format {
	char name[TRACEPOINT_WORD_SIZE];
	uint32_t id;
	struct span fields; /* For tracepoint_field_next(). */
};

/* Checks every field. Returns 0 or -EBADMSG. */
int tracepoint_format_parse(struct tracepoint_format *format, struct span text);
/* Start with a cursor over the format's fields. Returns 1, 0 after the last, or -EBADMSG. */
int tracepoint_field_next(struct cursor *fields, struct tracepoint_field *field);
bool tracepoint_field_find(const struct tracepoint_format *format, const char *name,
			   struct tracepoint_field *field);

/* A field's bytes in a sample's raw data. Its data is NULL if they lie outside the sample. */
struct span tracepoint_field_bytes(const struct tracepoint_field *field, struct span raw);
/* A scalar of 1 to 8 bytes, sign-extended if it is signed. Returns 0 or -EBADMSG. */
int tracepoint_field_number(const struct tracepoint_field *field, struct span raw, uint64_t *value);

#endif
