/* SPDX-License-Identifier: MIT */
/* The lines of a settings file: "key = value", or a bare key. docs/service.md has the syntax. */
#ifndef AUXTAP_PROTO_BASE_CONFIG_H
#define AUXTAP_PROTO_BASE_CONFIG_H

#include "proto/base/bytes.h"

#define CONFIG_MAX_KEY_BYTES   63
#define CONFIG_MAX_VALUE_BYTES 32767

enum config_result {
	CONFIG_ENTRY,
	CONFIG_END,
	CONFIG_UTF16,
	CONFIG_NOT_TEXT,
	CONFIG_BAD_LINE,
	CONFIG_BAD_QUOTES,
	CONFIG_BAD_PERCENT,
	CONFIG_TOO_LONG,
	CONFIG_NO_MACHINE_ID,
};

/* Start with all but the line set. */
struct config_reader {
	const char *next, *end; /* There is a NUL at end. */
	const char *host;	/* For %H. */
	const char *machine_id; /* For %m. NULL if there is none. */
	unsigned int line;	/* Of the last result, from 1. */
};

struct config_entry {
	char key[CONFIG_MAX_KEY_BYTES + 1]; /* In lower case, with - for _. */
	bool has_value;
	char value[CONFIG_MAX_VALUE_BYTES + 1];
};

/* Any result but CONFIG_ENTRY is the last. */
enum config_result config_next(struct config_reader *reader, struct config_entry *entry);
/* For a result past CONFIG_END, but for CONFIG_NO_MACHINE_ID, whose cause only the caller knows. */
const char *config_error_text(enum config_result result);

/* Takes yes, true, on or 1, and their opposites. Returns whether text is one of them. */
bool config_parse_switch(const char *text, bool *on);

#endif
