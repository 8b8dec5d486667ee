// SPDX-License-Identifier: MIT
// The report, and how its numbers are spelled.
/* exported report, sum, largest, count, counted, percent, bytes, nanoseconds, seconds, ticks, rate, taskName */

// Control characters, and those that reorder the text around them, are spelled out.
const report = JSON.parse(document.getElementById("data").textContent, (key, value) =>
	typeof value != "string" ? value : value.replace(/[\p{Cc}\p{Bidi_Control}]/gu,
		letter => `\\u${letter.charCodeAt(0).toString(16).padStart(4, "0")}`));

const sum = values => values.reduce((total, value) => total + value, 0);
const largest = (rows, score) =>
	rows.reduce((best, row) => score(row) > score(best) ? row : best, rows[0]);

const count = (value, digits) => value.toLocaleString("en", digits ?
	{ maximumSignificantDigits: digits } : { maximumFractionDigits: 1 });
const counted = (value, noun) => `${count(value)}\xa0${noun}${value == 1 ? "" : "s"}`;

// Only the whole is 100%.
function percent(part, whole) {
	const value = 100 * part / (whole || 1);
	return `${value > 99 && value < 100 ? Math.floor(value * 10) / 10 : count(value, 2)}%`;
}

function scaled(value, step, units, digits = 3) {
	let unit = 0;
	for (; value >= step && unit < units.length - 1; unit++)
		value /= step;
	return `${count(value, Math.max(digits, value < 1000 ? 1 : 4))} ${units[unit]}`;
}

const bytes = value => scaled(value, 1024, ["B", "KiB", "MiB", "GiB", "TiB"]);
const rate = (value, unit) => scaled(value, 1000, ["", "k", "M", "G"]) + `${unit}/s`;
const nanoseconds = (value, digits) => scaled(value, 1000, ["ns", "\xb5s", "ms", "s"], digits);
const seconds = value => `${(Math.floor(value / 1e3) / 1e6).toFixed(6)}\xa0s`;
const taskName = (name, tid) => name && tid ? `${name} (${tid})` : name || (tid ? `tid ${tid}` : null);

function ticks(value, digits) {
	if (report.clock.tick_ns)
		return nanoseconds(value * report.clock.tick_ns, digits);
	return value < 1e5 ? counted(Math.round(value), "tick") :
		scaled(value, 1000, ["", "k", "M", "G"], digits).replace(" ", "") + " ticks";
}
