/* SPDX-License-Identifier: MIT */
/* Writes JSON as it goes. key is NULL for a value in an array, and for the outermost one. */
#ifndef AUXTAP_AGENT_BASE_JSON_H
#define AUXTAP_AGENT_BASE_JSON_H

#include "agent/base/writer.h"

/* Start with only out set, and compact for one line to a document. */
struct json {
	struct writer *out;
	bool compact;
	unsigned int depth;
	bool has_member;
};

void json_begin_object(struct json *json, const char *key);
void json_end_object(struct json *json);
void json_begin_array(struct json *json, const char *key);
void json_end_array(struct json *json);

/* Any bytes will do: those that are no printable UTF-8 are escaped. NULL is written as null. */
void json_string(struct json *json, const char *key, const char *text);
void json_number(struct json *json, const char *key, uint64_t value);
void json_number_or_null(struct json *json, const char *key, uint64_t value, bool known);
void json_signed_or_null(struct json *json, const char *key, int64_t value, bool known);
void json_real(struct json *json, const char *key, double value); /* Finite. */
void json_real_or_null(struct json *json, const char *key, double value, bool known);
void json_hex(struct json *json, const char *key, uint64_t value); /* As a string, with 0x. */
void json_bool(struct json *json, const char *key, bool value);

/* A string by itself. It is safe inside a page's script element too. */
void json_write_quoted(struct writer *out, const char *text);

#endif
