// SPDX-License-Identifier: MIT
// What went wrong: the verdict, the list, and the marks that lead to it from a time axis.
/* global report, sum, count, counted, ticks, nanoseconds, element, note, section, card, shortList */
/* exported findingsCard, findingsSection, findingMarks */

const FEW_FINDINGS = 6;
const findingTotal = sum(Object.values(report.finding_counts));
const kindName = kind =>
	({ aer: "AER event", poisoned: "poisoned TLP", undecoded: "undecoded header" }[kind] ||
		kind.replace(/_/g, " "));

function findingsCard() {
	const kinds = Object.entries(report.finding_counts).filter(([, found]) => found);
	const answer = (...parts) => card("Is anything wrong?", ...parts);
	if (findingTotal)
		return answer(`\u25bc ${counted(findingTotal, "finding")}`,
			kinds.map(([kind, found]) => counted(found, kindName(kind))).join(", "), "bad");
	return report.entries || report.samples || report.log_lines ?
		answer("\u2713 No findings", "in what this capture could see", "good") :
		answer("Not known", "There was no TLP, sample or log line to examine");
}

function drawFinding(finding, index) {
	const when = finding.ticks != null ? ticks(finding.ticks, 4) :
		finding.time_ns != null && nanoseconds(finding.time_ns, 7);
	const words = [element("b", { class: "bad" }, `${index + 1}. ${kindName(finding.kind)}`), " ",
		finding.text, when && element("span", { class: "dim" }, ` \xb7 at\xa0${when}`)];
	if (!(finding.context || []).length)
		return element("div", { class: "finding", tabindex: -1 }, words);
	return element("details", { class: "finding" }, element("summary", {}, words),
		element("pre", {}, `  ${report.context_heading}\n`, finding.context.map(({ entry, line }) =>
			entry == finding.entry ? element("mark", {}, `> ${line}\n`) : `  ${line}\n`)));
}

const findingNodes = element("div", {});
const findingList = shortList(findingNodes, report.findings, FEW_FINDINGS, drawFinding);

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
	number: index + 1,
	text: `${index + 1}. ${finding.text}`,
	open: () => openFinding(index),
})).filter(({ at }) => at != null);

const findingsSection = () => findingTotal && section("findings", "Findings", findingNodes,
	findingList.button, findingTotal > report.findings.length &&
		note(`${count(report.findings.length)} of ${count(findingTotal)} are listed.`));
