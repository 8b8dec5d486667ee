// SPDX-License-Identifier: MIT
/* The report for a terminal: what the capture is, the findings, and then the rest. */
#include "agent/desk/report/findings_text.h"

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
	if (report->context.events->slice.is_slice) {
		write_string(out, "\nA slice: ");
		slice_info_write(&report->context.events->slice, out);
	}
	write_string(out, report->context.selection->text[0] ? "\nOnly " : "");
	write_printable(out, report->context.selection->text, 0);
	write_string(out, "\n");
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
	findings_write_text(report, out);
	for_each_analysis(each, context, list_not_seen)
		each->row->list_not_seen(each, write_bullet, &not_seen);
	write_sections(context, false, out);
	write_sections(context, true, out);
	analyses_list_limits(context, write_paragraph, out);
}
