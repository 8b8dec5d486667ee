// SPDX-License-Identifier: MIT
// What all charts share: an axis that zooms, its labels, the pointer and the keyboard.
/* global element, shape */
/* exported Axis, chart, line, label, showTip, hideTip */

const tip = document.getElementById("tip");
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const line = (x1, y1, x2, y2, kind) => shape("line", { x1, y1, x2, y2, class: kind });
const label = (x, y, text, kind = "", anchor = "start") =>
	shape("text", { x, y, class: kind, "text-anchor": anchor }, text);

// The charts on one axis zoom together. Views are at least `least` wide.
class Axis {
	constructor(start, end, least, spell, unit = 1) {
		Object.assign(this, { start, end, least, spell, unit, from: start, to: end, charts: [] });
		this.reset = element("button", { disabled: "", onclick: () => this.zoom(start, end) },
			"Reset zoom");
	}

	zoom(from, to) {
		const span = Math.min(Math.max(to - from, this.least), this.end - this.start);
		this.from = clamp((from + to - span) / 2, this.start, this.end - span);
		this.to = this.from + span;
		this.reset.disabled = span >= this.end - this.start;
		this.draw();
	}

	// Zooms to a stretch of time with some of its surroundings, shades it, and goes to the chart.
	show(from, to) {
		const margin = Math.max((to - from) / 2, (this.end - this.start) / MOMENT_ZOOM);
		this.moment = [from, to];
		this.zoom(from - margin, to + margin);
		this.first.focus({ preventScroll: true });
		this.first.closest("section").scrollIntoView();
	}

	draw() {
		this.charts.forEach(draw => draw());
	}

	// A value, with enough digits to tell it from its neighbours in view.
	name(value) {
		return this.spell(value, 3 + Math.ceil(Math.log10(this.to / (this.to - this.from))));
	}

	// At most `most` values that are round and whole once multiplied by the unit.
	stops(most) {
		const rough = Math.max(1, (this.to - this.from) * this.unit / most);
		const power = 10 ** Math.floor(Math.log10(rough));
		const step = [1, 2, 5, 10].find(times => times * power >= rough) * power / this.unit;
		const first = Math.ceil(this.from / step);
		return Array.from({ length: Math.floor(this.to / step) - first + 1 },
			(_, index) => (first + index) * step);
	}
}

const AXIS_HEIGHT = 20, LABEL_WIDTH = 95, NARROW = 600, DRAG_PIXELS = 4, KEY_STEPS = 50, MOMENT_ZOOM = 40;

function drawAxis(axis, view, height) {
	return axis.stops(Math.max(2, (view.right - view.left) / LABEL_WIDTH)).map(value => {
		const x = view.x(value), atEnd = x > view.right - LABEL_WIDTH / 3;
		return [line(x, 0, x, height + 4, "rule"),
			label(x, height + 15, axis.name(value), "", atEnd ? "end" : "middle")];
	});
}

function showTip(lines, x, y) {
	tip.textContent = lines.filter(Boolean).join("\n");
	tip.hidden = !tip.textContent;
	tip.style.left = tip.style.top = 0;
	const { width, height } = tip.getBoundingClientRect();
	tip.style.left = `${clamp(x + 14, 0, document.documentElement.clientWidth - width)}px`;
	tip.style.top = `${y + 14 + height < innerHeight ? y + 14 : Math.max(0, y - 14 - height)}px`;
}

const hideTip = () => tip.hidden = true;
// A finger's tip stays when the finger lifts, until the next tap or a scroll.
addEventListener("pointerdown", hideTip, true);
addEventListener("touchmove", event => event.target.closest("svg") || hideTip());
addEventListener("pointercancel", hideTip);

function drawMoment({ moment, from, to }, view, height) {
	return moment && moment[1] >= from && moment[0] <= to && shape("rect", { class: "moment", height,
		x: view.x(moment[0]) - 2, width: view.x(moment[1]) - view.x(moment[0]) + 4 });
}

