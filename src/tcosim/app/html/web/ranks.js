// Ranks and Pareto fronts among the listed designs, for when the sliders have moved their costs.

/** @import { Design } from "page/design.js" */

/** The measures of `Ranks`; 0 for a design that has none. @type {((design: Design) => number)[]} */
export const measures = [
  ({ cost }) => 1 / cost,
  (design) => design.number("perf_per_capex") || 0,
  (design) => design.number("perf") / design.number("system_tdp_w"),
];

/** @param {Design[]} designs cheapest first */
function markFronts(designs) {
  let fastest = 0;
  const byTco = [...designs].sort(
    (a, b) => a.number("tco_usd") - b.number("tco_usd") || b.number("perf") - a.number("perf"),
  );
  for (const design of byTco) {
    design.isOnFront = design.number("perf") > fastest;
    fastest = Math.max(fastest, design.number("perf"));
  }
  /** @type {number[][]} */
  const front = [];
  for (const design of designs) {
    const point = [design.cost, design.number("response_ms"), design.number("system_tdp_w")];
    const isBeaten = front.some(
      (other) => other.every((value, i) => value <= point[i]) && other.some((value, i) => value < point[i]),
    );
    if (design.fields.has("pareto")) design.fields.set("pareto", !isBeaten);
    if (!isBeaten) front.push(point);
  }
}

/** Sorts the designs, cheapest first, and sets their ranks and fronts. @param {Design[]} designs */
export function rank(designs) {
  designs.sort((a, b) => a.cost - b.cost);
  for (const [kind, measure] of measures.entries()) {
    const order = designs.filter((design) => measure(design) > 0).sort((a, b) => measure(b) - measure(a));
    for (const [place, design] of order.entries()) {
      const isTied = kind > 0 && place > 0 && measure(design) === measure(order[place - 1]);
      design.ranks[kind] = isTied ? order[place - 1].ranks[kind] : place + 1;
    }
  }
  markFronts(designs);
}
