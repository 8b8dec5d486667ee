/* SPDX-License-Identifier: MIT */
/* The lines of dump that are no TLPs: samples, kernel log lines, gaps and notes, by time. */
#ifndef AUXTAP_AGENT_DESK_EXPORT_EVENT_DUMP_H
#define AUXTAP_AGENT_DESK_EXPORT_EVENT_DUMP_H

#include "agent/base/writer.h"
#include "agent/desk/base/selection.h"
#include "agent/store/capture.h"
#include "agent/store/piece.h"

struct event_dump;

/* Borrows all three. Close it even if this fails. */
enum status event_dump_open(struct event_dump **opened, const struct capture *capture,
			    const struct selection *selection, struct writer *out);
/* Takes every piece, and prints the lines whose turn has come. */
void event_dump_take(struct event_dump *dump, const struct piece *piece);
/* Prints all that wait: before TLPs are printed, when a live capture pauses, and at the end. */
void event_dump_flush(struct event_dump *dump);
void event_dump_close(struct event_dump *dump);

#endif
