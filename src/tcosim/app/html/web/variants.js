// The winner of each variant of a study.

/** @import { Study } from "page/study.js" */

import { element, folded, table } from "page/dom.js";
import { dollars, listed, times } from "page/format.js";

const winnersNamed = 3;
const rowsUnfolded = 16;

/** @param {Study[]} studies */
export function variantSummary(studies) {
  /** @type {Map<string, number>} */
  const wins = new Map();
  for (const { designs } of studies)
    if (designs.length > 0) wins.set(designs[0].name, (wins.get(designs[0].name) ?? 0) + 1);
  const counts = [...wins]
    .sort((a, b) => b[1] - a[1])
    .map(([name, count], i) => `${name}${i === 0 ? " is the cheapest" : ""} in ${count}`);
  const none = studies.filter(({ designs }) => designs.length === 0).length;
  const sentences = [
    counts.length > 0 &&
      `Of ${studies.length} variants, ${listed([...counts.slice(0, winnersNamed), ...(counts.length > winnersNamed ? ["other designs in the rest"] : [])])}.`,
    none > 0 && `No design is feasible in ${none === studies.length ? "any variant" : none}.`,
  ];
  return element("p", { id: "across" }, sentences.filter(Boolean).join(" "));
}

/** @param {Study[]} studies */
export function variantTable(studies) {
  const rows = studies.map(({ data, designs: [winner], baseline, things }) =>
    winner
      ? [
          data.label,
          winner.name,
          `${dollars(winner.cost)} for a million ${things}`,
          baseline ? times(baseline.cost / winner.cost) : "",
        ]
      : [data.label, "none is feasible", "", ""],
  );
  const headings = ["variant", "cheapest", ">cost", ">perf/TCO over the baseline's"];
  return element(
    "div",
    { id: "variants" },
    table(headings, rows.slice(0, rowsUnfolded)),
    rows.length > rowsUnfolded &&
      folded(`The other ${rows.length - rowsUnfolded}`, table(headings, rows.slice(rowsUnfolded))),
  );
}
