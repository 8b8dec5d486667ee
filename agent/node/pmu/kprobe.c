// SPDX-License-Identifier: MIT
/* kprobe:FUNCTION[+OFFSET], kprobe:ADDRESS and kretprobe:FUNCTION. */
#include <errno.h>

#include "agent/node/pmu/function_probe.h"
#include "agent/node/pmu/kernel_symbol.h"

#define PMU "kprobe"

extern const struct pmu_row kprobe_row;

static bool owns(const char *pmu)
{
	return !strcmp(pmu, PMU);
}

static void explain_absence(void)
{
	hint("it takes Linux 4.17, built with CONFIG_KPROBES=y and CONFIG_KPROBE_EVENTS=y");
}

static enum status add(struct plan *plan, const struct event_spec *spec, bool at_return)
{
	struct probe_place place = { .at_return = at_return, .in_kernel = true };
	char function[EVENT_TEXT_SIZE];
	enum status status;
	uint64_t address;

	text_copy(function, sizeof(function), strchr(spec->name, ':') + 1);
	if (!symbol_cut_offset(function, &place.offset) || (at_return && place.offset))
		return misuse("got \"%s\", expected kprobe:FUNCTION[+OFFSET] or kretprobe:FUNCTION",
			      spec->text);
	status = function_probe_require(plan, &kprobe_row);
	if (status)
		return status;
	if (parse_number(function, &address)) {
		/* Before Linux 6.6, the kernel would silently take the first of several. */
		status = kernel_symbol_find(plan, function, true, &address);
		place.target = function;
	} else {
		place.offset += address;
	}
	return status ? status : function_probe_add(plan, &kprobe_row, spec, &place);
}

static bool add_named(struct plan *plan, const struct event_spec *spec, enum status *status)
{
	bool at_return = starts_with(spec->name, "kretprobe:");

	if (!at_return && !starts_with(spec->name, "kprobe:"))
		return false;
	*status = add(plan, spec, at_return);
	return true;
}

static void offer_names(struct nearest *nearest)
{
	nearest_offer(nearest, "kprobe:FUNCTION");
	nearest_offer(nearest, "kretprobe:FUNCTION");
}

static bool explain(const struct event *event, enum open_step step, int error)
{
	if (step != STEP_OPEN || (error != -EINVAL && error != -EILSEQ && error != -ENOENT))
		return function_probe_explain(event, step, error);
	say("%s: the kernel allows no probe there", event->name);
	hint("the place must start an instruction, outside notrace and __init code and /sys/kernel/debug/kprobes/blacklist; try a caller");
	return true;
}

const struct pmu_row kprobe_row = {
	.name = PMU,
	.example = "kprobe:vfs_read",
	.check = function_probe_check,
	.owns = owns,
	.explain_absence = explain_absence,
	.add_named = add_named,
	.offer_names = offer_names,
	.complete = function_probe_complete,
	.explain = explain,
};
