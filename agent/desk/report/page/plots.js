// SPDX-License-Identifier: MIT
// The three kinds of chart. Each series has a lane and a label of its own, so none needs a colour.
/* global Axis, chart, line, label, element, shape, card, sum, largest, count, counted, percent, bytes */
/* exported timeline, heatMap, histograms, distributionColumns, slowCard */

const LANE = 50, HEADROOM = 15, MARKS_HEIGHT = 20, MARK_WIDTH = 26, BAR_WIDTH = 2;
const LETTER_WIDTH = 7.5, CAPITAL_WIDTH = 9.5;
const SYMBOLS = { finding: "\u25bc", gap: "\u2715", trigger: "\u25c6", note: "\u25cb" };

const box = (left, top, right, height) => `M${left} ${top}H${right}v${height}H${left}z`;
const zoomHint = (axis, text) =>
	[!axis.charts.length && axis.reset, element("span", { class: "dim" }, `Drag to zoom. ${text}`)];

function laneLabels(view, lane, top) {
	function cut(text) {
		const room = Math.floor(view.left / (/[A-Z]{4}/.test(text) ? CAPITAL_WIDTH : LETTER_WIDTH));
		return text.length > room ? `${text.slice(0, room - 1)}\u2026` : text;
	}

	return [label(0, top + LANE - 19, cut(lane.name), "name"),
		label(0, top + LANE - 5, cut(lane.detail || "")),
		line(0, top + LANE, view.right, top + LANE, "rule")];
}

const kindsOf = marks => Object.keys(SYMBOLS).filter(kind => marks.some(mark => mark.kind == kind));

// Marks that would overlap share one place, with a symbol for each kind.
function groupMarks(marks, axis, view) {
	const groups = [];
	for (const mark of marks.filter(({ at }) => at >= axis.from && at <= axis.to)) {
		const x = view.x(mark.at), last = groups[groups.length - 1];
		if (last && x - last.x < MARK_WIDTH)
			last.marks.push(mark);
		else
			groups.push({ x, marks: [mark] });
	}
	return groups;
}

const asButton = ({ open, text }) => ({
	class: "mark bad", tabindex: 0, role: "button", "aria-label": text, onclick: open,
	onkeydown(event) {
		if (event.key != "Enter")
			return;
		event.preventDefault();
		open();
	},
});

function drawMarks({ x, marks }, view, height) {
	const mark = marks.find(({ open }) => open) || marks[0];
	const kinds = kindsOf(marks);
	// Only a lone finding shows its number. After a gap's cross, a number would read as "times N".
	const suffix = marks.length > kinds.length ? "+" :
		marks.length == 1 && mark.kind == "finding" ? mark.number : "";
	const text = kinds.map(kind => SYMBOLS[kind]).join("") + suffix;
	return [line(x, MARKS_HEIGHT - 4, x, height, "guide"),
		shape("text", { x: Math.min(x - 5, view.right - MARK_WIDTH), y: 13,
			...mark.open ? asButton(mark) : { class: "mark" } }, text)];
}

// Findings that lasted a while are bands behind the lanes, named where there is room between the marks.
function drawBands(marks, groups, view, height) {
	const bands = marks.filter(({ extent }) => extent).map(({ extent }) => extent.map(view.x))
		.filter(([left, right]) => right - left > BAR_WIDTH);
	const names = groups.map(({ x, marks }, index) => {
		const { name, extent } = marks[0], next = groups[index + 1];
		const room = extent && Math.min(view.x(extent[1]), next ? next.x : view.right) - x - MARK_WIDTH;
		return marks.length == 1 && name && room > name.length * LETTER_WIDTH &&
			label(x + MARK_WIDTH, 13, name, "name");
	});
	return [shape("path", { d: bands.map(([left, right]) => box(left, 0, right, height)).join(""),
		class: "band" }), names];
}

