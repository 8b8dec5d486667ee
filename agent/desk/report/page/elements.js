// SPDX-License-Identifier: MIT
// Building blocks of the page. A string becomes a text node here, and never markup.
/* global count, nanoseconds, showTip */
/* exported element, shape, note, section, card, menu, shortList, table, durationColumn */

function fill(node, attributes, children) {
	for (const [name, value] of Object.entries(attributes)) {
		if (name.startsWith("on"))
			node.addEventListener(name.slice(2), value);
		else
			node.setAttribute(name, value);
	}
	for (const child of children.flat(Infinity).filter(Boolean))
		node.append(child);
	return node;
}

const element = (tag, attributes, ...children) =>
	fill(document.createElement(tag), attributes, children);
const shape = (tag, attributes, ...children) =>
	fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const note = text => element("p", { class: "dim" }, text);
const section = (id, title, ...children) =>
	element("section", { id }, element("h2", {}, title), children);
const card = (title, answer, detail, tone = "") => element("div", {},
	element("h3", {}, title), element("strong", { class: tone }, answer), detail);

// Calls choose() with the index of the choice.
const menu = (label, choices, choose) => element("label", {}, `${label} `,
	element("select", { onchange: event => choose(event.target.selectedIndex) },
		choices.map(choice => element("option", {}, choice))));

// Shows the first few items in parent, and the rest once its button is pressed.
function shortList(parent, items, few, render) {
	const list = {
		button: items.length > few &&
			element("button", { onclick: () => list.expand() }, `Show all ${count(items.length)}`),
		draw: () => parent.replaceChildren(...items.slice(0, few).map(render)),
		expand() {
			if (few >= items.length)
				return;
			// Those that are shown stay as they are: a finding may be open.
			parent.append(...items.map(render).slice(few));
			few = items.length;
			list.button.remove();
		},
	};
	list.draw();
	return list;
}

const TABLE_ROWS = 12;

const durationColumn = (title, isOpen) => [title, row => row.duration_ns, nanoseconds,
	(duration, row) => `${row.at_most ? "< " : isOpen(row) ? "> " : ""}${nanoseconds(duration)}`];

// A phone cannot hover, so a tap gives the whole of a value that is cut short.
function tellCell({ currentTarget: cell, clientX, clientY }) {
	if (cell.scrollWidth > cell.clientWidth)
		showTip([cell.title], clientX, clientY);
}

// A column is [heading, value of a row, spelling, rendering]. Only numbers have a spelling. The
// rendering is optional: it takes the value and its row, and gives the cell's content.
function table(rows, columns, few = TABLE_ROWS) {
	if (!rows.length)
		return null;
	const sorted = [...rows], body = element("tbody", {});
	const align = spell => ({ class: spell ? "number" : "" });
	const list = shortList(body, sorted, few, row => element("tr", {},
		columns.map(([, valueOf, spell, render]) => {
			const value = valueOf(row);
			return element("td", { ...align(spell), title: value == null ? "" : value, onclick: tellCell },
				value == null ? "\u2013" : render ? render(value, row) : spell ? spell(value) : value);
		})));
	const names = new Intl.Collator("en", { numeric: true });
	const byName = (a, b) => /^0x|^[\da-f:]+\.\d/.test(a) ? (a > b) - (a < b) : names.compare(a, b);

	function sort(heading, valueOf, spell) {
		const order = heading.getAttribute("aria-sort");
		const rising = order ? order == "descending" : !spell;
		for (const other of heading.parentNode.children)
			other.removeAttribute("aria-sort");
		heading.setAttribute("aria-sort", rising ? "ascending" : "descending");
		sorted.sort((first, second) => {
			const a = valueOf(first), b = valueOf(second);
			if (a == null || b == null)
				return (a == null) - (b == null);
			return (rising ? 1 : -1) * (typeof a == "string" ? byName(a, b) : (a > b) - (a < b));
		});
		list.draw();
	}

	const headings = columns.map(([title, valueOf, spell]) => element("th",
		{ ...align(spell), onclick: event => sort(event.currentTarget, valueOf, spell) },
		element("button", {}, title.replace(/^(?!p\d)./, letter => letter.toUpperCase()))));
	return element("div", { class: "scroll" },
		element("table", {}, element("thead", {}, element("tr", {}, headings)), body), list.button);
}
