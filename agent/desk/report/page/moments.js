// SPDX-License-Identifier: MIT
// Links from a time in a list to that moment on a chart.
/* global report, element, seconds */
/* exported timeAxes, momentLink, timeColumn */

// The axis for each kind of time, "ticks" and "time_ns". A chart adds its own when it is built.
const timeAxes = {};
const hasChart = {
	ticks: report.charts,
	time_ns: report.event_chart && report.event_chart.series.length ||
		(report.counters || []).some(({ total }) => total != null),
};

function momentLink(key, from, to, text) {
	return !hasChart[key] ? text : element("button", {
		class: "link", title: "Show this moment on the chart",
		onclick(event) {
			event.stopPropagation();
			timeAxes[key].show(from, to);
		},
	}, text);
}

const timeColumn = ["Time", row => row.time_ns, seconds,
	(time, row) => momentLink("time_ns", time, time + (row.duration_ns || 0), seconds(time))];
