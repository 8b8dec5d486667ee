// SPDX-License-Identifier: MIT
/* Did an interrupt handler, hard or soft, keep a CPU for long? */
#include <inttypes.h>
#include <stdio.h>

#include "agent/desk/analyses/analysis.h"
#include "agent/desk/base/tally.h"
#include "agent/desk/base/text_cells.h"
#include "agent/desk/decode/field_meaning.h"

#define MAX_ROWS     1024
#define SHOWN_ROWS   8
#define NAME_COLUMNS 36
#define NAME_SIZE    64

enum level {
	HARD,
	SOFT,
	LEVELS
};

/* A virtual machine's CPU may be taken away in any handler, for a few of the host's time slices. */
static const uint64_t long_ns[LEVELS] = { [HARD] = 20 * NS_PER_MS, [SOFT] = 50 * NS_PER_MS };
static const char *const level_names[LEVELS] = { [HARD] = "IRQ", [SOFT] = "softirq" };
static const char *const number_fields[LEVELS] = { [HARD] = "irq", [SOFT] = "vec" };

/* For each level, the entry and then the exit. */
static const char *const tracepoints[] = {
	"irq:irq_handler_entry",
	"irq:irq_handler_exit",
	"irq:softirq_entry",
	"irq:softirq_exit",
	NULL,
};

struct running_handler {
	struct tally_row *row; /* NULL if none runs. */
	uint64_t number, since_ns;
	uint64_t interrupted_ns; /* A softirq is not blamed for the hard handlers within it. */
	uint32_t tid;
};

struct handler_times {
	uint64_t runs, total_ns;
};

struct interrupts {
	struct tally rows; /* A row's count is its longest run. */
	struct handler_times times[MAX_ROWS + 1];
	struct running_handler running[MAX_CPUS][LEVELS];
	uint64_t lost_until_ns;
};

static const struct finding_kind long_handler = { "long_interrupt", "Long interrupt handler",
						  RANK_DELAY };

static struct tally_row *row_of(struct interrupts *state, const struct event_item *item,
				enum level level, uint64_t number)
{
	struct span owner = item_field_bytes(item, "name");
	char name[FIELD_MEANING_SIZE];

	if (level == HARD || !item_meaning(item, number_fields[level], name))
		snprintf(name, sizeof(name), "%" PRIu64 " (%.*s)", number,
			 (int)MIN(owner.bytes, NAME_SIZE),
			 owner.bytes ? (const char *)owner.data : "");
	return tally_row(&state->rows, level_names[level], name);
}

static void add_finding(struct findings *findings, const struct running_handler *handler,
			const struct event_item *exit, uint64_t run_ns)
{
	const char *task = exit->sample.tid ? exit->task : NULL;
	char key[FINDING_KEY_SIZE];
	struct finding *finding;

	snprintf(key, sizeof(key), "%s %s", handler->row->group, handler->row->name);
	finding = findings_note(findings, &long_handler,
				(struct occurrence){ .key = key,
						     .time_ns = handler->since_ns,
						     .lost_ns = run_ns,
						     .task = task,
						     .tid = exit->sample.tid });
	if (finding)
		snprintf(finding->text, sizeof(finding->text), "%s kept CPU %" PRIu32 " for %s%s%s",
			 key, exit->sample.cpu, duration_text(run_ns).text,
			 task ? ", and held up " : "", task ? task : "");
}

static void end_run(struct analysis *analysis, const struct event_item *exit, enum level level)
{
	struct interrupts *state = analysis->state;
	struct running_handler *on_cpu = state->running[exit->sample.cpu],
			       *handler = &on_cpu[level];
	uint64_t run_ns =
		exit->time_ns - MIN(exit->time_ns, handler->since_ns + handler->interrupted_ns);

	if (level == HARD)
		on_cpu[SOFT].interrupted_ns += run_ns;
	if (!exit->selected)
		return;
	handler->row->count = MAX(handler->row->count, run_ns);
	state->times[handler->row->index].runs++;
	state->times[handler->row->index].total_ns += run_ns;
	if (run_ns >= long_ns[level])
		add_finding(&analysis->context->findings, handler, exit, run_ns);
}

