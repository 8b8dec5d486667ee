// SPDX-License-Identifier: MIT
/* Fires on a line of the kernel's log that holds a text. */
#include "agent/node/plan/trigger.h"
#include "proto/format/log_line.h"

static enum status parse(struct trigger *trigger, const char *rest)
{
	if (!*rest || !text_copy(trigger->state, EVENT_TEXT_SIZE, rest))
		return misuse("--trigger: kmsg: takes from 1 to %d characters to look for",
			      EVENT_TEXT_SIZE - 1);
	return STATUS_OK;
}

static enum status plan_log(struct trigger *trigger, struct plan *plan)
{
	const struct source_row *log = source_row_named(LOG_EVENT_NAME);

	if (!log)
		return fail("--trigger %s: this build cannot read the kernel's log", trigger->text);
	source_choose(&plan->sources, log);
	return STATUS_OK;
}

static bool see_line(const struct trigger *trigger, const char *line)
{
	return strstr(line, trigger->state);
}

const struct trigger_row kmsg_trigger = {
	.prefix = LOG_EVENT_NAME ":",
	.usage = LOG_EVENT_NAME ":TEXT",
	.state_bytes = EVENT_TEXT_SIZE,
	.parse = parse,
	.plan = plan_log,
	.see_line = see_line,
};
