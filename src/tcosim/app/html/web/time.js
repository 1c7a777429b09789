// Where the time goes, and what a latency target costs.

/** @import { Profile } from "page/types" */
/** @import { Study } from "page/study.js" */

import { bright, figure, grey, ink, muted, rowsInOrder, tooltip, wideAxis } from "page/chart.js";
import { aside, chooser, columns, element, section, table } from "page/dom.js";
import { percent, readable } from "page/format.js";

const operatorsShown = 10;
const leastShare = 0.002;
// Small operators, and those that only move data, would squeeze the others into a corner.
const leastOnRoofline = 0.01;
const leastIntensity = 0.05;

/** A bound has one colour in all charts. @param {Study} study @param {Profile} profile */
function boundColours({ legend }, { operators }) {
  const domain = legend.bounds.filter((bound) =>
    operators.some((each) => each.bound === bound && each.share >= leastShare),
  );
  const order = [0, 1, 6, 3, 8, 2, 4, 7, 5, 9];
  return {
    field: "bound",
    scale: { domain, range: domain.map((bound) => muted[order[legend.bounds.indexOf(bound)]]) },
    legend: { title: "bound by", titleOrient: /** @type {const} */ ("left"), columns: 4 },
  };
}

/** @param {Study} study @param {Profile} profile */
function operatorBars(study, profile) {
  const { operators } = profile;
  const values = operators
    .filter(({ share }) => share >= leastShare)
    .map(({ name, bound, share }, place) => ({
      name: place < operatorsShown ? `${place + 1}. ${name}` : "the next largest",
      bound,
      share,
      tip: `${name}: ${percent(share)}, bound by ${bound}`,
    }));
  const listed = values.reduce((sum, { share }) => sum + share, 0);
  return figure(
    "Time by operator and bound",
    `${study.designs[profile.design].title}. These take ${percent(Math.min(1, listed))} of its time.`,
    {
      data: { values },
      width: 300,
      height: { step: 20 },
      mark: { type: "bar", stroke: "white", strokeWidth: 0.5 },
      encoding: {
        y: { ...rowsInOrder, axis: { labelLimit: 180, minExtent: 180 } },
        x: { field: "share", type: "quantitative", title: "share of the time", axis: { format: "~%" } },
        color: boundColours(study, profile),
        tooltip,
      },
    },
    () =>
      table(
        ["operator", "bound", ">share"],
        operators.map(({ name, bound, share }) => [name, bound, percent(share)]),
      ),
  );
}

/** @param {Study} study @param {Profile} profile */
function roofline(study, profile) {
  const [peak, bandwidth] = [profile.peak_ops_per_s / 1e12, profile.peak_bytes_per_s / 1e12];
  const values = profile.operators.flatMap(({ name, bound, share, ops_per_s, bytes_per_s }, place) => {
    if (share < leastOnRoofline || !(bytes_per_s > 0 && ops_per_s > bytes_per_s * leastIntensity)) return [];
    const [x, y] = [ops_per_s / bytes_per_s, ops_per_s / 1e12];
    return [
      {
        name,
        bound,
        share,
        x,
        y,
        text: String(place + 1),
        tip: `${name}: ${readable(y)} Top/s at ${readable(x)} op/B`,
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
    "Top/s on one chip",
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
    `The roof is ${readable(peak)} Top/s and ${readable(bandwidth * 1000)} GB/s. Operators with 1% of the time or more are sized by it, and numbered as in the bars.`,
    {
      width: 430,
      height: 240,
      encoding: { x: { field: "x", ...x }, y: { field: "y", ...y } },
      layer: [
        { data: { values: roof }, mark: { type: "line", color: grey } },
        {
          data: { values },
          mark: { type: "circle", opacity: 0.8, stroke: "white" },
          encoding: {
            color: boundColours(study, profile),
            size: {
              field: "share",
              type: "quantitative",
              scale: { domain: [0, 1], range: [30, 900] },
              legend: null,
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
    },
    () =>
      table(
        ["operator", ">op/B", ">Top/s"],
        values.map((point) => [point.name, readable(point.x), readable(point.y)]),
      ),
  );
}

/** @param {Study} study @param {Profile[]} profiles */
function latencyCurves({ designs }, profiles) {
  /** @param {import("page/study.js").Design} design */
  const nameOf = (design) => `${design.title}, software at ${percent(design.number("first_software_share"))}`;
  const curves = profiles.flatMap(({ design, curve }) =>
    curve ? [{ name: nameOf(designs[design]), ...curve }] : [],
  );
  if (curves.length === 0) return null;
  /** @param {string} name @param {import("page/types").CurvePoint} point */
  const row = (name, point) => ({ name, ...point, tip: `${name}: a batch of ${readable(point.batch)}` });
  const points = curves.flatMap((curve) => curve.points.map((point) => row(curve.name, point)));
  const chosen = curves.map((curve) => row(curve.name, curve.chosen));
  const targets = [...new Set(curves.map((curve) => curve.target_ms))]
    .filter((ms) => ms > 0)
    .map((ms) => ({ ms, text: `target, ${readable(ms)} ms` }));
  const measure = [...new Set(curves.map((curve) => curve.measure))].join(", or ");
  const y = /** @type {const} */ ({
    field: "perf",
    type: "quantitative",
    title: `${profiles[0].unit} for each chip`,
  });
  const domain = curves.map((curve) => curve.name);
  const legend = /** @type {const} */ ({ orient: "right", labelLimit: 440 });
  const color = { field: "name", scale: { domain, range: bright }, legend };
  const shape = { field: "name", scale: { domain }, legend };
  return figure(
    "Throughput against latency",
    "Each design keeps its plan while the load changes. Software is that of the first day; the ranking starts from the large mark, and lets it mature. A curve ends where memory or another target stops it.",
    {
      width: 560,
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
        { data: { values: targets }, mark: { type: "text", y: -16 }, encoding: { text: { field: "text" } } },
      ],
    },
    () =>
      table(
        ["design", ">batch", `>${measure}, ms`, `>${y.title}`],
        points.map(({ name, batch, ms, perf }) => [name, ...[batch, ms, perf].map(readable)]),
      ),
  );
}

/** @param {Study} study */
export function timeSection(study) {
  const { data, designs } = study;
  if (data.profiles.length === 0) return null;
  const works = study.works();
  /** @param {number} index */
  const ofWork = (index) => {
    const { profiles } = works[index];
    const names = profiles.map(({ design }) => designs[design].title);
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
