/** @import { Cell, Ranks, StoredDesign } from "page/types" */

/** A row of the ranking, under the study's assumptions or a reader's. */
export class Design {
  /** @param {StoredDesign} stored @param {Map<string, Cell>} fields @param {number} millions of things, in its life */
  constructor(stored, fields, millions) {
    this.stored = stored;
    this.fields = fields;
    this.millions = millions;
    /** @type {Ranks} */
    this.ranks = [...stored.ranks];
    /** Whether it is on the Pareto front of a replica's throughput and TCO. */
    this.isOnFront = stored.front;
    this.label = this.text("design");
    this.varied = [...fields].filter(([name, value]) => name.startsWith("vary.") && value !== null);
    // An entry with no name of its own is called by all that it sets.
    const isLong = this.varied.length > 0 && stored.family.includes("=");
    const family = isLong ? `${stored.family.split(" ")[0]}…` : stored.family;
    // A value with no unit needs a word of its key.
    const values = this.varied.map(([key, value]) =>
      /^([\d.e+-]+|true|false)$/.test(String(value)) ? `${key.split(".").at(-1)} ${value}` : String(value),
    );
    /** Its label without the keys, which is short enough for an axis or a sentence. */
    this.name =
      values.length > 0
        ? `${family} (${values.map((value) => value.replace(" ", "\u00a0")).join(", ")})`
        : family;
    /** Dollars for a million things. */
    this.cost = this.number("tco_usd") / millions;
  }

  /** NaN if it has none. @param {string} name */
  number(name) {
    const value = this.fields.get(name);
    return typeof value === "number" ? value : Number.NaN;
  }

  /** @param {string} name */
  text(name) {
    return String(this.fields.get(name) ?? "");
  }

  /** Its costs at the 10th and 90th percentiles of the Monte Carlo samples; NaN if it has none. */
  costRange() {
    return ["perf_per_tco_p90", "perf_per_tco_p10"].map(
      (name) => (this.cost * this.number("perf_per_tco")) / this.number(name),
    );
  }

  /** What the constants of its chip's model come from. */
  evidence() {
    const level = this.text("trust");
    if (level === "derived") return `based on ${this.text("calibrated_on")}`;
    return level === "calibrated" ? "measured kernels" : "datasheet only";
  }
}
