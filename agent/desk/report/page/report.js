// SPDX-License-Identifier: MIT
// The page, from top to bottom: the answers first, then what they rest on.
/* global report, counted, bytes, nanoseconds, ticks, element, note, section */
/* global findingsCard, checksCard, findingsSection, pcieCards, pcieSections, eventCards, eventSections */

function heading() {
	const { capture } = report, title = `auxtap report: ${capture.host || capture.path}`;
	const facts = [
		capture.date_ns && `${capture.dated_by === "receipt" ? "received " : ""}${
			new Date(capture.date_ns / 1e6).toISOString().slice(0, 19).replace("T", " ")} UTC`,
		capture.dated_by === "collector" && "by the collector's clock",
		capture.clock_unset && "the node's clock was unset",
		[capture.kernel, capture.arch].join(" ").trim(),
		...(report.tracers || []).map(tracer => `${tracer.name} (${tracer.format}, ${tracer.direction})`),
		report.entries ? `${counted(report.entries, "TLP")} in ${ticks(report.clock.ticks)}` :
			report.span_ns && nanoseconds(report.span_ns),
		report.samples && counted(report.samples, "sample"),
		capture.trigger && `trigger: ${capture.trigger}`,
		capture.reason && `reason: ${capture.reason}`,
		capture.lost_bytes && `${bytes(capture.lost_bytes)} lost`,
		capture.state,
	];
	document.title = title;
	return [element("h1", {}, title), note(facts.filter(Boolean).join(" \xb7 ")),
		report.capture.slice && element("p", {}, element("b", {},
			`A slice: ${report.capture.slice} of ` +
			(report.capture.slice_of ? `capture ${report.capture.slice_of}` : "a perf.data file"))),
		report.selection && element("p", {}, element("b", {}, `Only ${report.selection}`))];
}

function notSeenCard() {
	const sentences = [...report.not_seen || [], ...report.event_limits];
	return sentences.length && element("div", { id: "not-seen" },
		element("h3", {}, "What could it not see?"),
		element("ul", {}, sentences.map(text => element("li", {}, text))));
}

document.querySelector("main").append(element("div", {},
	heading(),
	element("div", { class: "cards" }, findingsCard()),
	element("div", { class: "cards", id: "answers" }, report.entries ? pcieCards() : eventCards()),
	element("div", { class: "cards" }, checksCard(), notSeenCard()),
	findingsSection(),
	pcieSections(),
	eventSections(),
	section("source", "Source", note(report.capture.path), report.entries && note(report.clock.assumed))));