// Lanes have a name, a detail, and values() for bins `step` wide from `start`.
// spell() takes a sum and its span.
// A lane may have its own spell(), and a merge() in place of the sum.
function timeline(axis, { title, start, step, lanes, marks, spell, ownScale }) {
	const height = MARKS_HEIGHT + lanes.length * LANE, MOST_MARKS = 4;
	let width, groups, shown;
	const binsOf = (lane, bar) => bar < 0 ? [] : lane.values().slice(bar * width, (bar + 1) * width);
	const total = (lane, bar) => (lane.merge || sum)(binsOf(lane, bar), width);
	const spellIn = (lane, value, span) => (lane.spell || spell)(value, span);
	const edge = bar => start + bar * width * step;
	const barAt = value => Math.floor((value - start) / (width * step));
	marks.sort((a, b) => a.at - b.at);

	function draw(view) {
		shown = view;
		width = Math.ceil((axis.to - axis.from) / step / (view.right - view.left) * BAR_WIDTH);
		groups = groupMarks(marks, axis, view);
		const span = width * step, first = barAt(axis.from);
		const bars = lanes.map(lane => Array.from({ length: barAt(axis.to) - first + 1 },
			(_, bar) => total(lane, first + bar)));
		const peaks = bars.map(values => Math.max(...values));
		return [drawBands(marks, groups, view, height), lanes.map((lane, row) => {
			const top = MARKS_HEIGHT + row * LANE;
			const scale = (LANE - HEADROOM) / (ownScale() ? peaks[row] : Math.max(...peaks));
			const d = bars[row].map((value, bar) => value ? box(view.x(edge(first + bar)), top + LANE,
				view.x(edge(first + bar + 1)), -Math.max(1, value * scale)) : "").join("");
			return [laneLabels(view, lane, top), shape("path", { d, class: "data" }),
				label(view.right - 2, top + 12, `peak ${spellIn(lane, peaks[row], span)}`,
					"over", "end")];
		}), groups.map(group => drawMarks(group, view, height))];
	}

	function describe(value, y) {
		const near = groups.find(({ x }) => Math.abs(x + 5 - shown.x(value)) < MARK_WIDTH / 2);
		if (near && y < MARKS_HEIGHT)
			return [...near.marks.slice(0, MOST_MARKS).map(mark => `${SYMBOLS[mark.kind]} ${mark.text}`),
				near.marks.length > MOST_MARKS && `and ${count(near.marks.length - MOST_MARKS)} more`];
		const span = width * step, bar = barAt(value);
		return [`${axis.name(edge(bar))} to ${axis.name(edge(bar + 1))}`,
			...lanes.map(lane => `${lane.name}: ${spellIn(lane, total(lane, bar), span)}`)];
	}

	function open(x) {
		const openable = marks.filter(mark => mark.open && mark.at >= axis.from && mark.at <= axis.to);
		const nearest = largest(openable, mark => -Math.abs(shown.x(mark.at) - x));
		if (nearest)
			nearest.open();
	}

	const key = kindsOf(marks).map(kind => `${SYMBOLS[kind]} ${kind}`).join(" \xa0 ");
	return [element("div", { class: "controls" }, zoomHint(axis, key)),
		chart(axis, { title, height, rowHeight: LANE, draw, describe,
			open: marks.some(mark => mark.open) && open })];
}

const SHADES = 8, HEAT_HEIGHT = 240, ADDRESS_HEIGHT = 12;

function heatMap(axis, { bin_ticks: step, region_bytes: size, rows }) {
	const rowHeight = Math.max(3, Math.min(20, Math.floor(HEAT_HEIGHT / rows.length)));
	const peak = Math.max(...rows.map(row => Math.max(...row.tlps)));
	const follows = index =>
		index && BigInt(rows[index].address) - BigInt(rows[index - 1].address) == size;
	const edge = bin => axis.start + bin * step;
	const shadeOf = tlps => Math.floor((SHADES - 1) * Math.log(tlps) / Math.log(Math.max(peak, 2)));

	// Where labels compete for room, the first row of a run of addresses wins.
	const labelled = [];
	for (const index of [...rows.keys()].sort((a, b) => !follows(b) - !follows(a))) {
		const room = follows(index) ? 2 * ADDRESS_HEIGHT : ADDRESS_HEIGHT;
		if (labelled.every(other => Math.abs(other - index) * rowHeight >= room))
			labelled.push(index);
	}

	function draw(view) {
		const shades = Array(SHADES).fill("");
		const labels = rows.map((row, index) => {
			const top = index * rowHeight;
			row.tlps.forEach((tlps, bin) => {
				if (tlps)
					shades[shadeOf(tlps)] +=
						box(view.x(edge(bin)), top, view.x(edge(bin + 1)), rowHeight);
			});
			return [!follows(index) && line(0, top, view.right, top, "rule"),
				labelled.includes(index) && label(0, top + 10, row.address, "address")];
		});
		return [labels, shades.map((d, shade) =>
			shape("path", { d, class: "data", opacity: (shade + 2) / (SHADES + 1) }))];
	}

	function describe(value, y) {
		const row = rows[Math.floor(y / rowHeight)], bin = Math.floor((value - axis.start) / step);
		return [`${axis.name(edge(bin))} to ${axis.name(edge(bin + 1))}`,
			`${bytes(size)} at ${row.address}: ${counted(row.tlps[bin] || 0, "TLP")}`];
	}

	return [element("div", { class: "controls" }, element("span", { class: "dim" },
		`A row is ${bytes(size)}; a rule stands for addresses with no traffic. ` +
		`The strongest shade is ${counted(peak, "TLP")}, on a log scale.`)),
	chart(axis, { title: "Addresses over time", height: rows.length * rowHeight, rowHeight, draw,
		describe })];
}

