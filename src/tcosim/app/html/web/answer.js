// The answer in plain words: which design is cheapest, by how much, why, and how sure that is.

/** @import { Design } from "page/design.js" */
/** @import { Study } from "page/study.js" */

import { aside, element } from "page/dom.js";
import {
  capitalised,
  counted,
  dollars,
  listed,
  moreOrLess,
  percent,
  readable,
  roughly,
} from "page/format.js";

/** @param {Study} study @param {Design} design */
const price = ({ things }, { cost }) => `${dollars(cost)} for a million ${things}`;

/** @param {Study} study @returns {[string, string]} */
function changeHeadline(study) {
  const { baseline, designs } = study;
  const changed = designs.find((design) => design !== baseline);
  if (!baseline || !changed) return sweepHeadline(study);
  const ratio = changed.cost / baseline.cost;
  const words = moreOrLess(ratio);
  const isClose = !study.isMoved && study.data.odds?.is_uncertain;
  return [
    words === moreOrLess(1)
      ? "The change makes no difference."
      : `The change ${isClose ? "probably " : ""}${ratio < 1 ? "pays" : "does not pay"}.`,
    `${changed.name} costs ${price(study, changed)}. That is ${words} ${words.endsWith("much") ? "as" : "than"} ${baseline.name}, at ${dollars(baseline.cost)}.`,
  ];
}

/** @param {Study} study @returns {[string, string]} */
function sweepHeadline(study) {
  const { designs, baseline, data } = study;
  const [winner] = designs;
  const next = study.runnerUp();
  const sentences = [];
  if (baseline === winner && next) sentences.push("It is the study's baseline.");
  else if (!baseline)
    sentences.push(`The baseline${data.baseline_label && `, ${data.baseline_label},`} is infeasible.`);
  else if (next)
    sentences.push(
      `The baseline, ${baseline.name}, costs ${moreOrLess(baseline.cost / winner.cost)}, at ${dollars(baseline.cost)}.`,
    );
  if (next && next !== baseline)
    sentences.push(
      `The closest alternative, ${next.name}, costs ${moreOrLess(next.cost / winner.cost)}, at ${dollars(next.cost)}.`,
    );
  if (data.timeline.speedup > 1 && winner.text("payment") !== "built")
    sentences.push(
      `Here ${winner.name} stands for its successor, assumed to be ${roughly(data.timeline.speedup)} times as fast as today's chip.`,
    );
  return [
    `${winner.name} is the ${next ? "cheapest" : "only feasible design"}, at ${price(study, winner)}.`,
    sentences.join(" "),
  ];
}

/** @param {Study} study */
function why(study) {
  const [winner, rival] = [study.designs[0], study.rival()];
  if (!rival) return "";
  const [subject, other] =
    study.page.kind === "change" && winner === study.baseline ? [rival, winner] : [winner, rival];
  /** @param {(design: Design) => number} amount */
  const perChip = (amount) =>
    moreOrLess(amount(subject) / subject.number("chips") / (amount(other) / other.number("chips")));
  const against = study.page.kind === "change" ? "After the change" : `Against ${other.name}`;
  return `${against}, each chip does ${perChip(({ millions }) => millions)} work over its life, and costs ${perChip((design) => design.number("tco_usd"))} to own and run.`;
}

