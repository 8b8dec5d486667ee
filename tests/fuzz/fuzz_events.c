// SPDX-License-Identifier: MIT
/* A capture with tracing data, through the dump, the report and the table of its events. */
#include "agent/desk/export/event_dump.h"
#include "agent/desk/export/event_export.h"
#include "tests/fuzz/readers.h"

static void write_dump(struct reader *reader, bool is_pretty, struct writer *out)
{
	struct event_dump *dump;
	struct piece piece;

	if (event_dump_open(&dump, reader_capture(reader), &everything, is_pretty, out))
		abort();
	while (reader_next(reader, &piece))
		event_dump_take(dump, &piece);
	event_dump_flush(dump);
	event_dump_finish(dump);
	event_dump_close(dump);
}

static void write_plain_dump(struct reader *reader, struct writer *out)
{
	write_dump(reader, false, out);
}

static void write_pretty_dump(struct reader *reader, struct writer *out)
{
	write_dump(reader, true, out);
}

static void write_table(struct reader *reader, struct writer *out)
{
	event_table_export(reader, &everything, &(struct table){ .out = out });
}

void fuzz(struct span input)
{
	read_with(input, (capture_use *const[]){ write_plain_dump, write_pretty_dump, write_report,
						 write_table, write_perfetto, NULL });
}
