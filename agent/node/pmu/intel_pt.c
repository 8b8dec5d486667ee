// SPDX-License-Identifier: MIT
/* Intel Processor Trace. */
#include <errno.h>
#include <inttypes.h>

#include "agent/node/plan/pmu.h"
#include "agent/node/plan/terms.h"
#include "agent/node/pmu/address_filter.h"
#include "platform/fs/sysfs.h"
#include "platform/process/machine.h"
#include "proto/codec/trace_kind.h"
#include "proto/perf/perf_record.h"

#define PMU		    "intel_pt"
#define PREFERRED_PERIOD    3
#define KVM_MODE_HOST_GUEST 1
#define INFO_WORDS	    17

/* How perf is to tell which thread a CPU's trace belongs to. */
enum {
	SWITCHES_NONE = 0,
	SWITCHES_OF_TASKS = 2,
	SWITCHES_OF_CPUS = 3
};

static bool owns(const char *pmu)
{
	return !strcmp(pmu, PMU);
}

static void explain_absence(void)
{
	hint("it needs an Intel CPU from Broadwell on, and most hypervisors hide it");
}

/* They are hexadecimal, with no prefix. One that is absent is 0. */
static uint64_t capability(const char *name)
{
	char text[32];
	const char *digits = text;
	uint64_t value = 0;

	if (!sysfs_text(text, sizeof(text), SYSFS_PMUS "/" PMU "/caps/%s", name))
		take_number(&digits, 16, &value);
	return value;
}

/* The highest period on offer up to the preferred one, or else the lowest. */
static uint64_t usual_period(const char *offers)
{
	uint64_t offered = capability(offers);

	for (uint64_t period = PREFERRED_PERIOD + 1; period--;)
		if (offered & PERF_BIT(period))
			return period;
	return offered ? (uint64_t)__builtin_ctzll(offered) : 0;
}

static void set_defaults(const struct plan *plan, struct event *event)
{
	uint64_t kvm_mode = 0;

	(void)plan;
	/* As in perf: the trace goes on into guests, unless KVM hands the tracer over to them. */
	sysfs_number(&kvm_mode, "module/kvm_intel/parameters/pt_mode");
	if (kvm_mode != KVM_MODE_HOST_GUEST)
		event->attr.flags &= ~ATTR_EXCLUDE_GUEST;
	event_set_term(event, "tsc", 1);
	if (!event_set_term(event, "pt", 1))
		event_set_term(event, "branch", 1);
	if (capability("mtc")) {
		event_set_term(event, "mtc", 1);
		event_set_term(event, "mtc_period", usual_period("mtc_periods"));
	}
	if (capability("psb_cyc"))
		event_set_term(event, "psb_period", usual_period("psb_periods"));
}

static enum status complete(struct plan *plan, struct event *event, const struct event_spec *spec)
{
	/*
	 * offers names a capability, if there is one, that has a bit for each value that the CPU
	 * accepts.
	 */
	static const struct {
		const char *term, *needs, *offers;
	} features[] = {
		{ "cyc", "psb_cyc", NULL },
		{ "cyc_thresh", "psb_cyc", "cycle_thresholds" },
		{ "psb_period", "psb_cyc", "psb_periods" },
		{ "mtc", "mtc", NULL },
		{ "mtc_period", "mtc", "mtc_periods" },
		{ "ptw", "ptwrite", NULL },
		{ "fup_on_ptw", "ptwrite", NULL },
		{ "pwr_evt", "power_event_trace", NULL },
		{ "event", "event_trace", NULL },
		{ "notnt", "tnt_disable", NULL },
	};

	(void)plan;
	(void)spec;
	for (size_t i = 0; i < ARRAY_SIZE(features); i++) {
		const char *term = features[i].term, *offers = features[i].offers;
		uint64_t value = event_get_term(event, term);

		if (value && !capability(features[i].needs))
			return misuse("%s: this CPU lacks caps/%s; leave out %s", event->name,
				      features[i].needs, term);
		if (value && offers && !(capability(offers) & PERF_BIT(value % 64)))
			return misuse("%s: this CPU does not offer %s=%" PRIu64
				      "; caps/%s is %#" PRIx64
				      ", a bit for each value that it does",
				      event->name, term, value, offers, capability(offers));
	}
	if (event_get_term(event, "branch") && !event_get_term(event, "pt"))
		return misuse("%s: branch needs pt; leave out pt=0", event->name);
	return STATUS_OK;
}

static bool explain(const struct event *event, enum open_step step, int error)
{
	if (step != STEP_FILTER || error != -EOPNOTSUPP)
		return false;
	say("%s: the driver cannot apply the filter \"%s\"", event->name, event->filter);
	hint("PT has only filter and tracestop, each with a range");
	return true;
}

static uint64_t mask_of(const char *term)
{
	struct pmu_field field;

	return pmu_term_field(PMU, term, &field) ? 0 : field.mask;
}

static uint64_t switches(const struct plan *plan, const struct event *event)
{
	if (plan->per_thread || !event_get_term(event, "tsc"))
		return SWITCHES_NONE;
	return plan->settings->scope == SCOPE_CPUS ? SWITCHES_OF_CPUS : SWITCHES_OF_TASKS;
}

static enum status describe(const struct plan *plan, const struct event *first,
			    struct description *description)
{
	uint8_t storage[(INFO_WORDS + 2) * sizeof(uint64_t) + ADDRESS_FILTER_SIZE];
	struct packer info = packer_over(storage, sizeof(storage));
	const struct time_conversion *time = &plan->time_conversion;
	struct crystal_ratio crystal = machine_crystal_ratio();
	uint64_t max_nonturbo_ratio = 0;

	sysfs_number(&max_nonturbo_ratio, SYSFS_PMUS "/" PMU "/max_nonturbo_ratio");
	const uint64_t words[INFO_WORDS] = {
		first->attr.type,
		time->shift,
		time->mult,
		time->zero,
		time->has_zero && time->mult,
		mask_of("tsc"),
		mask_of("noretcomp"),
		switches(plan, first),
		false, /* A snapshot. */
		!plan->per_thread,
		mask_of("mtc"),
		mask_of("mtc_period"),
		crystal.numerator,
		crystal.denominator,
		mask_of("cyc"),
		max_nonturbo_ratio,
		first->filter ? strlen(first->filter) : 0,
	};

	put_bytes(&info, words, sizeof(words));
	if (first->filter)
		perf_put_string(&info, first->filter);
	put_u64(&info, capability("event_trace"));
	describe_auxtrace_info(description, TRACE_INTEL_PT, packer_span(&info));
	return STATUS_OK;
}

static const struct aux_rules aux = {
	.trace_kind = TRACE_INTEL_PT,
	.default_bytes = 4 * MIB,
	.wakes_per_area = 4,
	.needs_switches = true,
	.omission =
		"this CPU cannot trace while KVM has VMX turned on; stop the virtual machines, or boot with kvm.enable_virt_at_load=0",
	.resolve_filter = address_filter_resolve,
};

const struct pmu_row intel_pt_row = {
	.name = PMU,
	.aux = &aux,
	.owns = owns,
	.explain_absence = explain_absence,
	.set_defaults = set_defaults,
	.complete = complete,
	.explain = explain,
	.describe = describe,
};
