// SPDX-License-Identifier: MIT
#include "agent/node/plan/event.h"

#include <stdlib.h>

#include "agent/node/plan/pmu.h"
#include "agent/node/plan/sample_fields.h"
#include "agent/node/plan/terms.h"
#include "platform/fs/sysfs.h"
#include "platform/process/machine.h"
#include "proto/base/text.h"

#define DEFAULT_FREQUENCY 4000

enum status event_add(struct plan *plan, const struct pmu_row *row, const char *pmu,
		      uint32_t pmu_type, const char *name, struct event **added)
{
	struct event *event;

	if (plan->count == PLAN_MAX_EVENTS)
		return misuse("\"%s\" passes the limit of %d events in one capture", name,
			      PLAN_MAX_EVENTS);
	event = malloc(sizeof(*event));
	if (!event)
		return fail("out of memory");
	*event = (struct event){
		.leader = event,
		.number = plan->count,
		.row = row,
		.pmu_type = pmu_type,
		.attr = { .type = pmu_type,
			  .size = sizeof(event->attr),
			  .sample_period = 1,
			  .sample_type = COMMON_SAMPLE_TYPE,
			  .read_format = PERF_FORMAT_ID | PERF_FORMAT_LOST,
			  .flags = ATTR_SAMPLE_ID_ALL | ATTR_EXCLUDE_GUEST },
		.cpus = plan->cpus,
	};
	attr_use_clock(&event->attr, &plan->settings->samples);
	text_copy(event->name, sizeof(event->name), name);
	text_copy(event->pmu, sizeof(event->pmu), pmu);
	*plan_end(plan) = event;
	plan->last = *added = event;
	plan->count++;
	return STATUS_OK;
}

/*
 * A modifier that names one of a set of privilege levels excludes the others. Returns whether any
 * was named.
 */
static bool choose(struct perf_attr *attr, uint64_t all, uint64_t named)
{
	if (named)
		attr->flags = (attr->flags | all) & ~named;
	return named;
}

static enum status apply_modifiers(struct event *event, const char *modifiers)
{
	static const struct {
		char letter;
		uint64_t flag;
	} letters[] = {
		{ 'u', ATTR_EXCLUDE_USER },  { 'k', ATTR_EXCLUDE_KERNEL },
		{ 'h', ATTR_EXCLUDE_HV },    { 'H', ATTR_EXCLUDE_HOST },
		{ 'G', ATTR_EXCLUDE_GUEST }, { 'I', ATTR_EXCLUDE_IDLE },
		{ 'D', ATTR_PINNED },
	};
	struct perf_attr *attr = &event->attr;
	uint64_t named = 0, precision = 0;

	for (const char *at = modifiers; *at; at++)
		precision += *at == 'p';
	if (precision > MAX_PRECISION)
		return misuse("%s: precision goes up to :ppp; :P takes the best on offer",
			      event->name);
	for (size_t i = 0; i < ARRAY_SIZE(letters); i++)
		named |= strchr(modifiers, letters[i].letter) ? letters[i].flag : 0;

	event->levels_chosen = choose(attr, EXCLUDE_LEVELS, named & EXCLUDE_LEVELS);
	choose(attr, EXCLUDE_SIDES, named & EXCLUDE_SIDES);
	attr->flags |= named & (ATTR_EXCLUDE_IDLE | ATTR_PINNED);
	if (precision)
		event_set_precision(event, precision);
	event->best_precision = strchr(modifiers, 'P');
	if (!strchr(modifiers, 'S'))
		return STATUS_OK;
	if (event->row->aux)
		return misuse("%s: a tracer has no samples to read counts at; leave out :S",
			      event->name);
	attr->sample_type |= PERF_SAMPLE_READ;
	return STATUS_OK;
}

