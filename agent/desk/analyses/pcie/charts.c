// SPDX-License-Identifier: MIT
#include "agent/desk/analyses/pcie/charts.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define SERIES	     8 /* The last may stand for all the other devices. */
#define TRAFFIC_BINS 4096
#define HEAT_BINS    256
#define HEAT_ROWS    96
#define MARKS	     512
#define GAP_MARKS    384 /* Past this many marks, the room is kept for notes and the trigger. */
#define MARK_SIZE    128

struct axis {
	uint64_t bin_ticks;
	size_t bins;
};

struct charts {
	uint64_t start_ticks;
	struct axis traffic_axis, heat_axis;

	size_t series_count, named_count;
	uint16_t requesters[SERIES];
	struct {
		uint64_t tlps[TRAFFIC_BINS], bytes[TRAFFIC_BINS];
	} series[SERIES];

	/* Only regions with traffic have a row. They double in size until the rows are enough. */
	unsigned int region_shift;
	size_t row_count;
	uint64_t regions[HEAT_ROWS];
	uint64_t heat[HEAT_ROWS][HEAT_BINS];

	size_t mark_count;
	struct mark {
		enum mark_kind kind;
		uint64_t ticks;
		char text[MARK_SIZE];
	} marks[MARKS];
};

static struct axis axis_over(uint64_t span, size_t most_bins)
{
	uint64_t bin_ticks = span / most_bins + 1;

	return (struct axis){ bin_ticks, (size_t)(span / bin_ticks) + 1 };
}

struct charts *charts_new(const struct traffic *traffic, struct range ticks)
{
	struct charts *charts = calloc(1, sizeof(*charts));

	if (!charts)
		return NULL;
	charts->start_ticks = ticks.first;
	/* Bins with only a few TLPs each would show noise. */
	charts->traffic_axis = axis_over(ticks.last - ticks.first,
					 (size_t)MIN(MAX(traffic->entries / 8, 16), TRAFFIC_BINS));
	charts->heat_axis = axis_over(ticks.last - ticks.first, HEAT_BINS);
	charts->series_count = MIN(traffic->device_count, SERIES);
	charts->named_count = charts->series_count - (traffic->device_count > SERIES);
	for (size_t i = 0; i < charts->named_count; i++)
		charts->requesters[i] = traffic->ranking[i]->id;
	charts->region_shift = PAGE_SHIFT;
	return charts;
}

static size_t bin_of(const struct charts *charts, struct axis axis, uint64_t ticks)
{
	return (size_t)MIN((ticks - charts->start_ticks) / axis.bin_ticks, axis.bins - 1);
}

static void double_regions(struct charts *charts)
{
	size_t kept = 0;

	charts->region_shift++;
	for (size_t row = 0; row < charts->row_count; row++) {
		uint64_t region = charts->regions[row] >> 1;

		if (kept && charts->regions[kept - 1] == region) {
			for (size_t bin = 0; bin < HEAT_BINS; bin++)
				charts->heat[kept - 1][bin] += charts->heat[row][bin];
		} else {
			memmove(charts->heat[kept], charts->heat[row], sizeof(charts->heat[row]));
			charts->regions[kept++] = region;
		}
	}
	charts->row_count = kept;
}

static size_t heat_row(struct charts *charts, uint64_t address)
{
	for (;; double_regions(charts)) {
		uint64_t region = address >> charts->region_shift;
		size_t low = 0, later;

		for (size_t high = charts->row_count; low < high;) {
			size_t middle = (low + high) / 2;

			if (charts->regions[middle] == region)
				return middle;
			if (charts->regions[middle] < region)
				low = middle + 1;
			else
				high = middle;
		}
		if (charts->row_count == HEAT_ROWS)
			continue;
		later = charts->row_count++ - low;
		memmove(charts->regions + low + 1, charts->regions + low, later * sizeof(region));
		memmove(charts->heat + low + 1, charts->heat + low, later * sizeof(*charts->heat));
		memset(charts->heat[low], 0, sizeof(*charts->heat));
		charts->regions[low] = region;
		return low;
	}
}

