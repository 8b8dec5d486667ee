// SPDX-License-Identifier: MIT
/* The kernel's log. It is no perf event, so it only leaves a mark in the plan. */
#include "agent/node/pmu/kmsg.h"

#include <errno.h>

#include "agent/node/plan/pmu.h"
#include "platform/fs/file.h"
#include "platform/perf/kernel_log.h"
#include "proto/format/log_line.h"

enum status kmsg_explain(int error)
{
	say(LOG_EVENT_NAME ": cannot read " KERNEL_LOG_PATH ": %s", error_text(error));
	if (error == -EPERM || error == -EACCES)
		hint("run as root, or: sudo sysctl kernel.dmesg_restrict=0");
	else
		hint("it needs a kernel with CONFIG_PRINTK and, in a container, the host's device");
	return STATUS_FAILED;
}

static enum status check(void)
{
	int fd = kernel_log_open(), error = MIN(fd, 0);

	file_close(&fd);
	return error ? kmsg_explain(error) : STATUS_OK;
}

static bool has_filter(const struct plan_settings *settings)
{
	for (size_t i = 0; i < settings->request_count; i++)
		if (settings->requests[i].filter &&
		    !strcmp(settings->requests[i].text, LOG_EVENT_NAME))
			return true;
	return false;
}

static bool add_named(struct plan *plan, const struct event_spec *spec, enum status *status)
{
	if (strcmp(spec->name, LOG_EVENT_NAME) != 0)
		return false;
	if (spec->term_count || spec->modifiers[0] || has_filter(plan->settings))
		*status = misuse(
			"%s records every line of the kernel's log: leave out its terms, modifiers and --filter",
			spec->text);
	plan->kernel_log = true;
	return true;
}

static void offer_names(struct nearest *nearest)
{
	nearest_offer(nearest, LOG_EVENT_NAME);
}

const struct pmu_row kmsg_row = {
	.name = LOG_EVENT_NAME,
	.check = check,
	.add_named = add_named,
	.offer_names = offer_names,
};
