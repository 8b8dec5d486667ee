// SPDX-License-Identifier: MIT
#include "agent/cli/dry_run.h"

#include <inttypes.h>

#include "agent/base/board_rows.h"
#include "agent/base/json.h"
#include "agent/cli/attr_fields.h"
#include "board.h"
#include "proto/base/text.h"

#define CPU_LIST_SIZE 256
#define COLUMNS	      80

static void put_json_field(const struct attr_field *field, void *json)
{
	json_number(json, field->name, field->value);
}

static void put_json_event(struct json *json, const char *key, const struct event *event)
{
	json_begin_object(json, key);
	json_string(json, "name", event->name);
	json_string(json, "pmu", event->pmu);
	json_begin_array(json, "cpus");
	for_each_cpu(cpu, &event->cpus)
		json_number(json, NULL, (uint64_t)cpu);
	json_end_array(json);
	json_string(json, "filter", event->filter);
	json_string(json, "cgroup_name", event->cgroup);
	json_number_or_null(json, "leader", event->leader->number, event->leader != event);
	json_number(json, "aux_bytes", event->aux_bytes);
	attr_fields_visit(&event->attr, put_json_field, json);
	json_end_object(json);
}

static uint64_t total_of(const struct plan *plan, const struct source_cost *cost)
{
	return cost->kernel_bytes + plan->settings->ring_bytes + cost->working_bytes;
}

static void show_json(const struct plan *plan, const struct source_cost *cost, bool tried)
{
	struct json json = { .out = standard_output() };

	json_begin_object(&json, NULL);
	json_begin_array(&json, "events");
	for_each_event(event, plan)
		if (event != plan->sideband)
			put_json_event(&json, NULL, event);
	json_end_array(&json);
	if (plan->sideband)
		put_json_event(&json, "sideband", plan->sideband);
	else
		json_string(&json, "sideband", NULL);
	json_begin_array(&json, "counters");
	if (BOARD_HAS_COUNTERS && plan->counters)
		for_each_event(event, plan->counters)
			put_json_event(&json, NULL, event);
	json_end_array(&json);
	for_each_source_row(row)
		if (row->name)
			json_bool(&json, row->name, source_is_chosen(&plan->sources, row));
	json_number(&json, "buffers", cost->buffers);
	json_number(&json, "descriptors", cost->descriptors);
	json_number(&json, "workers", cost->workers);
	json_begin_object(&json, "memory");
	json_number(&json, "kernel_bytes", cost->kernel_bytes);
	json_number(&json, "ring_bytes", plan->settings->ring_bytes);
	json_number(&json, "working_bytes", cost->working_bytes);
	json_number(&json, "total_bytes", total_of(plan, cost));
	json_end_object(&json);
	json_bool(&json, "tried", tried);
	json_end_object(&json);
}

/* Leaves out what is zero, and fills lines. context is where the line started in the output. */
static void put_text_field(const struct attr_field *field, void *context)
{
	struct writer *out = standard_output();
	uint64_t *line_start = context;

	if (!field->value)
		return;
	if (out->position - *line_start + strlen(field->name) > COLUMNS) {
		*line_start = out->position;
		write_string(out, "\n          ");
	}
	write_format(out, " %s", field->name);
	if (field->form != ATTR_AS_FLAG)
		write_format(out, field->form == ATTR_AS_BITS ? "=%#" PRIx64 : "=%" PRIu64,
			     field->value);
}

static void put_line(const char *label, const char *text)
{
	write_format(standard_output(), "\n  %-9s", label);
	write_printable(standard_output(), text, 0);
}

static void put_text_event(const struct plan *plan, const struct event *event)
{
	struct writer *out = standard_output();
	char cpus[CPU_LIST_SIZE];
	uint64_t line_start;

	write_printable(out, event->name, 0);
	write_string(out, event == plan->sideband ? " (reports tasks and maps)" : "");
	if (BOARD_HAS_COUNTERS && !event->attr.sample_type)
		write_string(out, " (counter)");
	put_line("PMU", event->pmu);
	put_line("CPUs", cpu_set_text(&event->cpus, cpus, sizeof(cpus)));
	if (event->leader != event)
		put_line("leader", event->leader->name);
	if (event->filter)
		put_line("filter", event->filter);
	if (BOARD_HAS_SCOPE_OPTIONS && event->cgroup)
		put_line("cgroup", event->cgroup);
	if (event->aux_bytes)
		put_line("AUX area", size_text(event->aux_bytes).text);
	line_start = out->position;
	write_string(out, "\n  attr    ");
	attr_fields_visit(&event->attr, put_text_field, &line_start);
	write_string(out, "\n\n");
}

static void put_amount(const char *label, uint64_t bytes)
{
	write_format(standard_output(), "  %-15s %12" PRIu64 " bytes  %s\n", label, bytes,
		     size_text(bytes).text);
}

static void show_text(const struct plan *plan, const struct source_cost *cost, bool tried)
{
	for_each_event(event, plan)
		put_text_event(plan, event);
	if (BOARD_HAS_COUNTERS && plan->counters)
		for_each_event(event, plan->counters)
			put_text_event(plan, event);
	for (size_t i = 0; i < plan->sources.count; i++)
		write_format(standard_output(), "%s (%s)\n\n", plan->sources.rows[i]->name,
			     plan->sources.rows[i]->about);
	write_format(standard_output(), "Buffers: %zu\nDescriptors: %zu\n", cost->buffers,
		     cost->descriptors);
	if (BOARD_MAX_WORKERS && cost->workers)
		write_format(standard_output(), "Workers: %zu\n", cost->workers);
	write_string(standard_output(), "Memory:\n");
	put_amount("kernel buffers", cost->kernel_bytes);
	put_amount("ring", plan->settings->ring_bytes);
	put_amount("working memory", cost->working_bytes);
	put_amount("total", total_of(plan, cost));
	write_string(standard_output(),
		     tried ? "\nThe kernel opened and mapped all of it. Nothing was enabled.\n"
			   : "\nNothing was tried, since SYSFS_PATH is set.\n");
}

void dry_run_show(const struct plan *plan, const struct source_cost *cost, bool tried, bool as_json)
{
	(as_json ? show_json : show_text)(plan, cost, tried);
}
