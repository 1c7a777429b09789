// Cost against the speed that each user gets.

/** @import { SpeedCurve, SpeedPoint } from "page/types" */
/** @import { Study } from "page/study.js" */

import {
  bright,
  chart,
  figure,
  ink,
  legend,
  ownColour,
  ownShape,
  shapes,
  tooltip,
  wideAxis,
} from "page/chart.js";
import { recombine, volumeOf } from "page/costs.js";
import { table } from "page/dom.js";
import { dollars, listed, readable } from "page/format.js";

/** Smaller gaps between two estimates may be the searches' noise. */
const clearlyCheaper = 0.95;

/**
 * A design's points, slowest first. Only the ranked point may have been replayed, so the others are scaled by
 * what the replay changed, and the curve passes through the ranking's cost.
 * @param {Study} study @param {SpeedCurve} curve @param {number} place
 */
function lineOf({ indexed, assumed, isMoved }, curve, place) {
  const design = indexed[curve.design];
  if (!design) return [];
  /** @param {Omit<SpeedPoint, "speed">} point */
  const costOf = ({ cost, terms }) => {
    if (!isMoved || !assumed) return cost;
    const own = terms[assumed.life];
    return own
      ? recombine(own, assumed.electricity, volumeOf(own, design.stored.is_new, assumed)).cost
      : Number.NaN;
  };
  const scale = (curve.unreplayed && design.cost / costOf(curve.unreplayed)) || 1;
  const points = [
    { speed: curve.speed, cost: design.cost, plan: design.text("plan"), isRanked: true },
    ...curve.points.map((point) => ({
      speed: point.speed,
      cost: scale * costOf(point),
      plan: point.plan,
      isRanked: false,
    })),
  ]
    .filter(({ cost }) => cost > 0)
    .sort((a, b) => a.speed - b.speed);
  // A deployment that meets a faster target meets a slower one too, and searches are a little noisy.
  for (let i = points.length - 2; i >= 0; --i)
    if (!points[i].isRanked && points[i + 1].cost < points[i].cost)
      Object.assign(points[i], { cost: points[i + 1].cost, plan: points[i + 1].plan });
  const style = { name: design.name, colour: bright[place], shape: shapes[place] };
  const tip = (/** @type {typeof points[0]} */ { speed, cost, plan }) =>
    `${design.name}: ${dollars(cost)} at ${readable(speed)} tokens/s, on ${plan}`;
  return [
    { ...style, design, curve, points: points.map((point) => ({ ...point, ...style, tip: tip(point) })) },
  ];
}

/** Names the first faster speed at which another design is clearly cheaper. @param {ReturnType<typeof lineOf>} lines cheapest first */
function takeover([first, ...others]) {
  const faster = others
    .flatMap(({ points }) => points)
    .filter(({ speed, isRanked }) => !isRanked && speed > first.curve.speed);
  const ahead = faster
    .sort((a, b) => a.speed - b.speed || a.cost - b.cost)
    .find(({ speed, cost }) =>
      first.points.every((own) => own.speed < speed || cost < clearlyCheaper * own.cost),
    );
  return ahead && `At ${readable(ahead.speed)} tokens/s, ${ahead.name} would take the lead.`;
}

/** Says why curves end. @param {{ name: string, curve: SpeedCurve }[]} lines */
function limitsOf(lines) {
  const speeds = new Set(lines.flatMap(({ curve }) => curve.out_of_reach ?? []));
  return [...speeds].map((speed) => {
    const names = lines.filter(({ curve }) => curve.out_of_reach === speed).map(({ name }) => name);
    const subject =
      names.length === lines.length && names.length > 1 ? "None of them can" : `${listed(names)} cannot`;
    return `${subject} reach ${readable(speed)} tokens/s.`;
  });
}

/** Null if the study has no curves. @param {Study} study */
export function speedCurve(study) {
  const lines = study.data.curves
    .flatMap((curve, place) => lineOf(study, curve, place))
    .sort((a, b) => a.design.cost - b.design.cost);
  if (lines.length === 0) return null;
  const values = lines.flatMap(({ points }) => points);
  const speeds = new Set(lines.filter(({ curve }) => curve.is_target).map(({ curve }) => curve.speed));
  const targets = [...speeds].map((speed) => ({
    speed,
    text: speeds.size > 1 ? readable(speed) : `target: ${readable(speed)}`,
  }));
  const speedTitle = "output tokens/s for each user";
  const x = {
    field: "speed",
    ...wideAxis(
      speedTitle,
      values.map(({ speed }) => speed),
    ),
  };
  const y = {
    field: "cost",
    ...wideAxis(
      study.costUnit,
      values.map(({ cost }) => cost),
    ),
  };
  const style = { y, color: ownColour, shape: ownShape, tooltip };
  const caption = [
    "Lower is cheaper, and further right is faster. The large marks are the ranking's. The others are estimates, each with its own best plan.",
    takeover(lines),
    ...limitsOf(lines),
    !lines.some(({ design }) => design === study.designs[0]) &&
      `${study.designs[0].name} has no curve, since only the leaders under the study's own assumptions were traced.`,
  ];
  const drawing = chart((width) => ({
    height: width > 500 ? 300 : 240,
    encoding: { x },
    layer: [
      { data: { values: targets }, mark: { type: "rule", strokeDash: [5, 3], color: ink } },
      { data: { values: targets }, mark: { type: "text", y: -8 }, encoding: { text: { field: "text" } } },
      { data: { values }, mark: "line", encoding: { y, color: ownColour } },
      { data: { values }, mark: { type: "point", filled: true, size: 45, opacity: 1 }, encoding: style },
      {
        data: { values: values.filter(({ isRanked }) => isRanked).reverse() },
        mark: { type: "point", filled: true, size: 170, opacity: 1, stroke: "white", strokeWidth: 1 },
        encoding: style,
      },
    ],
  }));
  return figure(
    "Cost against the speed for each user",
    caption.filter(Boolean).join(" "),
    [drawing, legend(lines)],
    () =>
      table(
        ["design", `>${speedTitle}`, `>${study.costUnit}`, "plan"],
        values.map(({ name, speed, cost, plan }) => [name, readable(speed), readable(cost), plan]),
      ),
  );
}
