// All designs as points, with their Pareto fronts.

/** @import { Design, Study } from "page/study.js" */

import { bright, figure, ink, tooltip, wideAxis } from "page/chart.js";
import { columns, section, table } from "page/dom.js";
import { readable } from "page/format.js";

const shapes = [
  "circle",
  "square",
  "triangle-up",
  "diamond",
  "triangle-down",
  "cross",
  "triangle-right",
  "triangle-left",
];
const others = "(all others)";

/** @typedef {{ title: string, of: (design: Design) => number }} Measure */

/**
 * @param {Study} study @param {string} title @param {string} caption @param {Measure} x @param {Measure} y
 * @param {Design[]} front @param {boolean} joinsFront
 */
function scatter(study, title, caption, x, y, front, joinsFront) {
  const { designs } = study;
  const families = [
    ...new Set([designs[0], study.reference, ...designs].map((design) => design.stored.family)),
  ];
  const named =
    families.length > shapes.length ? [...families.slice(0, shapes.length - 1), others] : families;
  /** @param {Design} design */
  const point = (design) => ({
    x: x.of(design),
    y: y.of(design),
    family: named.includes(design.stored.family) ? design.stored.family : others,
    tip: `${design.stored.ranks[0]}. ${design.label}: $${readable(design.cost)} for a million`,
  });
  const size = designs.length > 200 ? 18 : 55;
  const legend = {
    columns: named.some((name) => name.length > 20) ? 1 : 3,
    symbolOpacity: 1,
    symbolSize: 70,
  };
  const marked = [...new Set([designs[0], study.reference])].map((design) => ({
    ...point(design),
    text: design === designs[0] ? "winner" : "baseline",
  }));
  return figure(
    title,
    caption,
    {
      width: 430,
      height: 300,
      encoding: {
        x: { field: "x", ...wideAxis(x.title, designs.map(x.of)) },
        y: { field: "y", ...wideAxis(y.title, designs.map(y.of)) },
      },
      layer: [
        {
          data: { values: designs.map(point).reverse() },
          mark: { type: "point", filled: true, size, opacity: 0.75 },
          encoding: {
            color: { field: "family", scale: { domain: named, range: bright }, legend },
            shape: { field: "family", scale: { domain: named, range: shapes }, legend },
            tooltip,
          },
        },
        {
          data: { values: front.map(point) },
          mark: joinsFront
            ? { type: "line", interpolate: "step-after", color: ink, strokeWidth: 1 }
            : { type: "point", color: ink, size: size * 2.5, strokeWidth: 0.7 },
        },
        {
          data: { values: marked },
          mark: { type: "point", shape: "triangle-down", filled: true, color: ink, opacity: 1, yOffset: -11 },
        },
        {
          data: { values: marked },
          mark: { type: "text", dy: -23, fontWeight: "bold", stroke: "white", strokeWidth: 3 },
          encoding: { text: { field: "text" } },
        },
        {
          data: { values: marked },
          mark: { type: "text", dy: -23, fontWeight: "bold" },
          encoding: { text: { field: "text" } },
        },
      ],
    },
    () =>
      table(
        ["on the front", `>${x.title}`, `>${y.title}`],
        front.map((design) => [design.title, readable(x.of(design)), readable(y.of(design))]),
      ),
    designs.length,
  );
}

/** @param {Study} study */
export function tradeoffSection(study) {
  const { designs, data } = study;
  if (designs.length < 3 || data.moves.length > 0) return null;
  /** @param {string} title @param {string} name @returns {Measure} */
  const field = (title, name) => ({ title, of: (design) => design.number(name) });
  return section(
    "tradeoffs",
    "Trade-offs",
    columns(
      scatter(
        study,
        "Performance against TCO",
        "Up and to the left is better. The line is the Pareto front: no replica delivers more for less.",
        field("TCO of a replica, $", "tco_usd"),
        field(`${data.things}/s of a replica`, "perf"),
        designs.filter((design) => design.stored.front),
        true,
      ),
      scatter(
        study,
        "Cost against response time",
        "Down and to the left is better. No design beats a ringed one in cost, response time and power at once.",
        field("mean time for a whole response, ms", "response_ms"),
        { title: study.costUnit, of: (design) => design.cost },
        designs.filter((design) => design.fields.get("pareto")),
        false,
      ),
    ),
  );
}
