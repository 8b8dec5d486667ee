// SPDX-License-Identifier: MIT
#include "agent/node/plan/sample_fields.h"

void sample_fields_apply(const struct sample_settings *settings, struct event *event)
{
	struct perf_attr *attr = &event->attr;

	if (settings->call_graph)
		attr->sample_type |= PERF_SAMPLE_CALLCHAIN;
	if (settings->call_graph == CALL_GRAPH_DWARF) {
		attr->sample_type |= PERF_SAMPLE_STACK_USER;
		attr->sample_stack_user = settings->stack_bytes;
		attr->flags |= ATTR_NO_USER_CHAIN;
	}
	if (settings->registers)
		attr->sample_type |= PERF_SAMPLE_REGS_USER;
	attr->sample_regs_user = settings->registers;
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
