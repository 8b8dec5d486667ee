// SPDX-License-Identifier: MIT
#include "agent/node/plan/preset.h"

#include <stdlib.h>

#include "agent/base/board_rows.h"
#include "agent/node/device/device.h"
#include "agent/node/device/tracefs.h"
#include "agent/node/plan/lookup.h"
#include "agent/node/plan/pmu.h"
#include "board.h"

/* Low enough for stacks from every CPU of a server, and out of step with the kernel's tick. */
#define SAMPLES_PER_SECOND 997
#define NAMES_SIZE	   256

#define DECLARE(name) extern const struct preset_row name##_preset;
#define ADDRESS(name) &name##_preset,

BOARD_PRESETS(DECLARE)
static const struct preset_row *const rows[] = { BOARD_PRESETS(ADDRESS) NULL };

static enum status choose(uint32_t *chosen, const char *word, size_t length)
{
	for (size_t i = 0; rows[i]; i++) {
		if (strlen(rows[i]->name) == length && !strncmp(rows[i]->name, word, length)) {
			*chosen |= 1u << i;
			return STATUS_OK;
		}
	}
	say("--preset: got \"%.*s\", expected one of these, or several with commas:", (int)length,
	    word);
	for (size_t i = 0; rows[i]; i++)
		hint("%-7s %s", rows[i]->name, rows[i]->question);
	return STATUS_USAGE;
}

enum status presets_choose(uint32_t *chosen, const char *list)
{
	enum status status;

	do {
		size_t length;

		list += strspn(list, " ");
		length = strcspn(list, ",");
		status = choose(chosen, list, length);
		list += length;
	} while (!status && *list++);
	return status;
}

/* Runs a check that explains its own failure, and keeps the explanation back. */
static bool passes(enum status (*check)(void))
{
	struct transcript said = { 0 };
	enum status status;

	messages_divert(&said);
	status = check();
	messages_divert(NULL);
	return !status;
}

static bool has_tracepoint(const char *name)
{
	char *text = NULL;
	size_t bytes;
	bool present = passes(tracefs_require) && !tracepoint_load(name, "id", &text, &bytes);

	free(text);
	return present;
}

static bool is_available(const char *name)
{
	const struct source_row *source = source_row_named(name);

	if (source)
		return !source->check || passes(source->check);
	return strchr(name, ':') && has_tracepoint(name);
}

static struct event *find_tracepoint(const struct plan *plan, const char *name)
{
	for_each_event(event, plan)
		if (!strcmp(event->tracepoint, name))
			return event;
	return NULL;
}

/* An event that -e has named keeps its terms and its filter, and gains only the stacks. */
static enum status add_event(struct plan *plan, const struct preset_event *wanted)
{
	struct event **added = plan_end(plan), *event = find_tracepoint(plan, wanted->name);
	enum status status = event ? STATUS_OK : lookup_name(plan, wanted->name);

	if (*added) {
		event = *added;
		event->by_preset = true;
		event_take_every_hit(event);
		/* What holds up the tasks of -p happens in other tasks, and in interrupts. */
		event->cpu_wide = plan->settings->scope == SCOPE_TASKS && !plan->per_thread;
		/*
		 * The common buffers hang up when the traced tasks have ended, and would not if
		 * they held events of whole CPUs. So these get buffers of their own.
		 */
		event->buffer_owner = event->cpu_wide ? rows : NULL;
	}
	if (event && wanted->flags & PRESET_STACKS)
		event->attr.sample_type |= PERF_SAMPLE_CALLCHAIN;
	return status;
}

static bool samples_time(const struct event *event)
{
	const struct perf_attr *attr = &event->attr;

	/* The upper half of a hardware event's config may name its PMU. */
	if (attr->type == PERF_TYPE_HARDWARE)
		return (uint32_t)attr->config == PERF_COUNT_HW_CPU_CYCLES;
	return attr->type == PERF_TYPE_SOFTWARE && attr->config <= PERF_COUNT_SW_TASK_CLOCK;
}

static enum status add_samples(struct plan *plan)
{
	enum status status = STATUS_OK;
	bool named = false;

	for_each_event(event, plan)
		named |= samples_time(event);
	if (!named)
		status = lookup_default(plan);
	for_each_event(event, plan) {
		if (event->by_default || samples_time(event))
			event->attr.sample_type |= PERF_SAMPLE_CALLCHAIN;
		if (event->by_default && !event->period_chosen)
			event->attr.sample_period =
				MIN(event->attr.sample_period, SAMPLES_PER_SECOND);
	}
	return status;
}

static enum status add_tracers(struct plan *plan)
{
	enum status status = STATUS_OK;
	bool traced = false;

	for_each_event(event, plan)
		traced |= event->row->sees != NULL;
	if (traced || !plan->settings->devices)
		return STATUS_OK;
	for_each_row(row) {
		bool sees = false;

		for_each_device(device, plan->settings->devices)
			sees |= family_sees(row, device);
		if (sees && !status)
			status = lookup_name(plan, row->name);
		traced |= sees;
	}
	if (!traced)
		say("no tracer sees %s, so its traffic is not recorded",
		    plan->settings->devices->text);
	return status;
}

static bool can_answer(const struct preset_row *row)
{
	for (const struct preset_event *wanted = row->events; wanted->name; wanted++)
		if (wanted->flags & PRESET_ESSENTIAL && is_available(wanted->name))
			return true;
	return row->samples_cpus;
}

static void say_unanswerable(const struct preset_row *row)
{
	char essentials[NAMES_SIZE] = "";

	for (const struct preset_event *wanted = row->events; wanted->name; wanted++)
		if (wanted->flags & PRESET_ESSENTIAL)
			list_append(essentials, sizeof(essentials), wanted->name);
	say("--preset %s cannot be recorded: this kernel lacks %s, or hides that from this user",
	    row->name, essentials);
}

static enum status add_preset(struct plan *plan, const struct preset_row *row)
{
	char lacking[NAMES_SIZE] = "";
	enum status status = row->samples_cpus ? add_samples(plan) : STATUS_OK;

	for (const struct preset_event *wanted = row->events; wanted->name && !status; wanted++) {
		if (is_available(wanted->name))
			status = add_event(plan, wanted);
		else
			list_append(lacking, sizeof(lacking), wanted->name);
	}
	if (status)
		return status;
	if (lacking[0])
		say("--preset %s: recording without %s, which this kernel lacks or hides from this user",
		    row->name, lacking);
	plan->wants_symbols |= row->needs_symbols;
	return BOARD_HAS(BOARD_PRESETS, pcie) && row->takes_tracers ? add_tracers(plan) : STATUS_OK;
}

/*
 * This fails only if none of the presets can be recorded, so that one list suits different
 * machines.
 */
enum status plan_add_presets(struct plan *plan)
{
	enum status status = STATUS_OK;
	bool added = false;

	for (size_t i = 0; rows[i] && !status; i++) {
		if (!(plan->settings->presets & 1u << i))
			continue;
		if (can_answer(rows[i])) {
			status = add_preset(plan, rows[i]);
			added = true;
		} else {
			say_unanswerable(rows[i]);
		}
	}
	if (added || !plan->settings->presets)
		return status;
	if (!tracefs_require())
		hint("a driver's tracepoints appear when its module is loaded; to search: auxtap list WORD");
	return STATUS_FAILED;
}
