/* SPDX-License-Identifier: MIT */
/*
 * The table of sources. A row says how to open one kind of source, and a board's BOARD_SOURCES
 * lists the rows that it carries. The plan needs only their names: see source/source.h for the
 * rest.
 */
#ifndef AUXTAP_AGENT_NODE_PLAN_SOURCE_ROW_H
#define AUXTAP_AGENT_NODE_PLAN_SOURCE_ROW_H

#include "agent/base/message.h"

struct plan;
struct source;
struct source_cost;
struct source_setup;

/* What the source of counters adds to planning, and to the list command. */
struct counting {
	const struct pmu_row *row;	   /* Of the PMUs that count and take no samples. */
	bool (*has_pmu)(const char *name); /* Whether it names one of those, or a family. */
	enum status (*plan)(struct plan *plan);
};

struct source_row {
	/* If it has a name, -e NAME asks for it, and about says in a few words what it records. */
	const char *name, *about;
	/* With a name: tries it for the list command, and says what is in the way. May be NULL. */
	enum status (*check)(void);
	/* With no name: whether this run needs it. */
	bool (*is_needed)(const struct source_setup *setup);
	/* Adds what open would take to the cost, without taking it. May be NULL. */
	enum status (*estimate)(const struct source_setup *setup, struct source_cost *cost);
	/* The source is closed even if this fails, once it has set its ops. */
	enum status (*open)(struct source *source, const struct source_setup *setup);
	const struct counting *counting; /* NULL for every other source. */
};

#define MAX_SOURCES 8

/* Ends in NULL. */
extern const struct source_row *const source_rows[];

#define for_each_source_row(row) \
	for (const struct source_row *const *at_ = source_rows, *row = *at_; (row); (row) = *++at_)

/* The row of this name, or NULL. */
const struct source_row *source_row_named(const char *name);

/* NULL if this board has no counters. */
const struct counting *source_counting(void);

/* Rows in the order in which they were asked for, each once. Start from all zeros. */
struct source_choice {
	const struct source_row *rows[MAX_SOURCES];
	size_t count;
};

bool source_is_chosen(const struct source_choice *choice, const struct source_row *row);
void source_choose(struct source_choice *choice, const struct source_row *row);

#endif
