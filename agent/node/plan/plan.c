// SPDX-License-Identifier: MIT
#include "agent/node/plan/plan.h"

#include <stdlib.h>

#include "agent/base/board_rows.h"
#include "agent/node/plan/group.h"
#include "agent/node/plan/lookup.h"
#include "agent/node/plan/narrow.h"
#include "agent/node/plan/pmu.h"
#include "agent/node/plan/preset.h"
#include "agent/node/plan/sample_fields.h"
#include "agent/node/plan/scope.h"
#include "agent/node/plan/sideband.h"
#include "agent/node/plan/trigger.h"
#include "agent/node/plan/tuning.h"
#include "board.h"
#include "platform/process/machine.h"
#include "platform/process/memory.h"

/*
 * On a server this is 512 KiB, which any user may lock for each CPU. A BMC has smaller frames, and
 * so gets less.
 */
#define PLAIN_BUFFER_BYTES	((size_t)2 * BOARD_FRAME_BYTES)
#define PRIVILEGED_BUFFER_BYTES (2 * MIB)
#define PLAIN_AUX_BYTES		(128 * KIB)
#define CPU_LIST_SIZE		128

static enum status choose_cpus(struct plan *plan)
{
	const struct plan_settings *settings = plan->settings;
	char online[CPU_LIST_SIZE];

	machine_online_cpus(&plan->cpus);
	if (!settings->cpus_given)
		return STATUS_OK;
	for_each_cpu(cpu, &settings->cpus)
		if (!cpu_set_has(&plan->cpus, cpu))
			return misuse("--cpu: CPU %d is not online; this machine has %s", cpu,
				      cpu_set_text(&plan->cpus, online, sizeof(online)));
	plan->cpus = settings->cpus;
	return STATUS_OK;
}

/* An optional event that this machine lacks gets one line. Any other mistake is still an error. */
static enum status add_optional(struct plan *plan, const struct event_spec *spec)
{
	struct transcript said = { 0 };
	enum status status;

	plan->lacks_event = false;
	messages_divert(&said);
	status = lookup_event(plan, spec);
	messages_divert(NULL);
	if (status && plan->lacks_event) {
		say("recording without %s, which this machine does not have", spec->text);
		return STATUS_OK;
	}
	for_each_transcript_line(line, &said)
		(line <= said.text + said.last_message ? say : hint)("%s", line);
	return status;
}

static enum status add_request(struct plan *plan, const struct event_request *request)
{
	struct event_syntax syntax = { .at = request->text };
	enum status status = STATUS_OK;
	struct event **group = &plan->events;
	struct event_spec spec;
	int found = 0;

	while (!status && (found = event_syntax_next(&syntax, &spec)) > 0) {
		struct event **added = plan_end(plan);

		if (request->optional && (spec.follows || syntax.in_group))
			return misuse("--optional does not apply to a group such as %s",
				      request->text);
		status = (request->optional ? add_optional : lookup_event)(plan, &spec);
		if (!status && !*added && (spec.follows || syntax.in_group))
			return misuse(
				"%s is no perf event and cannot be in a group; give it an -e of its own",
				spec.name);
		if (!spec.follows)
			group = added;
		for (struct event *event = *added; event && !status; event = event->next)
			if (request->filter)
				event->filter = request->filter;
		if (!status && spec.follows && !syntax.in_group)
			status = group_form(plan, group);
	}
	return found < 0 ? refuse_event_syntax("-e", request->text, &syntax) : status;
}

/* A PMU that samples memory may serve only one type of core. */
static void say_cpus_left_out(const struct plan *plan, const struct event *first)
{
	struct cpu_set left_out = { 0 };
	char list[CPU_LIST_SIZE];

	for_each_cpu(cpu, &plan->cpus) {
		const struct event *event = first;

		while (event && !cpu_set_has(&event->cpus, cpu))
			event = event->next;
		if (!event)
			cpu_set_add(&left_out, cpu);
	}
	if (cpu_set_count(&left_out))
		say("--mem: loads and stores are not recorded on CPUs %s, which have no PMU for that",
		    cpu_set_text(&left_out, list, sizeof(list)));
}

