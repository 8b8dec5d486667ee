// SPDX-License-Identifier: MIT
// The sections on a PCIe trace.
/* global report, sum, largest, count, counted, percent, bytes, ticks, rate */
/* global element, note, section, card, menu, table, Axis, findingMarks, timeAxes */
/* global timeline, heatMap, histograms, distributionColumns, slowCard */
/* exported pcieCards, pcieSections */

const devices = report.devices || [];
const alias = device => device.name || device.driver || "";
const deviceName = device => `${device.requester} ${alias(device)}`.trim();
const readLanes = devices.map(device =>
	({ name: device.requester, detail: alias(device), spread: device.reads.latency }));
const deviceColumn = ["Device", deviceName];

// Totals come from the chart, which covers all traffic, because the list of devices may be cut.
const series = report.entries ? report.charts.traffic.series : [];
// Bytes are counted on requests, so a trace that has only completions is measured in TLPs.
const measures = series.some(one => sum(one.bytes)) ? ["bytes", "TLPs"] : ["TLPs"];
const inBytes = measures[0] == "bytes";
const seriesLoad = one => sum(inBytes ? one.bytes : one.tlps);
const deviceLoad = device => inBytes ? device.written_bytes + device.read_bytes : device.tlps;
const wholeLoad = sum(series.map(seriesLoad));
const share = load => percent(load, wholeLoad);

function whyNoLatency() {
	return report.tracers.every(({ format }) => format == "8DW") ?
		"8DW covers one direction, so it never holds both a read and its completion. " +
			"To time reads, record with format=4dw,direction=both." :
		`This ${report.selection ? "selection" : "trace"} holds no read together with its completion.`;
}

function pcieCards() {
	const busiest = largest(devices, deviceLoad);
	return [
		busiest && card("Who uses the link?", deviceName(busiest),
			`${share(deviceLoad(busiest))} of ` + (!inBytes ? counted(wholeLoad, "TLP") :
				`${bytes(wholeLoad)}: it wrote ${bytes(busiest.written_bytes)} ` +
				`and asked to read ${bytes(busiest.read_bytes)}`)),
		slowCard(readLanes, ticks, "the time of all reads") ||
			card("What is slowest?", "No read was timed", whyNoLatency()),
	];
}

function trafficSections() {
	const { start_ticks: start, traffic, marks, heat } = report.charts, { tick_ns: tickNs } = report.clock;
	const step = traffic.bin_ticks, FEWEST_BINS = 8;
	const axis = new Axis(start, start + step * series[0].tlps.length, FEWEST_BINS * step, ticks,
		tickNs || 1);
	timeAxes.ticks = axis;
	let measure = measures[0], ownScale = false;
	const lanes = series.map(one => {
		const device = devices.find(({ requester }) => requester == one.requester) || {};
		return { name: one.requester || "others", values: () => one[measure.toLowerCase()],
			detail: `${share(seriesLoad(one))} ${alias(device)}` };
	});
	const spell = (value, span) => tickNs ?
		rate(value * 1e9 / (span * tickNs), measure == "bytes" ? "B" : "TLP") :
		`${count(value / span, 3)} ${measure == "bytes" ? "B" : "TLPs"}/tick`;
	const [controls, plot] = timeline(axis, {
		title: "Traffic over time", start, step, lanes, spell, ownScale: () => ownScale,
		marks: [...findingMarks("ticks").filter(({ kind }) => kind != "gap"),
			...marks.map(mark => ({ ...mark, at: mark.ticks }))],
	});
	controls.prepend(
		menu("Show", measures, index => {
			measure = measures[index];
			axis.draw();
		}),
		menu("Scale", ["shared", "per device"], index => {
			ownScale = index;
			axis.draw();
		}));
	return [section("traffic", "Traffic over time", controls, plot),
		heat.rows.length && section("heat", "Addresses over time", heatMap(axis, heat))];
}

function latencySection() {
	const counts = ["issued", "split", "failed", "unanswered"].map(key =>
		[key, ({ reads }) => reads[key], count]);
	const plot = histograms("Read latency", readLanes, ticks, report.clock.tick_ns || 1);
	return section("latency", "Read latency", !plot ? note(whyNoLatency()) : [
		plot,
		table(devices.filter(({ reads }) => reads.issued), [deviceColumn, ...counts,
			["most in flight", ({ reads }) => reads.max_in_flight, count],
			...distributionColumns(({ reads }) => reads.latency, ticks)]),
	]);
}

function deviceDetail(device) {
	const totals = report.by_requester[device.requester] || {}, { reads } = device;
	const part = (title, content) => content && element("div", {}, element("h3", {}, title), content);
	const first = reads.first_latency;
	return element("div", { class: "columns" }, element("div", {},
		part("TLPs by type", table(Object.keys(totals).filter(key => !key.endsWith("_bytes")), [
			["Type", type => type], ["TLPs", type => totals[type], count],
			["Bytes", type => totals[`${type}_bytes`], bytes]])),
		part("Payload sizes", table(device.payload_sizes, [
			["Up to", size => size.up_to, bytes], ["TLPs", size => size.tlps, count]])),
		first && note(`A read's first completion came after ${ticks(first.p50)} (median) or ` +
			`${ticks(first.p99)} (p99). Reads in flight, on average: ${count(reads.mean_in_flight)}.`)),
	part(`Hottest pages${device.pages_exact ? "" : " (estimated)"}`, table(device.pages, [
		["Page", page => `0x${page.address.slice(2).padStart(16, "0")}`],
		["TLPs", page => page.tlps, count], ["Bytes", page => page.bytes, bytes]])));
}

function devicesSection() {
	const detail = element("div", {}, deviceDetail(devices[0]));
	return section("devices", "Devices", table(devices, [deviceColumn,
		["Driver", device => device.driver], ["Model", device => device.model],
		["Share", deviceLoad, share], ["TLPs", device => device.tlps, count],
		["Written", device => device.written_bytes, bytes],
		["Asked to read", device => device.read_bytes, bytes],
		[devices.every(device => device.interrupts_known) ? "Interrupts" : "Interrupts (a guess)",
			device => device.interrupts, count]]),
	report.requesters > devices.length &&
		note(`The busiest ${count(devices.length)} of ${count(report.requesters)} are listed.`),
	element("p", {}, menu("Details of", devices.map(deviceName),
		index => detail.replaceChildren(deviceDetail(devices[index])))), detail);
}

const pcieSections = () => devices.length && [trafficSections(), latencySection(), devicesSection()];
