// SPDX-License-Identifier: MIT
/* A capture with tracing data, through the dump, the report and the table of its events. */
#include "agent/desk/analyses/events/event_report.h"
#include "agent/desk/export/event_dump.h"
#include "agent/desk/export/event_export.h"
#include "tests/fuzz/harness.h"

static const struct selection everything;

static void dump_and_report(struct reader *reader, struct writer *out)
{
	static struct findings findings;
	const struct capture *capture = reader_capture(reader);
	struct json json = { .out = out };
	struct event_report *report;
	struct event_dump *dump;
	struct piece piece;

	memset(findings.counts, 0, sizeof(findings.counts));
	if (event_dump_open(&dump, capture, &everything, out) ||
	    event_report_open(&report, capture, &everything, &findings))
		abort();
	while (reader_next(reader, &piece)) {
		event_dump_take(dump, &piece);
		event_report_take(report, &piece);
	}
	event_dump_flush(dump);
	event_report_finish(report);
	event_report_write_text(report, out);
	event_report_write_json(report, &json, SIZE_MAX, true);
	event_report_close(report);
	event_dump_close(dump);
}

static void write_table(struct reader *reader, struct writer *out)
{
	event_table_export(reader, &everything, &(struct table){ .out = out });
}

void fuzz(struct span input)
{
	uint8_t *file = with_mended_sums(input);

	read_with((struct span){ file, input.bytes },
		  (capture_use *const[]){ dump_and_report, write_table, NULL });
	free(file);
}
