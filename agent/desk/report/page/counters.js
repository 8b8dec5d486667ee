// SPDX-License-Identifier: MIT
// What each --counter counted, over time and in all.
/* global report, sum, count, rate, nanoseconds, note, section, card, table */
/* global Axis, timeAxes, timeline, timeMarks */
/* exported counterCard, countersSection */

const { counters = [], counter_chart: counterChart } = report;
const MOST_COUNTER_LANES = 32;
const amount = value => Number.isInteger(value) ? count(value) : count(value, 6);
const perSecond = (value, { unit }) => value < 1e3 || unit ?
	`${count(value, 3)} ${unit || ""}/s` : rate(value, "");
const withUnit = (value, { unit }) => `${amount(value)} ${unit || ""}`.trim();

function counterCard() {
	const counter = counters.find(({ total }) => total != null);
	return counter && card("What was counted?", counter.name, [withUnit(counter.total, counter),
		counter.per_second != null && `, ${perSecond(counter.per_second, counter)}`,
		counter.remark && ` (${counter.remark})`]);
}

// A lane's label is short, so a PMU's name goes under that of its event.
function counterLane(counter, index) {
	const [, pmu = "", event] = /^(?:([^/]+)\/(?=[^/]))?(.*?)\/?$/s.exec(counter.name);
	return {
		name: event, detail: `${counter.estimated ? "estimate " : ""}${pmu}`,
		values: () => counterChart.series[index],
		merge(bins, width) {
			const known = bins.filter(value => value != null);
			return known.length ? sum(known) * width / known.length : null;
		},
		spell: (value, span) => value == null ? "not counted" :
			counter.is_level ? withUnit(value / span, counter) : perSecond(value * 1e9 / span, counter),
	};
}

// It zooms together with the chart of events, if there is one.
function counterTimeline(lanes) {
	const { start_ns: start, step_ns: step, series: [first] } = counterChart, FEWEST_BINS = 4;
	const marks = timeMarks(), times = [start, start + step * first.length, ...marks.map(({ at }) => at)];
	timeAxes.time_ns = timeAxes.time_ns ||
		new Axis(Math.min(...times), Math.max(...times), FEWEST_BINS * step, nanoseconds);
	return timeline(timeAxes.time_ns,
		{ title: "Counters over time", start, step, lanes, marks, ownScale: () => true });
}

function countersSection() {
	const lanes = counters.map(counterLane).filter((_, index) => counters[index].total != null);
	return counters.length && section("counters", "Counters",
		lanes.length && counterTimeline(lanes.slice(0, MOST_COUNTER_LANES)),
		lanes.length > MOST_COUNTER_LANES &&
			note(`The first ${MOST_COUNTER_LANES} are drawn. --event picks others.`),
		table(counters, [["Counter", row => row.name], ["Total", row => row.total, amount],
			["Per second", row => row.per_second, value => count(value, 4)], ["Unit", row => row.unit],
			["Remark", row => row.remark]]));
}
