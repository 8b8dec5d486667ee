/* SPDX-License-Identifier: MIT */
/*
 * How a tracepoint's "print fmt" uses its fields, which says what they mean. The text may hold any
 * bytes. A use that is not understood is passed over.
 */
#ifndef AUXTAP_PROTO_PERF_PRINT_FORMAT_H
#define AUXTAP_PROTO_PERF_PRINT_FORMAT_H

#include "proto/perf/tracepoint_format.h"

/* Where a field has several uses, the one that comes later here says more. */
enum field_use_kind {
	USE_NONE,
	USE_INT,       /* %d */
	USE_HEX,       /* %x or %p */
	USE_OCTAL,     /* %o */
	USE_CHARACTER, /* %c */
	USE_TEXT,      /* %s */
	USE_SYMBOL,    /* %pS */
	USE_IPV4,
	USE_IPV6,
	USE_SOCKET_ADDRESS,
	USE_MAC,
	USE_UUID,
	USE_BITMASK,
	USE_CPU_MASK,
	USE_FLAGS,    /* __print_flags() */
	USE_SYMBOLIC, /* __print_symbolic(), or FIELD == 1 ? "one" : "other" */
};

/* The spans point into the format's text. */
struct field_use {
	enum field_use_kind kind;
	struct span field;
	bool is_by_address; /* "&REC->field" */

	/* For flags and symbolic values. */
	uint64_t mask;	   /* The bits that the names are about. */
	struct span names; /* For print_format_next_name(). */
	struct span if_zero, if_unnamed;
	/* Where the guard names a field, and that is not guard_value, these other names hold. */
	struct span guard, other_names;
	uint64_t guard_value, other_mask;
	/* This text follows the flags if a bit of its mask is set, as the "+" in "R+" does. */
	struct span suffix;
	uint64_t suffix_mask;
};

struct print_format {
	struct cursor conversions, arguments;
};

/* It is empty if there is no print fmt, or if its conversions and arguments do not pair up. */
struct print_format print_format_of(const struct tracepoint_format *format);
bool print_format_next_use(struct print_format *format, struct field_use *use);
/* Finds the next array that is printed only as far as another field says, and names both. */
bool print_format_next_length(struct print_format *format, struct span *array, struct span *length);
/* Start with a cursor over a use's names. It skips those whose value is an unresolved enum. */
bool print_format_next_name(struct cursor *names, uint64_t *value, struct span *name);

#endif
