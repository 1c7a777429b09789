// Elements. Text only ever becomes a text node, so no name can be taken for markup.

import { fitted } from "page/layout.js";

/** @typedef {Node | string | null | false} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {Child[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  fill(made, ...children);
  return made;
}

/** @param {Element} parent @param {Child[]} children */
export function fill(parent, ...children) {
  parent.replaceChildren(...children.filter((child) => child !== null && child !== false));
}

/** @param {string} text */
export const aside = (text) => element("p", { className: "aside" }, text);

/** @param {Child[]} children */
export const columns = (...children) => element("div", { className: "columns" }, ...children);

/** @param {Child[]} children */
export const controls = (...children) => element("div", { className: "controls" }, ...children);

/** @param {string} summary @param {Child[]} children */
export const folded = (summary, ...children) =>
  element("details", {}, element("summary", {}, summary), ...children);

/** @param {string} title */
export const heading = (title) => element("h3", {}, title);

/** Null if it has nothing to show. @param {string} id @param {string} title @param {Child[]} children */
export function section(id, title, ...children) {
  const [first, ...rest] = children.filter(Boolean);
  if (!first) return null;
  // Firefox ignores `break-after`, and would end a printed page with the heading.
  return element(
    "section",
    { id },
    element("div", { className: "together" }, element("h2", {}, title), first),
    ...rest,
  );
}

/** A heading that starts with ">" aligns its column to the right. @param {string[]} headings @param {Child[][]} rows */
export function table(headings, rows) {
  /** @param {number} column */
  const aligned = (column) => ({ className: headings[column].startsWith(">") ? "number" : "text" });
  const head = headings.map((title, column) => element("th", aligned(column), title.replace(/^[<>]/, "")));
  const body = rows.map((row) =>
    element(
      "tr",
      {},
      ...row.map((cell, column) => tableCell(head[column].textContent, aligned(column), cell)),
    ),
  );
  const made = element(
    "table",
    {},
    element("thead", {}, element("tr", {}, ...head)),
    element("tbody", {}, ...body),
  );
  return framed(made);
}

/** The cell repeats its heading where the table is stacked. @param {string} heading @param {{ className: string }} properties @param {Child[]} children */
export function tableCell(heading, properties, ...children) {
  const made = element("td", properties, ...children);
  made.dataset.heading = heading;
  return made;
}

/** Stacks each row's cells if the table is wider than its place, so that nothing is clipped. @param {HTMLTableElement} table */
export function framed(table) {
  return fitted(element("div", { className: "frame" }, table), (width) => {
    table.classList.remove("stacked");
    table.classList.toggle("stacked", table.offsetWidth > width + 1);
  });
}

/** Null if it has no items. @param {(string | false | null)[]} items */
export function list(items) {
  const given = items.filter(Boolean);
  return given.length > 0 ? element("ul", {}, ...given.map((item) => element("li", {}, item))) : null;
}

/**
 * A list to choose from, above what `show` makes of the choice. A lone choice needs no list.
 * @param {string} label
 * @param {string[]} choices
 * @param {(index: number) => Child} show
 */
export function chooser(label, choices, show, first = 0) {
  const shown = element("div", {}, show(first));
  if (choices.length < 2) return shown;
  const menu = element(
    "select",
    { ariaLabel: label },
    ...choices.map((choice) => element("option", {}, choice)),
  );
  menu.selectedIndex = first;
  menu.onchange = () => fill(shown, show(menu.selectedIndex));
  return element("div", {}, controls(element("label", {}, label, menu)), shown);
}
