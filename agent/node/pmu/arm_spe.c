// SPDX-License-Identifier: MIT
/* Arm's Statistical Profiling Extension: one PMU for each type of core, named arm_spe_<n>. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#include "agent/node/plan/pmu.h"
#include "agent/node/plan/terms.h"
#include "platform/fs/sysfs.h"
#include "platform/process/machine.h"
#include "proto/codec/trace_kind.h"

#define LARGEST_MIN_INTERVAL 4096

static bool owns(const char *pmu)
{
	uint64_t number;

	return starts_with(pmu, "arm_spe_") && !parse_number(pmu + strlen("arm_spe_"), &number);
}

static void explain_absence(void)
{
	char device[PMU_NAME_SIZE];
	/* As ACPI and a device tree name it. */
	bool described = sysfs_find_device("platform", "arm,spe-v1", device, sizeof(device)) ||
			 sysfs_find_device("platform", "arm,statistical-profiling-extension",
					   device, sizeof(device));

	if (!described)
		hint("the firmware describes no SPE: the CPU lacks it, or the firmware or a hypervisor hides it");
	if (kernel_isolates_page_tables())
		hint("SPE cannot work under page-table isolation (KPTI): boot with kpti=off");
	else if (described && !sysfs_has("bus/platform/drivers/arm_spe_pmu"))
		hint("the CPU has SPE, but its driver (CONFIG_ARM_SPE_PMU) is not loaded: sudo modprobe arm_spe_pmu");
	else if (described)
		hint("the driver did not take %s; to see why: sudo dmesg | grep arm_spe", device);
}

static void memory_events(const char *pmu, uint64_t min_latency, char text[MEMORY_EVENTS_SIZE])
{
	bool physical = has_capability(CAPABILITY_PERFMON) || has_capability(CAPABILITY_SYS_ADMIN);

	snprintf(text, MEMORY_EVENTS_SIZE,
		 "%s/ts_enable=1,%sload_filter=1,store_filter=1,min_latency=%" PRIu64 "/", pmu,
		 physical ? "pa_enable=1," : "", min_latency ? min_latency : DEFAULT_LOAD_LATENCY);
}

static uint64_t least_period(const struct event *event)
{
	uint64_t period = LARGEST_MIN_INTERVAL;

	sysfs_number(&period, SYSFS_PMUS "/%s/caps/min_interval", event->pmu);
	return period;
}

static void set_defaults(const struct plan *plan, struct event *event)
{
	(void)plan;
	event->attr.sample_period = least_period(event);
	/*
	 * Our records carry a time, so perf needs a time in the packets too in order to find their
	 * thread and maps.
	 */
	event_set_term(event, "ts_enable", 1);
}

static enum status complete(struct plan *plan, struct event *event, const struct event_spec *spec)
{
	(void)plan;
	(void)spec;
	if (event->attr.flags & ATTR_EXCLUDE_IDLE)
		return misuse("%s: SPE cannot leave out idle time; drop the I modifier",
			      event->name);
	/* The driver accepts a shorter period, and raises it without a word. */
	if (!(event->attr.flags & ATTR_FREQ) && event->attr.sample_period < least_period(event))
		say("%s: this CPU samples at most every %" PRIu64
		    " operations, and not every %" PRIu64,
		    event->name, least_period(event), event->attr.sample_period);
	/* The kernel writes no samples. These tell perf what to make of the packets. */
	event->attr.sample_type |= PERF_SAMPLE_DATA_SRC;
	if (event_get_term(event, "pa_enable"))
		event->attr.sample_type |= PERF_SAMPLE_PHYS_ADDR;
	return STATUS_OK;
}

static bool explain(const struct event *event, enum open_step step, int error)
{
	if (step == STEP_OPEN && error == -EOPNOTSUPP) {
		say("%s: this CPU's SPE lacks one of the filters that the terms ask for",
		    event->name);
		hint("leave out the _filter and min_latency terms one by one to find it");
		return true;
	}
	if (step == STEP_OPEN && error == -EACCES &&
	    kernel_setting("perf_event_paranoid", 0) == 2 &&
	    (event_get_term(event, "pa_enable") || event_get_term(event, "pct_enable"))) {
		say("%s: pa_enable and pct_enable need the right to trace the kernel", event->name);
		hint("run as root, or: sudo sysctl kernel.perf_event_paranoid=1");
		return true;
	}
	return false;
}

/* The old layout, which every perf reads: the PMU's type, and a flag that perf leaves 0. */
static enum status describe(const struct plan *plan, const struct event *first,
			    struct description *description)
{
	const uint64_t words[] = { first->attr.type, 0 };

	(void)plan;
	describe_auxtrace_info(description, TRACE_ARM_SPE,
			       (struct span){ (const uint8_t *)words, sizeof(words) });
	return STATUS_OK;
}

static const struct aux_rules aux = {
	.trace_kind = TRACE_ARM_SPE,
	.default_bytes = 4 * MIB,
	.takes_period = true,
	.needs_switches = true,
	.omission =
		"the CPU drops samples that fall due while it still follows the one before; raise -c",
};

const struct pmu_row arm_spe_row = {
	.name = "arm_spe",
	.aux = &aux,
	.owns = owns,
	.explain_absence = explain_absence,
	.memory_events = memory_events,
	.set_defaults = set_defaults,
	.complete = complete,
	.explain = explain,
	.describe = describe,
};