static void take_hit(struct analysis *analysis, const struct event_item *item, size_t which)
{
	struct interrupts *state = analysis->state;
	enum level level = (enum level)(which / 2);
	struct running_handler *handler;
	uint64_t number;

	/* With only some of the hits, an entry would be paired with a later run's exit. */
	if (!(item->fields & PERF_SAMPLE_CPU) || item->sample.cpu >= MAX_CPUS ||
	    event_skips_hits(item->type) || item->time_ns < state->lost_until_ns ||
	    !item_field(item, number_fields[level], &number))
		return;
	handler = &state->running[item->sample.cpu][level];
	if (which % 2 == 0) {
		*handler = (struct running_handler){ .row = row_of(state, item, level, number),
						     .number = number,
						     .since_ns = item->time_ns,
						     .tid = item->sample.tid };
		return;
	}
	if (handler->row && handler->number == number && handler->tid == item->sample.tid)
		end_run(analysis, item, level);
	handler->row = NULL;
}

static void take_event(struct analysis *analysis, const struct event_item *item)
{
	struct interrupts *state = analysis->state;

	if (item->kind != ITEM_LOSS)
		return;
	if (state->rows.count)
		memset(state->running, 0, sizeof(state->running));
	state->lost_until_ns = MAX(state->lost_until_ns, item->until_ns);
}

static void open_interrupts(struct analysis *analysis)
{
	struct interrupts *state = analysis->state;

	analysis->context->out_of_memory |= !tally_init(&state->rows, MAX_ROWS);
}

static void finish(struct analysis *analysis)
{
	struct interrupts *state = analysis->state;

	tally_sort(&state->rows);
	analysis->context->table_overflowed |= tally_overflowed(&state->rows);
	/* Those that never ran to an end within the selection come last. */
	while (state->rows.count &&
	       !state->times[state->rows.rows[state->rows.count - 1].index].runs)
		state->rows.count--;
	analysis_add_check(
		analysis,
		(struct check){ "long interrupt handlers", "irq:irq_handler_* of all tasks",
				"stalls",
				analysis_has_every_hit(analysis, tracepoints[0]) &&
					analysis_has_every_hit(analysis, tracepoints[1]) });
}

static void write_text(struct analysis *analysis, struct writer *out)
{
	const struct interrupts *state = analysis->state;

	if (state->rows.count)
		write_format(out, "\nInterrupt handlers, longest first\n  %-*s %12s %9s %9s\n",
			     NAME_COLUMNS, "HANDLER", "RUNS", "TOTAL", "LONGEST");
	for (size_t i = 0; i < MIN(state->rows.count, SHOWN_ROWS); i++) {
		const struct tally_row *row = &state->rows.rows[i];
		const struct handler_times *times = &state->times[row->index];
		char name[FINDING_KEY_SIZE];

		snprintf(name, sizeof(name), "%s %s", row->group, row->name);
		write_cell(out, name, NAME_COLUMNS);
		write_format(out, " %12" PRIu64 " %9s %9s\n", times->runs,
			     duration_text(times->total_ns).text, duration_text(row->count).text);
	}
	write_rest_count(out, state->rows.count, SHOWN_ROWS);
}

static void write_json(struct analysis *analysis, struct json *json, size_t most_rows)
{
	const struct interrupts *state = analysis->state;

	json_begin_array(json, "interrupts");
	for (size_t i = 0; i < MIN(state->rows.count, most_rows); i++) {
		const struct tally_row *row = &state->rows.rows[i];

		json_begin_object(json, NULL);
		json_string(json, "kind", row->group);
		json_string(json, "name", row->name);
		json_number(json, "runs", state->times[row->index].runs);
		json_number(json, "total_ns", state->times[row->index].total_ns);
		json_number(json, "longest_ns", row->count);
		json_end_object(json);
	}
	json_end_array(json);
}

static void close_interrupts(struct analysis *analysis)
{
	struct interrupts *state = analysis->state;

	tally_free(&state->rows);
}

const struct analysis_row interrupts_analysis = {
	.finding_kinds = (const struct finding_kind *const[]){ &long_handler, NULL },
	.tracepoints = tracepoints,
	.state_bytes = sizeof(struct interrupts),
	.open = open_interrupts,
	.take_event = take_event,
	.take_hit = take_hit,
	.finish = finish,
	.write_text = write_text,
	.write_json = write_json,
	.close = close_interrupts,
};
