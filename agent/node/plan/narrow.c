// SPDX-License-Identifier: MIT
#include "agent/node/plan/narrow.h"

#include <stdio.h>
#include <stdlib.h>

#include "agent/node/device/match.h"
#include "agent/node/device/tracefs.h"
#include "agent/node/plan/lookup.h"
#include "proto/base/text.h"

/*
 * Some tracepoints can be narrowed only to something larger than the device, such as its bus.
 * Consecutive ones share one notice of that.
 */
struct notice {
	const char *covers;
	char names[160];
};

static void give_notice(struct notice *notice)
{
	if (notice->covers)
		say("these can be narrowed only to all of %s: %s", notice->covers, notice->names);
	*notice = (struct notice){ 0 };
}

static enum status narrow(struct event *event, const struct device *devices, struct notice *notice)
{
	char joined[FILTER_SIZE];
	struct match match;
	enum status status = devices_match(devices, event->tracepoint, &match);

	if (status)
		return status;
	if (!match.filter[0]) {
		if (!event->by_preset)
			say("%s cannot be narrowed to a device, so every hit is recorded",
			    event->name);
		return STATUS_OK;
	}
	if (match.covers) {
		if (match.covers != notice->covers)
			give_notice(notice);
		notice->covers = match.covers;
		list_append(notice->names, sizeof(notice->names), event->name);
	}
	if (event->filter && (size_t)snprintf(joined, sizeof(joined), "(%s) && (%s)", match.filter,
					      event->filter) >= sizeof(joined))
		return misuse("%s: --filter and --device together pass the kernel's %d characters",
			      event->name, FILTER_SIZE - 1);
	event->filter_by_device = !event->filter;
	return event_take_filter(event, strdup(event->filter ? joined : match.filter));
}

enum status event_narrow(const struct plan *plan, struct event *event)
{
	struct notice notice = { 0 };
	enum status status = narrow(event, plan->settings->devices, &notice);

	/* An earlier event of the same tracepoint has had the notice already. */
	for (const struct event *other = plan->events; other != event; other = other->next)
		if (other->filter && !strcmp(other->tracepoint, event->tracepoint))
			return status;
	give_notice(&notice);
	return status;
}

static enum status add_own_tracepoints(struct plan *plan)
{
	enum status status = tracefs_require();

	if (status && plan->count) {
		say("recording without the device's tracepoints");
		return STATUS_OK;
	}
	plan->adds_extras = plan->count;
	if (!status)
		status = lookup_name(plan, EVERY_TRACEPOINT);
	plan->adds_extras = false;
	if (status || plan->count)
		return status;
	say("no tracepoint of this kernel can be narrowed to %s", plan->settings->devices->text);
	hint("a driver's tracepoints appear when its module is loaded; see auxtap list --device DEV");
	return STATUS_FAILED;
}

enum status plan_narrow(struct plan *plan)
{
	struct notice notice = { 0 };
	enum status status = STATUS_OK;
	bool chosen = false;

	for_each_event(event, plan)
		chosen = chosen || event->tracepoint[0];
	if (!chosen)
		status = add_own_tracepoints(plan);
	for_each_event(event, plan)
		if (!status && event->tracepoint[0])
			status = narrow(event, plan->settings->devices, &notice);
	give_notice(&notice);
	return status;
}
