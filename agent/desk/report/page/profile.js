// SPDX-License-Identifier: MIT
// Where the CPUs' time went: a flame graph, and the shares of functions, tasks and binaries.
/* global report, count, counted, percent, element, note, section, card, table, showTip, hideTip */
/* exported profileCard, profileSection */

const { profile, flame } = report;
const FRAME_HEIGHT = 19, FRAME_KINDS = ["task", "user", "kernel"];
// These are shares of the width. A narrower frame is not drawn, or is not a stop for the Tab key.
const LEAST_DRAWN = 0.002, LEAST_FOCUSED = 0.05;

function profileCard() {
	const [top] = profile ? profile.by_symbol : [];
	return top && card("Where were the CPUs?", top.name,
		`${percent(top.share, 1)} of the samples of ${profile.event}, in ${top.binary}`);
}

// The nodes come parents first. A frame's start is the number of samples to its left.
function callTree() {
	const root = { name: "all", kind: "task", samples: flame.samples, depth: 0, start: 0, next: 0 };
	const path = [root];
	return [root, ...flame.nodes.map(([depth, name, samples, kind]) => {
		const parent = path[depth], start = parent.next;
		parent.next += samples;
		return path[depth + 1] = { name: flame.names[name], kind: FRAME_KINDS[kind], samples, parent,
			depth: depth + 1, start, next: start };
	})];
}

function flameGraph() {
	const frames = callTree(), [root] = frames;
	const graph = element("div", { class: "flame", onkeydown: event => event.key == "Escape" && zoom(root) });
	const reset = element("button", { onclick: () => zoom(root) }, "Reset zoom");
	const describe = frame => [frame.name,
		`${counted(frame.samples, "sample")}, ${percent(frame.samples, root.samples)} of all`];

	function drawFrame(frame, left, width) {
		const tell = ({ target }) => {
			const box = target.getBoundingClientRect();
			showTip(describe(frame), box.left, box.bottom);
		};
		return frame.node = element("button", {
			class: frame.kind, tabindex: width < LEAST_FOCUSED ? -1 : 0,
			style: `left:${100 * left}%;width:${100 * width}%;top:${frame.depth * FRAME_HEIGHT}px`,
			onclick: () => zoom(frame), onfocus: tell, onblur: hideTip,
			onmouseenter: tell, onmouseleave: hideTip,
		}, frame.name, element("small", {}, percent(frame.samples, root.samples)));
	}

	// The chosen frame and its callers take the whole width.
	function draw(chosen) {
		const callers = [], width = samples => samples / chosen.samples;
		for (let frame = chosen.parent; frame; frame = frame.parent)
			callers.unshift(frame);
		const shown = frames.filter(({ depth, start, samples }) => depth >= chosen.depth &&
			start >= chosen.start && start < chosen.start + chosen.samples &&
			samples >= chosen.samples * LEAST_DRAWN);
		graph.replaceChildren(...callers.map(frame => drawFrame(frame, 0, 1)), ...shown.map(frame =>
			drawFrame(frame, width(frame.start - chosen.start), width(frame.samples))));
		graph.style.height = `${(Math.max(...shown.map(({ depth }) => depth)) + 1) * FRAME_HEIGHT}px`;
		reset.disabled = chosen == root;
	}

	function zoom(frame) {
		draw(frame);
		frame.node.focus();
	}

	draw(root);
	return [element("div", { class: "controls" }, reset,
		element("span", { class: "dim" }, "Callers are above. Click a frame to zoom."),
		FRAME_KINDS.map(kind => element("span", { class: `swatch ${kind}` }, kind)),
		element("span", { class: "dim keys" }, "Keys: Tab moves, Enter zooms, Esc resets.")), graph];
}

function profileSection() {
	if (!profile)
		return null;
	const shares = (rows, title, ...columns) => table(rows, [[title, row => row.name],
		["Share", row => row.share, share => percent(share, 1)], ["Samples", row => row.samples, count],
		...columns]);
	const callers = row => row.callers.map(({ name, samples }) =>
		`${name} (${percent(samples, row.samples)})`).join(", ");
	return section("profile", `Profile of ${profile.event}`, flame && flame.samples && flameGraph(),
		shares(profile.by_symbol, "Function", ["Binary", row => row.binary], ["Called by", callers]),
		element("div", { class: "columns" },
			shares(profile.by_task, "Task"), shares(profile.by_binary, "Binary")),
		profile.needed_files.length && [
			note("For more names, put these files under a folder and pass it to --symfs:"),
			table(profile.needed_files, [["File", file => file.path], ["Build id", file => file.build_id],
				["Why", file => file.why]])]);
}
