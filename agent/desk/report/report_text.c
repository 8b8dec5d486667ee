// SPDX-License-Identifier: MIT
/* The report for a terminal: what the capture is, the findings, and then the rest. */
#include <inttypes.h>

#include "agent/desk/report/report.h"

#define SHOWN_PER_KIND 10

static void write_heading(const struct report *report, struct writer *out)
{
	const struct capture *capture = report->summary.capture;

	write_printable(out, capture->name, 0);
	write_string(out, capture->identity.host[0] ? ", from " : "");
	write_printable(out, capture->identity.host, 0);
	write_format(out, " (%s)", summary_state(&report->summary));
	write_string(out, report->summary.trigger.note.kind ? ", triggered by " : "");
	write_printable(out, report->summary.trigger.text, 0);
	write_string(out, report->summary.reason[0] ? "\nReason: " : "");
	write_printable(out, report->summary.reason, 0);
	write_string(out, report->context.selection->text[0] ? "\nOnly " : "");
	write_printable(out, report->context.selection->text, 0);
	write_string(out, "\n");
}

static void write_finding(const struct report *report, const struct finding *finding,
			  struct writer *out)
{
	write_string(out, "    ");
	if (finding->has_time)
		write_format(out, "+%" PRIu64 ".%06u s%s", finding->time_ns / NS_PER_S,
			     (unsigned int)(finding->time_ns % NS_PER_S / NS_PER_US),
			     finding->has_entry ? ", " : ": ");
	if (finding->has_entry)
		write_format(out, "entry %" PRIu64 ", at %" PRIu64 " %s: ", finding->entry,
			     shown_time(report->context.selection, finding->ticks),
			     shown_unit(report->context.selection));
	write_printable(out, finding->text, 0);
	write_string(out, "\n");
}

static void write_findings(const struct report *report, struct writer *out)
{
	const struct findings *findings = &report->context.findings;
	uint64_t total = 0;

	for_each_finding_list(list, findings)
		total += list->count;
	if (total)
		write_format(out, "\nFindings: %" PRIu64 "\n", total);
	else if (report->context.ticks.given || report->context.has_events)
		write_string(out, "\nFindings: none\n");
	else
		write_string(
			out,
			"\nFindings: none, but there was no TLP, sample or log line to examine\n");
	for_each_finding_list(list, findings) {
		uint64_t count = list->count;

		if (count)
			write_format(out, "  %s: %" PRIu64 "\n", list->kind->title, count);
		for (size_t i = 0; i < MIN(count, SHOWN_PER_KIND); i++)
			write_finding(report, &list->kept[i], out);
		if (count > SHOWN_PER_KIND)
			write_format(out, "    and %" PRIu64 " more\n", count - SHOWN_PER_KIND);
	}
}

struct bullet_list {
	struct writer *out;
	/* The heading is written before the first sentence, and not at all if there is none. */
	const char *heading;
};

static void write_bullet(void *to, const char *sentence)
{
	struct bullet_list *list = to;

	write_format(list->out, "%s  - %s\n", list->heading, sentence);
	list->heading = "";
}

static void write_paragraph(void *out, const char *sentence)
{
	write_format(out, "\n%s.\n", sentence);
}

static void write_sections(const struct analysis_context *context, bool background,
			   struct writer *out)
{
	for_each_analysis(each, context, write_text) {
		if (each->row->is_background == background)
			each->row->write_text(each, out);
	}
}

void report_write_text(struct report *report, struct writer *out)
{
	const struct analysis_context *context = &report->context;
	struct bullet_list not_seen = { out, "\nWhat this trace could not see\n" };

	write_heading(report, out);
	write_findings(report, out);
	for_each_analysis(each, context, list_not_seen)
		each->row->list_not_seen(each, write_bullet, &not_seen);
	write_sections(context, false, out);
	write_sections(context, true, out);
	analyses_list_limits(context, write_paragraph, out);
}