const MOST_HISTOGRAMS = 8;
const percentiles = (spread, spell) =>
	["p50", "p99", "max"].map(key => `${key} ${spell(spread[key])}`).join(", ");
// The time that went into a lane's requests, with any that it had already spent on those that never ended.
const timeLost = ({ spread, unended = 0 }) => unended + (spread ? spread.mean * spread.count : 0);

// Lanes have a name, a detail and a distribution. Both scales are logarithmic, to show the tail.
function histograms(title, all, spell, unit = 1) {
	const measured = all.filter(({ spread }) => spread);
	const lanes = measured.sort((a, b) => timeLost(b) - timeLost(a)).slice(0, MOST_HISTOGRAMS);
	if (!lanes.length)
		return null;
	const log = value => Math.log10(Math.max(value, 0.5));
	const buckets = lanes.flatMap(lane => lane.spread.histogram);
	const axis = new Axis(log(Math.min(...buckets.map(({ from }) => from))) - 0.1,
		log(Math.max(...buckets.map(({ to }) => to)) + 1) + 0.1, 0.5);
	axis.name = value => spell(10 ** value);
	axis.stops = most => [[1, 2, 5], [1, 3], [1]].map(steps =>
		Array.from({ length: 20 }, (_, power) => steps.map(step => log(step * 10 ** power / unit)))
			.flat().filter(value => value >= Math.max(axis.from, 0) && value <= axis.to))
		.find((stops, index) => stops.length <= most || index == 2)
		.filter((_, index, stops) => index % Math.ceil(stops.length / most) == 0);

	const draw = view => lanes.map((lane, row) => {
		const { spread } = lane, top = row * LANE;
		const scale = (LANE - HEADROOM) / Math.log1p(Math.max(...spread.histogram.map(bar => bar.count)));
		const d = spread.histogram.map(bar => box(view.x(log(bar.from)), top + LANE,
			view.x(log(bar.to + 1)), -Math.log1p(bar.count) * scale)).join("");
		return [laneLabels(view, lane, top), shape("path", { d, class: "data" }),
			[["p50", "end", -3], ["p99", "start", 3]].map(([name, anchor, shift]) => {
				const x = view.x(log(spread[name]));
				return x > view.left && x < view.right && [line(x, top + 3, x, top + LANE, "guide"),
					label(x + shift, top + 12, name, "over", anchor)];
			})];
	});

	function describe(value, y) {
		const { name, spread } = lanes[Math.floor(y / LANE)];
		const bar = spread.histogram.find(({ from, to }) => log(from) <= value && value < log(to + 1));
		return [name, bar && `${spell(bar.from)} to ${spell(bar.to)}: ` +
			`${count(bar.count)} (${percent(bar.count, spread.count)})`,
		percentiles(spread, spell)];
	}

	return [element("div", { class: "controls" }, zoomHint(axis, "Both scales are logarithmic." +
		(measured.length > lanes.length ? ` These ${lanes.length} took the most time.` : ""))),
		chart(axis, { title, height: lanes.length * LANE, rowHeight: LANE, draw, describe })];
}

// The share is among lanes of one kind, because two layers may time the same request.
function slowCard(lanes, spell, whole) {
	const lane = largest(lanes.filter(timeLost), timeLost);
	if (!lane)
		return null;
	const peers = lanes.filter(other => other.kind == lane.kind && timeLost(other));
	return card("What is slowest?", `${lane.name} ${lane.detail || ""}`, [
		peers.length > 1 ? `${percent(timeLost(lane), sum(peers.map(timeLost)))} of ${whole}` :
			`${spell(timeLost(lane))} in all`,
		lane.spread && `: ${percentiles(lane.spread, spell)}`]);
}

const distributionColumns = (spreadOf, spell) => ["min", "p50", "p90", "p99", "p999", "max"].map(key =>
	[key.replace("999", "99.9"), row => spreadOf(row) && spreadOf(row)[key], spell]);
