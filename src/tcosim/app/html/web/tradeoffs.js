// All designs as points, with their Pareto fronts.

/** @import { Design } from "page/design.js" */
/** @import { Study } from "page/study.js" */
/** @import { View } from "page/view.js" */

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
import { columns, section, table } from "page/dom.js";
import { dollars, readable } from "page/format.js";

/** @typedef {{ title: string, of: (design: Design) => number }} Measure */

/** An entry keeps its colour and shape as the sliders move. @param {Study} study */
function familyStyles({ data }) {
  const first = [0, data.baseline ?? 0].map((index) => data.designs[index]);
  const families = [...new Set([...first, ...data.designs].map(({ family }) => family))];
  const names =
    families.length > shapes.length ? [...families.slice(0, shapes.length - 1), "all others"] : families;
  return names.map((name, place) => ({ name, colour: bright[place], shape: shapes[place] }));
}

/**
 * @param {Study} study @param {string} title @param {string} caption @param {Measure} x @param {Measure} y
 * @param {Design[]} front @param {boolean} joinsFront
 */
function scatter(study, title, caption, x, y, front, joinsFront) {
  const { designs } = study;
  const styles = familyStyles(study);
  /** @param {Design} design */
  const point = (design) => ({
    x: x.of(design),
    y: y.of(design),
    ...(styles.find(({ name }) => name === design.stored.family) ?? styles.at(-1)),
    tip: `${design.ranks[0]}. ${design.label}: ${dollars(design.cost)} for a million ${study.things}`,
  });
  const size = designs.length > 200 ? 18 : 55;
  const encoding = {
    x: { field: "x", ...wideAxis(x.title, designs.map(x.of)) },
    y: { field: "y", ...wideAxis(y.title, designs.map(y.of)) },
  };
  // The two labels point away from each other.
  const [winner, baseline] = [designs[0], study.reference].map(point);
  const side = winner.y >= baseline.y ? -1 : 1;
  /** A label near either end of the axis runs toward its middle, so that it is not cut off. @param {number} at */
  const inward = (at) => {
    const [least, most] = encoding.x.scale.domain;
    const along = Math.log(at / least) / Math.log(most / least);
    return along > 0.85 ? "right" : along < 0.15 ? "left" : "center";
  };
  const labels = [
    { values: { ...winner, text: "cheapest" }, dy: 15 * side },
    ...(study.reference === designs[0]
      ? []
      : [{ values: { ...baseline, text: "baseline" }, dy: -15 * side }]),
  ].flatMap(({ values, dy }) =>
    [3, 0].map(
      (strokeWidth) =>
        /** @type {const} */ ({
          data: { values },
          mark: {
            type: "text",
            align: inward(values.x),
            dy,
            fontWeight: "bold",
            stroke: "white",
            strokeWidth,
          },
          encoding: { text: { field: "text" }, tooltip },
        }),
    ),
  );
  const drawing = chart(
    () => ({
      height: 280,
      encoding,
      // The front lies below the points, so that it does not take their tooltips.
      layer: [
        {
          data: { values: front.map(point) },
          mark: joinsFront
            ? { type: "line", interpolate: "step-after", color: ink, strokeWidth: 1 }
            : { type: "point", color: ink, size: size * 3, strokeWidth: 0.7 },
          encoding: joinsFront ? {} : { tooltip },
        },
        {
          data: { values: designs.map(point).reverse() },
          mark: { type: "point", filled: true, size, opacity: 0.75 },
          encoding: { color: ownColour, shape: ownShape, tooltip },
        },
        {
          data: { values: [winner, baseline] },
          mark: { type: "circle", size: 16, opacity: 1, color: ink },
          encoding: { tooltip },
        },
        ...labels,
      ],
    }),
    designs.length,
  );
  return figure(title, caption, [drawing, legend(styles)], () =>
    table(
      ["on the front", `>${x.title}`, `>${y.title}`],
      front.map((design) => [design.name, readable(x.of(design)), readable(y.of(design))]),
    ),
  );
}

/** @param {Study} study */
function bothFronts(study) {
  const { designs, things } = study;
  /** @param {string} title @param {string} name @returns {Measure} */
  const field = (title, name) => ({ title, of: (design) => design.number(name) });
  return columns(
    scatter(
      study,
      "Performance against TCO",
      "Up and to the left is better. The line is the Pareto front: no replica delivers more for less.",
      field("TCO of a replica, $", "tco_usd"),
      field(`${things}/s of a replica`, "perf"),
      designs.filter((design) => design.isOnFront),
      true,
    ),
    scatter(
      study,
      "Cost against response time",
      "Down and to the left is better. No design beats a ringed one in cost, response time and power at once.",
      field("mean time for a whole response or step, ms", "response_ms"),
      { title: study.costUnit, of: (design) => design.cost },
      designs.filter((design) => design.fields.get("pareto")),
      false,
    ),
  );
}

/** @param {View} view */
export function tradeoffSection(view) {
  const { designs, page } = view.stated;
  return designs.length < 3 || page.kind === "moves"
    ? null
    : section("tradeoffs", "Trade-offs", view.follow(bothFronts));
}
