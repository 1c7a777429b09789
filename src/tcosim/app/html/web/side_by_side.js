/** @import { Cell } from "page/types" */
/** @import { Design, Study } from "page/study.js" */

import { aside, columns, element, table } from "page/dom.js";
import { plain, times } from "page/format.js";

/** The fields that are compared, with their names and units. */
const fieldNames = Object.entries({
  plan: "plan",
  batch: "batch",
  capex_usd: "CapEx, $",
  opex_usd_per_year: "OpEx, $ a year",
  tco_usd: "TCO, $",
  fleet_chips: "chips in the fleet",
  fleet_mw: "fleet's rating, MW",
  fleet_tco_usd: "fleet's TCO, $",
  ttft_ms: "first token, mean ms",
  tpot_ms: "later tokens, mean ms",
  latency_ms: "latency, mean ms",
  die_area_mm2: "die, mm²",
  tdp_w: "rating, W",
  mean_power_w: "mean power, W",
  software_share: "software's share",
  payment: "payment",
  volume: "volume",
  bound: "bound",
  trust: "trust",
});

/** @param {Study} study @param {Design[]} picked */
export function sideBySide({ data, legend, costUnit }, picked) {
  if (data.designs.length < 2) return null;
  if (picked.length < 2) return aside("Pick two designs to see them side by side.");
  /** @param {string} name @param {(design: Design) => Cell} figure */
  const row = (name, figure) => {
    const [a, b] = picked.map(figure);
    const ratio = typeof a === "number" && typeof b === "number" && b > 0 ? times(b / a) : "";
    return a || b ? [[name, plain(a), plain(b), ratio]] : [];
  };
  /** @param {string} name */
  const field = (name) => (/** @type {Design} */ design) => design.fields.get(name) ?? null;
  const figures = [
    ...data.columns
      .filter((name) => name.startsWith("vary."))
      .flatMap((name) => row(name.slice(5), field(name))),
    ...row(costUnit, (design) => design.cost),
    ...row(`${data.things}/s`, field("perf")),
    ...fieldNames.flatMap(([name, title]) => row(title, field(name))),
  ];
  const lines = legend.lines.flatMap(({ name }, line) => row(name, (design) => design.stored.lines[line]));
  const headings = [">A", ">B", ">B/A"];
  return element(
    "div",
    { className: "together" },
    element("h3", {}, "Side by side"),
    aside(
      `A is ${picked[0].label}, and B is ${picked[1].label}: one replica of each, under the study's own assumptions.`,
    ),
    columns(table(["", ...headings], figures), table(["TCO by line, $", ...headings], lines)),
  );
}
