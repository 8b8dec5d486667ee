// SPDX-License-Identifier: MIT
/*
 * The CPU's own counters. A hybrid or big.LITTLE machine has a PMU for each type of core, and
 * each has its own events, formats and precision: nothing read from one is used for another.
 */
#include "agent/node/pmu/core.h"

#include <inttypes.h>
#include <stdio.h>

#include "agent/base/board_rows.h"
#include "agent/node/plan/alias.h"
#include "agent/node/plan/terms.h"
#include "platform/fs/sysfs.h"
#include "proto/perf/generic_events.h"

#define LIST_SIZE 128

static bool owns(const char *pmu)
{
	return !strcmp(pmu, "cpu") || sysfs_has(SYSFS_PMUS "/%s/cpus", pmu);
}

/* Counts the core PMUs that have an alias, or all for NULL, and names them in list. */
static size_t find_pmus(const char *alias, char list[LIST_SIZE])
{
	char pmu[PMU_NAME_SIZE] = "";
	size_t count = 0;

	list[0] = '\0';
	while (pmu_next(pmu)) {
		if (owns(pmu) && (!alias || pmu_has_alias(pmu, alias))) {
			list_append(list, LIST_SIZE, pmu);
			count++;
		}
	}
	return count;
}

static size_t count_pmus(const char *alias)
{
	char list[LIST_SIZE];

	return find_pmus(alias, list);
}

static bool core_present(void)
{
	return count_pmus(NULL);
}

static const char *default_event(void)
{
	return core_present() ? "cycles" : NULL;
}

static void explain_absence(void)
{
	hint("a virtual machine has one only if its host passes it on (QEMU: -cpu host,pmu=on)");
	hint("a board needs a pmu node in its device tree, and CONFIG_HW_PERF_EVENTS=y");
	hint("-e cpu-clock samples by a timer, and needs no PMU");
}

void core_say_lacking(const char *pmu, const char *name)
{
	struct cpu_set cpus = { 0 };
	char list[LIST_SIZE];

	pmu_cpus(pmu, &cpus);
	say("%s has no event %s, so it is not recorded on CPUs %s", pmu, name,
	    cpu_set_text(&cpus, list, sizeof(list)));
}

static void set_generic(struct event *event, const struct generic_event *generic)
{
	bool hybrid = count_pmus(NULL) > 1;

	event->attr.type = generic->type;
	event->attr.config = generic->config;
	if (hybrid && generic->type == PERF_TYPE_RAW)
		event->attr.type = event->pmu_type;
	else if (hybrid)
		event->attr.config |= (uint64_t)event->pmu_type << EXTENDED_TYPE_SHIFT;
}

/* As perf shows it: "cycles:u" where there is one PMU, and else "cpu_core/cycles/u". */
static void name_on_pmu(char name[EVENT_TEXT_SIZE], const char *pmu, const struct event_spec *spec)
{
	const char *rest = spec->text + strlen(spec->name);
	const char *joint = spec->term_count ? "," : *rest == '/' ? "" : "/";

	if (count_pmus(NULL) == 1 || snprintf(name, EVENT_TEXT_SIZE, "%s/%s%s%s", pmu, spec->name,
					      joint, rest + !!*rest) >= EVENT_TEXT_SIZE)
		text_copy(name, EVENT_TEXT_SIZE, spec->text);
}

/* generic is NULL for an alias. */
static enum status add_on_pmu(struct plan *plan, const char *pmu, const struct event_spec *spec,
			      const struct generic_event *generic)
{
	char name[EVENT_TEXT_SIZE];
	struct event *event = NULL;
	enum status status;

	name_on_pmu(name, pmu, spec);
	status = event_add_on_pmu(plan, &core_row, pmu, name, &event);
	if (status)
		return status;
	if (generic)
		set_generic(event, generic);
	else
		status = event_apply_alias(event, spec->name);
	return status ? status : event_configure(plan, event, spec);
}

static enum status add_on_each_pmu(struct plan *plan, const struct event_spec *spec,
				   const struct generic_event *generic)
{
	char pmu[PMU_NAME_SIZE] = "", list[LIST_SIZE];
	size_t before = plan->count;

	while (pmu_next(pmu)) {
		enum status status;

		if (!owns(pmu) || !pmu_meets_cpus(pmu, &plan->cpus))
			continue;
		if (!generic && !pmu_has_alias(pmu, spec->name)) {
			core_say_lacking(pmu, spec->name);
			continue;
		}
		status = add_on_pmu(plan, pmu, spec, generic);
		if (status)
			return status;
		plan->last->siblings = before + 1;
	}
	if (plan->count > before)
		return STATUS_OK;
	find_pmus(generic ? NULL : spec->name, list);
	say("%s: none of the CPUs to trace has this event", spec->text);
	hint("it is an event of %s; give -C the CPUs in that PMU's cpus file", list);
	return STATUS_USAGE;
}

