// SPDX-License-Identifier: MIT
#include "agent/desk/report/report.h"

#include <stdlib.h>

#include "agent/desk/base/piece_queue.h"

static void read_ahead(struct piece_queue *queue, void *reader)
{
	struct piece piece;

	while (reader_next(reader, &piece) && piece_queue_put(queue, &piece))
		continue;
}

/*
 * Another thread reads and decodes the frames. It updates the capture's totals, so nothing here may
 * read those before it has ended.
 */
static enum status take_pieces(struct report *report, struct reader *reader)
{
	struct piece_queue *queue;
	enum status status = piece_queue_open(&queue, read_ahead, reader);
	struct piece piece;

	while (!status && piece_queue_take(queue, &piece)) {
		summary_take(&report->summary, &piece);
		status = analyses_take(&report->context, &piece);
	}
	piece_queue_close(queue);
	return status;
}

enum status report_gather(struct report **opened, struct reader *reader,
			  const struct selection *selection, bool for_page)
{
	struct report *report = *opened = calloc(1, sizeof(*report));

	if (!report)
		return fail("out of memory");
	report->context = (struct analysis_context){
		.reader = reader,
		.selection = selection,
		.for_page = for_page,
		.recording_loss = &report->summary.recording_loss,
	};
	if (summary_begin(&report->summary, reader_capture(reader)) ||
	    analyses_open(&report->context) || take_pieces(report, reader))
		return STATUS_FAILED;
	if (reader_status(reader) == STATUS_FAILED || analyses_finish(&report->context))
		return STATUS_FAILED;
	if (!finding_order_make(&report->order, &report->context.findings))
		return fail("out of memory for the report");
	return nearby_events_gather(report->nearby, &report->order, &report->context);
}

void report_close(struct report *report)
{
	if (!report)
		return;
	finding_order_free(&report->order);
	analyses_close(&report->context);
	summary_free(&report->summary);
	free(report);
}
