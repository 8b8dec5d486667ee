// SPDX-License-Identifier: MIT
#include "agent/desk/base/selection.h"

#include "proto/base/text.h"
#include "proto/perf/perf_abi.h"

#define CPU_LIST_SIZE 128

bool event_name_matches(const char *glob, const char *name)
{
	const char *colon = strchr(name, ':');

	return glob_matches(glob, name) || (colon && glob_matches(glob, colon + 1));
}

bool selection_has_event(const struct selection *selection, const char *name)
{
	if (!selection_has_events(selection))
		return false;
	for (size_t i = 0; i < selection->events.count; i++)
		if (event_name_matches(selection->events.items[i], name))
			return true;
	return !selection->events.count;
}

/* The kernel keeps only the start of a long name. */
static bool is_chosen(const struct chosen_task *task, const char *name, uint32_t pid, uint32_t tid)
{
	if (task->id != UNKNOWN_ID && (task->id == pid || task->id == tid))
		return true;
	return name &&
	       (!strncmp(task->word, name, TASK_NAME_SIZE - 1) || glob_matches(task->word, name));
}

bool selection_has_task(const struct selection *selection, const char *name, uint32_t pid,
			uint32_t tid)
{
	bool has_task = !selection->task_count;

	for (size_t i = 0; i < selection->task_count; i++)
		if (is_chosen(&selection->tasks[i], name, pid, tid))
			has_task = selection->matches->tasks[i] = true;
	return has_task;
}

bool selection_has_cpu(const struct selection *selection, uint32_t cpu)
{
	if (!selection->by_cpu)
		return true;
	if (cpu >= MAX_CPUS || !cpu_set_has(&selection->cpus, (int)cpu))
		return false;
	selection->matches->cpus = true;
	return true;
}

enum status selection_check_matches(const struct selection *selection)
{
	char cpus[CPU_LIST_SIZE];

	for (size_t i = 0; i < selection->task_count; i++)
		if (!selection->matches->tasks[i])
			return misuse(
				"--task: no sample of the capture is from \"%s\"; auxtap dump shows the task and the number of each",
				selection->tasks[i].word);
	if (selection->by_cpu && !selection->matches->cpus)
		return misuse(
			"--cpu: no sample of the capture is from CPU %s; auxtap dump shows the CPU of each",
			cpu_set_text(&selection->cpus, cpus, sizeof(cpus)));
	return STATUS_OK;
}

static bool touches(struct range range, const struct tlp *tlp)
{
	uint64_t address = tlp_address(tlp);

	return tlp_has_address(tlp) && address <= range.last &&
	       (address >= range.first || range.first - address < tlp_bytes(tlp));
}

bool selection_has_tlp(const struct selection *selection, const struct tlp *tlp, uint64_t entry,
		       uint64_t ticks)
{
	uint16_t id = tlp_requester(tlp);

	if (selection->by_requester && !(tlp->type && selection->requesters[id / 8] >> id % 8 & 1))
		return false;
	if (selection->by_type && !selection->codes[tlp->type ? tlp_code(tlp) : TLP_CODES - 1])
		return false;
	if (selection->tags.given && !(tlp->type && range_holds(selection->tags, tlp_tag(tlp))))
		return false;
	if (selection->address.given && !touches(selection->address, tlp))
		return false;
	return selection_has_tlps(selection) && range_holds(selection->entries, entry) &&
	       range_holds(selection->ticks, ticks);
}
