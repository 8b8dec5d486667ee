// SPDX-License-Identifier: MIT
#include "agent/node/pmu/function_probe.h"

#include <errno.h>

#include "agent/node/plan/lookup.h"
#include "platform/fs/sysfs.h"
#include "platform/process/machine.h"

#define CONFIG_RETURN PERF_BIT(0)
#define ARM_R0_TO_R11 0xfffu

/* Masks of perf's register numbers. Readers pair a return with its entry by the stack pointer. */
static const struct convention {
	const char *arch; /* How uname's machine starts. */
	uint64_t arguments, result, stack_and_code;
} conventions[] = {
	{ "x86_64", 0x3003c, 0x1, 0x180 },     /* di, si, dx, cx, r8, r9; ax; sp, ip */
	{ "aarch64", 0xff, 0x1, 0x180000000 }, /* x0 to x7; x0; sp, pc */
	{ "arm", 0xf, 0x1, 0xa000 },	       /* r0 to r3; r0; sp, pc */
};

/*
 * At a kretprobe, 32-bit ARM saves only r0 to r11 unless it has frame pointers. Its unwinder then
 * follows a stale stack pointer, and the kernel panics.
 */
static void keep_to_saved_registers(struct event *event)
{
	struct perf_attr *attr = &event->attr;

	if (attr->sample_type & PERF_SAMPLE_CALLCHAIN)
		say("%s is recorded without stacks, which would crash a 32-bit ARM kernel",
		    event->name);
	attr->sample_type &= ~(PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_STACK_USER);
	attr->sample_regs_intr &= ARM_R0_TO_R11;
}

static void add_registers(struct event *event, const struct probe_place *place)
{
	struct perf_attr *attr = &event->attr;
	uint64_t *mask = place->in_kernel ? &attr->sample_regs_intr : &attr->sample_regs_user;
	struct identity identity;

	machine_names(&identity);
	for (const struct convention *each = conventions;
	     each < conventions + ARRAY_SIZE(conventions); each++) {
		if (!starts_with(identity.arch, each->arch))
			continue;
		*mask |= each->stack_and_code | (place->at_return ? each->result : each->arguments);
		attr->sample_type |=
			place->in_kernel ? PERF_SAMPLE_REGS_INTR : PERF_SAMPLE_REGS_USER;
	}
	if (place->in_kernel && place->at_return && starts_with(identity.arch, "arm"))
		keep_to_saved_registers(event);
}

enum status function_probe_require(struct plan *plan, const struct pmu_row *row)
{
	plan->lacks_event = !sysfs_has(SYSFS_PMUS "/%s/type", row->name);
	return plan->lacks_event ? refuse_absent(row, row->name) : STATUS_OK;
}

enum status function_probe_add(struct plan *plan, const struct pmu_row *row,
			       const struct event_spec *spec, const struct probe_place *place)
{
	struct event *event = NULL;
	enum status status = event_add_on_pmu(plan, row, row->name, spec->text, &event);

	if (status)
		return status;
	event->probe_target = place->target ? strdup(place->target) : NULL;
	if (place->target && !event->probe_target)
		return fail("out of memory");
	event->attr.config = place->at_return ? CONFIG_RETURN : 0;
	event->attr.config2 = place->offset;
	event->fires_in_kernel = place->in_kernel;
	event->sifted = plan->settings->scope != SCOPE_CPUS && !plan->per_thread;
	status = event_configure(plan, event, spec);
	if (!status &&
	    event->attr.flags & (place->in_kernel ? ATTR_EXCLUDE_KERNEL : ATTR_EXCLUDE_USER))
		return misuse("%s is hit only in %s, which its modifiers leave out", spec->text,
			      place->in_kernel ? "the kernel" : "user space");
	event->levels_chosen = true;
	add_registers(event, place);
	return status;
}

enum status function_probe_complete(struct plan *plan, struct event *event,
				    const struct event_spec *spec)
{
	(void)plan;
	if (event_syntax_is_probe(spec->name))
		return STATUS_OK;
	return misuse("-e %s: name the function to probe, as in %s", spec->text,
		      event->row->example);
}

static enum status refuse_user(const char *name)
{
	say("%s: no permission to plant a probe, whatever kernel.perf_event_paranoid is", name);
	hint("run as root, outside any container or lockdown");
	return STATUS_FAILED;
}

/* The kernel checks the permission first, and only then finds that the probe has no place. */
enum status function_probe_check(const char *pmu)
{
	struct perf_attr attr = { .size = sizeof(attr), .flags = ATTR_DISABLED };
	uint64_t type = 0;
	int error;

	if (sysfs_moved() || sysfs_number(&type, SYSFS_PMUS "/%s/type", pmu))
		return STATUS_OK;
	attr.type = (uint32_t)type;
	error = perf_event_try(&attr, OWN_TASK, ANY_CPU);
	return error == -EACCES || error == -EPERM ? refuse_user(pmu) : STATUS_OK;
}

bool function_probe_explain(const struct event *event, enum open_step step, int error)
{
	if (step == STEP_FILTER) {
		say("%s: the kernel refused the filter \"%s\"", event->name, event->filter);
		hint("a probe's filter can test only common_pid, comm and cpu");
		return true;
	}
	return step == STEP_OPEN && (error == -EACCES || error == -EPERM) &&
	       refuse_user(event->name);
}
