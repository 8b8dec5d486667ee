// SPDX-License-Identifier: MIT
#include "agent/node/link/window_delivery.h"

#include "proto/base/text.h"

/* The fault may be about to take the node down, so a window that takes longer goes to disk. */
#define SPOOL_AFTER_NS (3 * NS_PER_S)

/* Delivers the offered window, and gives it back. Sets *spooled if any of it needed the spool. */
static enum status deliver_window(const struct sink_row *row, struct sink *sink, struct sink_io *io,
				  bool *spooled)
{
	bool may_spool = io->spool && spool_has_room(io->spool, &io->handover.window);
	struct frame_ring *ring = io->handover.window.ring;
	enum status status;

	if (io->spool && !may_spool)
		say("the spool is full (--spool-size), so this window waits in memory");
	io->delivery = io->handover.window;
	io->deadline_ns = may_spool ? clock_steady_ns() + SPOOL_AFTER_NS : CLOCK_NEVER;
	status = row->deliver(sink, io);
	io->deadline_ns = CLOCK_NEVER;
	if (io->spool && !sink_io_is_drained(io)) {
		bool last_chance = status || sink_io_must_stop(io);

		*spooled = true;
		if (spool_save(io->spool, &io->delivery, last_chance))
			frame_ring_release(ring, frame_ring_head(ring));
		else if (!last_chance)
			status = row->deliver(sink, io);
	}
	if (!sink_io_is_drained(io))
		return STATUS_FAILED;
	io->delivery.ring = &io->empty_ring;
	handover_return_window(&io->handover);
	wakeup_send(io->capture_wakeup);
	return status;
}

static enum status deliver_spool(const struct sink_row *row, struct sink *sink, struct sink_io *io)
{
	enum status status;

	spool_rescan(io->spool);
	io->between_windows = true;
	status = row->deliver(sink, io);
	io->between_windows = false;
	return status;
}

enum status deliver_windows(const struct sink_row *row, struct sink *sink, struct sink_io *io)
{
	enum status status = STATUS_OK;
	bool spooled = false;

	io->delivery.ring = &io->empty_ring;
	while (!status) {
		if (io->spool && !sink_io_must_stop(io) && !handover_has_window(&io->handover))
			status = deliver_spool(row, sink, io);
		if (!status && row->stand_by)
			row->stand_by(sink, io);
		while (!status && handover_next_task(&io->handover) == TASK_WAIT)
			sink_io_wait(io, -1, 0, CLOCK_NEVER);
		if (status || !handover_has_window(&io->handover))
			break;
		status = deliver_window(row, sink, io, &spooled);
	}
	/* A window may have been offered just as the sink failed. It must still reach the spool. */
	if (handover_has_window(&io->handover) && io->delivery.ring == &io->empty_ring) {
		handover_link_gives_up(&io->handover);
		deliver_window(row, sink, io, &spooled);
	}
	return spooled && (sink_io_must_stop(io) || io->spool->undelivered) ? STATUS_FAILED
									    : status;
}