/** @param {Study} study */
function howSure(study) {
  const { data, designs, baseline } = study;
  const [winner, rival] = [designs[0], study.rival()];
  if (!rival) return "";
  if (study.isMoved)
    return "Not known for these settings. The odds were sampled only for the study's own assumptions.";
  const samples = `${data.samples > 0 ? readable(data.samples) : "the"} Monte Carlo samples of the uncertain prices and speeds`;
  if (data.odds && data.why) {
    const chance = data.why.after === 0 ? data.odds.chance : 1 - data.odds.chance;
    if (winner.cost === rival.cost) return "";
    const meaning = data.odds.is_uncertain
      ? "which is too close to call"
      : "so that gap is larger than the model's uncertainty";
    return `The ${winner === baseline ? "original" : "changed design"} is cheaper in ${percent(chance)} of ${samples}, ${meaning}.`;
  }
  const contests = data.contests.map(
    ({ rival, chance }, i) =>
      `than ${study.indexed[rival]?.name} in ${percent(chance)}${i === 0 ? ` of ${samples}` : ""}`,
  );
  const opening =
    contests.length > 0 ? `${capitalised(data.confidence)}. It is cheaper ${contests.join(", and ")}.` : "";
  const wins = winner.number("win_probability");
  if (Number.isNaN(wins))
    return opening !== "" && data.feasible > contests.length + 1
      ? `${opening} Its odds against all ${readable(data.feasible)} designs are not known; add 'uncertainty: true' to the study for them.`
      : opening;
  const kin = designs
    .filter((design) => design !== winner && design.stored.family === winner.stored.family)
    .reduce((sum, design) => sum + design.number("win_probability"), 0);
  const isMixed = rival.stored.family !== winner.stored.family;
  const odds = [
    opening,
    (opening === "" || data.feasible > 2) &&
      `It is the cheapest of all ${readable(data.feasible)} designs in ${percent(wins)}${opening === "" ? ` of ${samples}` : ""}.`,
    isMixed && kin > 0 && `Another configuration of the same chip is cheapest in ${percent(kin)}.`,
    winner.number("over_budget_probability") > 0 &&
      `Its fleet exceeds the power budget in ${percent(winner.number("over_budget_probability"))}.`,
  ];
  return odds.filter(Boolean).join(" ");
}

/** @param {Study} study */
function fleet({ designs: [winner], years }) {
  if (Number.isNaN(winner.number("fleet_chips"))) return "";
  const size = `It takes ${counted(winner.number("fleet_chips"), "chip")} and ${readable(winner.number("fleet_mw"))} MW, with a total cost of ownership of ${dollars(winner.number("fleet_tco_usd"))} over ${counted(years, "year")}.`;
  if (Number.isNaN(winner.number("work_usd"))) return size;
  return `${size} The work takes ${counted(winner.number("work_days"), "day")}, and its share of that cost is ${dollars(winner.number("work_usd"))}.`;
}

/** @param {Study} study */
function buildOrBuy(study) {
  const choice = study.buildOrBuy();
  if (!choice) return "";
  const [{ design, volume }] = choice.rivals;
  const built = choice.built === study.designs[0] ? "it" : choice.built.name;
  if (volume === null) return `Building never pays: ${design.name} is cheaper at every volume.`;
  return `Building ${built} beats ${design.name} if about ${roughly(volume)} chips or more are made. This answer assumes ${readable(choice.built.number("volume"))}.`;
}

/** @param {Study} study @returns {[string, string]} */
function nothingFeasible({ data, isMoved, years }) {
  if (isMoved) return [`No design meets the demand within a life of ${counted(years, "year")}.`, ""];
  const causes = data.infeasible.map(({ cause, count }) => `${cause} (${counted(count, "design")})`);
  return [
    data.is_searched ? "The search found no feasible design." : "No design is feasible.",
    `The obstacles are: ${listed(causes)}.`,
  ];
}

/** @param {string} lead @param {string} text */
const paragraph = (lead, text) =>
  text !== "" && element("p", {}, lead !== "" && element("strong", {}, `${lead}: `), text);

/** @param {Study} study */
export function verdict(study) {
  const { designs, page, data } = study;
  const made = element("div", { className: "verdict" });
  if (page.kind === "moves")
    return element("div", { className: "verdict" }, ...data.answer.map((text) => paragraph("", text)));
  const [headline, rest] = (
    designs.length === 0 ? nothingFeasible : page.kind === "change" ? changeHeadline : sweepHeadline
  )(study);
  const parts = [element("p", { id: "headline" }, headline), paragraph("", rest)];
  if (designs.length > 0) {
    const key = study.nameKey([designs[0], study.runnerUp() ?? designs[0], study.reference]);
    parts.push(
      paragraph("Why", why(study)),
      paragraph("How sure", howSure(study)),
      paragraph("Fleet", fleet(study)),
      paragraph("Build or buy", buildOrBuy(study)),
      key !== "" && aside(key),
    );
  }
  made.append(...parts.filter((part) => part !== false));
  return made;
}
