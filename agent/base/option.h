/* SPDX-License-Identifier: MIT */
/* One option: its syntax, its limits and its help, and a parser for each common kind of value. */
#ifndef AUXTAP_AGENT_BASE_OPTION_H
#define AUXTAP_AGENT_BASE_OPTION_H

#include "agent/base/message.h"
#include "proto/base/text.h"

struct option;

/* Stores text, which outlives the command, in field. text is NULL if the option took no value. */
typedef enum status option_parser(const struct option *option, const char *text, void *field);

struct option {
	const char *name; /* NULL ends a table. */
	char letter;
	/* Its name in the help. NULL for a flag; "[=NAME]" for one that may be left out. */
	const char *value;
	const char *help;
	option_parser *parse;
	size_t offset; /* Of the field, in the table's settings. */
	uint64_t min, max;
};

/* A row gives its first five members in order, then one of these, then any .min and .max. */
#define OPTION_FIELD(settings, member) .offset = offsetof(struct settings, member)
#define OPTION_ALL_FIELDS	       .offset = 0 /* The parser is given the settings whole. */

/* Grows as options repeat, and lasts as long as the process. */
struct text_list {
	const char **items;
	size_t count;
};

option_parser option_flag;     /* bool */
option_parser option_text;     /* const char *, not empty */
option_parser option_list;     /* struct text_list, of at most max items */
option_parser option_number;   /* uint64_t, min..max */
option_parser option_size;     /* uint64_t bytes, min..max */
option_parser option_duration; /* uint64_t nanoseconds, min..max */
/* For a flag of perf's that auxtap lacks. Its help says what to use instead, and is not listed. */
option_parser option_refuse;

#endif
