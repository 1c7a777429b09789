// Names reach a chart only as data or as titles, and never as a field's name or in an expression.

/** @import { Config, TopLevelSpec } from "vega-lite" */
/** @import { Child } from "page/dom.js" */

import { aside, element, fill, folded } from "page/dom.js";

/** Okabe and Ito's colours, and Paul Tol's muted ones: colour-blind readers can tell each set apart. */
export const [blue, vermilion, grey, ink] = ["#0072b2", "#d55e00", "#999999", "#222222"];
export const bright = [blue, "#e69f00", "#009e73", "#cc79a7", "#56b4e9", vermilion, ink, grey];
export const muted = [
  "#332288",
  "#88ccee",
  "#cc6677",
  "#ddcc77",
  "#117733",
  "#aa4499",
  "#44aa99",
  "#882255",
  "#999933",
  "#bbbbbb",
];

const mostSvgMarks = 600;

/** @type {Config} */
const config = {
  font: "system-ui, sans-serif",
  view: { stroke: null },
  axis: {
    labelFontSize: 11,
    titleFontSize: 12,
    titleFontWeight: "normal",
    gridColor: "#ececec",
    labelLimit: 340,
  },
  axisQuantitative: { tickCount: 5 },
  legend: { orient: "bottom", title: null, labelFontSize: 11, titleFontWeight: "normal", labelLimit: 320 },
  title: { fontSize: 12, anchor: "start", frame: "group", limit: 420 },
  text: { fontSize: 11, color: ink },
  aria: false,
};

export const canDraw = Boolean(globalThis.vega && globalThis.vegaLite);

/** The rows of a chart of bars, in the order of its data. */
export const rowsInOrder = /** @type {const} */ ({ field: "name", type: "nominal", sort: null, title: null });
export const tooltip = /** @type {const} */ ({ field: "tip", type: "nominal" });

/** Round numbers for an axis whose scale is logarithmic. @param {number} low @param {number} high */
function roundNumbers(low, high) {
  const first = Math.floor(Math.log10(low));
  const decades = Array.from(
    { length: Math.floor(Math.log10(high)) - first + 1 },
    (_, i) => 10 ** (first + i),
  );
  const digits = high / low > 300 ? [1] : high / low > 8 ? [1, 2, 5] : [1, 1.5, 2, 3, 5, 7];
  return decades
    .flatMap((decade) => digits.map((digit) => digit * decade))
    .filter((value) => value >= low && value <= high);
}

/** An axis for these values, with some room at both ends: logarithmic if they lie far apart. @param {string} title @param {number[]} values */
export function wideAxis(title, values) {
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const room = Math.max(1.02, (most / least) ** 0.06);
  const domain = [least / room, most * room];
  const isLog = most / least > 2.5;
  return /** @type {const} */ ({
    type: "quantitative",
    scale: { type: isLog ? "log" : "linear", domain, nice: false, ...(!isLog && { zero: false }) },
    axis: {
      title,
      format: most >= 1e6 ? "~s" : ",~r",
      labelOverlap: "greedy",
      ...(isLog && { values: roundNumbers(domain[0], domain[1]), tickCount: 20 }),
    },
  });
}

/** @param {HTMLElement} container @param {TopLevelSpec} spec @param {boolean} isCrowded */
async function draw(container, spec, isCrowded) {
  if (!globalThis.vega || !globalThis.vegaLite) return;
  const { parse, View } = globalThis.vega;
  // Vega looks names up in plain objects, where one such as "constructor" finds something already.
  const safe = JSON.stringify(spec, (_, value) =>
    typeof value === "string" && value in Object.prototype ? `${value}\u200B` : value,
  );
  const compiled = globalThis.vegaLite.compile(JSON.parse(safe), { config }).spec;
  await new View(parse(compiled), { renderer: isCrowded ? "canvas" : "svg", container }).runAsync();
  container.ariaBusy = "false";
}

/**
 * A chart, with its numbers folded below. Without Vega, only they are shown.
 * @param {string} title
 * @param {string} caption
 * @param {TopLevelSpec} spec
 * @param {(() => Child) | null} numbers
 */
export function figure(title, caption, spec, numbers, marks = 0) {
  const made = element("figure", {}, element("h3", {}, title));
  if (!canDraw) return numbers && element("figure", {}, element("h3", {}, title), numbers());
  const container = element("div", { className: "chart", ariaBusy: "true" });
  draw(container, spec, marks > mostSvgMarks).then(() =>
    Object.assign(container, { role: "img", ariaLabel: title }),
  );
  made.append(container, aside(caption));
  if (!numbers) return made;
  const shown = element("div");
  const details = made.appendChild(folded("The numbers", shown));
  details.ontoggle = () => fill(shown, numbers());
  return made;
}
