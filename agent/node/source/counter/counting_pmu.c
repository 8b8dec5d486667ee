// SPDX-License-Identifier: MIT
#include "agent/node/source/counter/counting_pmu.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>

#include "agent/node/plan/alias.h"
#include "agent/node/plan/terms.h"
#include "platform/fs/sysfs.h"
#include "proto/codec/trace_kind.h"

/* Such a PMU counts for a device or a package, and names one CPU to read each of them on. */
static bool has_cpumask(const char *pmu)
{
	return sysfs_has(SYSFS_PMUS "/%s/cpumask", pmu);
}

static bool owns(const char *pmu)
{
	for (uint32_t kind = TRACE_NONE + 1; kind < TRACE_KINDS; kind++)
		if (starts_with(pmu, trace_kind(kind)->name))
			return false;
	return !pmu_row_of(pmu) && (has_cpumask(pmu) || sysfs_has(SYSFS_PMUS "/%s/events", pmu));
}

static bool is_named(const char *pmu, const char *name)
{
	const char *number;

	if (!starts_with(pmu, name))
		return false;
	number = pmu + strlen(name);
	if (*number &&
	    (sysfs_has(SYSFS_PMUS "/%s/type", name) || isdigit((unsigned char)number[-1])))
		return false;
	return (!*number || isdigit((unsigned char)number[*number == '_'])) && owns(pmu);
}

bool counting_pmu_exists(const char *name)
{
	char pmu[PMU_NAME_SIZE] = "";

	while (pmu_next(pmu))
		if (is_named(pmu, name))
			return true;
	return false;
}

enum status counting_pmu_add(struct plan *plan, const struct event_spec *spec)
{
	char pmu[PMU_NAME_SIZE] = "", name[PMU_NAME_SIZE + EVENT_TEXT_SIZE];
	enum status status = STATUS_OK;

	if (!spec->term_count)
		return misuse("--counter %s: name one of its events, which auxtap list %s shows",
			      spec->text, spec->name);
	while (!status && pmu_next(pmu)) {
		if (!is_named(pmu, spec->name))
			continue;
		snprintf(name, sizeof(name), "%s%s", pmu, spec->text + strlen(spec->name));
		status = event_add_from_sysfs(plan, &counting_row, pmu, name, spec);
	}
	return status;
}

static void offer_names(struct nearest *nearest)
{
	char pmu[PMU_NAME_SIZE] = "", name[EVENT_TEXT_SIZE];

	while (pmu_next(pmu)) {
		struct folder folder;
		const char *alias;

		if (!owns(pmu))
			continue;
		if (sysfs_folder(&folder, SYSFS_PMUS "/%s/events", pmu))
			nearest_offer(nearest, pmu);
		while ((alias = folder_next(&folder)))
			if (pmu_has_alias(pmu, alias) &&
			    snprintf(name, sizeof(name), "%s/%s/", pmu, alias) < EVENT_TEXT_SIZE)
				nearest_offer(nearest, name);
		folder_close(&folder);
	}
}

/* Most of these PMUs refuse an event that excludes anything, so none is excluded unasked. */
static void set_defaults(const struct plan *plan, struct event *event)
{
	(void)plan;
	event->attr.flags &= ~ATTR_EXCLUDE_GUEST;
	event->cpu_wide = has_cpumask(event->pmu);
	if (event->cpu_wide)
		pmu_cpus(event->pmu, &event->cpus);
}

static bool apply_term(struct event *event, const struct event_term *term, enum status *status)
{
	/* An alias has this value where the user must give one. complete() sees to that. */
	if (!strcmp(term->value, "?"))
		return true;
	if (term->value[0] || pmu_has_term(event->pmu, term->name) ||
	    !pmu_has_alias(event->pmu, term->name))
		return false;
	*status = event_apply_alias(event, term->name);
	return true;
}

static enum status check_parameters(const struct event *event, const struct event_spec *spec)
{
	char text[EVENT_TEXT_SIZE] = "";
	struct event_syntax syntax = { .at = text };
	struct event_spec alias = { 0 };

	if (!event->alias[0] ||
	    sysfs_text(text, sizeof(text), SYSFS_PMUS "/%s/events/%s", event->pmu, event->alias) ||
	    event_syntax_terms(&syntax, &alias))
		return STATUS_OK;
	for (const struct event_term *term = alias.terms; term < alias.terms + alias.term_count;
	     term++)
		if (!strcmp(term->value, "?") && !spec_has_term(spec, term->name))
			return misuse("%s: %s needs a value for %s; add the term %s=N", event->name,
				      event->alias, term->name, term->name);
	return STATUS_OK;
}

static enum status complete(struct plan *plan, struct event *event, const struct event_spec *spec)
{
	(void)plan;
	/* This keeps an unprivileged user's event from being narrowed to user space. */
	event->levels_chosen = true;
	for (size_t i = 0; i < spec->term_count; i++)
		if (!strcmp(spec->terms[i].value, "?"))
			return misuse("%s: %s: put a number in place of the ?", event->name,
				      spec->terms[i].name);
	return event_reapply_format_terms(event, spec) ? STATUS_USAGE
						       : check_parameters(event, spec);
}

static bool explain(const struct event *event, enum open_step step, int error)
{
	(void)step;
	if (error == -EINVAL && event->attr.flags & (EXCLUDE_LEVELS | EXCLUDE_SIDES)) {
		say("%s: %s cannot count user space, the kernel or guests apart", event->name,
		    event->pmu);
		hint("leave out %s", event_levels_origin(event));
		return true;
	}
	if (error == -EACCES) {
		say("%s: this user may not count it", event->name);
		hint("run as root, or: sudo sysctl kernel.perf_event_paranoid=0");
		return true;
	}
	return false;
}

const struct pmu_row counting_row = {
	.name = "counter",
	.splits_groups = true,
	.owns = owns,
	.offer_names = offer_names,
	.set_defaults = set_defaults,
	.apply_term = apply_term,
	.complete = complete,
	.explain = explain,
};
