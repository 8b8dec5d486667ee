// SPDX-License-Identifier: MIT
/* Fires when the traced command ends with another status than 0, or by a signal. */
#include "agent/node/plan/trigger.h"
#include "platform/process/child.h"

static bool see_exit(const struct child *command)
{
	return command->exit_status || command->signal;
}

const struct trigger_row failure_trigger = {
	.word = "failure",
	.usage = "failure",
	.always_armed = true,
	.see_exit = see_exit,
};