// A plot has a title, a height, a rowHeight, draw(view), and describe(value, y) for the tip.
// One with marks also has open(x).
function chart(axis, plot) {
	const cursor = shape("rect", { class: "cursor", height: plot.height, "pointer-events": "none" });
	const keys = `Keys: arrows give values, + and \u2212 zoom, Esc resets` +
		(plot.open ? ", Enter opens a mark." : ".");
	const svg = shape("svg", { height: plot.height + AXIS_HEIGHT, tabindex: 0, role: "group",
		"aria-label": `${plot.title}. ${keys}` });
	const view = {
		x: value => view.left + (view.right - view.left) *
			clamp((value - axis.from) / (axis.to - axis.from), 0, 1),
		value: x => axis.from + (axis.to - axis.from) * (x - view.left) / (view.right - view.left),
		point(x, y, anchor = x) {
			const box = svg.getBoundingClientRect();
			view.at = [clamp(x, view.left, view.right - 1), clamp(y, 0, plot.height - 1)];
			cursor.setAttribute("x", Math.min(view.at[0], Math.max(anchor, view.left)));
			cursor.setAttribute("width", anchor == x ? 1 : Math.abs(view.at[0] - anchor));
			showTip(plot.describe(view.value(view.at[0]), view.at[1]),
				box.left + view.at[0], box.top + view.at[1]);
		},
		leave() {
			cursor.setAttribute("width", 0);
			hideTip();
		},
	};

	function draw() {
		view.right = svg.clientWidth;
		view.left = view.right < NARROW ? 104 : 150;
		if (view.right > view.left)
			svg.replaceChildren(shape("g", {}, drawAxis(axis, view, plot.height), plot.draw(view),
				drawMoment(axis, view, plot.height)), cursor);
	}

	axis.charts.push(draw);
	axis.first = axis.first || svg;
	const frame = element("div", {}, svg, element("div", { class: "dim keys" }, keys));
	new ResizeObserver(draw).observe(frame);
	followPointer(svg, axis, view);
	followKeys(svg, axis, view, plot);
	return frame;
}

function followPointer(svg, axis, view) {
	let anchor;
	const place = event => {
		const box = svg.getBoundingClientRect();
		return [event.clientX - box.left, event.clientY - box.top];
	};
	svg.onpointerdown = event => {
		if (event.button || event.target.closest(".mark"))
			return;
		view.point(...place(event));
		anchor = view.at[0];
		svg.setPointerCapture(event.pointerId);
	};
	svg.onpointermove = event => view.point(...place(event), anchor);
	svg.onpointerup = () => {
		if (anchor && Math.abs(view.at[0] - anchor) > DRAG_PIXELS) {
			axis.zoom(...[anchor, view.at[0]].sort((a, b) => a - b).map(view.value));
			view.leave();
		}
	};
	svg.onlostpointercapture = () => anchor = undefined;
	svg.onpointerleave = event => event.pointerType == "touch" || view.leave();
	svg.onblur = view.leave;
	svg.ondblclick = () => axis.reset.click();
}

function followKeys(svg, axis, view, { rowHeight, open }) {
	svg.onkeydown = event => {
		let [x, y] = view.at || [view.left, 0];
		const step = event.shiftKey ? 1 : (view.right - view.left) / KEY_STEPS;
		const here = view.value(x);
		const scale = by => axis.zoom(here - (here - axis.from) * by, here + (axis.to - here) * by);
		const move = by => {
			const past = view.value(x += by) - here;
			if (x < view.left || x > view.right)
				axis.zoom(axis.from + past, axis.to + past);
		};
		if (event.key == "Enter" && open && event.target == svg) {
			// Otherwise the finding would get the key too, and close again.
			event.preventDefault();
			return open(x);
		}
		const action = {
			ArrowLeft: () => move(-step),
			ArrowRight: () => move(step),
			ArrowUp: () => y -= rowHeight,
			ArrowDown: () => y += rowHeight,
			"+": () => scale(0.5),
			"=": () => scale(0.5),
			"-": () => scale(2),
			Escape: () => axis.reset.click(),
		}[event.key];
		if (!action || event.ctrlKey || event.metaKey || event.altKey)
			return;
		event.preventDefault();
		action();
		view.point(x, y);
	};
}
