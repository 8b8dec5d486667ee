// SPDX-License-Identifier: MIT
#include "agent/node/plan/scope.h"

#include <stdio.h>
#include <stdlib.h>

#include "agent/node/device/match.h"
#include "platform/fs/cgroup.h"
#include "proto/base/text.h"

/* A device's tracer sees no tasks, and what a preset's tracepoints explain happens in any. */
static bool may_be_narrowed(const struct event *event)
{
	return !event->cpu_wide && !(event->by_preset && event->tracepoint[0]);
}

static void keep_to_level(struct event *event, bool user)
{
	event->attr.flags &= ~(ATTR_EXCLUDE_USER | ATTR_EXCLUDE_KERNEL);
	event->attr.flags |= user ? ATTR_EXCLUDE_KERNEL : ATTR_EXCLUDE_USER;
	event->levels_chosen = event->levels_by_option = true;
}

/* The filter goes by name and not by id, because the threads that deliver have yet to start. */
static enum status exclude_own_threads(struct event *event)
{
	char name[TASK_NAME_SIZE + 1], filter[FILTER_SIZE];
	int bytes;

	if (!event->tracepoint[0])
		return misuse("--exclude-perf applies only to tracepoints, and %s is none",
			      event->name);
	if (path_read_text("/proc/self/comm", name, sizeof(name)) <= 0)
		return fail("--exclude-perf: cannot read /proc/self/comm; mount /proc");
	if (event->filter)
		bytes = snprintf(filter, sizeof(filter), "(%s) && COMM != \"%s\"", event->filter,
				 name);
	else
		bytes = snprintf(filter, sizeof(filter), "COMM != \"%s\"", name);
	if (bytes >= FILTER_SIZE)
		return misuse(
			"%s: with --exclude-perf, the filter passes the limit of %d characters",
			event->name, FILTER_SIZE - 1);
	event->filter_by_device = false;
	return event_take_filter(event, strdup(filter));
}

/* Events of one cgroup share a descriptor. It stays open, for CPUs that come online again. */
static enum status open_cgroup(const struct plan *plan, struct event *event, const char *name)
{
	char path[PATH_MAX];

	if (cgroup_path(name, path))
		return fail("-G: no cgroup file system serves perf events here; mount cgroup2");
	for_each_event(other, plan) {
		if (other->cgroup && !strcmp(other->cgroup, name)) {
			event->cgroup_fd = other->cgroup_fd;
			break;
		}
	}
	event->cgroup = name;
	if (!event->cgroup_fd)
		event->cgroup_fd = cgroup_open(path);
	if (event->cgroup_fd < 0)
		return fail("-G: cannot open the cgroup %s: %s; /proc/PID/cgroup names a process's",
			    path, error_text(event->cgroup_fd));
	return STATUS_OK;
}

/* As in perf, one name serves all the events before its -G, and a list has a name for each. */
static enum status choose_cgroups(struct plan *plan)
{
	const struct cgroup_list *list = NULL;
	bool used = false;
	size_t next = 0;

	for_each_event(event, plan) {
		const struct cgroup_list *own = event->request && event->request->cgroups
							? event->request->cgroups
							: plan->settings->cgroups;
		const char *name = "";

		next = own == list ? next : 0;
		list = own;
		if (list && next < list->count)
			name = list->names[next];
		if (list && list->count > 1 &&
		    !(event->siblings && event->next && event->next->siblings == event->siblings))
			next++;
		if (!*name || !may_be_narrowed(event))
			continue;
		if (open_cgroup(plan, event, name))
			return STATUS_FAILED;
		used = true;
	}
	for_each_event(event, plan)
		if (event->cgroup_fd != event->leader->cgroup_fd)
			return misuse("-G: %s and %s are in one group, and so need the same cgroup",
				      event->leader->name, event->name);
	if (used)
		return STATUS_OK;
	say("-G applies to none of these events");
	hint("a preset's tracepoints and a device's trace cover every task; name events with -e");
	return STATUS_USAGE;
}

enum status plan_apply_scope(struct plan *plan)
{
	const struct plan_settings *settings = plan->settings;
	enum status status = STATUS_OK;

	for (struct event *event = plan->events; event && !status; event = event->next) {
		if (settings->all_user && !strcmp(event->pmu, "kprobe"))
			return misuse(
				"%s is hit only in the kernel, which --all-user leaves out; give the other events :u instead",
				event->name);
		event->on_demand |= settings->delay_ns != 0;
		if ((settings->all_user || settings->all_kernel) && may_be_narrowed(event))
			keep_to_level(event, settings->all_user);
		if (event->request && event->request->excludes_auxtap)
			status = exclude_own_threads(event);
	}
	return !status && settings->has_cgroups ? choose_cgroups(plan) : status;
}

void plan_warn_of_silent_events(const struct plan *plan)
{
	char names[160] = "";
	const struct event *silent = NULL;

	for_each_event(event, plan) {
		if (event->fires_in_kernel && event->attr.flags & ATTR_EXCLUDE_KERNEL) {
			list_append(names, sizeof(names), event->name);
			silent = event;
		}
	}
	if (!silent)
		return;
	say("these are hit only in the kernel, which is left out, so they will have no hits: %s",
	    names);
	hint("leave out %s", event_levels_origin(silent));
}

bool event_hides_its_scope(const struct plan *plan, const struct event *event)
{
	return event->cgroup || (plan->settings->no_inherit && event_follows_tasks(plan, event));
}
