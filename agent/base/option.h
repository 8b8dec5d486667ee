/* SPDX-License-Identifier: MIT */
/* One option: its syntax, its limits and its help, and a parser for each common kind of value. */
#ifndef AUXTAP_AGENT_BASE_OPTION_H
#define AUXTAP_AGENT_BASE_OPTION_H

#include "agent/base/message.h"
#include "proto/base/text.h"

struct option;

/* Stores text, which outlives the command, in field. text is NULL if the option took no value. */
typedef enum status option_parser(const struct option *option, const char *text, void *field);

/* The heading under which --help lists an option. help.c has their words and their order. */
enum topic {
	TOPIC_OTHER,
	TOPIC_WHAT,
	TOPIC_TIME,
	TOPIC_TASKS,
	TOPIC_OUTPUT,
	TOPIC_FLIGHT,
	TOPIC_SAMPLES,
	TOPIC_COLLECTOR,
	TOPIC_CONSOLE,
	TOPIC_BUFFERS,
	TOPIC_REPLAY,
	TOPIC_NO_EFFECT,
	TOPIC_UNLISTED,
};

struct option {
	const char *name; /* NULL ends a table. */
	char letter;
	/* Its name in the help. NULL for a flag; "[=NAME]" for one that may be left out. */
	const char *value;
	const char *help;
	option_parser *parse;
	uint16_t offset; /* Of the field, in the table's settings. */
	uint8_t topic;
	uint64_t min, max;
};

/* A row gives its first five members in order, then one of these, then any .topic, .min and .max.
 */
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
/* For a flag of perf's that auxtap lacks. Its help says what to use instead. */
option_parser option_refuse;

#endif
