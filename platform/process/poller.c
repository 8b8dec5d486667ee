// SPDX-License-Identifier: MIT
#include "platform/process/poller.h"

#include <limits.h>
#include <sys/epoll.h>

#include "platform/base/result.h"
#include "proto/base/text.h"

int poller_open(void)
{
	return result_of(epoll_create1(EPOLL_CLOEXEC));
}

int poller_watch(int poller, struct watch *watch, short events)
{
	struct epoll_event event = {
		.events = (events & POLLIN ? EPOLLIN : 0u) | (events & POLLOUT ? EPOLLOUT : 0u),
		.data.ptr = watch->owner,
	};
	int change = !events ? EPOLL_CTL_DEL : watch->events ? EPOLL_CTL_MOD : EPOLL_CTL_ADD;

	if (events != watch->events && epoll_ctl(poller, change, watch->fd, &event))
		return -errno;
	watch->events = events;
	return 0;
}

int poller_wait(int poller, void *ready[POLLER_BATCH], uint64_t deadline_ns)
{
	uint64_t now_ns = clock_steady_ns();
	uint64_t left_ms = deadline_ns > now_ns ? (deadline_ns - now_ns) / NS_PER_MS + 1 : 0;
	struct epoll_event events[POLLER_BATCH];
	int count = epoll_wait(poller, events, POLLER_BATCH, (int)MIN(left_ms, INT_MAX));

	for (int i = 0; i < count; i++)
		ready[i] = events[i].data.ptr;
	return MAX(count, 0);
}
