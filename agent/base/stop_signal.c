// SPDX-License-Identifier: MIT
#include "agent/base/stop_signal.h"

#include "platform/process/wait.h"
#include "proto/base/text.h"

#define REPEAT_NS (250 * NS_PER_MS)

static struct caught_signal last;
static uint64_t repeats_until_ns;

int hang_up_signal(void)
{
	return signal_is_ignored(SIGHUP) ? 0 : SIGHUP;
}

int stop_signals_open(void)
{
	return signals_open((const int[]){ SIGINT, SIGTERM, hang_up_signal(), 0 });
}

bool stop_requested(int fd)
{
	uint64_t now_ns = clock_steady_ns();
	struct caught_signal caught;
	bool is_new = false;

	/* A signal carries no time, and we may have been busy since the last one. */
	if (!repeats_until_ns)
		repeats_until_ns = now_ns + REPEAT_NS;
	while ((caught = signals_next(fd)).number) {
		if (caught.sender && caught.sender == last.sender && caught.number == last.number &&
		    (is_new || now_ns < repeats_until_ns))
			continue;
		last = caught;
		repeats_until_ns = 0;
		is_new = true;
	}
	return is_new;
}
