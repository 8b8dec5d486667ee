// SPDX-License-Identifier: MIT
#include "agent/node/link/sink_io.h"

#include <errno.h>

#include "platform/fs/file.h"

bool sink_io_is_complete(const struct sink_io *io)
{
	return io->windows || handover_is_finished(&io->handover);
}

bool sink_io_must_stop(const struct sink_io *io)
{
	return handover_must_stop(&io->handover);
}

bool sink_io_is_drained(const struct sink_io *io)
{
	const struct frame_ring *ring = io->delivery.ring;

	return sink_io_is_complete(io) && frame_ring_tail(ring) == frame_ring_head(ring);
}

void sink_io_made_room(struct sink_io *io)
{
	if (handover_grant_room(&io->handover))
		wakeup_send(io->capture_wakeup);
}

bool sink_io_wait(struct sink_io *io, int fd, short events, uint64_t deadline_ns)
{
	struct pollfd fds[] = { { io->link_wakeup, POLLIN, 0 }, { fd, events, 0 } };

	io->activity =
		fd < 0 && deadline_ns == CLOCK_NEVER ? LINK_AWAITS_FRAMES : LINK_AWAITS_DESTINATION;
	wait_for(fds, ARRAY_SIZE(fds), deadline_ns);
	io->activity = LINK_WORKS;
	if (fds[0].revents)
		wakeup_clear(io->link_wakeup);
	return fds[1].revents;
}

int sink_io_write(struct sink_io *io, int fd, struct span span)
{
	while (span.bytes) {
		ssize_t put = file_write_some(fd, span.data, span.bytes);

		if (put >= 0)
			span = (struct span){ span.data + put, span.bytes - (size_t)put };
		else if (put != -EAGAIN)
			return (int)put;
		else if (sink_io_must_stop(io))
			return -ECANCELED;
		else
			sink_io_wait(io, fd, POLLOUT, CLOCK_NEVER);
	}
	return 0;
}