static enum status add_memory_events(struct plan *plan)
{
	struct event **added = plan_end(plan);
	char pmu[PMU_NAME_SIZE] = "";
	enum status status = STATUS_OK;

	while (!status && pmu_next(pmu)) {
		const struct pmu_row *row = pmu_row_of(pmu);
		char text[MEMORY_EVENTS_SIZE] = "";

		if (!row || !row->memory_events || !pmu_meets_cpus(pmu, &plan->cpus))
			continue;
		row->memory_events(pmu, plan->settings->min_latency, text);
		status = add_request(plan, &(struct event_request){ .text = text });
	}
	if (!status && *added)
		say_cpus_left_out(plan, *added);
	if (status || *added)
		return status;
	say("--mem: no PMU of the CPUs to trace can sample loads and stores");
	hint("that takes Intel's mem-loads, AMD's IBS or Arm's SPE, which a virtual machine seldom has");
	hint("auxtap list says what is missing; -e page-faults -d gives the addresses that fault");
	return STATUS_FAILED;
}

static enum status size_aux_area(const struct plan *plan, struct event *event)
{
	const struct aux_rules *aux = event->row->aux;
	size_t least = MAX(aux->min_bytes, 2 * memory_page_bytes());
	size_t usual = has_capability(CAPABILITY_IPC_LOCK) ? aux->default_bytes : PLAIN_AUX_BYTES;

	event->aux_bytes =
		plan->settings->aux_bytes ? (size_t)plan->settings->aux_bytes : MAX(usual, least);
	if (event->aux_bytes < least)
		return misuse("--aux-size: got %s, but %s needs at least %s",
			      size_text(event->aux_bytes).text, event->pmu, size_text(least).text);
	if (aux->wakes_per_area)
		event->attr.aux_watermark = (uint32_t)(event->aux_bytes / aux->wakes_per_area);
	return STATUS_OK;
}

static enum status check_exclusive(const struct plan *plan, const struct event *tracer)
{
	for (const struct event *other = plan->events; other != tracer; other = other->next) {
		if (strcmp(other->pmu, tracer->pmu) != 0)
			continue;
		say("%s runs one trace at a time, but two events name it: %s and %s", tracer->pmu,
		    other->name, tracer->name);
		hint("combine their terms into one event, or record them one after the other");
		return STATUS_USAGE;
	}
	return STATUS_OK;
}

static enum status check_tracer(const struct plan *plan, struct event *event)
{
	const struct aux_rules *aux = event->row->aux;
	enum status status = check_exclusive(plan, event);

	if (status)
		return status;
	if (event->attr.flags & ATTR_FREQ)
		return misuse("%s: a tracer cannot sample at a frequency; leave out freq",
			      event->name);
	if (event->filter && !aux->resolve_filter)
		return misuse("%s takes no --filter; its terms choose what it traces", event->pmu);
	if (aux->needs_switches && !plan->per_thread)
		plan->sideband->attr.flags |= ATTR_CONTEXT_SWITCH;
	status = size_aux_area(plan, event);
	return !status && event->filter ? aux->resolve_filter(plan, event) : status;
}

static enum status check_event(const struct plan *plan, struct event *event)
{
	char cpus[CPU_LIST_SIZE];

	if (!cpu_set_count(&event->cpus))
		return misuse("%s: %s covers none of the CPUs %s; see its cpus or cpumask file",
			      event->name, event->pmu,
			      cpu_set_text(&plan->cpus, cpus, sizeof(cpus)));
	if (event_writes_to_aux(event) && !event_tracer(event))
		return misuse(
			"%s: aux-output needs a tracer to lead its group: -e '{intel_pt//,%s}'",
			event->name, event->name);
	return BOARD_HAS_TRACERS && event->row->aux ? check_tracer(plan, event) : STATUS_OK;
}

