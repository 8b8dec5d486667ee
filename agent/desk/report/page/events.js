// SPDX-License-Identifier: MIT
// The sections on samples, tracepoints, and the traces that perf decodes.
/* global report, sum, count, counted, percent, bytes, nanoseconds, rate */
/* global element, note, section, card, table, Axis, findingMarks */
/* global timeline, histograms, distributionColumns, slowCard */
/* exported eventCards, eventSections */

const cycles = value => counted(value, "cycle");
const textColumn = (title, key) => [title, row => row[key]];
const countColumn = key => [key.replace(/_/g, " "), row => row[key], count];
const requestLanes = report.requests.map(row =>
	({ name: row.device, detail: `(${row.kind})`, spread: row.latency_ns }));
const memoryLanes = report.memory.map(row =>
	({ name: row.level, detail: `(${row.operation}, ${row.pmu})`, spread: row.latency_cycles }));

function eventCards() {
	const [event] = report.by_event, [trace] = report.traces;
	return [
		event && card("What happened most?", event.name, counted(event.count, "time") +
			(event.per_second ? `, ${rate(event.per_second, "")}` : "")),
		slowCard(requestLanes, nanoseconds) || slowCard(memoryLanes, cycles),
		report.compressed && card("What could it not see?", "Compressed records",
			"Only perf unpacks them: the commands are below"),
		trace && card("Hardware trace", `${bytes(trace.bytes)} of ${trace.kind}`,
			"perf decodes it: the commands are below"),
	];
}

function eventTimeline() {
	const { start_ns: start, step_ns: step, series: all } = report.event_chart || { series: [] };
	if (!all.length || !step)
		return null;
	const total = sum(all.map(one => sum(one.counts))), FEWEST_BINS = 4;
	const { trigger, trigger_ns: triggerNs, start_ns: captureNs } = report.capture;
	const marks = findingMarks("time_ns");
	if (trigger && report.capture.origin == "live")
		marks.push({ kind: "trigger", at: triggerNs - captureNs, text: trigger });
	// A finding or the trigger may come after the last sample, so the axis covers the marks too.
	const times = [start, start + step * all[0].counts.length, ...marks.map(({ at }) => at)];
	const axis = new Axis(Math.min(...times), Math.max(...times) + step, FEWEST_BINS * step, nanoseconds);
	return section("events", "Events over time", timeline(axis, {
		title: "Events over time", start, step, marks, ownScale: () => true,
		spell: (value, span) => rate(value * 1e9 / span, ""),
		lanes: all.map(({ name, counts }) => {
			const [, system, event] = /^(?:(\w+):(?=\w{4}))?(.*)/s.exec(name);
			return { name: event, detail: `${percent(sum(counts), total)} ${system || ""}`,
				values: () => counts };
		}),
	}));
}

function ratesSection() {
	const rates = (rows, ...columns) =>
		table(rows, [...columns, countColumn("count"), countColumn("per_second")]);
	return report.by_event.length && section("rates", "Counts and rates",
		element("div", { class: "columns" },
			rates(report.by_event, textColumn("Event", "name"), textColumn("PMU", "pmu")),
			rates(report.by_device, textColumn("Device", "name"), textColumn("System", "system")),
			rates(report.by_cpu, textColumn("CPU", "name")),
			rates(report.by_pmu, textColumn("PMU", "name"))));
}

const commands = lines => element("pre", {}, lines.join("\n"));

const eventSections = () => [
	eventTimeline(),
	report.requests.length && section("requests", "Requests",
		histograms("Request latency", requestLanes, nanoseconds),
		table(report.requests, [textColumn("Device", "device"), textColumn("Kind", "kind"),
			...["issued", "completed", "failed", "timeouts", "unfinished"].map(countColumn),
			countColumn("most_in_flight"),
			...distributionColumns(row => row.latency_ns, nanoseconds)])),
	report.memory.length && section("memory", "Memory latency, in cycles",
		histograms("Memory latency", memoryLanes, cycles),
		table(report.memory, [textColumn("PMU", "pmu"), textColumn("Operation", "operation"),
			textColumn("Level", "level"), countColumn("samples"),
			...distributionColumns(row => row.latency_cycles, count)])),
	ratesSection(),
	report.traces.length && section("traces", "Traces for perf to decode", report.traces.map(trace =>
		[note(`${trace.kind}: ${bytes(trace.bytes)}`), commands(trace.commands)])),
	report.compressed && section("compressed", "Compressed records",
		note(`perf record -z packed ${counted(report.compressed.records, "record")}. To unpack them:`),
		commands(report.compressed.commands)),
];
