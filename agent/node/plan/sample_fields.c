// SPDX-License-Identifier: MIT
#include "agent/node/plan/sample_fields.h"

#include "agent/base/board_rows.h"
#include "agent/node/plan/call_graph.h"
#include "agent/node/plan/pmu.h"

#define LBR_CALL_STACK                                                                           \
	(PERF_SAMPLE_BRANCH_USER | PERF_SAMPLE_BRANCH_CALL_STACK | PERF_SAMPLE_BRANCH_NO_FLAGS | \
	 PERF_SAMPLE_BRANCH_NO_CYCLES | PERF_SAMPLE_BRANCH_HW_INDEX)

static void add_stacks(const struct sample_settings *settings, struct perf_attr *attr)
{
	attr->sample_type |= PERF_SAMPLE_CALLCHAIN;
	attr->sample_max_stack = settings->max_frames;
	if (settings->call_graph != CALL_GRAPH_DWARF)
		return;
	attr->sample_type |= PERF_SAMPLE_STACK_USER;
	attr->sample_stack_user = settings->stack_bytes;
	attr->sample_regs_user |= settings->unwinding_registers;
	attr->flags |= ATTR_NO_USER_CHAIN;
}

enum status sample_fields_apply(struct plan *plan, struct event *event,
				const struct event_spec *spec)
{
	struct sample_settings settings = plan->settings->samples;
	enum status status = call_graph_apply_terms(&settings, spec);
	bool by_lbr = BOARD_HAS_CONTENT_OPTIONS && settings.call_graph == CALL_GRAPH_LBR;
	struct perf_attr *attr = &event->attr;

	if (status)
		return status;
	if (by_lbr && settings.branches)
		return misuse(
			"-b and -j need the branch records that lbr takes for stacks; give one of them");
	attr->sample_regs_user = settings.registers;
	attr->sample_regs_intr = settings.interrupt_registers;
	if (settings.call_graph)
		add_stacks(&settings, attr);
	if (event->row->has_branches)
		attr->branch_sample_type = by_lbr ? LBR_CALL_STACK : settings.branches;
	attr->sample_type |= (attr->sample_regs_user ? PERF_SAMPLE_REGS_USER : 0) |
			     (attr->sample_regs_intr ? PERF_SAMPLE_REGS_INTR : 0) |
			     (attr->branch_sample_type ? PERF_SAMPLE_BRANCH_STACK : 0) |
			     (settings.physical_addresses ? PERF_SAMPLE_PHYS_ADDR : 0);
	plan->stack_bytes = MAX(plan->stack_bytes, attr->sample_stack_user);
	plan->wants_branches |= by_lbr || settings.branches;
	return STATUS_OK;
}

void attr_use_clock(struct perf_attr *attr, const struct sample_settings *settings)
{
	attr->clockid = settings->clock_id;
	attr->flags |= settings->clock_id ? ATTR_USE_CLOCKID : 0;
}

enum status sample_fields_check(const struct plan *plan)
{
	const struct plan_settings *settings = plan->settings;
	bool has_branches = false;

	for_each_event(event, plan) {
		has_branches |= event->attr.branch_sample_type != 0;
		if (BOARD_HAS_CONTENT_OPTIONS && settings->samples.clock_id && event->row->aux &&
		    !event->cpu_wide)
			return misuse("%s is timed by the kernel's own clock; leave out -k",
				      event->name);
	}
	if (BOARD_HAS_CONTENT_OPTIONS && plan->wants_branches && !has_branches) {
		say("branch records come only with an event of the CPU's own PMU, such as cycles");
		hint("without one, leave out -b and -j, and take stacks with --call-graph fp or dwarf");
		return STATUS_FAILED;
	}
	if (settings->buffer_bytes && settings->buffer_bytes < 2 * (uint64_t)plan->stack_bytes)
		return misuse(
			"--buffer-size: %s is too small for stacks of %s; give at least twice that",
			size_text(settings->buffer_bytes).text, size_text(plan->stack_bytes).text);
	return STATUS_OK;
}

static int try_registers(const struct event *event, uint64_t registers)
{
	struct perf_attr attr = event->attr;

	attr.flags |= ATTR_DISABLED;
	attr.sample_regs_user = registers;
	return perf_event_try(&attr, OWN_TASK, cpu_set_next(&event->cpus, -1));
}

static enum status refuse_vg(const struct event *event, int error)
{
	say("--user-regs: the kernel does not give vg with %s: %s", event->name, error_text(error));
	hint("only a core PMU's events have it, since Linux 6.1: use -e cycles, or leave vg out");
	return STATUS_FAILED;
}

enum status sample_fields_probe(struct plan *plan)
{
	uint64_t vg = plan->settings->samples.vg;

	for_each_event(event, plan) {
		uint64_t *registers = &event->attr.sample_regs_user;
		int error;

		if (!vg || !*registers)
			continue;
		error = try_registers(event, *registers | vg);
		if (!error)
			*registers |= vg;
		/* An event that fails with another register too is explained when it is opened. */
		else if (*registers & vg && !try_registers(event, PERF_BIT(0)))
			return refuse_vg(event, error);
	}
	return STATUS_OK;
}
