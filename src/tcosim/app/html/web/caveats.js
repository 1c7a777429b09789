// What the answer rests on, and what was never validated. Both stand beside the answer.

/** @import { Design } from "page/design.js" */
/** @import { Study } from "page/study.js" */

import { element, heading, list } from "page/dom.js";
import { capitalised, counted, listed, percent, readable, roughly } from "page/format.js";

const mostTurningInputs = 3;

/** @param {Study} study @param {Design[]} named */
function costBasis({ assumed, years, page }, named) {
  const fresh = named.filter(({ stored }) => stored.is_new);
  const volumes = fresh.map((design) => design.number("volume"));
  const site = assumed
    ? `${counted(years, "year")} of use, and electricity at $${assumed.electricity} a kWh.`
    : "";
  const nre =
    volumes.length > 0
      ? ` ${listed(fresh.map(({ name }) => name))} would be newly designed, with the development cost (NRE) spread over ${listed([...new Set(volumes.map(readable))], "disjunction")} chips.`
      : "";
  const moves =
    page.kind === "moves" ? "Each move is tried alone, with its own best schedules and plan." : "";
  return `${site}${nre}${moves}`.trim();
}

/** @param {Study} study */
function timeline({ data: { timeline } }) {
  const { months, speedup, growth } = timeline;
  const sentences = [
    months > 0 &&
      `The comparison starts in ${counted(Math.round(months), "month")}, when a new design would arrive.`,
    speedup > 1 &&
      `Each bought or rented chip stands for its successor, taken to be ${roughly(speedup)} times as fast for the same cost and power.`,
    growth > 0 && `The work for each token or sample grows by ${percent(growth)} a year.`,
  ];
  return sentences.filter(Boolean).join(" ");
}

/** @param {Study} study */
function software({ data, designs }) {
  const [winner] = designs;
  const [closest] = data.losing_shares.filter(({ share }) => share > 0.005).sort((a, b) => b.share - a.share);
  if (!closest) return "";
  return `The software of ${winner.name} is taken to reach ${percent(winner.number("software_share"))} of ideal speed, on average over its life. If it reached only ${percent(closest.share)}, ${designs[closest.rival].name} would be cheaper.`;
}

/** @param {Study} study */
function turningInputs(study) {
  const inputs = study.sensitivities();
  if (!inputs || inputs.estimate === 1) return "";
  const leads = inputs.estimate > 1;
  const turns = inputs.rows.flatMap(({ input, ends }) => {
    const end = ends.find(({ ratio }) => (leads ? ratio < 1 : ratio > 1));
    return end ? [`${input.replace(/ \(.*\)$/, "")} at ${end.value}`] : [];
  });
  if (turns.length === 0) return "";
  const other = leads ? inputs.against : inputs.design;
  const some = turns.length > mostTurningInputs ? ", such as" : ":";
  return `${turns.length > 1 ? `Any one of ${turns.length} uncertain inputs` : "One uncertain input"} could make ${other.name} cheaper${some} ${listed(turns.slice(0, mostTurningInputs), "disjunction")}.`;
}

/** @param {Study} study */
function rangeEnds({ data }) {
  const ends = data.range_ends.map(
    ({ key, value, is_top }) => `the ${is_top ? "highest" : "lowest"} ${key} (${value})`,
  );
  return (
    ends.length > 0 &&
    `The winner has ${listed(ends)} that the study tries, so a better design may lie beyond.`
  );
}

/** @param {Study} study */
function search({ data }) {
  const tried = data.infeasible.reduce((sum, { count }) => sum + count, data.feasible);
  const share = data.size > 0 ? `${readable(tried)} of ${readable(data.size)}` : "only some";
  return data.is_searched && `A search looked at ${share} designs, so a better one may remain.`;
}

/** @param {Design} design */
function chipModel(design) {
  const level = design.text("trust");
  if (level === "calibrated") return "";
  if (level !== "derived") return `${design.name} is modelled from a datasheet alone.`;
  const distance = design.number("distance");
  const gap =
    distance >= 1.1 ? `, although their resources differ by up to ${distance.toFixed(1)} times` : "";
  return `The model of ${design.name} has no measurements of its own. It borrows from ${design.text("calibrated_on")}${gap}.`;
}

/** @param {Design[]} named */
function speeds(named) {
  /** @param {(design: Design) => unknown} test */
  const names = (test) => named.filter(test).map(({ name }) => name);
  const checked = names((design) => design.fields.get("validated"));
  const fitted = names((design) => design.text("trust") === "calibrated" && !checked.includes(design.name));
  if (checked.length === named.length) return "";
  return [
    checked.length > 0
      ? `Speed on this workload was checked against measurements only for ${listed(checked)}.`
      : "Speed on this workload: no measurement covers it, so it is a prediction.",
    fitted.length > 0 && `For ${listed(fitted)}, the model is fitted to measurements of other work.`,
  ]
    .filter(Boolean)
    .join(" ");
}

/** @param {Study} study */
export function caveats(study) {
  const { designs, data, isMoved, page } = study;
  const named =
    page.kind === "moves" ? [study.reference] : [...new Set([designs[0], study.rival() ?? designs[0]])];
  // These name the study's own winner, and would contradict an answer that has moved.
  const margins = isMoved
    ? ["How much the lead depends on software and other inputs is known only with the sliders reset."]
    : page.kind === "moves"
      ? []
      : [software(study), turningInputs(study), ...data.grounds.map(capitalised), rangeEnds(study)];
  const grounds = list([costBasis(study, named), timeline(study), search(study), ...margins]);
  return element(
    "aside",
    { id: "caveats" },
    grounds && heading("What it rests on"),
    grounds,
    heading("What was never validated"),
    list([
      speeds(named),
      ...named.map(chipModel),
      study.isRough(designs[0]) &&
        `The load of ${designs[0].name} was not confirmed by a replay. Rerun the sweep with these settings.`,
      "Prices: no foundry or buyer publishes them. They are analysts' figures and estimates, some uncertain by a factor of two.",
    ]),
  );
}
