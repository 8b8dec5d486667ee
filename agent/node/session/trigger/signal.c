// SPDX-License-Identifier: MIT
/* Fires on SIGUSR2. */
#include "agent/node/plan/trigger.h"
#include "platform/process/wait.h"

static bool see_signal(int number)
{
	return number == SIGUSR2;
}

const struct trigger_row signal_trigger = {
	.word = "signal",
	.usage = "signal",
	.always_armed = true,
	.see_signal = see_signal,
};
