// SPDX-License-Identifier: MIT
#include "agent/desk/analyses/event_chart.h"

#include "proto/base/text.h"

#define NAMED_SERIES 6

static uint64_t step_ns(const struct event_chart *chart)
{
	return NS_PER_US << chart->doublings;
}

static void double_step(struct event_chart *chart)
{
	for (size_t series = 0; series < chart->series_count; series++) {
		uint64_t *counts = chart->counts[series];

		for (size_t i = 0; i < CHART_STEPS; i++)
			counts[i] = i < CHART_STEPS / 2 ? counts[2 * i] + counts[2 * i + 1] : 0;
	}
	chart->doublings++;
	chart->step_count = (chart->step_count + 1) / 2;
}

void event_chart_add(struct event_chart *chart, size_t event, uint64_t time_ns)
{
	size_t series = MIN(event, CHART_EVENTS);
	uint64_t step;

	while ((step = (time_ns - chart->start_ns) / step_ns(chart)) >= CHART_STEPS)
		double_step(chart);
	chart->counts[series][step]++;
	chart->series_count = MAX(chart->series_count, series + 1);
	chart->step_count = MAX(chart->step_count, (size_t)step + 1);
}

static void write_series(const struct event_chart *chart, const char *name, const uint64_t *counts,
			 struct json *json)
{
	json_begin_object(json, NULL);
	json_string(json, "name", name);
	json_begin_array(json, "counts");
	for (size_t i = 0; i < chart->step_count; i++)
		json_number(json, NULL, counts[i]);
	json_end_array(json);
	json_end_object(json);
}

void event_chart_write_json(const struct event_chart *chart, const struct tally *events,
			    struct json *json)
{
	uint64_t rest[CHART_STEPS];
	size_t named = 0;

	memcpy(rest, chart->counts[CHART_EVENTS], sizeof(rest));
	json_begin_object(json, "event_chart");
	json_number(json, "start_ns", chart->start_ns);
	json_number(json, "step_ns", step_ns(chart));
	json_begin_array(json, "series");
	for (const struct tally_row *row = events->rows; row < events->rows + events->count;
	     row++) {
		if (row->index >= CHART_EVENTS)
			continue;
		if (named < NAMED_SERIES) {
			write_series(chart, row->name, chart->counts[row->index], json);
			named++;
			continue;
		}
		for (size_t i = 0; i < CHART_STEPS; i++)
			rest[i] += chart->counts[row->index][i];
	}
	if (events->count > named)
		write_series(chart, TALLY_REST, rest, json);
	json_end_array(json);
	json_end_object(json);
}
