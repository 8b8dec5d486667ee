// SPDX-License-Identifier: MIT
#include "agent/node/session/worker_choice.h"

#include "agent/node/plan/pmu.h"
#include "platform/fs/sysfs.h"
#include "platform/process/affinity.h"
#include "proto/codec/trace_kind.h"

static bool has_tracer(const struct plan *plan, const struct cpu_set *cpus)
{
	for_each_event(event, plan) {
		struct cpu_set both = *cpus;

		cpu_set_intersect(&both, &event->cpus);
		if (event->aux_bytes && cpu_set_count(&both))
			return true;
	}
	return false;
}

/*
 * An AUX area lies on the NUMA node of its event's CPU. If this process may run on none of those
 * nodes, or the kernel lists no nodes, the CPUs stay as they are.
 */
static void keep_to_tracers_nodes(struct cpu_set *cpus, const struct plan *plan)
{
	struct cpu_set nodes, near = { 0 }, members;

	if (sysfs_cpus(&nodes, "devices/system/node/online"))
		return;
	for_each_cpu(node, &nodes)
		if (!sysfs_cpus(&members, "devices/system/node/node%d/cpulist", node) &&
		    has_tracer(plan, &members))
			for_each_cpu(cpu, &members)
				cpu_set_add(&near, cpu);
	cpu_set_intersect(&near, cpus);
	if (cpu_set_count(&near))
		*cpus = near;
}

static size_t wanted_by_tracers(const struct plan *plan)
{
	size_t most = 0;

	for_each_event(event, plan)
		if (event->aux_bytes)
			most = MAX(most, trace_kind(event->row->aux->trace_kind)->workers);
	return most;
}

/*
 * Half of the CPUs are left to what is being traced. Whoever asks for a small ring is short of
 * memory, so the workers take no more than it does.
 */
static void choose_count(struct worker_settings *settings, size_t wanted, size_t ring_bytes)
{
	settings->count = MIN(wanted, cpu_set_count(&settings->cpus) / 2);
	if (settings->count > BOARD_MAX_WORKERS)
		settings->count = BOARD_MAX_WORKERS;
	while (workers_memory_bytes(settings) > ring_bytes)
		settings->count--;
	/* One worker is no faster than the capture thread. */
	if (settings->count == 1)
		settings->count = 0;
}

void workers_choose(struct worker_settings *settings, const struct session *session,
		    const struct plan *plan)
{
	size_t wanted = plan ? wanted_by_tracers(plan) : session->sources.wanted_workers;
	bool by_default = session->workers == WORKERS_BY_DEFAULT;

	*settings = (struct worker_settings){
		.count = by_default ? wanted : (size_t)session->workers,
		.piece_bytes = recorder_piece_bytes(session->ring_bytes),
		.holds_data = !plan,
	};
	if (!settings->count)
		return;
	affinity_get(&settings->cpus);
	if (plan)
		keep_to_tracers_nodes(&settings->cpus, plan);
	if (by_default)
		choose_count(settings, wanted, session->ring_bytes);
}
