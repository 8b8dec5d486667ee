// SPDX-License-Identifier: MIT
#include "agent/node/plan/refusal.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <time.h>

#include "agent/base/board_rows.h"
#include "agent/node/plan/permission.h"
#include "platform/process/machine.h"
#include "platform/process/memory.h"

/* Beside a process that does little but start threads, most tries fail. */
#define GROUP_TRIES 128

static void explain_rate(const struct event *event, int64_t max_rate)
{
	say("%s: %" PRIu64 " samples a second is above this kernel's limit of %" PRId64,
	    event->name, event->attr.sample_period, max_rate);
	hint("lower -F, use -F max, or: sudo sysctl kernel.perf_event_max_sample_rate=%" PRIu64,
	     event->attr.sample_period);
}

static void explain_open(const struct plan *plan, const struct event *event, int error)
{
	int64_t max_rate = kernel_setting("perf_event_max_sample_rate", INT64_MAX);

	if (error == -EACCES || error == -EPERM) {
		explain_permission(plan, event, error);
	} else if (error == -ENOSYS) {
		say("this kernel has no perf events, or a seccomp filter hides them");
		hint("build it with CONFIG_PERF_EVENTS=y");
	} else if (error == -EMFILE) {
		say("%s: out of file descriptors, of which it takes one for each CPU and thread",
		    event->name);
		hint("raise the hard limit (ulimit -Hn), or narrow the capture with -C");
	} else if (error == -E2BIG && (event->attr.config3 || event->attr.config4)) {
		say("%s: this kernel is too old to know config%d; leave it out", event->name,
		    event->attr.config4 ? 4 : 3);
	} else if (error == -EINVAL && event->attr.flags & ATTR_FREQ &&
		   event->attr.sample_period > (uint64_t)max_rate) {
		explain_rate(event, max_rate);
	} else if (error == -EOVERFLOW) {
		say("%s: stacks of %d frames are above this kernel's limit", event->name,
		    event->attr.sample_max_stack);
		hint("ask for fewer, or: sudo sysctl kernel.perf_event_max_stack=%d",
		     event->attr.sample_max_stack);
	} else if (BOARD_HAS_CONTENT_OPTIONS && error == -EINVAL &&
		   event->attr.clockid == CLOCK_BOOTTIME &&
		   event->attr.type != PERF_TYPE_SOFTWARE) {
		say("%s: the kernel offers -k boot only for software events", event->name);
		hint("use -k mono");
	} else if (BOARD_HAS_CONTENT_OPTIONS && event->attr.branch_sample_type &&
		   (error == -EOPNOTSUPP || error == -EINVAL)) {
		say("%s: %s has no branch records, or not of this kind", event->name, event->pmu);
		hint("leave out -b and -j, and take stacks with --call-graph fp or dwarf");
	} else {
		say("%s: the PMU %s refused it: %s", event->name, event->pmu, error_text(error));
		if (event->leader != event)
			hint("the PMU may not run it in a group with %s; give it an -e of its own",
			     event->leader->name);
		hint("it does not support this event, or one of its terms or modifiers");
	}
}

/* The kernel gives each user perf_event_mlock_kb times its CPUs, which others may have used up. */
static void explain_locked_memory(const struct plan *plan, const struct event *event)
{
	uint64_t allowed_kib = (uint64_t)kernel_setting("perf_event_mlock_kb", 0);
	uint64_t needed = plan->locked_bytes, share;
	bool aux_can_shrink = event->aux_bytes && event->aux_bytes > event->row->aux->min_bytes;
	struct cpu_set online;

	machine_online_cpus(&online);
	share = ROUND_UP(needed / cpu_set_count(&online) + 1, memory_page_bytes());
	say("%s: the buffers take %s of locked memory, which passes this user's limit", event->name,
	    size_text(needed).text);
	hint("that is %s for all its perf tools (kernel.perf_event_mlock_kb for each CPU), and then %s (ulimit -l)",
	     size_text(allowed_kib * KIB * cpu_set_count(&online)).text,
	     size_text(locked_memory_limit()).text);
	hint("%s, or: sudo sysctl kernel.perf_event_mlock_kb=%" PRIu64,
	     aux_can_shrink	? "lower --aux-size"
	     : event->aux_bytes ? "run as root"
				: "lower --buffer-size",
	     allowed_kib + share / KIB);
}

static void explain_mapping(const struct plan *plan, const struct event *event, bool aux, int error)
{
	if (error == -EPERM) {
		explain_locked_memory(plan, event);
		return;
	}
	say("%s: cannot map a buffer of %s: %s", event->name,
	    size_text(aux ? event->aux_bytes : plan->buffer_bytes).text, error_text(error));
	hint("try a smaller %s", aux ? "--aux-size" : "--buffer-size");
}

static void explain_for_any_pmu(const struct plan *plan, const struct event *event,
				enum open_step step, int error)
{
	if (error == -EBUSY) {
		say("%s: the PMU %s is busy with another trace", event->name, event->pmu);
		hint("stop the other tracer; to find its process id: sudo grep -ls perf_event /proc/[0-9]*/maps");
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
}

static bool is_ascii(const char *text)
{
	while (*text && isascii(*text))
		text++;
	return !*text;
}

enum status explain_refusal(const struct plan *plan, const struct event *event, enum open_step step,
			    int error)
{
	if (!event->row->explain || !event->row->explain(event, step, error))
		explain_for_any_pmu(plan, event, step, error);
	if (step == STEP_FILTER && !is_ascii(event->filter))
		hint("the filter is not plain ASCII: retype any curly quote or no-break space");
	return STATUS_FAILED;
}

bool refusal_may_pass(const struct plan *plan, const struct event *event, int error,
		      unsigned int tries)
{
	return plan->settings->scope == SCOPE_TASKS && event->leader != event &&
	       (error == -EINVAL || error == -ENODEV) && tries < GROUP_TRIES;
}
