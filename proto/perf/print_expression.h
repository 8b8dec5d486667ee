/* SPDX-License-Identifier: MIT */
/*
 * The little of C that is needed to read the arguments of a tracepoint's "print fmt": lists,
 * strings, constants, and a field under a mask. Anything else is refused.
 */
#ifndef AUXTAP_PROTO_PERF_PRINT_EXPRESSION_H
#define AUXTAP_PROTO_PERF_PRINT_EXPRESSION_H

#include "proto/base/bytes.h"

/* How deep parentheses and operators may nest. The kernel's GFP flags need about 30. */
#define PRINT_MAX_DEPTH 64

/* A constant, or "REC->field & value". */
struct print_term {
	struct span field; /* Empty for a constant. */
	uint64_t value;	   /* All ones for a field without a mask. */
	bool is_element;   /* The field has an index, as in "REC->args[1]". */
};

/* Each of these skips blanks first. All but the last leave the cursor alone if they fail. */
bool print_take(struct cursor *text, const char *token);
bool print_take_name(struct cursor *text, struct span *name);
/*
 * Gives what is between the first and the last quote of one or more strings in a row. It refuses a
 * string with an escape.
 */
bool print_take_string(struct cursor *text, struct span *string);
bool print_take_term(struct cursor *text, struct print_term *term);

/* Writes such a string without the quotes that join its parts. */
void print_put_string(struct packer *out, struct span string);

/* Takes all up to the next comma or closing bracket of this level, and the comma too. */
struct span print_take_argument(struct cursor *text);
bool print_is_over(struct cursor *text);

#endif
