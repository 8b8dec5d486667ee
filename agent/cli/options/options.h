/* SPDX-License-Identifier: MIT */
/* Commands, and the parsing of a command line by their tables of options. */
#ifndef AUXTAP_AGENT_CLI_OPTIONS_OPTIONS_H
#define AUXTAP_AGENT_CLI_OPTIONS_OPTIONS_H

#include "agent/base/option.h"

struct option_table {
	const struct option *options; /* NULL ends a list of tables. */
	void *settings;
};

struct command {
	const char *name;
	const char *summary;  /* One line, for the list of commands. */
	const char *usage;    /* What follows "auxtap NAME", a line for each form. */
	const char *examples; /* Whole command lines. */
	/* Whether the first operand starts a command line, whose options are not ours. */
	bool runs_command;
	/* A table that the help leaves out, since the command only refuses its options. */
	const struct option *unlisted;
	enum status (*run)(int argc, char **argv); /* argv[0] is the command's name. */
};

#define MAX_OPTION_TABLES 20

struct operands {
	char **words; /* Ends in NULL. */
	size_t count;
	size_t before_dashes;			       /* How many came before "--". */
	const struct option *given[MAX_OPTION_TABLES]; /* For each table, one that was used. */
	/* For each table, a bit for each option that was on the command line. */
	uint64_t typed[MAX_OPTION_TABLES];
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
