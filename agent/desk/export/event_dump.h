/* SPDX-License-Identifier: MIT */
/* Prints the samples, kernel log lines, gaps and notes of dump, in order of time. */
#ifndef AUXTAP_AGENT_DESK_EXPORT_EVENT_DUMP_H
#define AUXTAP_AGENT_DESK_EXPORT_EVENT_DUMP_H

#include "agent/base/writer.h"
#include "agent/desk/base/selection.h"
#include "agent/store/capture.h"
#include "agent/store/piece.h"

struct event_dump;

/* Borrows the capture, the selection and the writer. Close the dump even if this fails. */
enum status event_dump_open(struct event_dump **opened, const struct capture *capture,
			    const struct selection *selection, bool is_pretty, struct writer *out);
/* Pass every piece to this. It prints the lines that no later piece can precede. */
void event_dump_take(struct event_dump *dump, const struct piece *piece);
/*
 * Prints all queued lines. Call it before printing TLPs, when a followed capture pauses, and at the
 * end.
 */
void event_dump_flush(struct event_dump *dump);
/* After the last flush, it writes the I2C transactions that are still open. */
void event_dump_finish(struct event_dump *dump);
void event_dump_close(struct event_dump *dump);

#endif
