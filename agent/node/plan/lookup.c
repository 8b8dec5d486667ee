// SPDX-License-Identifier: MIT
#include "agent/node/plan/lookup.h"

#include <stdio.h>

#include "agent/base/board_rows.h"
#include "agent/node/device/device.h"
#include "agent/node/plan/pmu.h"
#include "board.h"
#include "platform/fs/sysfs.h"
#include "proto/codec/trace_kind.h"

enum status refuse_event_syntax(const char *option, const char *text,
				const struct event_syntax *syntax)
{
	if (!*syntax->at)
		return misuse("%s %s: %s, at the end", option, text, syntax->problem);
	return misuse("%s %s: %s, at \"%s\"", option, text, syntax->problem, syntax->at);
}

enum status refuse_absent(const struct pmu_row *row, const char *name)
{
	char pmu[PMU_NAME_SIZE] = "", present[256] = "";

	while (pmu_next(pmu))
		if (row->owns && row->owns(pmu))
			list_append(present, sizeof(present), pmu);
	say("this machine has no %s PMU", name);
	if (present[0])
		hint("it has %s", present);
	else if (row->explain_absence)
		row->explain_absence();
	return present[0] ? STATUS_USAGE : STATUS_FAILED;
}

static bool traces_devices(const struct pmu_row *row)
{
	return BOARD_HAS_SERVER_PMUS && row->sees;
}

/* Whether a PMU of a family is wanted: with --device, only a tracer that sees one is. */
static bool is_wanted(const struct pmu_row *row, const char *pmu, const struct device *devices)
{
	if (!traces_devices(row) || !devices)
		return true;
	for_each_device(device, devices)
		if (row->sees(pmu, device))
			return true;
	return false;
}

bool family_sees(const struct pmu_row *row, const struct device *device)
{
	char pmu[PMU_NAME_SIZE] = "";

	while (traces_devices(row) && pmu_next(pmu))
		if (row->owns(pmu) && row->sees(pmu, device))
			return true;
	return false;
}

static void say_unseen(const struct pmu_row *row, const struct device *device)
{
	say("no %s tracer sees %s, which is at %s", row->name, device->text, device->devpath);
	hint("a tracer sees what is below its own root ports; to choose by hand: -e PMU/filter=N/");
}

static enum status add_family(struct plan *plan, const struct pmu_row *row,
			      const struct event_spec *spec)
{
	const char *rest = spec->text + strlen(spec->name);
	char pmu[PMU_NAME_SIZE] = "", name[PMU_NAME_SIZE + EVENT_TEXT_SIZE];
	enum status status = STATUS_OK;
	size_t before = plan->count;
	bool present = false;

	while (!status && pmu_next(pmu)) {
		if (!row->owns(pmu))
			continue;
		present = true;
		if (!is_wanted(row, pmu, plan->settings->devices))
			continue;
		snprintf(name, sizeof(name), "%s%s", pmu, rest);
		status = event_add_from_sysfs(plan, row, pmu, name, spec);
	}
	plan->lacks_event = !present;
	if (!present)
		return refuse_absent(row, row->name);
	for_each_device(device, plan->settings->devices)
		if (traces_devices(row) && !family_sees(row, device))
			say_unseen(row, device);
	return !status && plan->count == before ? STATUS_FAILED : status;
}

static enum status refuse_unknown(const struct event_spec *spec, bool in_sysfs)
{
	struct nearest nearest = { .word = spec->name };
	char pmu[PMU_NAME_SIZE] = "";
	bool is_tracer = false;

	for (uint32_t kind = TRACE_NONE + 1; kind < TRACE_KINDS; kind++)
		is_tracer |= starts_with(spec->name, trace_kind(kind)->name);
	if ((in_sysfs || is_tracer || event_syntax_is_probe(spec->name)) &&
	    !pmu_row_of(spec->name)) {
		say("the PMU %s is not built into this auxtap for %s", spec->name, BOARD_NAME);
		hint("to see the ones that are: auxtap list");
		return STATUS_FAILED;
	}
	while (pmu_next(pmu))
		if (pmu_row_of(pmu) || (source_counting() && source_counting()->row->owns(pmu)))
			nearest_offer(&nearest, pmu);
	for_each_row(row) {
		if (row->aux)
			nearest_offer(&nearest, row->name);
		if (row->offer_names)
			row->offer_names(&nearest);
	}
	for_each_source_row(row)
		if (row->name)
			nearest_offer(&nearest, row->name);
	say("there is no event or PMU \"%s\"", spec->name);
	hint_nearest(nearest.best);
	if (!nearest.best[0])
		hint("to search the events of this machine: auxtap list WORD");
	return STATUS_USAGE;
}

static enum status add_source(struct plan *plan, const struct source_row *row,
			      const struct event_spec *spec)
{
	const struct plan_settings *settings = plan->settings;
	bool has_filter = false;

	for (size_t i = 0; i < settings->request_count; i++)
		has_filter |= settings->requests[i].filter &&
			      !strcmp(settings->requests[i].text, row->name);
	if (spec->term_count || spec->modifiers[0] || has_filter)
		return misuse("%s records all of %s: leave out its terms, modifiers and --filter",
			      spec->text, row->about);
	source_choose(&plan->sources, row);
	return STATUS_OK;
}

/* A PMU that only counts can still be read at each sample of its group's leader. */
static enum status add_counted(struct plan *plan, const struct event_spec *spec, bool in_sysfs)
{
	if (in_sysfs && spec->follows && strchr(spec->modifiers, 'S'))
		return event_add_from_sysfs(plan, source_counting()->row, spec->name, spec->text,
					    spec);
	say("%s only counts, and takes no samples", spec->name);
	hint("to record its counts: --counter %s", spec->text);
	return STATUS_USAGE;
}

enum status lookup_event(struct plan *plan, const struct event_spec *spec)
{
	bool in_sysfs = sysfs_has(SYSFS_PMUS "/%s/type", spec->name);
	const struct pmu_row *owner = pmu_row_of(spec->name);
	const struct source_row *source = source_row_named(spec->name);
	enum status status = STATUS_OK;

	if (source)
		return add_source(plan, source, spec);
	if (owner && in_sysfs)
		return event_add_from_sysfs(plan, owner, spec->name, spec->text, spec);
	plan->lacks_event = owner;
	if (owner)
		return refuse_absent(owner, spec->name);
	for_each_row(row) {
		if (BOARD_HAS_TRACERS && row->aux && !strcmp(spec->name, row->name))
			return add_family(plan, row, spec);
		if (row->add_named && row->add_named(plan, spec, &status))
			return status;
	}
	if (source_counting() && source_counting()->has_pmu(spec->name))
		return add_counted(plan, spec, in_sysfs);
	plan->lacks_event = true;
	return refuse_unknown(spec, in_sysfs);
}

enum status lookup_name(struct plan *plan, const char *name)
{
	struct event_spec spec = { 0 };

	text_copy(spec.text, sizeof(spec.text), name);
	text_copy(spec.name, sizeof(spec.name), name);
	return lookup_event(plan, &spec);
}

enum status lookup_default(struct plan *plan)
{
	struct event **added = plan_end(plan);

	for_each_row(row) {
		const char *name = row->default_event ? row->default_event() : NULL;
		enum status status;

		if (!name)
			continue;
		status = lookup_name(plan, name);
		for (struct event *event = *added; event; event = event->next)
			event->by_default = true;
		return status;
	}
	return misuse("name an event with -e; auxtap list shows what this machine has");
}