void charts_count(struct charts *charts, const struct traced_tlp *traced)
{
	const struct tlp *tlp = &traced->tlp;
	size_t series = 0, bin = bin_of(charts, charts->traffic_axis, traced->ticks);

	if (!tlp->type)
		return;
	while (series < charts->named_count && charts->requesters[series] != tlp_requester(tlp))
		series++;
	series = MIN(series, SERIES - 1);
	charts->series[series].tlps[bin]++;
	charts->series[series].bytes[bin] += tlp_moved_bytes(tlp);
	if (tlp_is(tlp, TLP_IS_MEMORY | TLP_IS_ATOMIC))
		charts->heat[heat_row(charts, tlp_address(tlp))]
			    [bin_of(charts, charts->heat_axis, traced->ticks)]++;
}

void charts_mark(struct charts *charts, enum mark_kind kind, uint64_t ticks, const char *text)
{
	struct mark *mark = &charts->marks[MIN(charts->mark_count, MARKS - 1)];
	const struct mark *last = charts->mark_count ? mark - 1 : NULL;

	/* Gaps that could not be told apart share a mark, so that a storm of them leaves room. */
	if (last && kind == MARK_GAP &&
	    (charts->mark_count >= GAP_MARKS ||
	     (last->kind == MARK_GAP && ticks - last->ticks < charts->heat_axis.bin_ticks)))
		return;
	if (charts->mark_count == MARKS && kind != MARK_TRIGGER)
		return;
	charts->mark_count = MIN(charts->mark_count + 1, MARKS);
	*mark = (struct mark){ kind, ticks, "" };
	text_copy(mark->text, sizeof(mark->text), text);
}

static void write_bins(struct json *json, const char *key, const uint64_t *values, size_t count)
{
	json_begin_array(json, key);
	for (size_t i = 0; i < count; i++)
		json_number(json, NULL, values[i]);
	json_end_array(json);
}

static void write_traffic(const struct charts *charts, struct json *json)
{
	json_begin_object(json, "traffic");
	json_number(json, "bin_ticks", charts->traffic_axis.bin_ticks);
	json_begin_array(json, "series");
	for (size_t i = 0; i < charts->series_count; i++) {
		json_begin_object(json, NULL);
		json_string(json, "requester",
			    i < charts->named_count ? pci_id_text(charts->requesters[i]).text
						    : NULL);
		write_bins(json, "tlps", charts->series[i].tlps, charts->traffic_axis.bins);
		write_bins(json, "bytes", charts->series[i].bytes, charts->traffic_axis.bins);
		json_end_object(json);
	}
	json_end_array(json);
	json_end_object(json);
}

static void write_heat(const struct charts *charts, struct json *json)
{
	json_begin_object(json, "heat");
	json_number(json, "bin_ticks", charts->heat_axis.bin_ticks);
	json_number(json, "region_bytes", (uint64_t)1 << charts->region_shift);
	json_begin_array(json, "rows");
	for (size_t row = 0; row < charts->row_count; row++) {
		json_begin_object(json, NULL);
		json_hex(json, "address", charts->regions[row] << charts->region_shift);
		write_bins(json, "tlps", charts->heat[row], charts->heat_axis.bins);
		json_end_object(json);
	}
	json_end_array(json);
	json_end_object(json);
}

void charts_write_json(const struct charts *charts, struct json *json, size_t most_marks)
{
	static const char *const kinds[] = {
		[MARK_GAP] = "gap", [MARK_NOTE] = "note", [MARK_TRIGGER] = "trigger"
	};

	json_begin_object(json, "charts");
	json_number(json, "start_ticks", charts->start_ticks);
	write_traffic(charts, json);
	write_heat(charts, json);
	json_begin_array(json, "marks");
	for (size_t i = 0; i < charts->mark_count; i++) {
		if (i >= most_marks && charts->marks[i].kind != MARK_TRIGGER)
			continue;
		json_begin_object(json, NULL);
		json_string(json, "kind", kinds[charts->marks[i].kind]);
		json_number(json, "ticks", charts->marks[i].ticks);
		json_string(json, "text", charts->marks[i].text);
		json_end_object(json);
	}
	json_end_array(json);
	json_end_object(json);
}
