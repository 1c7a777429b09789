// Where the time goes, and what a latency target costs.

/** @import { Profile } from "page/types" */
/** @import { Study } from "page/study.js" */
/** @import { View } from "page/view.js" */

import {
  bright,
  chart,
  figure,
  grey,
  ink,
  legend,
  muted,
  ownColour,
  ownShape,
  rows,
  shapes,
  tooltip,
  wideAxis,
} from "page/chart.js";
import { aside, chooser, columns, element, section, table } from "page/dom.js";
import { percent, readable } from "page/format.js";
import { bottleneck, operator } from "page/words.js";

const operatorsShown = 10;
const leastShare = 0.002;
// Small operators, and those that only move data, would squeeze the others into a corner.
const leastOnRoofline = 0.01;
const leastIntensity = 0.05;
const leastOfFastest = 1e-3;

/** A bottleneck has one colour in all charts. @param {Study} study @param {string} bound */
const colourOf = (study, bound) =>
  muted[[0, 1, 6, 3, 8, 2, 4, 7, 5, 9, 10, 11][study.legend.bounds.indexOf(bound)]];

/** @param {Study} study @param {{ bound: string }[]} operators */
function boundLegend(study, operators) {
  const bounds = study.legend.bounds.filter((bound) => operators.some((each) => each.bound === bound));
  return legend(bounds.map((bound) => ({ name: bottleneck(bound), colour: colourOf(study, bound) })));
}

/** @param {Study} study @param {Profile} profile */
function operatorBars(study, profile) {
  const { operators } = profile;
  const values = operators
    .filter(({ share }) => share >= leastShare)
    .map(({ name, bound, share }, place) => ({
      name: place < operatorsShown ? `${place + 1}. ${operator(name)}` : "all others",
      bound,
      colour: colourOf(study, bound),
      share,
      tip: `${operator(name)}: ${percent(share)}, bound by ${bottleneck(bound)}`,
    }));
  const listed = values.reduce((sum, { share }) => sum + share, 0);
  const drawing = chart((width) => {
    const { height, y } = rows(width, values, 0.55);
    return {
      data: { values },
      height,
      mark: { type: "bar", height: 16, stroke: "white", strokeWidth: 0.5 },
      encoding: {
        y,
        x: { field: "share", type: "quantitative", title: "share of the time", axis: { format: "~%" } },
        color: ownColour,
        tooltip,
      },
    };
  });
  return figure(
    "Time by operator and bottleneck",
    `${study.designs[profile.design].name}. These take ${percent(Math.min(1, listed))} of its time.`,
    [drawing, boundLegend(study, values)],
    () =>
      table(
        ["operator", "bottleneck", ">share"],
        operators.map(({ name, bound, share }) => [operator(name), bottleneck(bound), percent(share)]),
      ),
  );
}

/** @param {Study} study @param {Profile} profile */
function roofline(study, profile) {
  const [peak, bandwidth] = [profile.peak_ops_per_s / 1e12, profile.peak_bytes_per_s / 1e12];
  const slowest = leastOfFastest * Math.max(...profile.operators.map(({ ops_per_s }) => ops_per_s));
  const values = profile.operators.flatMap(({ name, bound, share, ops_per_s, bytes_per_s }, place) => {
    if (
      share < leastOnRoofline ||
      ops_per_s < slowest ||
      !(bytes_per_s > 0 && ops_per_s > bytes_per_s * leastIntensity)
    )
      return [];
    const [x, y] = [ops_per_s / bytes_per_s, ops_per_s / 1e12];
    return [
      {
        name,
        bound,
        colour: colourOf(study, bound),
        share,
        x,
        y,
        text: place < operatorsShown ? String(place + 1) : "",
        tip: `${operator(name)}: ${readable(y)} TFLOP/s at ${readable(x)} op/B`,
      },
    ];
  });
  if (values.length === 0)
    return aside("No operator both multiplies and moves data to or from DRAM, so there is no roofline.");
  const ridge = peak / bandwidth;
  const xs = [ridge / 10, ridge * 4, ...values.map(({ x }) => x)];
  const roof = [Math.min(...xs), ridge, Math.max(...xs)].map((x) => ({
    x,
    y: Math.min(peak, x * bandwidth),
  }));
  const x = wideAxis("operations for each byte of DRAM traffic", xs);
  const y = wideAxis(
    "TFLOP/s (TOP/s for integers) on one chip",
    [...roof, ...values].map((point) => point.y),
  );
  // A number is left out where it would fall on that of a larger operator.
  /** @param {number} a @param {number} b @param {{ scale: { domain: number[] } }} axis */
  const isNear = (a, b, { scale: { domain } }) =>
    Math.abs(Math.log(a / b)) < 0.06 * Math.log(domain[1] / domain[0]);
  const numbered = values
    .slice(0, operatorsShown)
    .filter(
      (point, i) =>
        !values.slice(0, i).some((other) => isNear(point.x, other.x, x) && isNear(point.y, other.y, y)),
    );
  return figure(
    "Roofline",
    `The roof is ${readable(peak)} TFLOP/s and ${readable(bandwidth * 1000)} GB/s. The main operators that compute are sized by their time, and numbered as in the bars.`,
    [
      chart(() => ({
        height: 240,
        encoding: { x: { field: "x", ...x }, y: { field: "y", ...y } },
        layer: [
          { data: { values: roof }, mark: { type: "line", color: grey } },
          {
            data: { values },
            mark: { type: "circle", opacity: 0.8, stroke: "white" },
            encoding: {
              color: ownColour,
              size: {
                field: "share",
                type: "quantitative",
                scale: { domain: [0, 1], range: [30, 900] },
              },
              tooltip,
            },
          },
          {
            data: { values: numbered },
            mark: { type: "text", dx: 11, dy: 13 },
            encoding: { text: { field: "text" } },
          },
        ],
      })),
      boundLegend(study, values),
    ],
    () =>
      table(
        ["operator", ">op/B", ">TFLOP/s"],
        values.map((point) => [operator(point.name), readable(point.x), readable(point.y)]),
      ),
  );
}

