// What each varied key does, alone and in pairs.

/** @import { Axis, Effects } from "page/types" */
/** @import { Study } from "page/study.js" */

import { blue, figure, grey, ink, tooltip } from "page/chart.js";
import { chooser, element, section, table } from "page/dom.js";
import { readable, times } from "page/format.js";

/** Labels are turned if they would touch. @param {Axis} axis @param {number} width */
function levelsAxis({ name, levels }, width) {
  const labels = levels.map((level) => level.label);
  const fits = Math.max(...labels.map((label) => label.length)) * 7 * labels.length < width;
  return /** @type {const} */ ({
    type: "ordinal",
    scale: { domain: labels },
    axis: { title: name, titleLimit: Math.max(width, 260), labelAngle: fits ? 0 : -40, labelLimit: 150 },
  });
}

/** @param {Study} study @param {Effects} effects */
function eachKey(study, { axes, family }) {
  const unit = study.reference.number("perf_per_tco");
  const most = Math.max(...axes.flatMap(({ levels }) => levels.map((level) => level.best))) / unit;
  const kinds = ["best design with this value", "median design"];
  const across = axes.length === 4 ? 4 : 3;
  const width = across === 4 ? 200 : 280;
  /** @param {Axis} axis @param {number} place @returns {import("vega-lite/types_unstable/spec/index.js").NonNormalizedSpec} */
  const panel = (axis, place) => ({
    width,
    height: 170,
    encoding: { x: { field: "label", ...levelsAxis(axis, width) } },
    layer: [
      {
        data: {
          values: axis.levels.flatMap(({ label, best, median, feasible, infeasible }) =>
            [median, best].map((value, isBest) => ({
              label,
              kind: kinds[1 - isBest],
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
            title: place % across === 0 ? `perf/TCO, × ${study.referenceName}'s` : null,
          },
          color: { field: "kind", scale: { domain: kinds, range: [blue, grey] } },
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
  return figure(
    `The effect of each key of ${family}`,
    study.data.is_searched
      ? "A search tries few designs, and most near the best, so these lines show where it looked as much as what a key does."
      : "The key that matters most comes first. Other keys take whichever values suit; neighbours are joined where a key has over twelve values.",
    { columns: across, concat: axes.map(panel) },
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
  const width = count * (count > 8 ? 56 : 80);
  return figure(
    `${down.name} against ${across.name}`,
    "Each cell has its best design. ✕ means that all are infeasible, and a blank that none was tried.",
    {
      width,
      height: Math.max(180, down.levels.length * 28),
      encoding: {
        x: { field: "column", ...levelsAxis(across, width) },
        y: {
          field: "row",
          type: "ordinal",
          scale: { domain: down.levels.map((level) => level.label).reverse() },
          title: down.name,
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
              legend: {
                orient: "right",
                title: ["perf/TCO,", `× ${study.referenceName}'s`],
                gradientLength: 110,
                format: ".3~r",
              },
            },
          },
        },
        {
          data: { values },
          mark: "text",
          encoding: { text: { field: "text" }, fill: { field: "colour", scale: null } },
        },
      ],
    },
    () =>
      table(
        ["", ...across.levels.map((level) => `>${level.label}`)],
        down.levels.map((level, row) => [level.label, ...texts.slice(row * count, (row + 1) * count)]),
      ),
  );
}

/** @param {Study} study */
export function effectsSection(study) {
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
    chooser(
      "Entry",
      effects.map(({ family }) => family),
      entry,
    ),
  );
}
