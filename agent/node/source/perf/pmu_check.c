// SPDX-License-Identifier: MIT
#include "agent/node/source/perf/pmu_check.h"

#include <stdio.h>

#include "agent/node/plan/lookup.h"
#include "agent/node/plan/plan.h"
#include "agent/node/plan/probe.h"
#include "agent/node/source/perf/buffer_set.h"
#include "board.h"
#include "platform/fs/sysfs.h"
#include "platform/process/machine.h"

static enum status try_plan(struct plan *plan)
{
	struct buffer_set set;
	enum status status;

	plan_probe(plan);
	status = buffer_set_build(&set, plan);
	if (!status)
		status = buffer_set_open(&set, plan);
	for_each_buffer(buffer, &set)
		buffer_close(buffer);
	buffer_set_free(&set);
	return status;
}

/*
 * Opens the PMU's event on our own task, which takes the least privilege, and on one CPU, which
 * takes little memory.
 */
static enum status try_pmu(const char *pmu, const struct pmu_row *row)
{
	char text[PMU_NAME_SIZE + sizeof("//")];
	int own_task = OWN_TASK;
	struct plan_settings settings = {
		.requests = &(struct event_request){ .text = row->example ? row->example : text },
		.request_count = 1,
		.scope = SCOPE_COMMAND,
		.pids = &own_task,
		.pid_count = 1,
		.ring_bytes = BOARD_RING_BYTES,
	};
	struct cpu_set online, covered;
	enum status status;
	struct plan plan;

	snprintf(text, sizeof(text), "%s//", pmu);
	machine_online_cpus(&online);
	if (!pmu_cpus(pmu, &covered))
		cpu_set_intersect(&online, &covered);
	settings.cpus_given = cpu_set_count(&online);
	if (settings.cpus_given)
		cpu_set_add(&settings.cpus, cpu_set_next(&online, -1));
	status = plan_build(&plan, &settings);
	if (!status && !sysfs_moved())
		status = try_plan(&plan);
	plan_free(&plan);
	return status;
}

static const struct pmu_row *row_named(const char *name)
{
	for_each_row(row)
		if (!strcmp(row->name, name))
			return row;
	return NULL;
}

static const struct pmu_row *row_for(const char *pmu)
{
	const struct pmu_row *owner = pmu_row_of(pmu);

	if (!owner && source_counting() && source_counting()->row->owns(pmu))
		return source_counting()->row;
	return owner ? owner : row_named(pmu);
}

static void examine(const char *name, bool in_sysfs, pmu_check_visitor *visit, void *context)
{
	const struct pmu_row *row = row_for(name);
	struct pmu_check check = { .name = name, .row = row ? row->name : NULL };

	messages_divert(&check.said);
	if (!row) {
		check.verdict = VERDICT_NOT_BUILT_IN;
	} else if (!in_sysfs) {
		check.verdict = VERDICT_ABSENT;
		refuse_absent(row, name);
	} else if (source_counting() && row == source_counting()->row) {
		check.verdict = VERDICT_COUNTS;
	} else if (row->check ? row->check(name) : try_pmu(name, row)) {
		check.verdict = VERDICT_BLOCKED;
	}
	messages_divert(NULL);
	visit(&check, context);
}

static void examine_source(const struct source_row *row, pmu_check_visitor *visit, void *context)
{
	struct pmu_check check = { .name = row->name, .row = row->name };

	messages_divert(&check.said);
	if (row->check && !sysfs_moved() && row->check())
		check.verdict = VERDICT_BLOCKED;
	messages_divert(NULL);
	visit(&check, context);
}

static bool has_pmu(const struct pmu_row *row)
{
	char pmu[PMU_NAME_SIZE] = "";

	while (pmu_next(pmu))
		if (row_for(pmu) == row)
			return true;
	return false;
}

void pmu_check_all(pmu_check_visitor *visit, void *context)
{
	char pmu[PMU_NAME_SIZE] = "";

	while (pmu_next(pmu))
		if (row_for(pmu))
			examine(pmu, true, visit, context);
	for_each_row(row)
		if ((row->owns || row->example) && !has_pmu(row))
			examine(row->name, false, visit, context);
	for_each_source_row(row)
		if (row->name)
			examine_source(row, visit, context);
	while (pmu_next(pmu))
		if (!row_for(pmu))
			examine(pmu, true, visit, context);
}
