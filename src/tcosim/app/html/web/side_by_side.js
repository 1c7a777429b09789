/** @import { Cell } from "page/types" */
/** @import { Design } from "page/design.js" */
/** @import { Study } from "page/study.js" */

import { costLines } from "page/cost_lines.js";
import { aside, columns, element, heading, table } from "page/dom.js";
import { dollars, percent, plain, times } from "page/format.js";
import { bottleneck } from "page/words.js";

/** The fields that are compared, with their names and units. */
const fieldNames = Object.entries({
  format: "number format",
  batch: "batch",
  capex_usd: "CapEx",
  opex_usd_per_year: "OpEx a year",
  tco_usd: "TCO",
  fleet_chips: "chips in the fleet",
  fleet_mw: "fleet's power, MW",
  fleet_tco_usd: "fleet's TCO",
  ttft_ms: "mean TTFT, ms",
  tpot_ms: "mean TPOT, ms",
  latency_ms: "mean latency, ms",
  die_area_mm2: "die, mm²",
  tdp_w: "TDP, W",
  mean_power_w: "mean power, W",
  software_share: "software, share of ideal speed",
  payment: "paid",
  volume: "volume",
  bound: "bottleneck",
});

/** @param {string} name @returns {(cell: Cell) => string} */
function spelling(name) {
  if (name === "bound") return (cell) => bottleneck(String(cell));
  const spell = name.includes("usd") ? dollars : name === "software_share" ? percent : null;
  return (cell) => (spell && typeof cell === "number" ? spell(cell) : plain(cell));
}

/** @param {Study} study @param {Design[]} picked */
export function sideBySide(study, picked) {
  const { data, designs, things } = study;
  if (designs.length < 2) return null;
  if (picked.length < 2) return aside("Tick two designs to see them side by side.");
  /** @param {string} title @param {(design: Design) => Cell} figure */
  const row = (title, figure, spell = plain) => {
    const [a, b] = picked.map(figure);
    const ratio = typeof a === "number" && typeof b === "number" && b > 0 ? times(b / a) : "";
    return a || b ? [[title, spell(a), spell(b), ratio]] : [];
  };
  /** @param {string} title @param {string} name */
  const field = (title, name) => row(title, (design) => design.fields.get(name) ?? null, spelling(name));
  const figures = [
    ...data.columns.filter((name) => name.startsWith("vary.")).flatMap((name) => field(name.slice(5), name)),
    ...row(`a million ${things}`, (design) => design.cost, spelling("usd")),
    ...field("chips in a replica", "chips"),
    ...field(`${things}/s`, "perf"),
    ...fieldNames.flatMap(([name, title]) => field(title, name)),
  ];
  const { lines, amountsOf } = costLines(study);
  const costs = lines.flatMap(({ name }, line) => row(name, (design) => Math.round(amountsOf(design)[line])));
  const headings = [">A", ">B", ">B/A"];
  return element(
    "div",
    { className: "together" },
    heading("Side by side, for one replica of each"),
    ...picked.map((design, side) =>
      aside(
        `${"AB"[side]} is ${design.label}${design.text("plan") && `, with the plan: ${design.text("plan")}`}.`,
      ),
    ),
    columns(table(["", ...headings], figures), table(["TCO by line, $", ...headings], costs)),
  );
}
