// SPDX-License-Identifier: MIT
/* What did each --counter count, in all and over time? */
#include <stdio.h>
#include <stdlib.h>

#include "agent/desk/analyses/analysis.h"
#include "agent/desk/base/text_cells.h"

#define NAME_COLUMNS 36
#define STEPS	     256

struct step {
	double amount; /* What was counted in it or, of a level, the level times its nanoseconds. */
	uint64_t known_ns; /* The part of the step for which there is a count. */
};

struct counter_sum {
	double total;
	struct raw_count raw;
	uint64_t first_ns, last_ns;
	uint32_t cpus, counted_cpus; /* The traced tasks together count as one. */
	uint64_t charted_ns; /* The last interval ended here. Its time counts once for all CPUs. */
	struct step steps[STEPS];
};

/* As in perf stat, each CPU's total is scaled up by its share of the whole time. */
struct cpu_sum {
	uint64_t key;
	uint32_t index;
	struct raw_count raw;
};

struct counters {
	const struct counter_decoder *decoder;
	struct counter_sum *sums;
	struct keyed_rows cpu_sums;
	uint64_t start_ns, step_ns;
	size_t step_count;
};

static void open_counters(struct analysis *analysis)
{
	struct counters *state = analysis->state;

	state->decoder = &analysis->context->events->counters;
	state->sums = calloc(MAX(state->decoder->count, 1), sizeof(*state->sums));
	state->cpu_sums = KEYED_ROWS(struct cpu_sum, MOST_COUNTER_CPUS);
	analysis->context->out_of_memory |= !state->sums;
}

static void double_step(struct counters *state)
{
	for (size_t counter = 0; counter < state->decoder->count; counter++) {
		struct step *steps = state->sums[counter].steps;

		for (size_t i = 0; i < STEPS / 2; i++)
			steps[i] =
				(struct step){ steps[2 * i].amount + steps[2 * i + 1].amount,
					       steps[2 * i].known_ns + steps[2 * i + 1].known_ns };
		memset(steps + STEPS / 2, 0, STEPS / 2 * sizeof(*steps));
	}
	state->step_ns *= 2;
	state->step_count = (state->step_count + 1) / 2;
}

/* Spreads a count evenly over the steps that its interval covers. */
static void add_to_chart(struct counters *state, const struct count *count)
{
	struct counter_sum *sum = &state->sums[count->index];
	bool adds_time = count_is_known(count->raw) && count->time_ns > sum->charted_ns;
	double per_ns = count_value(count->counter, count->raw);
	uint64_t from_ns, to_ns;

	if (!state->step_ns) {
		state->start_ns = count->since_ns;
		state->step_ns = NS_PER_US;
	}
	from_ns = count->since_ns - MIN(count->since_ns, state->start_ns);
	to_ns = MAX(count->time_ns - MIN(count->time_ns, state->start_ns), from_ns + 1);
	if (!count->counter->is_level)
		per_ns /= (double)(to_ns - from_ns);
	while (to_ns / state->step_ns >= STEPS)
		double_step(state);
	for (uint64_t part_ns; from_ns < to_ns; from_ns += part_ns) {
		size_t step = (size_t)(from_ns / state->step_ns);

		part_ns = MIN(to_ns - from_ns, state->step_ns - from_ns % state->step_ns);
		sum->steps[step].amount += per_ns * (double)part_ns;
		sum->steps[step].known_ns += adds_time ? part_ns : 0;
		state->step_count = MAX(state->step_count, step + 1);
	}
	if (adds_time)
		sum->charted_ns = count->time_ns;
}

static void add_raw(struct raw_count *sum, struct raw_count raw)
{
	sum->value += raw.value;
	sum->enabled_ns += raw.enabled_ns;
	sum->running_ns += raw.running_ns;
}

static void take_count(struct analysis *analysis, const struct count *count)
{
	struct counters *state = analysis->state;
	struct counter_sum *sum = &state->sums[count->index];
	struct cpu_sum *on_cpu =
		keyed_rows_get(&state->cpu_sums, (uint64_t)count->index << 32 | count->cpu);

	if (!on_cpu)
		return;
	on_cpu->index = count->index;
	if (count->counter->is_level)
		on_cpu->raw.value = 0;
	add_raw(&on_cpu->raw, count->raw);
	sum->first_ns = sum->last_ns ? MIN(sum->first_ns, count->since_ns) : count->since_ns;
	sum->last_ns = MAX(sum->last_ns, count->time_ns);
	add_to_chart(state, count);
}

static void finish(struct analysis *analysis)
{
	struct counters *state = analysis->state;
	const struct cpu_sum *on_cpu = state->cpu_sums.rows;

	analysis->context->out_of_memory |= state->cpu_sums.out_of_memory;
	for (size_t i = 0; i < state->cpu_sums.count; i++) {
		struct counter_sum *sum = &state->sums[on_cpu[i].index];

		sum->total +=
			count_value(&state->decoder->counters[on_cpu[i].index], on_cpu[i].raw);
		add_raw(&sum->raw, on_cpu[i].raw);
		sum->cpus++;
		sum->counted_cpus += count_is_known(on_cpu[i].raw);
	}
}

static void list_limits(struct analysis *analysis, sentence_writer *write, void *to)
{
	const struct counters *state = analysis->state;

	list_count(write, to, "Readings of no known counter, or of too many CPUs",
		   state->decoder->unreadable, "");
}

static bool has_rate(const struct counter *counter, const struct counter_sum *sum)
{
	return sum->counted_cpus && !counter->is_level && sum->last_ns > sum->first_ns;
}

static double per_second(const struct counter_sum *sum)
{
	return sum->total * (double)NS_PER_S / (double)(sum->last_ns - sum->first_ns);
}

