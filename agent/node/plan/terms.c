// SPDX-License-Identifier: MIT
#include "agent/node/plan/terms.h"

#include <inttypes.h>
#include <stdio.h>

#include "agent/node/plan/alias.h"
#include "agent/node/plan/call_graph.h"
#include "agent/node/plan/pmu.h"
#include "platform/fs/sysfs.h"
#include "proto/base/text.h"

static const char *const generic_terms[] = {
	"name",	   "period",  "freq",	    "config",	  "config1",   "config2",
	"config3", "config4", "call-graph", "stack-size", "max-stack",
};

bool spec_has_term(const struct event_spec *spec, const char *name)
{
	for (size_t i = 0; i < spec->term_count; i++)
		if (!strcmp(spec->terms[i].name, name))
			return true;
	return false;
}

void event_set_period(struct event *event, uint64_t value, bool is_frequency)
{
	struct perf_attr *attr = &event->attr;

	attr->sample_period = value;
	/*
	 * With PERF_SAMPLE_PERIOD, a software event ignores a fixed period and samples every hit.
	 */
	attr->flags = is_frequency ? attr->flags | ATTR_FREQ : attr->flags & ~ATTR_FREQ;
	attr->sample_type = is_frequency ? attr->sample_type | PERF_SAMPLE_PERIOD
					 : attr->sample_type & ~PERF_SAMPLE_PERIOD;
	event->period_chosen = true;
}

int pmu_term_field(const char *pmu, const char *name, struct pmu_field *field)
{
	char format[128];
	int error = sysfs_text(format, sizeof(format), SYSFS_PMUS "/%s/format/%s", pmu, name);

	return error ? error : pmu_field_parse(field, format);
}

bool pmu_has_term(const char *pmu, const char *name)
{
	struct pmu_field field;

	return !pmu_term_field(pmu, name, &field);
}

int event_set_term(struct event *event, const char *name, uint64_t value)
{
	struct pmu_field field;
	int error = pmu_term_field(event->pmu, name, &field);

	return error ? error : pmu_field_set(&field, &event->attr, value);
}

uint64_t event_get_term(const struct event *event, const char *name)
{
	struct pmu_field field;

	return pmu_term_field(event->pmu, name, &field) ? 0 : pmu_field_get(&field, &event->attr);
}

static enum status refuse_unknown(const struct event *event, const struct event_term *term)
{
	struct nearest nearest = { .word = term->name };
	char known[512] = "";
	struct folder folder;
	const char *name;

	sysfs_folder(&folder, SYSFS_PMUS "/%s/format", event->pmu);
	while ((name = folder_next(&folder))) {
		nearest_offer(&nearest, name);
		list_append(known, sizeof(known), name);
	}
	folder_close(&folder);
	for (size_t i = 0; i < ARRAY_SIZE(generic_terms); i++) {
		nearest_offer(&nearest, generic_terms[i]);
		list_append(known, sizeof(known), generic_terms[i]);
	}
	pmu_offer_aliases(event->pmu, &nearest);
	say("%s: %s has no term \"%s\"", event->name, event->pmu, term->name);
	hint_nearest(nearest.best);
	hint("its terms are %s", known);
	return STATUS_USAGE;
}

static enum status parse_value(const struct event *event, const struct event_term *term,
			       uint64_t min, uint64_t max, uint64_t *value)
{
	*value = 1;
	if ((term->value[0] && parse_number(term->value, value)) || *value < min || *value > max)
		return misuse("%s: %s: got \"%s\", expected a number from %" PRIu64 " to %#" PRIx64,
			      event->name, term->name, term->value, min, max);
	return STATUS_OK;
}

enum status event_apply_term(struct event *event, const struct event_term *term)
{
	bool is_frequency = !strcmp(term->name, "freq");
	enum status status = STATUS_OK;
	struct pmu_field field;
	uint64_t value;

	/* These have been applied with the other fields of a sample. */
	if (is_call_graph_term(term->name))
		return event->row->aux ? misuse("%s: a tracer takes no stacks; leave out %s",
						event->name, term->name)
				       : STATUS_OK;
	if (event->row->apply_term && event->row->apply_term(event, term, &status))
		return status;
	if (!strcmp(term->name, "name") && term->value[0]) {
		text_copy(event->name, sizeof(event->name), term->value);
	} else if (is_frequency || !strcmp(term->name, "period")) {
		status = parse_value(event, term, 1, INT64_MAX, &value);
		event_set_period(event, value, is_frequency);
	} else if (!pmu_term_field(event->pmu, term->name, &field) ||
		   (!strchr(term->name, ':') && !pmu_field_parse(&field, term->name))) {
		status = parse_value(event, term, 0, pmu_field_max(&field), &value);
		pmu_field_set(&field, &event->attr, value);
	} else {
		return refuse_unknown(event, term);
	}
	return status;
}

enum status event_reapply_format_terms(struct event *event, const struct event_spec *spec)
{
	enum status status = STATUS_OK;

	for (size_t i = 0; i < spec->term_count && !status; i++)
		if (pmu_has_term(event->pmu, spec->terms[i].name))
			status = event_apply_term(event, &spec->terms[i]);
	return status;
}
