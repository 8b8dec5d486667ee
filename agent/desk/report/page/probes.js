// SPDX-License-Identifier: MIT
// The calls of probed functions, and who touched a watched word.
/* global report, largest, count, counted, nanoseconds, seconds, section, card, table, timeColumn, taskName */
/* global histograms, distributionColumns, slowCard, momentLink */
/* exported callCard, watchpointCard, probeSections */

const { calls: probed = [], watchpoints: accessors = [] } = report;
const shortName = name => name.slice(name.lastIndexOf(":") + 1);
const callLanes = probed.map(({ name, in_kernel: inKernel, latency_ns: spread }) =>
	({ name: shortName(name), detail: inKernel ? "(kernel)" : "", spread }));
const accessorName = row => row.function || `${row.last_ip} in ${row.binary}`;

const callCard = () => slowCard(callLanes, nanoseconds, "the time of all probed calls");

function watchpointCard() {
	const last = largest(accessors, row => row.last_ns);
	return last && card("Who touched it last?", accessorName(last),
		`${last.event}, in ${taskName(last.task, last.last_tid) || "no known task"}: ` +
		counted(last.hits, "hit"));
}

function callsSection(id, title, key, ...columns) {
	const calls = probed.flatMap(one => one[key].map(call => ({ name: shortName(one.name), ...call })))
		.sort((a, b) => b.duration_ns - a.duration_ns);
	return calls.length && section(id, title, table(calls, [["Function", call => call.name], ...columns,
		timeColumn, ["Task", call => taskName(call.task, call.tid)],
		["Argument registers", call => call.args_text]]));
}

const probeSections = () => [
	probed.length && section("calls", "Function latency",
		histograms("Function latency", callLanes, nanoseconds),
		table(probed, [["Function", row => row.name],
			...["calls", "open", "unpaired"].map(key => [key, row => row[key], count]),
			["In all", row => row.total_ns, nanoseconds],
			...distributionColumns(row => row.latency_ns, nanoseconds)])),
	callsSection("slowest-calls", "Slowest calls", "slowest",
		["Took", call => call.duration_ns, nanoseconds], ["Returned", call => call.ret_text]),
	callsSection("open-calls", "Calls with no return", "oldest_open"),
	accessors.length && section("watchpoints", "Watchpoints", table(accessors, [
		["Watchpoint", row => row.event], ["Function", accessorName], ["Binary", row => row.binary],
		["Task", row => row.task], ["Hits", row => row.hits, count],
		["Last", row => row.last_ns, seconds, time => momentLink("time_ns", time, time, seconds(time))]])),
];
