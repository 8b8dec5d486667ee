// SPDX-License-Identifier: MIT
/* Intel's Branch Trace Store: 24 bytes for each taken branch. */
#include <errno.h>

#include "agent/node/plan/pmu.h"
#include "platform/process/machine.h"
#include "proto/codec/trace_kind.h"

static bool owns(const char *pmu)
{
	return !strcmp(pmu, "intel_bts");
}

static void explain_absence(void)
{
	if (kernel_isolates_page_tables())
		hint("BTS cannot work under page-table isolation: boot with pti=off, or use intel_pt");
	else
		hint("it needs an Intel CPU, and most hypervisors hide it");
}

/* Its records have no time, so perf can tell threads apart only by their buffers. */
static enum status complete(struct plan *plan, struct event *event, const struct event_spec *spec)
{
	(void)spec;
	if (plan->settings->scope == SCOPE_CPUS)
		return misuse(
			"%s: perf decodes BTS only thread by thread; give a command or -p, or use intel_pt",
			event->name);
	if (!plan->per_thread)
		say("%s implies --per-thread: threads and children that start later are not traced",
		    event->pmu);
	plan->per_thread = true;
	return STATUS_OK;
}

static bool explain(const struct event *event, enum open_step step, int error)
{
	if (step != STEP_OPEN || error != -EACCES || kernel_setting("perf_event_paranoid", 0) != 2)
		return false;
	say("%s: BTS shows kernel addresses even with :u, so it needs the right to trace the kernel",
	    event->name);
	hint("run as root, or: sudo sysctl kernel.perf_event_paranoid=1");
	return true;
}

static enum status describe(const struct plan *plan, const struct event *first,
			    struct description *description)
{
	const struct time_conversion *time = &plan->time_conversion;
	const uint64_t words[] = {
		first->attr.type,
		time->shift,
		time->mult,
		time->zero,
		time->has_zero && time->mult,
		false, /* A snapshot. */
	};

	describe_auxtrace_info(description, TRACE_INTEL_BTS,
			       (struct span){ (const uint8_t *)words, sizeof(words) });
	return STATUS_OK;
}

static const struct aux_rules aux = {
	.trace_kind = TRACE_INTEL_BTS,
	.default_bytes = 4 * MIB,
};

const struct pmu_row intel_bts_row = {
	.name = "intel_bts",
	.aux = &aux,
	.owns = owns,
	.explain_absence = explain_absence,
	.complete = complete,
	.explain = explain,
	.describe = describe,
};
