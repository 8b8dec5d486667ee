// SPDX-License-Identifier: MIT
// What went wrong: the verdict, what it rests on, the list, and the marks that lead to it from a time axis.
/* global report, sum, count, counted, ticks, element, note, section, card, shortList */
/* global momentLink, waitOf, stackOf, seconds */
/* exported findingsCard, checksCard, findingsSection, findingMarks */

const FEW_FINDINGS = 6, NEXT_WORST = 3;
const findingTotal = sum(Object.values(report.finding_counts));
const kindName = kind =>
	({ aer: "AER event", poisoned: "poisoned TLP", undecoded: "undecoded header" }[kind] ||
		kind.replace(/_/g, " ").replace(/\b(oom|cpu)\b/, word => word.toUpperCase()));
const checksDone = report.checks.filter(({ checked }) => checked);
const checksMissed = report.checks.filter(({ checked }) => !checked);

// The device by the name that people know it by, or else the task.
function culprit({ device, task }) {
	const disk = report.requests.find(row => row.device == device);
	const pci = (report.devices || []).find(row => row.requester == device);
	return disk ? disk.name : pci ? `${device} ${pci.name || pci.driver || ""}`.trim() : device || task;
}

const repeats = finding => finding.count > 1 && element("b", {}, ` \xb7 ${counted(finding.count, "time")}`);
const findingLink = index => [
	element("button", { class: "link", onclick: () => openFinding(index) }, `\u25bc${index + 1}`), " ",
	report.findings[index].text, repeats(report.findings[index])];

function findingsCard() {
	const answer = (...parts) => card("Is anything wrong?", ...parts);
	if (!findingTotal) {
		if (!report.entries && !report.samples && !report.log_lines)
			return answer("Not known", "There was no TLP, sample or log line to examine");
		return checksDone.length ?
			answer("No findings in what was checked", "That does not rule out other faults") :
			answer("Not known", "The capture has none of the events that the checks need");
	}
	const [worst, ...others] = report.summary, finding = report.findings[worst];
	const kinds = Object.entries(report.finding_counts).filter(([, found]) => found)
		.map(([kind, found]) => `${kindName(kind)} (${count(found)})`);
	return answer([culprit(finding), kindName(finding.kind)].filter(Boolean).join(": "), [
		element("p", {}, findingLink(worst)),
		others.slice(0, NEXT_WORST).map(index => element("p", { class: "lesser" }, findingLink(index))),
		findingTotal > 1 && note(`In all: ${kinds.join(", ")}`),
	], "bad");
}

// What was missed is grouped by the way to record it.
function checksCard() {
	const remedy = ({ preset, events }) => preset ? `--preset ${preset}` : events;
	const subjects = checks => checks.map(({ subject }) => subject).join("; ");
	return report.checks.length && element("div", { id: "checks" },
		element("h3", {}, "What was checked?"),
		element("p", {}, checksDone.length ? subjects(checksDone) : "Nothing"),
		checksMissed.length && element("details", findingTotal ? {} : { open: "" },
			element("summary", {}, `Not checked, for want of events: ${checksMissed.length}`),
			element("ul", {}, [...new Set(checksMissed.map(remedy))].map(way => element("li", {},
				subjects(checksMissed.filter(check => remedy(check) == way)), ": record ",
				element("code", {}, way))))));
}

// From when to when it held something up. The time of a failed request is its end.
function extentOf(finding) {
	const { time_ns: time, duration_ns: duration } = waitOf(finding) || finding;
	if (waitOf(finding) || ["slow_request", "unfinished_request", "long_interrupt"].includes(finding.kind))
		return [time, time + duration];
	return ["timeout", "failed_request"].includes(finding.kind) ? [time - duration, time] : [time, time];
}

const listing = (lines, isMarked) => lines.map(row =>
	isMarked(row) ? element("mark", {}, `> ${row.line}\n`) : `  ${row.line}\n`);

// A failed completion's request may lie far before the rest.
const tlpListing = ({ context, entry }) => element("pre", {}, `  ${report.context_heading}\n`,
	context.map((row, index) => [index && row.entry > context[index - 1].entry + 1 && "  \u22ee\n",
		listing([row], () => row.entry == entry || row.is_request)]));

function drawFinding(finding, index) {
	const when = finding.ticks != null ?
		momentLink("ticks", finding.ticks, finding.ticks, ticks(finding.ticks, 4)) :
		finding.time_ns != null && momentLink("time_ns", ...extentOf(finding), seconds(finding.time_ns));
	const words = [element("b", { class: "bad" }, `${index + 1}. ${kindName(finding.kind)}`), " ",
		finding.text, repeats(finding), when && element("span", { class: "dim" }, " \xb7 at\xa0", when)];
	const details = [
		finding.count > 1 && note(`The first was at ${seconds(finding.first_ns)} and the last at ` +
			`${seconds(finding.last_ns)}. The text is about the worst.`),
		(finding.context || []).length && tlpListing(finding),
		(finding.events || []).length && element("pre", {}, listing(finding.events, row => row.is_centre)),
		waitOf(finding) && stackOf(waitOf(finding)),
	].filter(Boolean);
	return details.length ? element("details", { class: "finding" }, element("summary", {}, words), details) :
		element("div", { class: "finding", tabindex: -1 }, words);
}

const findingNodes = element("div", {});
let findingList;

function openFinding(index) {
	if (index >= FEW_FINDINGS)
		findingList.expand();
	const node = findingNodes.children[index];
	node.open = true;
	(node.querySelector("summary") || node).focus();
}

// The findings that have a time under this key.
const findingMarks = key => report.findings.map((finding, index) => ({
	kind: finding.kind == "gap" ? "gap" : "finding",
	at: finding[key],
	extent: key == "time_ns" && extentOf(finding),
	name: culprit(finding),
	number: index + 1,
	text: `${index + 1}. ${finding.text}`,
	open: () => openFinding(index),
})).filter(({ at }) => at != null);

function findingsSection() {
	const listed = sum(report.findings.map(finding => finding.count));
	findingList = shortList(findingNodes, report.findings, FEW_FINDINGS, drawFinding);
	return findingTotal && section("findings", "Findings, in order of time", findingNodes, findingList.button,
		findingTotal > listed && note(`${count(listed)} of ${count(findingTotal)} are listed.`));
}
