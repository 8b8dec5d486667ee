// SPDX-License-Identifier: MIT
#include "agent/node/link/windows.h"

#include "proto/base/text.h"

/* The fault may be about to take the node down, so a window that takes longer goes to disk. */
#define AT_ONCE_NS (3 * NS_PER_S)

/* Sets *spooled if what was left of it is in the spool. */
static enum status deliver_window(const struct sink_ops *ops, struct sink *sink, struct feed *feed,
				  bool *spooled)
{
	bool may_spool = feed->spool && spool_has_room(feed->spool, &feed->offer);
	struct frame_ring *ring = feed->offer.ring;
	enum status status;

	if (feed->spool && !may_spool)
		say("the spool is full (--spool-size), so this window waits in memory");
	feed->delivery = feed->offer;
	feed->yield_ns = may_spool ? clock_steady_ns() + AT_ONCE_NS : CLOCK_NEVER;
	status = ops->deliver(sink, feed);
	feed->yield_ns = CLOCK_NEVER;
	if (feed->spool && !feed_exhausted(feed)) {
		bool last_chance = status || feed->abandoned;

		*spooled = true;
		if (spool_save(feed->spool, &feed->delivery, last_chance))
			frame_ring_release(ring, frame_ring_head(ring));
		else if (!last_chance)
			status = ops->deliver(sink, feed);
	}
	if (!feed_exhausted(feed))
		return STATUS_FAILED;
	feed->delivery.ring = &feed->nothing;
	feed->busy = false;
	wakeup_send(feed->producer_wakeup);
	return status;
}

static enum status deliver_spool(const struct sink_ops *ops, struct sink *sink, struct feed *feed)
{
	enum status status;

	spool_start_over(feed->spool);
	feed->between_windows = true;
	status = ops->deliver(sink, feed);
	feed->between_windows = false;
	return status;
}

enum status deliver_windows(const struct sink_ops *ops, struct sink *sink, struct feed *feed)
{
	enum status status = STATUS_OK;
	bool spooled = false;

	feed->delivery.ring = &feed->nothing;
	while (!status) {
		if (feed->spool && !feed->abandoned && !feed->busy)
			status = deliver_spool(ops, sink, feed);
		if (!status && ops->stand_by)
			ops->stand_by(sink, feed);
		while (!status && !feed->closing && !feed->abandoned && !feed->busy)
			feed_wait(feed, -1, 0, CLOCK_NEVER);
		if (status || !feed->busy)
			break;
		status = deliver_window(ops, sink, feed, &spooled);
	}
	/* A window that came as the link failed. */
	if (feed->busy && feed->delivery.ring == &feed->nothing) {
		feed->abandoned = true;
		deliver_window(ops, sink, feed, &spooled);
	}
	return spooled && (feed->abandoned || feed->spool->undelivered) ? STATUS_FAILED : status;
}