static bool add_named(struct plan *plan, const struct event_spec *spec, enum status *status)
{
	struct generic_event generic;
	bool is_generic = generic_event_find(&generic, spec->name);

	if (!is_generic && !count_pmus(spec->name))
		return false;
	if (core_present()) {
		*status = add_on_each_pmu(plan, spec, is_generic ? &generic : NULL);
	} else {
		plan->lacks_event = true;
		*status = fail("%s: this machine has no core PMU to count it", spec->text);
		explain_absence();
	}
	return true;
}

static void offer_names(struct nearest *nearest)
{
	char pmu[PMU_NAME_SIZE] = "";

	generic_events_offer(nearest);
	while (pmu_next(pmu))
		if (owns(pmu))
			pmu_offer_aliases(pmu, nearest);
}

static void set_defaults(const struct plan *plan, struct event *event)
{
	(void)plan;
	event_sample_by_default(event);
}

static bool apply_term(struct event *event, const struct event_term *term, enum status *status)
{
	struct generic_event generic;
	char list[LIST_SIZE];

	if (BOARD_HAS_SERVER_PMUS && !strcmp(term->name, "aux-output")) {
		event->attr.flags &= ~ATTR_AUX_OUTPUT;
		event->attr.flags |= strcmp(term->value, "0") ? ATTR_AUX_OUTPUT : 0;
		return true;
	}
	if (term->value[0] || pmu_has_term(event->pmu, term->name))
		return false;
	if (pmu_has_alias(event->pmu, term->name)) {
		*status = event_apply_alias(event, term->name);
	} else if (generic_event_find(&generic, term->name)) {
		set_generic(event, &generic);
	} else if (find_pmus(term->name, list)) {
		*status = misuse("%s: %s has no event %s", event->name, event->pmu, term->name);
		hint("only %s has it; -e %s records it there", list, term->name);
	} else {
		return false;
	}
	return true;
}

/*
 * Returns the highest precision that the PMU offers. If it does not say, a trial open finds out
 * later.
 */
static uint64_t precision_offered(struct event *event)
{
	uint64_t offered;

	for_each_row(row)
		if (row->take_precise_event && (offered = row->take_precise_event(event)))
			return offered;
	if (!sysfs_number(&offered, SYSFS_PMUS "/%s/caps/max_precise", event->pmu))
		return MIN(offered, MAX_PRECISION);
	if (!event->best_precision)
		say("%s: %s promises no precision; auxtap info will show how many samples are exact",
		    event->name, event->pmu);
	return MAX_PRECISION;
}

static enum status settle_precision(struct event *event)
{
	uint64_t asked = event_precision(event);
	uint64_t offered = asked || event->best_precision ? precision_offered(event) : 0;

	if (event->best_precision) {
		event_set_precision(event, offered);
	} else if (asked > offered) {
		say("%s: asks for precision %" PRIu64 ", but %s offers at most %" PRIu64
		    " for this event",
		    event->name, asked, event->pmu, offered);
		hint(":P takes the best that each PMU offers");
		return STATUS_FAILED;
	}
	if (event_writes_to_aux(event) && !event_precision(event))
		return misuse("%s: aux-output takes only precise samples; add :p", event->name);
	return STATUS_OK;
}

static enum status complete(struct plan *plan, struct event *event, const struct event_spec *spec)
{
	(void)plan;
	return event_reapply_format_terms(event, spec) ? STATUS_USAGE : settle_precision(event);
}

static bool has_memory_event(const char *pmu, const char *alias)
{
	bool has = pmu_has_alias(pmu, alias);

	if (!has && count_pmus(alias))
		core_say_lacking(pmu, alias);
	return has;
}

static void memory_events(const char *pmu, uint64_t min_latency, char text[MEMORY_EVENTS_SIZE])
{
	char event[MEMORY_EVENTS_SIZE];

	if (!BOARD_HAS_PMU_OPTIONS)
		return;
	min_latency = min_latency ? min_latency : DEFAULT_LOAD_LATENCY;
	if (pmu_has_alias(pmu, MEM_LOADS_LEADER))
		snprintf(text, MEMORY_EVENTS_SIZE,
			 "{%s/" MEM_LOADS_LEADER "/,%s/" MEM_LOADS ",ldlat=%" PRIu64 "/}:P", pmu,
			 pmu, min_latency);
	else if (has_memory_event(pmu, MEM_LOADS))
		snprintf(text, MEMORY_EVENTS_SIZE, "%s/" MEM_LOADS ",ldlat=%" PRIu64 "/P", pmu,
			 min_latency);
	if (has_memory_event(pmu, MEM_STORES)) {
		snprintf(event, sizeof(event), "%s/" MEM_STORES "/P", pmu);
		list_append(text, MEMORY_EVENTS_SIZE, event);
	}
}

const struct pmu_row core_row = {
	.name = "core",
	.example = "cycles",
	.splits_groups = true,
	.has_branches = true,
	.owns = owns,
	.explain_absence = explain_absence,
	.default_event = default_event,
	.add_named = add_named,
	.offer_names = offer_names,
	.memory_events = memory_events,
	.set_defaults = set_defaults,
	.apply_term = apply_term,
	.complete = complete,
	.probe = core_probe,
	.explain = core_explain,
};
