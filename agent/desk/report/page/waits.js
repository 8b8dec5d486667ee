// SPDX-License-Identifier: MIT
// The longest waits of tasks.
/* global report, nanoseconds, element, section, card, table, timeColumn, taskName, durationColumn */
/* exported waitOf, stackOf, waitCard, waitsSection */

const waits = report.waits || [];
// Whoever had the CPU for less than this share of a wait is not to blame for it.
const NOTABLE_SHARE = 0.1;

const waitOf = ({ kind, tid, time_ns: time }) => ["starved_task", "blocked_task", "lock_wait"].includes(kind) &&
	waits.find(wait => wait.tid == tid && wait.time_ns <= time && time <= wait.time_ns + wait.duration_ns);

const stackOf = ({ stack }) => stack.length &&
	element("pre", {}, "Its stack, innermost first:\n", stack.map(name => `  ${name}\n`));
const withStack = (name, wait) =>
	wait.stack.length ? element("details", {}, element("summary", {}, name), stackOf(wait)) : name;

function waitCard() {
	const [wait] = waits;
	return wait && card("Who waited longest?", taskName(wait.task, wait.tid),
		(wait.at_most ? "Up to " : wait.ended ? "" : "At least ") +
		`${nanoseconds(wait.duration_ns)}: ${wait.reason}` + (wait.call ? `, in ${wait.call}` : ""));
}

const waitsSection = () => waits.length && section("waits", "Longest waits", table(waits, [
	["Task", wait => taskName(wait.task, wait.tid)], timeColumn, durationColumn("Waited", wait => !wait.ended),
	["Why", wait => wait.reason], ["In", wait => wait.call || wait.function || wait.stack[0], null, withStack],
	["Woken by", wait => taskName(wait.waker, wait.waker_tid)],
	["CPU held by", wait => wait.runnable_ns >= NOTABLE_SHARE * wait.duration_ns ? wait.cpu_holder : null]]));
