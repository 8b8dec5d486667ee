// SPDX-License-Identifier: MIT
#include "agent/desk/report/findings_text.h"

#include <inttypes.h>

#include "agent/desk/base/wording.h"

/* The summary fits on the first ten lines, and no one kind crowds out the others. */
#define SUMMARY_LINES	 6
#define SUMMARY_PER_KIND 3
#define LISTED_PER_KIND	 10

static void write_time(struct writer *out, uint64_t time_ns)
{
	write_format(out, "+%s s", seconds_text(time_ns).text);
}

static void write_sentence(const struct placed_finding *placed, struct writer *out)
{
	const struct finding *finding = placed->finding;

	write_format(out, "%s: ", placed->kind->title);
	write_printable(out, finding->text, 0);
	if (finding->count > 1 && finding->lost_ns)
		write_format(out, " (the worst of %" PRIu64 " times, %s in all)", finding->count,
			     duration_text(finding->lost_ns).text);
	else if (finding->count > 1 && !finding->text_has_count)
		write_format(out, " (%" PRIu64 " times)", finding->count);
	write_string(out, "\n");
}

static void write_summary(const struct finding_order *order, struct writer *out)
{
	size_t lines = 0;

	write_format(out, "\nFindings: %" PRIu64 "\n", order->count + order->unlisted);
	for (size_t i = 0; i < order->count && lines < SUMMARY_LINES; i++) {
		if (order->worst_first[i]->worst_of_kind >= SUMMARY_PER_KIND)
			continue;
		write_format(out, "  %zu. ", ++lines);
		write_sentence(order->worst_first[i], out);
	}
}

static void write_nearby(const struct nearby_events *nearby, struct writer *out)
{
	for (size_t i = 0; nearby && i < nearby->count; i++) {
		write_string(out, nearby->lines[i].is_centre ? "    > " : "      ");
		write_time(out, nearby->lines[i].time_ns);
		write_string(out, "  ");
		write_printable(out, nearby->lines[i].text, 0);
		write_string(out, "\n");
	}
}

static void write_listed(const struct report *report, const struct placed_finding *placed,
			 struct writer *out)
{
	const struct selection *selection = report->context.selection;
	const struct finding *finding = placed->finding;

	write_string(out, "  ");
	if (finding->has_time) {
		write_time(out, finding->time_ns);
		write_string(out, finding->has_entry ? ", " : ": ");
	}
	if (finding->has_entry)
		write_format(out, "entry %" PRIu64 ", at %" PRIu64 " %s: ", finding->entry,
			     shown_time(selection, finding->ticks), shown_unit(selection));
	write_sentence(placed, out);
	if (finding->has_time && finding->count > 1) {
		write_string(out, "      first at ");
		write_time(out, finding->first_ns);
		write_string(out, ", last at ");
		write_time(out, finding->last_ns);
		write_string(out, "\n");
	}
	if (placed->worst_of_kind < SUMMARY_PER_KIND)
		write_nearby(placed->nearby, out);
}

static void write_list(const struct report *report, struct writer *out)
{
	const struct finding_order *order = &report->order;

	write_string(out, "\nIn order of time\n");
	for (size_t i = 0; i < order->count; i++)
		if (order->by_time[i].worst_of_kind < LISTED_PER_KIND)
			write_listed(report, &order->by_time[i], out);
	for_each_finding_list(list, &report->context.findings)
		if (list->kept_count > LISTED_PER_KIND)
			write_format(out, "  %s: %" PRIu64 " in all; --json lists %zu\n",
				     list->kind->title, list->count, list->kept_count);
}

static void write_checks(const struct analysis_context *context, bool done, struct writer *out)
{
	const char *heading = done ? "\nChecked\n" : "\nNot checked\n";

	for (size_t i = 0; i < context->check_count; i++) {
		const struct check *check = &context->checks[i];

		if (check->is_done != done)
			continue;
		write_format(out, "%s  - %s", heading, check->subject);
		if (!done)
			write_format(out, ", for want of %s", check->events);
		if (!done && check->preset)
			write_format(out, " (record --preset %s)", check->preset);
		write_string(out, "\n");
		heading = "";
	}
}

/* An empty list must not pass for an all-clear where nothing could have been found. */
static const char *caveat_for_none(const struct analysis_context *context)
{
	struct range chosen_ns = context->selection->time_ns;

	if (!context->has_events && chosen_ns.given &&
	    chosen_ns.first > event_decoder_end_ns(context->events))
		return ", but the capture ends before the chosen time";
	if (context->events->compressed_records)
		return ", but the records that perf record -z compressed could not be read";
	for (size_t i = 0; i < context->check_count; i++)
		if (context->checks[i].is_done)
			return context->events->slice.is_slice ? ", in what could be checked"
							       : " in what could be checked";
	return context->has_events ? ", but nothing could be checked with these events"
				   : ", but there was no TLP, sample or log line to examine";
}

void findings_write_text(const struct report *report, struct writer *out)
{
	if (report->order.count) {
		write_summary(&report->order, out);
		write_list(report, out);
	} else {
		write_format(out, "\nFindings: none%s%s\n",
			     report->context.events->slice.is_slice ? " in this slice" : "",
			     caveat_for_none(&report->context));
	}
	write_checks(&report->context, true, out);
	write_checks(&report->context, false, out);
}
