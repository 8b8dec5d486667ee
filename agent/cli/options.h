/* SPDX-License-Identifier: MIT */
/* Options as tables: one row gives the syntax, the limits and the help. */
#ifndef AUXTAP_AGENT_CLI_OPTIONS_H
#define AUXTAP_AGENT_CLI_OPTIONS_H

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

struct option_table {
	const struct option *options; /* NULL ends a list of tables. */
	void *settings;
};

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

struct command {
	const char *name;
	const char *summary;  /* One line, for the list of commands. */
	const char *usage;    /* What follows "auxtap NAME", a line for each form. */
	const char *examples; /* Whole command lines. */
	/* Whether the first operand starts a command line, whose options are not ours. */
	bool runs_command;
	enum status (*run)(int argc, char **argv); /* argv[0] is the command's name. */
};

#define MAX_OPTION_TABLES 12

struct operands {
	char **words; /* Ends in NULL. */
	size_t count;
	size_t before_dashes;			       /* How many came before "--". */
	const struct option *given[MAX_OPTION_TABLES]; /* For each table, one that was used. */
	uint64_t typed[MAX_OPTION_TABLES];	       /* The bits of those on the command line. */
};

struct option_place {
	const struct option *option; /* NULL if there is none. */
	void *field;
	size_t table;
	uint64_t bit; /* For its row. A table has at most 64. */
};

/* By its name, or by its letter if name is NULL. */
struct option_place option_find(const struct option_table *tables, const char *name, char letter);
struct nearest option_nearest(const struct option_table *tables, const char *name);
bool option_needs_value(const struct option *option);

/*
 * Parses argv into the tables' settings. With no operands to fill in, any is an error. For
 * --help it prints the help and ends the process.
 */
enum status options_parse(const struct command *command, const struct option_table *tables,
			  int argc, char **argv, struct operands *operands);

#endif
