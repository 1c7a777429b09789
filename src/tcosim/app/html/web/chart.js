// Names reach a chart only as data or as titles, and never as a field's name or in an expression.

/** @import { Config, TopLevelSpec } from "vega-lite" */
/** @import { Child } from "page/dom.js" */

import { aside, element, fill, folded, heading } from "page/dom.js";
import { fitted, isOnPaper, paperWidth } from "page/layout.js";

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
  "#ee8866",
  "#555555",
];
/** The style sheet has each of these too, for legends. */
export const shapes = [
  "circle",
  "square",
  "triangle-up",
  "diamond",
  "triangle-down",
  "cross",
  "triangle-right",
  "triangle-left",
];

const mostSvgMarks = 600;
/** In milliseconds. A chart that a slider replaces sooner than this needs no copy for paper. */
const paperDelay = 500;
/** A generous width for one character of a label, in pixels. */
const characterWidth = 6.2;

/** @type {Config} */
const config = {
  font: "system-ui, sans-serif",
  view: { stroke: null },
  axis: {
    labelFontSize: 11,
    titleFontSize: 12,
    titleFontWeight: "normal",
    gridColor: "#ececec",
    labelSeparation: 6,
  },
  axisQuantitative: { tickCount: 5 },
  legend: { disable: true },
  title: { fontSize: 12, anchor: "start", frame: "group" },
  text: { fontSize: 11, color: ink },
  aria: false,
};

export const canDraw = Boolean(globalThis.vega && globalThis.vegaLite);

export const tooltip = /** @type {const} */ ({ field: "tip", type: "nominal" });
/** For data whose rows name their own colour and shape. */
export const ownColour = /** @type {const} */ ({ field: "colour", type: "nominal", scale: null });
export const ownShape = /** @type {const} */ ({ field: "shape", type: "nominal", scale: null });

/**
 * The height and the axis of a chart that has a bar for each `name`, in the order of its data. Labels go above
 * their bars if they would need more than their share of the width.
 * @param {number} width @param {{ name: string }[]} values
 */
export function rows(width, values, labelShare = 0.4) {
  const longest = Math.max(...values.map(({ name }) => name.length));
  const isNarrow = longest * characterWidth > width * labelShare;
  const inLine = Math.floor((width - 20) / characterWidth);
  const lines = longest > inLine ? 2 : 1;
  const lastSpace = `max(lastindexof(slice(datum.label, 0, ${inLine}), " "), 0)`;
  const above = /** @type {const} */ ({
    labelAlign: "left",
    labelPadding: -2,
    labelOffset: -2 - 12 * lines,
    ...(lines > 1 && {
      labelLineHeight: 12,
      labelExpr: `length(datum.label) > ${inLine} ? [slice(datum.label, 0, ${lastSpace}), slice(datum.label, ${lastSpace})] : ["\u00a0", datum.label]`,
    }),
    labelLimit: width - 20,
    ticks: false,
    domain: false,
    zindex: 1,
  });
  const axis = isNarrow ? above : { labelLimit: Math.round(1.2 * width * labelShare) };
  return {
    height: { step: isNarrow ? 22 + 12 * lines : 22 },
    y: /** @type {const} */ ({ field: "name", type: "nominal", sort: null, title: null, axis }),
  };
}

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
  // Vega-Lite would warn about this setting on every chart whose height follows its rows.
  compiled.autosize = { type: "fit-x", contains: "padding" };
  await new View(parse(compiled), { renderer: isCrowded ? "canvas" : "svg", container }).runAsync();
}

/**
 * A chart that is drawn again whenever its width changes. Panels fill rows, by their own widths.
 * Firefox prints without waiting for Vega, so a hidden copy is drawn for paper beforehand.
 * @param {(width: number) => TopLevelSpec[]} panelsFor
 */
export function panels(panelsFor, marks = 0) {
  const [screen, paper] = ["on-screen", "on-paper"].map((className) =>
    element("div", { className, ariaBusy: "true" }),
  );
  const made = element("div", { className: "chart", role: "img" }, screen, paper);
  /** @param {HTMLElement} copy @param {number} width */
  const drawIn = async (copy, width) => {
    copy.ariaBusy = "true";
    copy.replaceChildren();
    await Promise.all(
      panelsFor(width).map((spec) => draw(copy.appendChild(element("div")), spec, marks > mostSvgMarks)),
    );
    copy.ariaBusy = "false";
  };
  return fitted(made, async (width) => {
    if (isOnPaper()) return;
    made.style.minHeight = `${made.offsetHeight}px`;
    await drawIn(screen, width);
    made.style.removeProperty("min-height");
    setTimeout(
      () => made.isConnected && !paper.hasChildNodes() && drawIn(paper, paperWidth(made)),
      paperDelay,
    );
  });
}

/** A chart of one panel. @param {(width: number) => TopLevelSpec} specFor */
export const chart = (specFor, marks = 0) =>
  panels((width) => [/** @type {TopLevelSpec} */ ({ ...specFor(width), width })], marks);

/** A legend is text, so that it wraps at any width. @param {{ name: string, colour: string, shape?: string }[]} entries */
export function legend(entries) {
  const items = entries.map(({ name, colour, shape = "square" }) => {
    const swatch = element("i", { className: shape });
    swatch.style.background = colour;
    return element("span", {}, swatch, name);
  });
  return element("div", { className: "legend" }, ...items);
}

/**
 * A chart and its legend, with its numbers folded below. Without Vega, only they are shown.
 * @param {string} title
 * @param {string} caption
 * @param {HTMLElement[]} drawing
 * @param {(() => Child) | null} numbers
 */
export function figure(title, caption, drawing, numbers) {
  if (!canDraw) return numbers && element("figure", {}, heading(title), numbers());
  drawing[0].ariaLabel = title;
  const made = element("figure", {}, heading(title), ...drawing, aside(caption));
  if (!numbers) return made;
  const shown = element("div");
  const details = made.appendChild(folded("The numbers", shown));
  details.ontoggle = () => fill(shown, numbers());
  return made;
}
