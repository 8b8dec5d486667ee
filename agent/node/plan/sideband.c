// SPDX-License-Identifier: MIT
#include "agent/node/plan/sideband.h"

#include "agent/node/plan/pmu.h"
#include "platform/process/machine.h"

static bool holds_user_addresses(const struct event *event)
{
	const uint64_t plain = COMMON_SAMPLE_TYPE | PERF_SAMPLE_RAW | PERF_SAMPLE_PERIOD;

	return event_shows_tasks(event) &&
	       (!event->fires_in_kernel || event->attr.sample_type & ~plain);
}

static enum status add_dummy(struct plan *plan, const char *name, struct event **added)
{
	/* A board need not carry the row of the software events. */
	static const struct pmu_row row = { .name = "software" };
	enum status status = event_add(plan, &row, row.name, PERF_TYPE_SOFTWARE, name, added);

	if (!status)
		(*added)->attr.config = PERF_COUNT_SW_DUMMY;
	return status;
}

/*
 * Sifted events share their buffers with one event that does follow the traced tasks, and that
 * tells when one of those is on the CPU. See source/perf/task_sieve.h.
 */
static enum status add_task_marker(struct plan *plan)
{
	struct event *marker = NULL;

	for_each_event(event, plan) {
		if (!event->sifted)
			continue;
		if (!marker && add_dummy(plan, "probed-tasks", &marker))
			return STATUS_FAILED;
		marker->attr.flags |= ATTR_CONTEXT_SWITCH | ATTR_COMM | ATTR_EXCLUDE_KERNEL;
		marker->levels_chosen = marker->fires_in_kernel = true;
		event->buffer_owner = marker->buffer_owner = marker;
	}
	return STATUS_OK;
}

enum status plan_add_sideband(struct plan *plan)
{
	const struct sample_settings *samples = &plan->settings->samples;
	uint64_t asked = (samples->switches ? ATTR_CONTEXT_SWITCH : 0) |
			 (samples->namespaces ? ATTR_NAMESPACES : 0);
	enum status status;
	bool needed = asked;

	for_each_event(event, plan)
		needed |= event_shows_tasks(event);
	if (!needed)
		return STATUS_OK;
	status = add_task_marker(plan);
	if (!status)
		status = add_dummy(plan, "dummy:u", &plan->sideband);
	if (status)
		return status;
	/* A task may exec or map its code on any CPU, and only then move to one within -C. */
	machine_online_cpus(&plan->sideband->cpus);
	/*
	 * The kernel sends task records whatever an event excludes, and with these flags it needs
	 * no privilege.
	 */
	plan->sideband->attr.flags |= ATTR_EXCLUDE_KERNEL | ATTR_EXCLUDE_HV | ATTR_COMM |
				      ATTR_COMM_EXEC | ATTR_TASK | asked;
	/*
	 * Maps are recorded only if some sample needs them, since with -a they would be most of a
	 * short capture.
	 */
	for_each_event(event, plan)
		if (event != plan->sideband && holds_user_addresses(event))
			plan->sideband->attr.flags |= ATTR_MMAP | ATTR_MMAP2 | ATTR_BUILD_ID;
	plan->sideband->attr.flags |= wants_data_maps(plan) ? ATTR_MMAP_DATA : 0;
	plan->sideband->levels_chosen = true;
	/*
	 * A flight recorder keeps the sideband's records apart, and repeats those of the tasks that
	 * have samples. They stay in the ring if the user asked for them, or if a tracer follows
	 * tasks, since its trace does not show which tasks matter.
	 */
	plan->names_apart = plan->settings->flight && !asked;
	for_each_event(event, plan)
		plan->names_apart &= !event->row->aux || event->cpu_wide;
	plan->sideband->buffer_owner = plan->names_apart ? plan->sideband : NULL;
	return STATUS_OK;
}