void plan_set_scope(const struct plan *plan, struct event *event)
{
	bool leads = event->leader == event;

	event->attr.flags |= leads ? ATTR_DISABLED : 0;
	if (!event_follows_tasks(plan, event))
		return;
	/* The kernel maps no buffer for an inherited event that is not tied to a CPU. */
	event->attr.flags |= plan->per_thread || plan->settings->no_inherit ? 0 : ATTR_INHERIT;
	if (leads && !event->on_demand && plan->settings->scope == SCOPE_COMMAND)
		event->attr.flags |= ATTR_ENABLE_ON_EXEC;
}

/*
 * With the right to lock memory, the kernel's buffers grow until together they take a quarter of
 * the size of --ring. Those of a preset, whose events come in bursts from the whole machine, grow
 * to all of it.
 */
static size_t default_buffer_bytes(const struct plan *plan)
{
	size_t bytes = PLAIN_BUFFER_BYTES, scale = plan->settings->presets ? 4 : 1;

	while (has_capability(CAPABILITY_IPC_LOCK) && bytes < scale * PRIVILEGED_BUFFER_BYTES &&
	       (uint64_t)2 * bytes * cpu_set_count(&plan->cpus) <=
		       scale * (plan->settings->ring_bytes / 4))
		bytes *= 2;
	return bytes;
}

/*
 * A trigger's hit is never left waiting anyway, and a tracer's buffer must not be left alone. The
 * sideband matters only with a sample, and is drained with that.
 */
void plan_limit_waits(struct plan *plan, uint64_t nap_ns)
{
	for_each_event(event, plan) {
		if (event->fires_trigger || event_tracer(event) || event == plan->sideband)
			continue;
		event->nap_ns = event->nap_ns ? MIN(event->nap_ns, nap_ns) : nap_ns;
		event_notice_hits_soon(event);
	}
}

static bool is_empty(const struct plan *plan)
{
	return !plan->count && !plan->sources.count && !plan->counters;
}

enum status plan_build(struct plan *plan, const struct plan_settings *settings)
{
	enum status status;

	*plan = (struct plan){ .settings = settings, .per_thread = settings->per_thread };
	status = choose_cpus(plan);
	for (size_t i = 0; i < settings->request_count && !status; i++) {
		struct event **added = plan_end(plan);

		status = add_request(plan, &settings->requests[i]);
		for (struct event *event = *added; event; event = event->next)
			event->request = &settings->requests[i];
	}
	if (!status && source_counting())
		status = source_counting()->plan(plan);
	if (!status)
		status = plan_add_presets(plan);
	if (!status && BOARD_HAS_PMU_OPTIONS && settings->memory)
		status = add_memory_events(plan);
	if (!status && settings->devices)
		status = plan_narrow(plan);
	if (!status && BOARD_HAS_PMU_OPTIONS)
		status = plan_check_tuning(plan);
	if (!status && is_empty(plan) && !settings->request_count)
		status = lookup_default(plan);
	for_each_event(event, plan)
		event->on_demand = settings->on_demand;
	if (!status && BOARD_HAS_SCOPE_OPTIONS)
		status = plan_apply_scope(plan);
	if (!status)
		plan_warn_of_silent_events(plan);
	if (!status)
		status = plan_add_triggers(plan);
	if (!status && is_empty(plan))
		status = fail(
			"this machine has none of the optional events, so there is nothing to record");
	if (!status)
		status = plan_add_sideband(plan);
	if (!status)
		status = sample_fields_check(plan);
	for (struct event *event = plan->events; event && !status; event = event->next) {
		status = check_event(plan, event);
		plan_set_scope(plan, event);
	}
	plan->buffer_bytes = settings->buffer_bytes ? (size_t)settings->buffer_bytes
						    : default_buffer_bytes(plan);
	plan->buffer_bytes = MAX(plan->buffer_bytes, memory_page_bytes());
	return status;
}

void plan_free(struct plan *plan)
{
	events_free(plan->events);
	plan->events = NULL;
	if (BOARD_HAS_COUNTERS && plan->counters) {
		events_free(plan->counters->events);
		free(plan->counters);
	}
	plan->counters = NULL;
}
