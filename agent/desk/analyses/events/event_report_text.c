// SPDX-License-Identifier: MIT
#include <inttypes.h>

#include "agent/desk/analyses/events/event_totals.h"
#include "agent/desk/base/wording.h"

#define MOST_ROWS     24
#define GROUP_COLUMNS 12
#define NAME_COLUMNS  36
#define SHORT_COLUMNS 18

static void write_command(void *out, const char *line)
{
	write_string(out, "    ");
	write_printable(out, line, 0);
	write_string(out, "\n");
}

static void write_limit(void *out, const char *line)
{
	write_format(out, "\n%s.\n", line);
}

static void write_cell(struct writer *out, const char *text, size_t columns)
{
	write_string(out, "  ");
	write_printable(out, text[0] ? text : "-", columns);
}

static int name_columns(const struct tally *tally)
{
	size_t columns = NAME_COLUMNS;

	for (size_t i = 0; i < MIN(tally->count, MOST_ROWS); i++)
		columns = MAX(columns, strlen(tally->rows[i].name));
	return (int)columns;
}

static void write_breakdown(const struct event_report *report, enum breakdown by,
			    struct writer *out)
{
	static const struct {
		char title[sizeof("Samples by device")], name[sizeof("DEVICE")],
			group[sizeof("SYSTEM")];
	} words[] = { { "Samples by event", "EVENT", "PMU" },
		      { "Samples by PMU", "PMU", "" },
		      { "Samples by CPU", "CPU", "" },
		      { "Samples by device", "DEVICE", "SYSTEM" } };
	const struct tally *tally = &report->by[by];
	int columns = name_columns(tally);

	if (!tally->count)
		return;
	write_format(out, "\n%s\n  %-*s %12s %12s%s%s\n", words[by].title, columns, words[by].name,
		     "COUNT", "PER SECOND", words[by].group[0] ? "  " : "", words[by].group);
	for (size_t i = 0; i < MIN(tally->count, MOST_ROWS); i++) {
		const struct tally_row *row = &tally->rows[i];

		write_cell(out, row->name, (size_t)columns);
		write_format(out, " %12" PRIu64, row->count);
		if (report->span_ns)
			write_format(out, " %12.1f", report_rate(report, row->count));
		else
			write_format(out, " %12s", "-");
		if (words[by].group[0])
			write_cell(out, row->group, 0);
		write_string(out, "\n");
	}
	if (tally->count > MOST_ROWS)
		write_format(out, "  and %zu more; --json lists them\n", tally->count - MOST_ROWS);
}

static void write_percentiles(struct writer *out, struct distribution *distribution, bool is_time)
{
	struct percentiles percentiles = distribution_percentiles(distribution);
	const uint64_t values[] = { distribution->min, percentiles.p50, percentiles.p90,
				    percentiles.p99, distribution->max };

	for (size_t i = 0; i < ARRAY_SIZE(values); i++) {
		if (distribution->count && !is_time)
			write_format(out, " %9" PRIu64, values[i]);
		else
			write_format(out, " %9s",
				     distribution->count ? duration_text(values[i]).text : "-");
	}
	write_string(out, "\n");
}

#define PERCENTILE_HEADINGS "       MIN       P50       P90       P99       MAX\n"

/* What became of the rest, on a line of its own. */
static void write_exceptions(struct writer *out, const uint64_t *counts)
{
	static const char words[REQUEST_COUNTS][sizeof("ended with no request seen")] = {
		[REQUESTS_UNFINISHED] = "unfinished",
		[REQUESTS_IN_FLIGHT] = "in flight at the end",
		[REQUESTS_CUT] = "cut by a gap",
		[REQUESTS_REISSUED] = "issued again",
		[REQUESTS_UNTRACKED] = "not followed",
		[REQUESTS_FAILED] = "failed",
		[REQUESTS_TIMED_OUT] = "timed out",
		[REQUESTS_UNMATCHED] = "ended with no request seen",
	};
	bool any = false;

	for (size_t i = 0; i < REQUEST_COUNTS; i++) {
		if (!counts[i] || !words[i][0])
			continue;
		write_format(out, "%s%" PRIu64 " %s", any ? ", " : "         ", counts[i],
			     words[i]);
		any = true;
	}
	write_string(out, any ? "\n" : "");
}

static void write_requests(struct requests *requests, struct writer *out)
{
	const struct tally_row *row = requests->rows.rows;

	for (size_t i = 0; i < requests->rows.count && row->count; i++, row++) {
		struct request_device *device = &requests->devices[row->index];

		if (!i)
			write_format(
				out,
				"\nRequests and their latency\n  KIND   %-*s    ISSUED COMPLETED" PERCENTILE_HEADINGS,
				GROUP_COLUMNS, "DEVICE");
		write_cell(out, row->group, strlen("block"));
		write_cell(out, row->name, GROUP_COLUMNS);
		write_format(out, " %9" PRIu64 " %9" PRIu64, device->counts[REQUESTS_ISSUED],
			     device->counts[REQUESTS_COMPLETED]);
		write_percentiles(out, &device->latency_ns, true);
		write_exceptions(out, device->counts);
	}
}

static void write_memory(struct event_report *report, struct writer *out)
{
	if (report->memory.count)
		write_format(
			out,
			"\nMemory latency, in cycles\n  %-*s  ACCESS    %-*s   SAMPLES" PERCENTILE_HEADINGS,
			GROUP_COLUMNS, "PMU", SHORT_COLUMNS, "LEVEL");
	for (size_t i = 0; i < report->memory.count; i++) {
		struct tally_row row = report->memory.rows[i];
		const char *level = memory_row_split(&row);

		write_cell(out, row.group, GROUP_COLUMNS);
		write_cell(out, row.name, strlen("prefetch"));
		write_cell(out, level, SHORT_COLUMNS);
		write_format(out, " %9" PRIu64, row.count);
		write_percentiles(out, &report->memory_cycles[row.index], false);
	}
}

void event_report_write_text(struct event_report *report, struct writer *out)
{
	uint64_t compressed = report->stream.compressed_records;

	write_requests(&report->requests, out);
	write_memory(report, out);
	for (enum breakdown by = 0; by < BREAKDOWNS; by++)
		write_breakdown(report, by, out);
	for (uint32_t kind = 0; kind < TRACE_KINDS; kind++) {
		if (!report_has_trace(report, kind))
			continue;
		write_format(out, "\nTrace of %s: %s. perf decodes it, or shows its packets:\n",
			     trace_kind(kind)->name, size_text(report->trace_bytes[kind]).text);
		report_list_decoding(report, kind, write_command, out);
	}
	if (compressed) {
		write_format(out,
			     "\nperf record -z hid records in %" PRIu64
			     " compressed block%s, which are not counted here.\n"
			     "Record without -z for a full report. perf unpacks and prints them:\n",
			     compressed, plural(compressed));
		report_list_unpacking(report, write_command, out);
	}
	report_list_limits(report, write_limit, out);
}
