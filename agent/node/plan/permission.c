// SPDX-License-Identifier: MIT
#include "agent/node/plan/permission.h"

#include <errno.h>
#include <inttypes.h>

#include "platform/fs/file.h"
#include "platform/process/machine.h"
#include "proto/base/text.h"

/* The highest kernel.perf_event_paranoid at which any user may trace each of these. */
enum paranoia {
	ALLOWS_TRACEPOINTS = -1,
	ALLOWS_CPUS,
	ALLOWS_KERNEL,
	/*
	 * This is the kernel's default. At a higher level, Debian's kernels ask for CAP_SYS_ADMIN.
	 */
	ALLOWS_USER_SPACE,
};

static enum paranoia paranoia_needed(const struct plan *plan, const struct event *event)
{
	/* The kernel lets any task trace its own system calls, since they tell it nothing new. */
	if (event->tracepoint[0] &&
	    !(starts_with(event->tracepoint, "syscalls:") && event_follows_tasks(plan, event)))
		return ALLOWS_TRACEPOINTS;
	if (!event_follows_tasks(plan, event))
		return ALLOWS_CPUS;
	if (!(event->attr.flags & ATTR_EXCLUDE_KERNEL) ||
	    event->attr.sample_type & PERF_SAMPLE_PHYS_ADDR)
		return ALLOWS_KERNEL;
	return ALLOWS_USER_SPACE;
}

static const char *purpose_of(enum paranoia level)
{
	return level == ALLOWS_TRACEPOINTS ? "recording tracepoints"
	       : level == ALLOWS_CPUS	   ? "tracing whole CPUs"
	       : level == ALLOWS_KERNEL	   ? "tracing the kernel or physical addresses"
					   : "any use of perf events";
}

static void hint_capability(int64_t paranoia)
{
	char path[PATH_MAX];
	bool quotable = !program_path(path, sizeof(path)) && !strchr(path, '\'');

	if (in_user_namespace())
		hint("root in a user namespace, as in a rootless container, does not count: do that on the host");
	else
		hint("or, for whoever may run this file: sudo setcap %s,cap_ipc_lock+ep '%s'",
		     paranoia > ALLOWS_USER_SPACE || !kernel_at_least(5, 9) ? "cap_sys_admin"
									    : "cap_perfmon",
		     quotable ? path : "/path/to/auxtap");
}

/* Advises the level that the whole plan needs, so that the user has to change it only once. */
static void explain_paranoia(const struct plan *plan, const struct event *event, int64_t paranoia,
			     enum paranoia needed)
{
	for_each_event(other, plan) {
		if (paranoia_needed(plan, other) < needed) {
			needed = paranoia_needed(plan, other);
			event = other;
		}
	}
	say("%s: no permission: kernel.perf_event_paranoid is %" PRId64
	    ", and %s needs %d or lower",
	    event->name, paranoia, purpose_of(needed), needed);
	hint("run as root, or: sudo sysctl kernel.perf_event_paranoid=%d", needed);
	hint_capability(paranoia);
}

static bool traces_strangers(const struct plan *plan, const struct event *event)
{
	const struct plan_settings *settings = plan->settings;

	for (size_t i = 0; i < settings->pid_count && event_follows_tasks(plan, event); i++) {
		if (may_inspect_process(settings->pids[i]))
			continue;
		say("%s: no permission to trace process %d, which is another user's or has more privilege",
		    event->name, settings->pids[i]);
		hint("run as that user or as root");
		return true;
	}
	return false;
}

void explain_permission(const struct plan *plan, const struct event *event, int error)
{
	int64_t paranoia = kernel_setting("perf_event_paranoid", ALLOWS_USER_SPACE);
	enum paranoia needed = paranoia_needed(plan, event);
	bool privileged = has_capability(CAPABILITY_SYS_ADMIN) ||
			  (has_capability(CAPABILITY_PERFMON) && paranoia <= ALLOWS_USER_SPACE);
	/* The kernel's own checks give EPERM only for a tracepoint. */
	bool by_level = !privileged && (error == -EACCES || event->tracepoint[0]);

	if (by_level && traces_strangers(plan, event)) {
		hint_capability(paranoia);
	} else if (by_level && paranoia > needed) {
		explain_paranoia(plan, event, paranoia, needed);
	} else if (by_level && paranoia > ALLOWS_KERNEL) {
		/*
		 * Some drivers ask for more privilege, because even a trace of user space would
		 * show kernel addresses.
		 */
		explain_paranoia(plan, event, paranoia, ALLOWS_KERNEL);
	} else if (error == -EPERM && under_seccomp_filter()) {
		say("%s: a seccomp filter forbids perf events to this process", event->name);
		hint("in a container: docker run --cap-add SYS_ADMIN; in a systemd unit: SystemCallFilter=perf_event_open");
	} else {
		say("%s: the kernel refused it: %s", event->name, error_text(error));
		hint("lockdown or a security module may forbid it; to see which: sudo dmesg | grep -iE 'lockdown|avc|apparmor'");
	}
}
