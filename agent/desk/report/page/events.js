// SPDX-License-Identifier: MIT
// The sections on samples, tracepoints, and the traces that perf decodes.
/* global report, sum, count, counted, percent, bytes, nanoseconds, seconds, rate */
/* global element, note, section, card, table, Axis, findingMarks, timeAxes, timeColumn */
/* global timeline, histograms, distributionColumns, slowCard, durationColumn, taskName */
/* global waitCard, waitsSection, profileCard, profileSection, callCard, watchpointCard, probeSections */
/* global counterCard, countersSection */
/* exported timeMarks, eventCards, eventSections */

const FEW_SLOWEST = 5;
const cycles = value => counted(value, "cycle");
const textColumn = (title, key) => [title, row => row[key]];
const countColumn = key => [key.replace(/_/g, " "), row => row[key], count];
const requestLanes = report.requests.map(({ name, kind, device, latency_ns: spread }) => ({
	name, kind, spread, detail: `(${kind})`,
	unended: sum(report.slowest_requests.filter(one => one.unfinished && one.kind == kind && one.device == device)
		.map(one => one.duration_ns)),
}));
const memoryLanes = report.memory.map(row =>
	({ name: row.level, kind: row.pmu, detail: `(${row.operation}, ${row.pmu})`, spread: row.latency_cycles }));

function eventCards() {
	const [event] = report.by_event, [trace] = report.traces;
	return [
		waitCard(),
		watchpointCard(),
		slowCard(requestLanes, nanoseconds, "the time of all requests") || callCard() ||
			slowCard(memoryLanes, cycles, "all cycles"),
		profileCard() || event && card("What happened most?", event.name, counted(event.count, "time") +
			(event.per_second ? `, ${rate(event.per_second, "")}` : "")),
		counterCard(),
		report.compressed && card("What could it not see?", "Compressed records",
			"Only perf unpacks them: the commands are below"),
		trace && card("Hardware trace", `${bytes(trace.bytes)} of ${trace.kind}`,
			"perf decodes it: the commands are below"),
	];
}

function timeMarks() {
	const { trigger, trigger_ns: triggerNs, start_ns: captureNs } = report.capture;
	const marks = findingMarks("time_ns");
	if (trigger && report.capture.origin == "live")
		marks.push({ kind: "trigger", at: triggerNs - captureNs, text: trigger });
	return marks;
}

function eventTimeline() {
	const { start_ns: start, step_ns: step, series: all } = report.event_chart || { series: [] };
	if (!all.length || !step)
		return null;
	const total = sum(all.map(one => sum(one.counts))), FEWEST_BINS = 4;
	const marks = timeMarks();
	// The silence after the last sample may be the fault, so the axis runs to the capture's end.
	const times = [start, start + report.span_ns, start + step * (all[0].counts.length - 1),
		...marks.map(({ at }) => at)];
	const axis = new Axis(Math.min(...times), Math.max(...times) + step, FEWEST_BINS * step, nanoseconds);
	timeAxes.time_ns = axis;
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

// A device with several operations has a row for each, after its own.
function requestRows({ operations, ...device }) {
	if (operations.length == 1)
		return { ...device, ...operations[0] };
	return [{ ...device, operation: "all" },
		...operations.map(row => ({ name: device.name, kind: device.kind, ...row }))];
}

const requestsSection = () => report.requests.length && section("requests", "Requests",
	histograms("Request latency", requestLanes, nanoseconds),
	table(report.requests.flatMap(requestRows), [textColumn("Device", "name"), textColumn("Kind", "kind"),
		textColumn("Operation", "operation"),
		...["issued", "completed", "failed", "timeouts", "unfinished", "most_in_flight"].map(countColumn),
		...distributionColumns(row => row.latency_ns, nanoseconds)]));

const { i2c_buses: buses = [], i2c_scans: scans = [] } = report;

const busesSection = () => buses.length && section("buses", "I2C buses",
	table(buses, [["Bus", row => `i2c-${row.bus}`],
		["Channel of", row => row.controller == null ? null : `i2c-${row.controller}`],
		...["transactions", "failed"].map(countColumn), ["Busy", row => row.busy_ns, nanoseconds],
		["Share", row => row.busy_share, share => percent(share, 1)],
		["Tasks", row => row.tasks.map(one => `${one.task} ${nanoseconds(one.busy_ns)}`).join(", ")]]),
	scans.map(({ bus, task, time_ns: time, addresses, answered }) =>
		note(`Scan of i2c-${bus} at ${seconds(time)}${task ? ` by ${task}` : ""}: ` +
			`of ${addresses} addresses, ${answered.join(" ") || "none"} answered`)));

const slowestSection = () => report.slowest_requests.length && section("slowest", "Slowest requests",
	table(report.slowest_requests, [textColumn("Device", "name"), durationColumn("Took", row => row.unfinished),
		["Usual", row => row.usual_ns, nanoseconds], timeColumn, textColumn("Operation", "operation"),
		["Sector", row => row.sector, String], ["Task", row => taskName(row.task, row.tid)]], FEW_SLOWEST));

const { drops = [], interrupts = [], log: logLines = [] } = report;

const dropsSection = () => drops.length && section("drops", "Dropped packets",
	table(drops, [textColumn("Reason", "reason"), textColumn("Function", "function"), countColumn("count")]));

const interruptsSection = () => interrupts.length && section("interrupts", "Interrupt handlers",
	table(interrupts, [textColumn("Handler", "name"), textColumn("Kind", "kind"), countColumn("runs"),
		["Longest", row => row.longest_ns, nanoseconds], ["In all", row => row.total_ns, nanoseconds]]));

const LOG_LEVELS = ["emerg", "alert", "crit", "err", "warning", "notice", "info", "debug"], LOG_ERROR = 3;

const logSection = () => logLines.length && section("log", "Kernel log",
	table(logLines, [timeColumn, ["Level", row => LOG_LEVELS[row.level]], ["Text", row => row.text, null,
		(text, { level }) => element("span", { class: level <= LOG_ERROR ? "bad" : "" }, text)]]),
	report.log_lines > logLines.length &&
		note(`${count(logLines.length)} of ${count(report.log_lines)} lines are listed.`));

const eventSections = () => [
	eventTimeline(),
	countersSection(),
	waitsSection(),
	probeSections(),
	slowestSection(),
	busesSection(),
	requestsSection(),
	report.memory.length && section("memory", "Memory latency, in cycles",
		histograms("Memory latency", memoryLanes, cycles),
		table(report.memory, [textColumn("PMU", "pmu"), textColumn("Operation", "operation"),
			textColumn("Level", "level"), countColumn("samples"),
			...distributionColumns(row => row.latency_cycles, count)])),
	profileSection(),
	dropsSection(),
	logSection(),
	interruptsSection(),
	ratesSection(),
	report.traces.length && section("traces", "Traces for perf to decode", report.traces.map(trace =>
		[note(`${trace.kind}: ${bytes(trace.bytes)}`), commands(trace.commands)])),
	report.unwinding_commands.length && section("unwinding", "Stacks for perf to unwind",
		commands(report.unwinding_commands)),
	report.compressed && section("compressed", "Compressed records",
		note(`perf record -z packed ${counted(report.compressed.records, "record")}. To unpack them:`),
		commands(report.compressed.commands)),
];