static uint64_t chosen_fields(const struct plan_settings *settings)
{
	return (settings->with_data ? PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC : 0) |
	       (settings->with_weight ? PERF_SAMPLE_WEIGHT_STRUCT : 0) |
	       (settings->with_transaction ? PERF_SAMPLE_TRANSACTION : 0) |
	       (settings->with_raw ? PERF_SAMPLE_RAW : 0);
}

enum status event_configure(struct plan *plan, struct event *event, const struct event_spec *spec)
{
	const struct plan_settings *settings = plan->settings;
	const struct pmu_row *row = event->row;
	enum status status = STATUS_OK;

	event->attr.sample_type |= chosen_fields(settings);
	if (!row->aux)
		status = sample_fields_apply(plan, event, spec);
	if (row->set_defaults)
		row->set_defaults(plan, event);
	if (settings->period && (!row->aux || row->aux->takes_period))
		event_set_period(event, settings->period, false);
	if (settings->frequency && !row->aux)
		event_set_period(event, settings->frequency, true);
	for (size_t i = 0; i < spec->term_count && !status; i++)
		status = event_apply_term(event, &spec->terms[i]);
	if (!status)
		status = apply_modifiers(event, spec->modifiers);
	return !status && row->complete ? row->complete(plan, event, spec) : status;
}

enum status event_add_on_pmu(struct plan *plan, const struct pmu_row *row, const char *pmu,
			     const char *name, struct event **added)
{
	struct cpu_set covered;
	enum status status;
	uint64_t type;
	int error = sysfs_number(&type, SYSFS_PMUS "/%s/type", pmu);

	if (error)
		return fail("cannot read %s/" SYSFS_PMUS "/%s/type: %s", sysfs_root(), pmu,
			    error_text(error));
	status = event_add(plan, row, pmu, (uint32_t)type, name, added);
	if (!status && !pmu_cpus(pmu, &covered))
		cpu_set_intersect(&(*added)->cpus, &covered);
	return status;
}

enum status event_add_from_sysfs(struct plan *plan, const struct pmu_row *row, const char *pmu,
				 const char *name, const struct event_spec *spec)
{
	struct event *event = NULL;
	enum status status = event_add_on_pmu(plan, row, pmu, name, &event);

	return status ? status : event_configure(plan, event, spec);
}

bool event_first_of_its_pmu(const struct event *list, const struct event *event)
{
	while (list && strcmp(list->pmu, event->pmu) != 0)
		list = list->next;
	return list == event;
}

void events_free(struct event *list)
{
	while (list) {
		struct event *event = list;

		list = event->next;
		free(event->made_filter);
		free(event->probe_target);
		free(event);
	}
}

enum status event_take_filter(struct event *event, char *filter)
{
	if (!filter)
		return fail("out of memory");
	free(event->made_filter);
	event->filter = event->made_filter = filter;
	return STATUS_OK;
}

void event_take_every_hit(struct event *event)
{
	event->attr.sample_period = 1;
	event->attr.sample_type |= PERF_SAMPLE_PERIOD;
	event->attr.flags &= ~ATTR_FREQ;
}

/*
 * The kernel wakes a reader by an interrupt, which these tracepoints see like any other: the first
 * two kinds on Arm, and the last on x86. If such a hit asked for a wake-up too, the CPU could take
 * that interrupt for ever.
 */
static bool is_hit_by_wake_ups(const struct event *event)
{
	return starts_with(event->tracepoint, "irq:irq_handler_") ||
	       starts_with(event->tracepoint, "ipi:") ||
	       starts_with(event->tracepoint, "irq_vectors:irq_work_");
}

void event_notice_hits_soon(struct event *event)
{
	if (is_hit_by_wake_ups(event))
		event->is_polled = true;
	else
		event->attr.wakeup_watermark = 1;
}

void event_sample_by_default(struct event *event)
{
	int64_t allowed = kernel_setting("perf_event_max_sample_rate", DEFAULT_FREQUENCY);

	if (event->period_chosen)
		return;
	event_set_period(event, (uint64_t)MIN(allowed, DEFAULT_FREQUENCY), true);
	event->period_chosen = false;
}
