// SPDX-License-Identifier: MIT
/* Fires when the recorder is asked to end, as its service is before an orderly reboot. */
#include "agent/node/plan/trigger.h"
#include "platform/process/wait.h"

static bool see_signal(int number)
{
	return number == SIGTERM;
}

const struct trigger_row stop_trigger = {
	.word = "stop",
	.usage = "stop",
	.ignores_holdoff = true,
	.see_signal = see_signal,
};
