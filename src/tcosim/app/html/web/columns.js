// The columns of the table of designs.

/** @import { Design } from "page/design.js" */
/** @import { Study } from "page/study.js" */

import { percent, readable, times } from "page/format.js";
import { bottleneck } from "page/words.js";

/**
 * @typedef {object} Column
 * @property {string} heading
 * @property {string} key its name in a filter
 * @property {string} meaning
 * @property {(design: Design) => number | string} value what it is sorted and filtered by
 * @property {(value: number, design: Design) => string} [spell] for a column of numbers
 */

/** @param {number} value */
const inPercent = (value) => percent(value / 100);

/** Only those in which some design has a value. @param {Study} study @returns {Column[]} */
export function columnsOf(study) {
  const { things, baseline, isMoved, designs, page } = study;
  /** @param {string} name */
  const field =
    (name, scale = 1) =>
    (/** @type {Design} */ design) =>
      scale * design.number(name);
  /** @type {(key: string, heading: string, meaning: string, value: Column["value"], spell?: Column["spell"]) => Column} */
  const number = (key, heading, meaning, value, spell = readable) => ({
    key,
    heading,
    meaning,
    value,
    spell,
  });
  /** @type {(key: string, heading: string, meaning: string, value: Column["value"]) => Column} */
  const text = (key, heading, meaning, value) => ({ key, heading, meaning, value });
  const rough = designs.some((design) => study.isRough(design))
    ? " ≈ marks a design whose load was estimated and not replayed in the scheduler; a replay usually lowers its cost."
    : "";
  const hasFleet = study.data.columns.includes("fleet_chips");
  const columns = [
    number("rank", "#", "", ({ ranks }) => ranks[0]),
    isMoved &&
      number("was", "was", "Its rank under the study's own assumptions.", ({ stored }) => stored.ranks[0]),
    text("design", "design", "", ({ name }) => name),
    number(
      "cost",
      `$/M ${things}`,
      `The total cost of ownership (TCO) of a million ${things}.${rough}`,
      ({ cost }) => cost,
      (cost, design) => `${study.isRough(design) ? "≈" : ""}${readable(cost)}`,
    ),
    number(
      "range",
      "80% range",
      "The range of that cost in 80% of the Monte Carlo samples.",
      (design) => design.costRange()[0],
      (_, design) => design.costRange().map(readable).join("–"),
    ),
    page.kind === "sweep" &&
      number(
        "wins",
        "wins",
        "The share of samples in which it is the cheapest of all.",
        field("win_probability", 100),
        inPercent,
      ),
    baseline !== null &&
      number(
        "ratio",
        "vs baseline",
        "Work for each dollar, over the baseline's, whose row is shaded.",
        ({ cost }) => baseline.cost / cost,
        times,
      ),
    number("fleet", "fleet", "The chips that meet the demand, with spares.", field("fleet_chips")),
    (isMoved || hasFleet) &&
      number("volume", "volume", "The chips over which its NRE is spread.", field("volume")),
    text("paid", "paid", "", (design) => design.text("payment")),
    number("chips", "chips", "The chips of one replica.", field("chips")),
    number(
      "perchip",
      `${study.data.things}/s per chip`,
      "Throughput, averaged over its life.",
      (design) => design.number("perf") / design.number("chips"),
    ),
    number(
      "peruser",
      "tokens/s per user",
      "The mean speed of one user's answer.",
      (design) => 1000 / design.number("tpot_ms"),
    ),
    number("mm2", "mm²", "One chip's die area.", field("die_area_mm2")),
    number("W", "W", "One chip's TDP.", field("tdp_w")),
    text("bottleneck", "bottleneck", "What bounds the largest share of its time.", (design) =>
      bottleneck(design.text("bound")),
    ),
    text(
      "model",
      "chip model",
      "What the model of the chip was fitted to. It does not mean that this result was validated.",
      (design) => design.evidence(),
    ),
  ];
  return columns
    .filter((column) => column !== false)
    .filter(({ value, spell }) => !spell || designs.some((design) => Number.isFinite(value(design))));
}