/** @param {Study} study @param {Profile[]} profiles */
function latencyCurves({ designs, serves }, profiles) {
  const curves = profiles.flatMap(({ design, curve }, place) =>
    curve ? [{ name: designs[design].name, colour: bright[place], shape: shapes[place], ...curve }] : [],
  );
  if (curves.length === 0) return null;
  /** @param {typeof curves[0]} curve @param {import("page/types").CurvePoint} point */
  const row = ({ name, colour, shape }, point) => ({
    name,
    colour,
    shape,
    ...point,
    tip: `${name}: a batch of ${readable(point.batch)}`,
  });
  const points = curves.flatMap((curve) => curve.points.map((point) => row(curve, point)));
  const chosen = curves.map((curve) => row(curve, curve.chosen));
  const targets = [...new Set(curves.map((curve) => curve.target_ms))]
    .filter((ms) => ms > 0)
    .map((ms) => ({ ms, text: `target, ${readable(ms)} ms` }));
  const measure = [...new Set(curves.map((curve) => curve.measure))].join(", or ");
  const y = /** @type {const} */ ({
    field: "perf",
    type: "quantitative",
    title: `${serves ? "output " : ""}${profiles[0].unit} for each chip`,
  });
  const [color, shape] = [ownColour, ownShape];
  return figure(
    "Throughput against latency",
    "Each design keeps its plan while the load changes, with the first day's software and no successor's speed-up. Each pool counts only its own chips. The large mark is the ranked load. A curve ends where memory or another target stops it.",
    [
      chart(() => ({
        height: 280,
        encoding: {
          x: {
            field: "ms",
            ...wideAxis(
              `${measure}, ms`,
              [...points, ...chosen, ...targets].map(({ ms }) => ms),
            ),
          },
        },
        layer: [
          {
            data: { values: points },
            mark: "line",
            encoding: { y, color, order: { field: "batch" } },
          },
          {
            data: { values: points },
            mark: { type: "point", filled: true, opacity: 1 },
            encoding: { y, color, shape, tooltip },
          },
          {
            data: { values: chosen },
            mark: { type: "point", filled: true, size: 200, opacity: 1 },
            encoding: { y, color, shape, tooltip },
          },
          { data: { values: targets }, mark: { type: "rule", strokeDash: [5, 3], color: ink } },
          { data: { values: targets }, mark: { type: "text", y: -8 }, encoding: { text: { field: "text" } } },
        ],
      })),
      legend(curves),
    ],
    () =>
      table(
        ["design", ">batch", `>${measure}, ms`, `>${y.title}`],
        points.map(({ name, batch, ms, perf }) => [name, ...[batch, ms, perf].map(readable)]),
      ),
  );
}

/** No slider changes a time. @param {View} view */
export function timeSection({ stated: study }) {
  const { data, designs } = study;
  if (data.profiles.length === 0) return null;
  const works = study.works();
  /** @param {number} index */
  const ofWork = (index) => {
    const { profiles } = works[index];
    const names = profiles.map(({ design }) => designs[design].name);
    /** @param {number} chosen */
    const show = (chosen) =>
      element("div", {}, operatorBars(study, profiles[chosen]), roofline(study, profiles[chosen]));
    const firsts = new Set(
      data.pair.map((design) =>
        Math.max(
          0,
          profiles.findIndex((profile) => profile.design === design),
        ),
      ),
    );
    return element(
      "div",
      {},
      columns(...[...firsts].map((first) => chooser("Design", names, show, first))),
      latencyCurves(study, profiles),
    );
  };
  return section(
    "time",
    "Where the time goes",
    chooser(
      "Workload",
      works.map(({ name }) => name),
      ofWork,
    ),
  );
}
