/* SPDX-License-Identifier: MIT */
/*
 * Numbers and words for lines that are written by the million, where printf would take most of the
 * time. Each writes at a place that has room, adds no NUL, and returns the end.
 */
#ifndef AUXTAP_PROTO_BASE_DIGITS_H
#define AUXTAP_PROTO_BASE_DIGITS_H

#include "proto/base/bytes.h"

#define DECIMAL_MAX_DIGITS 20

/* Right-aligned, if it has fewer digits than columns. */
char *spell_decimal(char *at, uint64_t value, size_t columns);
/* In lower case, with zeros in front up to least_digits. */
char *spell_hex(char *at, uint64_t value, size_t least_digits);
char *spell_text(char *at, const char *text);
/* Adds spaces up to column. */
char *spell_padding(char *at, const char *column);

#define spell_literal(at, text) ((char *)memcpy(at, text, sizeof(text) - 1) + sizeof(text) - 1)

#endif
