// SPDX-License-Identifier: MIT
/* The report for a terminal: what the capture is, the findings, and then the rest. */
#include <inttypes.h>

#include "agent/desk/report/remarks.h"

#define SHOWN_PER_KIND 10

static void write_opening(const struct report *report, struct writer *out)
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
	write_string(out, report->selection->text[0] ? "\nOnly " : "");
	write_printable(out, report->selection->text, 0);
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
			     shown_time(report->selection, finding->ticks),
			     shown_unit(report->selection));
	write_printable(out, finding->text, 0);
	write_string(out, "\n");
}

static void write_findings(const struct report *report, struct writer *out)
{
	const struct findings *findings = &report->findings;
	uint64_t total = 0;

	for (enum finding_kind kind = 0; kind < FINDING_KINDS; kind++)
		total += findings->counts[kind];
	if (total)
		write_format(out, "\nFindings: %" PRIu64 "\n", total);
	else if (report->ticks.given || !event_report_is_empty(report->events))
		write_string(out, "\nFindings: none\n");
	else
		write_string(
			out,
			"\nFindings: none, but there was no TLP, sample or log line to examine\n");
	for (enum finding_kind kind = 0; kind < FINDING_KINDS; kind++) {
		uint64_t count = findings->counts[kind];

		if (count)
			write_format(out, "  %s: %" PRIu64 "\n", finding_title(kind), count);
		for (size_t i = 0; i < MIN(count, SHOWN_PER_KIND); i++)
			write_finding(report, &findings->kept[kind][i], out);
		if (count > SHOWN_PER_KIND)
			write_format(out, "    and %" PRIu64 " more\n", count - SHOWN_PER_KIND);
	}
}

static void write_blind_spot(void *out, const char *sentence)
{
	write_format(out, "  - %s\n", sentence);
}

void report_write_text(struct report *report, struct writer *out)
{
	write_opening(report, out);
	write_findings(report, out);
	if (report->tlps->walk.tracer_count || capture_has_pcie_trace(report->summary.capture))
		write_string(out, "\nWhat this trace could not see\n");
	remark_on_blind_spots(report, write_blind_spot, out);
	if (report->tlps->walk.tracer_count)
		report_write_traffic_text(report, out);
	event_report_write_text(report->events, out);
}
