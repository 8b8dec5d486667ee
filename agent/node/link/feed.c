// SPDX-License-Identifier: MIT
#include "agent/node/link/feed.h"

#include <errno.h>

#include "platform/fs/file.h"

bool feed_exhausted(const struct feed *feed)
{
	const struct frame_ring *ring = feed->delivery.ring;

	return feed->ending && frame_ring_tail(ring) == frame_ring_head(ring);
}

void feed_made_room(struct feed *feed)
{
	/* With the fence in link_want_room(): the producer sees the room, or this its wish. */
	atomic_thread_fence(memory_order_seq_cst);
	if (atomic_exchange(&feed->room_wanted, false))
		wakeup_send(feed->producer_wakeup);
}

bool feed_wait(struct feed *feed, int fd, short events, uint64_t deadline_ns)
{
	struct pollfd fds[] = { { feed->link_wakeup, POLLIN, 0 }, { fd, events, 0 } };

	wait_for(fds, ARRAY_SIZE(fds), deadline_ns);
	if (fds[0].revents)
		wakeup_clear(feed->link_wakeup);
	return fds[1].revents;
}

int feed_write(struct feed *feed, int fd, struct span span)
{
	while (span.bytes) {
		ssize_t put = file_write_some(fd, span.data, span.bytes);

		if (put >= 0)
			span = (struct span){ span.data + put, span.bytes - (size_t)put };
		else if (put != -EAGAIN)
			return (int)put;
		else if (feed->abandoned)
			return -ECANCELED;
		else
			feed_wait(feed, fd, POLLOUT, CLOCK_NEVER);
	}
	return 0;
}