/* Says why the total is not simply what was counted. It is empty if it is. */
static void describe_total(const struct counter *counter, const struct counter_sum *sum,
			   char text[FINDING_KEY_SIZE])
{
	text[0] = '\0';
	if (!sum->cpus)
		text_copy(text, FINDING_KEY_SIZE, "no two readings");
	else if (!sum->counted_cpus)
		text_copy(text, FINDING_KEY_SIZE, "not counted: it never had the hardware");
	else if (sum->counted_cpus < sum->cpus)
		snprintf(text, FINDING_KEY_SIZE, "too low: counted on only %u of %u CPUs",
			 sum->counted_cpus, sum->cpus);
	else if (counter->is_level)
		text_copy(text, FINDING_KEY_SIZE, "a level, as last read");
	else if (count_is_estimate(sum->raw))
		snprintf(text, FINDING_KEY_SIZE, "estimated from %s of the time",
			 count_share_text(sum->raw).text);
}

static void write_row(const struct counter *counter, const struct counter_sum *sum, size_t columns,
		      struct writer *out)
{
	char remark[FINDING_KEY_SIZE];

	write_cell(out, counter->entry.name, columns);
	write_format(out, " %18s", sum->counted_cpus ? count_value_text(sum->total).text : "-");
	if (has_rate(counter, sum))
		write_format(out, per_second(sum) < 1 ? " %16.3g" : " %16.1f", per_second(sum));
	else
		write_format(out, " %16s", "-");
	write_cell(out, counter->entry.unit, 0);
	describe_total(counter, sum, remark);
	if (remark[0])
		write_format(out, "  (%s)", remark);
	write_string(out, "\n");
}

static void write_text(struct analysis *analysis, struct writer *out)
{
	const struct counters *state = analysis->state;
	const struct counter *counters = state->decoder->counters;
	size_t columns = 0;

	for (size_t i = 0; i < state->decoder->count; i++)
		if (counters[i].selected)
			columns = MAX(columns, MAX(strlen(counters[i].entry.name), NAME_COLUMNS));
	if (columns)
		write_format(out, "\nCounters\n  %-*s %18s %16s  UNIT\n", (int)columns, "COUNTER",
			     "TOTAL", "PER SECOND");
	for (size_t i = 0; i < state->decoder->count; i++)
		if (counters[i].selected)
			write_row(&counters[i], &state->sums[i], columns, out);
}

static void write_counter_json(const struct counter *counter, const struct counter_sum *sum,
			       struct json *json)
{
	bool is_whole =
		sum->total < (double)INT64_MAX && sum->total <= (double)(uint64_t)sum->total;
	char remark[FINDING_KEY_SIZE];

	json_begin_object(json, NULL);
	json_string(json, "name", counter->entry.name);
	if (is_whole)
		json_number_or_null(json, "total", (uint64_t)sum->total, sum->counted_cpus);
	else
		json_real(json, "total", sum->total);
	json_string(json, "unit", counter->entry.unit[0] ? counter->entry.unit : NULL);
	json_real_or_null(json, "per_second", per_second(sum), has_rate(counter, sum));
	json_bool(json, "estimated", count_is_estimate(sum->raw));
	json_bool(json, "is_level", counter->is_level);
	describe_total(counter, sum, remark);
	json_string(json, "remark", remark[0] ? remark : NULL);
	json_number(json, "raw", sum->raw.value);
	json_real(json, "scale", counter->scale);
	json_number(json, "enabled_ns", sum->raw.enabled_ns);
	json_number(json, "running_ns", sum->raw.running_ns);
	json_end_object(json);
}

static void write_json(struct analysis *analysis, struct json *json, size_t most_rows)
{
	const struct counters *state = analysis->state;

	json_begin_array(json, "counters");
	for (size_t i = 0, rows = 0; i < state->decoder->count; i++)
		if (state->decoder->counters[i].selected && rows++ < most_rows)
			write_counter_json(&state->decoder->counters[i], &state->sums[i], json);
	json_end_array(json);
}

/* A step that is known only in part, such as the last, is drawn as high as that part. */
static void write_step(struct step step, uint64_t step_ns, struct json *json)
{
	if (step.known_ns)
		json_real(json, NULL, step.amount * (double)step_ns / (double)step.known_ns);
	else
		json_string(json, NULL, NULL);
}

/* The series are in the order of the report's counters. */
static void write_page_json(struct analysis *analysis, struct json *json, size_t most_rows)
{
	const struct counters *state = analysis->state;

	if (!state->step_count)
		return;
	json_begin_object(json, "counter_chart");
	json_number(json, "start_ns", state->start_ns);
	json_number(json, "step_ns", state->step_ns);
	json_begin_array(json, "series");
	for (size_t i = 0, rows = 0; i < state->decoder->count; i++) {
		if (!state->decoder->counters[i].selected || rows++ >= most_rows)
			continue;
		json_begin_array(json, NULL);
		for (size_t step = 0; step < state->step_count; step++)
			write_step(state->sums[i].steps[step], state->step_ns, json);
		json_end_array(json);
	}
	json_end_array(json);
	json_end_object(json);
}

static void close_counters(struct analysis *analysis)
{
	struct counters *state = analysis->state;

	free(state->sums);
	keyed_rows_free(&state->cpu_sums);
}

const struct analysis_row counters_analysis = {
	.state_bytes = sizeof(struct counters),
	.open = open_counters,
	.take_count = take_count,
	.finish = finish,
	.list_limits = list_limits,
	.write_text = write_text,
	.write_json = write_json,
	.write_page_json = write_page_json,
	.close = close_counters,
};
