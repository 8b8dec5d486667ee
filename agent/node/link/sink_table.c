// SPDX-License-Identifier: MIT
#include "agent/node/link/sink_table.h"

#include <stdio.h>

#include "board.h"

#define DECLARE(name) extern const struct sink_row name##_sink;
#define ADDRESS(name) &name##_sink,

BOARD_SINKS(DECLARE)
static const struct sink_row *const rows[] = { BOARD_SINKS(ADDRESS) };

struct usage_list {
	char text[160];
};

const struct sink_row *sink_row_for(const char *destination)
{
	const struct sink_row *best = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		const struct sink_row *row = rows[i];

		if (row->word && !strcmp(destination, row->word))
			return row;
		if (row->prefix && starts_with(destination, row->prefix) &&
		    (!best || strlen(row->prefix) > strlen(best->prefix)))
			best = row;
	}
	return best;
}

/* Names the sinks that take all of these options, as in "-o console and -o serial:TTY". */
static struct usage_list sinks_taking(unsigned int options)
{
	struct usage_list list = { "" };

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		size_t length = strlen(list.text);

		if ((rows[i]->options & options) == options)
			snprintf(list.text + length, sizeof(list.text) - length, "%s-o %s",
				 length ? " and " : "", rows[i]->usage);
	}
	return list.text[0] ? list : (struct usage_list){ "an output that this build lacks" };
}

enum status sink_check_settings(const struct link_settings *settings)
{
	const struct sink_row *row = sink_row_for(link_destination(settings));
	const struct console_settings *console = &settings->console;

	if (!row)
		return misuse("--output: this %s build cannot deliver to \"%s\"; it has only %s",
			      BOARD_NAME, link_destination(settings), sinks_taking(0).text);
	if (!(row->options & SINK_TAKES_PRINTING) &&
	    (console->budget_ns || console->pace || console->parity.given || console->resend))
		return misuse("--budget, --pace, --parity and --resend apply only to %s",
			      sinks_taking(SINK_TAKES_PRINTING).text);
	if (settings->keep_bytes && (!(row->options & SINK_TAKES_KEEP_SIZE) || !settings->windows))
		return misuse("--keep-size applies only to --flight with %s",
			      sinks_taking(SINK_TAKES_KEEP_SIZE).text);
	if (settings->spool_bytes && !settings->spool)
		return misuse("--spool-size applies only to --spool");
	if (!(row->options & SINK_TAKES_NETWORK) &&
	    (settings->spool || settings->bandwidth || settings->server_name))
		return misuse("--spool, --bandwidth and --server-name apply only to %s",
			      sinks_taking(SINK_TAKES_NETWORK).text);
	if (!(row->options & SINK_TAKES_NETWORK) && settings->takes_fire)
		return misuse("--trigger remote applies only to %s",
			      sinks_taking(SINK_TAKES_NETWORK).text);
	return STATUS_OK;
}
