// SPDX-License-Identifier: MIT
#include "agent/node/link/tls/scheduler.h"

#include <errno.h>

#define SLICE_NS     (2 * NS_PER_S)
#define URGENT_SHARE 4 /* With this fraction of its ring in use, the recording goes first. */

static void claim_file(struct scheduler *scheduler)
{
	struct spool_folder *spool = scheduler->io->spool;

	scheduler->has_file = spool && spool_claim_file(spool);
	if (scheduler->has_file)
		sender_init(&scheduler->spooled, &spool->file.delivery);
}

static void switch_to(struct scheduler *scheduler, struct sender *sender)
{
	scheduler->sender = sender;
	scheduler->seen_seq = sender->oldest_seq;
	scheduler->progressed = false;
	scheduler->began_ns = clock_steady_ns();
}

void scheduler_init(struct scheduler *scheduler, struct sink_io *io)
{
	scheduler->io = io;
	sender_init(&scheduler->live, &io->delivery);
	claim_file(scheduler);
	switch_to(scheduler, scheduler->has_file ? &scheduler->spooled : &scheduler->live);
}

static uint64_t backlog(const struct sender *sender)
{
	return frame_ring_head(sender->delivery.ring) - frame_ring_tail(sender->delivery.ring);
}

uint64_t scheduler_live_backlog(const struct scheduler *scheduler)
{
	return backlog(&scheduler->live);
}

static bool live_is_urgent(const struct scheduler *scheduler)
{
	return backlog(&scheduler->live) >= scheduler->live.delivery.ring->capacity / URGENT_SHARE;
}

static bool file_is_finished(const struct scheduler *scheduler)
{
	return scheduler->has_file &&
	       (!backlog(&scheduler->spooled) || scheduler->io->spool->file.error);
}

/*
 * A time slice lasts at least until one frame is acknowledged, or a slow link would never finish a
 * frame.
 */
bool scheduler_should_switch(const struct scheduler *scheduler)
{
	bool due = clock_steady_ns() - scheduler->began_ns >= SLICE_NS;

	if (scheduler->sender == &scheduler->spooled)
		return !scheduler->has_file || file_is_finished(scheduler) ||
		       (scheduler->progressed &&
			(live_is_urgent(scheduler) || (due && backlog(&scheduler->live))));
	return scheduler->has_file && !live_is_urgent(scheduler) &&
	       (sink_io_is_drained(scheduler->io) ||
		(due && (scheduler->progressed || !backlog(&scheduler->live))));
}

/* A spooled file that makes no progress must not keep the live capture from being tried. */
void scheduler_begin(struct scheduler *scheduler)
{
	bool was_spooled = scheduler->sender == &scheduler->spooled;
	bool due = clock_steady_ns() - scheduler->began_ns >= SLICE_NS;

	if (was_spooled && (!scheduler->has_file || live_is_urgent(scheduler) ||
			    (due && backlog(&scheduler->live))))
		switch_to(scheduler, &scheduler->live);
	else if (!was_spooled && scheduler_should_switch(scheduler))
		switch_to(scheduler, &scheduler->spooled);
}

static void next_file(struct scheduler *scheduler)
{
	struct spool_folder *spool = scheduler->io->spool;

	if (spool->file.error)
		say("cannot read %s: %s", spool->file.path, error_text(spool->file.error));
	spool_release_file(spool);
	claim_file(scheduler);
	scheduler->seen_seq = scheduler->sender->oldest_seq;
}

void scheduler_end(struct scheduler *scheduler)
{
	if (file_is_finished(scheduler))
		next_file(scheduler);
}

bool scheduler_skip_file(struct scheduler *scheduler)
{
	if (scheduler->sender != &scheduler->spooled)
		return false;
	scheduler->io->spool->file.error = -EBADMSG;
	return true;
}

bool scheduler_advanced(struct scheduler *scheduler)
{
	bool advanced = scheduler->seen_seq != scheduler->sender->oldest_seq;

	scheduler->seen_seq = scheduler->sender->oldest_seq;
	scheduler->progressed |= advanced;
	return advanced;
}

bool scheduler_is_done(const struct scheduler *scheduler)
{
	return sink_io_is_drained(scheduler->io) && !scheduler->has_file;
}
