// SPDX-License-Identifier: MIT
#include "agent/node/pmu/tracer_cpu.h"

#include "agent/node/plan/pmu.h"
#include "platform/process/machine.h"

/* Noted while planning, since a running recorder may not ask for the kernel's version. */
static bool may_share;

static void find_node(const struct event *event, struct cpu_set *node)
{
	struct cpu_set covered;

	machine_online_cpus(node);
	if (!pmu_cpus(event->pmu, &covered))
		cpu_set_intersect(node, &covered);
}

/* Counts the node's tracers, recorded or not, so that two recorders agree on each one's place. */
static size_t count_tracers(const struct event *event, const struct cpu_set *node, size_t *place)
{
	char pmu[PMU_NAME_SIZE] = "";
	size_t count = 0;

	while (pmu_next(pmu)) {
		if (!strcmp(pmu, event->pmu))
			*place = count;
		count += event->row->owns(pmu) && pmu_meets_cpus(pmu, node);
	}
	return count;
}

static int nth_cpu(const struct cpu_set *cpus, size_t place)
{
	int cpu = cpu_set_next(cpus, -1);

	for (place %= cpu_set_count(cpus); place; place--)
		cpu = cpu_set_next(cpus, cpu);
	return cpu;
}

static enum status check_unshared(const struct plan *plan, const struct event *event, int cpu)
{
	for (const struct event *other = plan->events; other != event; other = other->next) {
		if (other->row != event->row || !cpu_set_has(&other->cpus, cpu) ||
		    !strcmp(other->pmu, event->pmu))
			continue;
		say("before Linux 6.12 each tracer needs a CPU of its own, but %s and %s would share CPU %d",
		    other->pmu, event->pmu, cpu);
		hint("bring more CPUs of their node online, or record one tracer at a time");
		return STATUS_FAILED;
	}
	return STATUS_OK;
}

enum status tracer_choose_cpu(const struct plan *plan, struct event *event)
{
	size_t place = 0, tracers, needed;
	struct cpu_set node;
	int cpu;

	may_share = kernel_at_least(6, 12);
	find_node(event, &node);
	if (!cpu_set_count(&node))
		return fail("%s: no CPU in its cpumask is online", event->pmu);
	tracers = count_tracers(event, &node, &place);
	needed = may_share ? 1 : MAX(tracers, 1);
	/*
	 * The CPU only takes the interrupts, so -C is followed where it leaves enough to choose
	 * from.
	 */
	cpu = nth_cpu(cpu_set_count(&event->cpus) >= needed ? &event->cpus : &node, place);
	event->cpus = (struct cpu_set){ 0 };
	cpu_set_add(&event->cpus, cpu);
	return may_share ? STATUS_OK : check_unshared(plan, event, cpu);
}

/* The highest, since the tracers of other recorders are on the lowest. */
int tracer_spare_cpu(const struct event *event, const struct cpu_set *taken)
{
	struct cpu_set node;
	int spare = -1;

	find_node(event, &node);
	for_each_cpu(cpu, &node)
		if (!cpu_set_has(taken, cpu))
			spare = cpu;
	return spare < 0 && may_share ? cpu_set_next(&node, -1) : spare;
}
