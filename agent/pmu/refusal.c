// SPDX-License-Identifier: MIT
#include "agent/pmu/refusal.h"

#include <errno.h>
#include <inttypes.h>

#include "platform/machine.h"

#define PARANOID_UNKNOWN 2 /* The kernel's default. */

/* The highest kernel.perf_event_paranoid at which any user may open the event. */
static int paranoia_needed(const struct plan *plan, const struct event *event, const char **purpose)
{
	if (event->attr.sample_type & PERF_SAMPLE_RAW && event->tracepoint[0]) {
		*purpose = "recording tracepoints";
		return -1;
	}
	if (!event_follows_tasks(plan, event)) {
		*purpose = "tracing whole CPUs";
		return 0;
	}
	*purpose = event->attr.flags & ATTR_EXCLUDE_KERNEL ? "perf events" : "tracing the kernel";
	return event->attr.flags & ATTR_EXCLUDE_KERNEL ? 2 : 1;
}

static void explain_permission(const struct plan *plan, const struct event *event, int error)
{
	int64_t paranoia = kernel_setting("perf_event_paranoid", PARANOID_UNKNOWN);
	const char *purpose;
	int needed = paranoia_needed(plan, event, &purpose);
	/* Above 2, Debian's kernels ask for CAP_SYS_ADMIN. */
	bool privileged = has_capability(CAPABILITY_SYS_ADMIN) ||
			  (has_capability(CAPABILITY_PERFMON) && paranoia <= 2);

	if (!privileged && paranoia > needed) {
		say("%s: no permission: kernel.perf_event_paranoid is %" PRId64
		    ", and %s needs %d or lower",
		    event->name, paranoia, purpose, needed);
		hint("run as root, or: sudo sysctl kernel.perf_event_paranoid=%d", needed);
		hint("or: sudo setcap %s,cap_ipc_lock+ep \"$(command -v auxtap)\"",
		     paranoia > 2 ? "cap_sys_admin" : "cap_perfmon");
	} else if (!privileged && plan->settings->scope == SCOPE_TASKS) {
		say("%s: no permission to trace a process of another user", event->name);
		hint("run as that user or as root");
	} else {
		say("%s: the kernel refused it: %s", event->name, error_text(error));
		hint("a seccomp filter (as in a container), lockdown or a security module forbids it");
	}
}

static void explain_open(const struct plan *plan, const struct event *event, int error)
{
	int64_t max_rate = kernel_setting("perf_event_max_sample_rate", INT64_MAX);

	if (error == -EACCES || error == -EPERM) {
		explain_permission(plan, event, error);
	} else if (error == -ENOSYS) {
		say("this kernel has no perf events");
		hint("build it with CONFIG_PERF_EVENTS=y");
	} else if (error == -EMFILE) {
		say("%s: out of file descriptors, of which it takes one for each CPU and thread",
		    event->name);
		hint("raise the hard limit (ulimit -Hn), or narrow the capture with -C");
	} else if (error == -EINVAL && event->attr.flags & ATTR_FREQ &&
		   event->attr.sample_period > (uint64_t)max_rate) {
		say("%s: %" PRIu64 " samples a second is above this kernel's limit of %" PRId64,
		    event->name, event->attr.sample_period, max_rate);
		hint("lower -F, or: sudo sysctl kernel.perf_event_max_sample_rate=%" PRIu64,
		     event->attr.sample_period);
	} else {
		say("%s: the PMU %s refused it: %s", event->name, event->pmu, error_text(error));
		hint("it does not support this event, or one of its terms or modifiers");
	}
}

static void explain_mapping(const struct plan *plan, const struct event *event, bool aux, int error)
{
	const char *option = aux ? "--aux-size" : "--buffer-size";
	struct short_text size = size_text(aux ? event->aux_bytes : plan->buffer_bytes);

	if (error == -EPERM) {
		say("%s: %s of %s for each CPU passes this user's limit on locked memory",
		    event->name, option, size.text);
		hint("lower %s, or raise ulimit -l (now %s), or: sudo sysctl kernel.perf_event_mlock_kb=%zu",
		     option, size_text(locked_memory_limit()).text,
		     (size_t)((event->aux_bytes + 2 * plan->buffer_bytes) / KIB));
	} else {
		say("%s: cannot map a buffer of %s: %s", event->name, size.text, error_text(error));
		hint("try a smaller %s", option);
	}
}

enum status explain_refusal(const struct plan *plan, const struct event *event, enum open_step step,
			    int error)
{
	if (event->row->explain && event->row->explain(event, step, error))
		return STATUS_FAILED;
	if (error == -EBUSY) {
		say("%s: the PMU %s is busy with another trace", event->name, event->pmu);
		hint("stop the other tracer; to find it: sudo ls -l /proc/*/fd | grep -E '^/proc|perf_event'");
	} else if (step == STEP_OPEN) {
		explain_open(plan, event, error);
	} else if (step == STEP_MAP_DATA || step == STEP_MAP_AUX) {
		explain_mapping(plan, event, step == STEP_MAP_AUX, error);
	} else if (step == STEP_FILTER) {
		say("%s: the kernel refused the filter \"%s\": %s", event->name, event->filter,
		    error_text(error));
		hint("--filter applies to the -e before it, which must be a tracepoint or an instruction trace");
	} else {
		say("%s: cannot %s: %s", event->name,
		    step == STEP_JOIN ? "share a buffer with the other events" : "be started",
		    error_text(error));
	}
	return STATUS_FAILED;
}
