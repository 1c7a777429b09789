// What each varied key does, alone and in pairs.

/** @import { Axis, Effects } from "page/types" */
/** @import { Study } from "page/study.js" */
/** @import { View } from "page/view.js" */

import { blue, figure, grey, ink, legend, ownColour, panels, tooltip } from "page/chart.js";
import { chooser, element, section, table } from "page/dom.js";
import { readable, times } from "page/format.js";

const leastPanel = 220;
const mostPanel = 380;
/** The room that a vertical axis takes beside a chart. */
const axisRoom = 60;

/** Labels are turned if they would touch. @param {Axis} axis @param {number} width */
function levelsAxis({ name, levels }, width) {
  const labels = levels.map((level) => level.label);
  const fits = Math.max(...labels.map((label) => label.length)) * 7 * labels.length < width;
  return /** @type {const} */ ({
    type: "ordinal",
    scale: { domain: labels },
    axis: { title: name, titleLimit: width + 40, labelAngle: fits ? 0 : -40, labelLimit: 90 },
  });
}

/** @param {Study} study @param {Effects} effects */
function eachKey(study, { axes, family }) {
  const unit = study.reference.number("perf_per_tco");
  const most = Math.max(...axes.flatMap(({ levels }) => levels.map((level) => level.best))) / unit;
  const kinds = [
    { name: "the best design with this value", colour: blue },
    { name: "the median design", colour: grey },
  ];
  /** @param {Axis} axis @param {number} width @param {boolean} isFirst @returns {import("vega-lite").TopLevelSpec} */
  const panel = (axis, width, isFirst) => ({
    width,
    height: 170,
    encoding: { x: { field: "label", ...levelsAxis(axis, width - axisRoom) } },
    layer: [
      {
        data: {
          values: axis.levels.flatMap(({ label, best, median, feasible, infeasible }) =>
            [median, best].map((value, isBest) => ({
              label,
              colour: kinds[1 - isBest].colour,
              ratio: feasible > 0 ? value / unit : null,
              tip: `${label}: ${times(value / unit)}; ${readable(feasible)} feasible, ${readable(infeasible)} not`,
            })),
          ),
        },
        mark: { type: "line", point: true, invalid: "break-paths-show-domains" },
        encoding: {
          y: {
            field: "ratio",
            type: "quantitative",
            scale: { domain: [0, most * 1.05], nice: false },
            title: isFirst ? "relative perf/TCO" : null,
          },
          color: ownColour,
          tooltip,
        },
      },
      {
        data: { values: axis.levels.filter((level) => level.feasible === 0 && level.infeasible > 0) },
        mark: {
          type: "text",
          text: study.data.is_searched ? "none found" : "infeasible",
          angle: 270,
          align: "left",
          y: 165,
        },
      },
    ],
  });
  const drawing = panels((width) => {
    const across = Math.max(1, Math.min(axes.length, Math.floor(width / leastPanel)));
    return axes.map((axis, place) =>
      panel(axis, Math.min(mostPanel, Math.floor(width / across)), place % across === 0),
    );
  });
  return figure(
    `The effect of each key of ${family}`,
    `${study.reference.name} is 1. ${
      study.data.is_searched
        ? "A search tries few designs, and most near the best, so these lines show where it looked as much as what a key does."
        : "The key that matters most comes first, and other keys take whichever values suit. Where a key has over twelve values, neighbours are merged."
    }`,
    [drawing, legend(kinds)],
    () =>
      table(
        ["key", "value", ">best", ">median", ">feasible", ">infeasible"],
        axes.flatMap(({ name, levels }) =>
          levels.map((level) => [
            name,
            level.label,
            ...[level.best, level.median].map((value) => (value > 0 ? times(value / unit) : "")),
            readable(level.feasible),
            readable(level.infeasible),
          ]),
        ),
      ),
  );
}

/** @param {Study} study @param {Axis} down @param {Axis} across @param {(number | null)[]} best */
function heatMap(study, down, across, best) {
  const ratios = best.map((value) => value && value / study.reference.number("perf_per_tco"));
  const feasible = ratios.flatMap((ratio) => (ratio ? [ratio] : []));
  const middle = (Math.min(...feasible) + Math.max(...feasible)) / 2;
  const texts = ratios.map((ratio) => (ratio ? ratio.toPrecision(3) : ratio === 0 ? "✕" : ""));
  const count = across.levels.length;
  const values = ratios.map((ratio, cell) => ({
    row: down.levels[Math.floor(cell / count)].label,
    column: across.levels[cell % count].label,
    ratio,
    text: texts[cell],
    colour: ratio && ratio < middle ? "white" : ink,
  }));
  const drawing = panels((room) => {
    const width = Math.min(room, 2 * axisRoom + count * 100);
    // Numbers are turned where they would not fit across a cell.
    const isTight = (width - 2 * axisRoom) / count < 40;
    return [
      {
        width,
        height: Math.max(120, down.levels.length * (isTight ? 44 : 28)),
        encoding: {
          x: { field: "column", ...levelsAxis(across, width - 2 * axisRoom) },
          y: {
            field: "row",
            type: "ordinal",
            scale: { domain: down.levels.map((level) => level.label).reverse() },
            axis: { title: down.name, labelLimit: 90 },
          },
        },
        layer: [
          {
            data: { values: values.filter((cell) => cell.ratio) },
            mark: { type: "rect", stroke: "white" },
            encoding: {
              color: {
                field: "ratio",
                type: "quantitative",
                scale: { scheme: "viridis" },
              },
            },
          },
          {
            data: { values },
            mark: { type: "text", angle: isTight ? 270 : 0 },
            encoding: { text: { field: "text" }, fill: ownColour },
          },
        ],
      },
    ];
  });
  return figure(
    `${down.name} against ${across.name}`,
    `Each cell has the perf/TCO of its best design, where ${study.reference.name} is 1; lighter is better. ✕ means that all are infeasible, and a blank that none was tried.`,
    [drawing],
    () =>
      table(
        ["", ...across.levels.map((level) => `>${level.label}`)],
        down.levels.map((level, row) => [level.label, ...texts.slice(row * count, (row + 1) * count)]),
      ),
  );
}

/** @param {View} view */
export function effectsSection(view) {
  const study = view.stated;
  const { effects } = study.data;
  if (effects.length === 0) return null;
  /** @param {number} index */
  const entry = (index) => {
    const { axes, pairs } = effects[index];
    const names = pairs.map(({ first, second }) => `${axes[first].name} and ${axes[second].name}`);
    /** @param {number} pair */
    const map = (pair) => heatMap(study, axes[pairs[pair].first], axes[pairs[pair].second], pairs[pair].best);
    return element(
      "div",
      {},
      eachKey(study, effects[index]),
      pairs.length > 0 && chooser("Pair of keys", names, map),
    );
  };
  return section(
    "keys",
    "The varied keys",
    view.fixed(
      chooser(
        "Entry",
        effects.map(({ family }) => family),
        entry,
      ),
    ),
  );
}
