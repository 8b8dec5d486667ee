// SPDX-License-Identifier: MIT
/* What does the kernel's log say went wrong? */
#include "agent/desk/analyses/analysis.h"
#include "agent/desk/analyses/log/incident.h"

/* The lines of one incident come closer together than this, even through a slow console. */
#define SAME_INCIDENT_NS NS_PER_S
#define PAGE_LINES	 512

struct kept_line {
	uint64_t time_ns;
	uint8_t level;
	char text[QUOTE_SIZE];
};

struct log_watch {
	struct incident current;
	uint64_t line_count;
	struct kept_line latest[PAGE_LINES]; /* A ring, for the page. */
};

static void end_incident(struct analysis *analysis, struct incident *incident)
{
	const struct selection *selection = analysis->context->selection;
	const struct log_task *task = &incident->task;
	uint32_t pid = task->name[0] ? task->pid : UNKNOWN_ID;

	if (incident->opener && !incident->is_explained &&
	    range_holds(selection->time_ns, incident->time_ns) &&
	    selection_has_task(selection, task->name[0] ? task->name : NULL, pid, pid) &&
	    selection_has_cpu(selection, task->cpu))
		incident_add_finding(incident, &analysis->context->findings);
	incident->opener = NULL;
}

static void keep_line(struct log_watch *watch, const struct event_item *item)
{
	struct kept_line *line = &watch->latest[watch->line_count++ % PAGE_LINES];

	line->time_ns = item->time_ns;
	line->level = item->line.priority % LOG_LEVELS;
	text_copy(line->text, sizeof(line->text), item->line.text);
}

static void take_line(struct analysis *analysis, const struct event_item *item)
{
	struct log_watch *watch = analysis->state;
	struct incident *current = &watch->current, other;
	const struct opener *opener = log_opener_of(&item->line);
	bool is_explained = analysis->context->line_is_explained;

	if (item->time_ns - current->last_ns > SAME_INCIDENT_NS || log_is_end(item->line.text))
		end_incident(analysis, current);
	if (current->opener && incident_take(current, opener, item)) {
		/* Firmware's report may turn out to be about PCIe. A trace is never explained. */
		current->is_explained |= is_explained && !current->opener->has_trace;
	} else if (opener && (opener->has_trace || opener->line_mark)) {
		end_incident(analysis, current);
		incident_open(current, opener, item);
	} else if (opener && !is_explained) {
		/* Another CPU may log this in the middle of the current incident. */
		incident_open(&other, opener, item);
		end_incident(analysis, &other);
	}
}

static void take_event(struct analysis *analysis, const struct event_item *item)
{
	if (item->kind != ITEM_LOG || !item->type->selected)
		return;
	if (item->selected && analysis->context->for_page)
		keep_line(analysis->state, item);
	take_line(analysis, item);
}

static void finish(struct analysis *analysis)
{
	const struct selection *selection = analysis->context->selection;
	struct log_watch *watch = analysis->state;
	struct check check = { "crashes, warnings, OOM kills and errors in the kernel's log",
			       LOG_EVENT_NAME, "stalls", analysis_has_log(analysis) };

	end_incident(analysis, &watch->current);
	if (check.is_done && (selection->task_count || selection->by_cpu))
		check.subject =
			"only those reports in the kernel's log that name the chosen task or CPU";
	analysis_add_check(analysis, check);
}

static void write_page_json(struct analysis *analysis, struct json *json, size_t most_rows)
{
	const struct log_watch *watch = analysis->state;
	uint64_t shown = MIN(watch->line_count, MIN(most_rows, PAGE_LINES));

	json_begin_array(json, "log");
	for (uint64_t i = watch->line_count - shown; i < watch->line_count; i++) {
		const struct kept_line *line = &watch->latest[i % PAGE_LINES];

		json_begin_object(json, NULL);
		json_number(json, "time_ns", line->time_ns);
		json_number(json, "level", line->level);
		json_string(json, "text", line->text);
		json_end_object(json);
	}
	json_end_array(json);
}

static const struct finding_kind *const finding_kinds[] = {
	&crash_finding,	  &oom_kill_finding,  &lockup_finding,	       &hung_task_finding,
	&warning_finding, &log_error_finding, &log_throttling_finding, NULL,
};

const struct analysis_row kernel_log_analysis = {
	.finding_kinds = finding_kinds,
	.state_bytes = sizeof(struct log_watch),
	.take_event = take_event,
	.finish = finish,
	.write_page_json = write_page_json,
};
