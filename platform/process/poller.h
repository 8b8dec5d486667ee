/* SPDX-License-Identifier: MIT */
/* Waiting on many descriptors, level-triggered. Close with file_close(). */
#ifndef AUXTAP_PLATFORM_PROCESS_POLLER_H
#define AUXTAP_PLATFORM_PROCESS_POLLER_H

#include <poll.h>

#include "platform/base/clock.h"

#define POLLER_BATCH 64

struct watch {
	int fd;
	short events; /* POLLIN and POLLOUT. With neither, not even an error is reported. */
	void *owner;
};

int poller_open(void);
int poller_watch(int poller, struct watch *watch, short events);
/* Fills in the owners of the watches that are ready, and returns how many there are. */
int poller_wait(int poller, void *ready[POLLER_BATCH], uint64_t deadline_ns);

#endif
