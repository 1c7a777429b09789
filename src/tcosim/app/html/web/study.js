/** @import { Cell, Legend, Ranks, StoredDesign, Variant } from "page/types" */

import { readable } from "page/format.js";

/** A row of the ranking. */
export class Design {
  /** @param {StoredDesign} stored @param {string[]} columns */
  constructor(stored, columns) {
    this.stored = stored;
    /** @type {Map<string, Cell>} */
    this.fields = new Map(columns.map((name, column) => [name, stored.cells[column] ?? null]));
    this.label = this.text("design");
    this.varied = [...this.fields].filter(([name, value]) => name.startsWith("vary.") && value !== null);
    // An entry with no name of its own is called by all that it sets.
    const isLong = this.varied.length > 0 && stored.family.includes("=");
    this.family = isLong ? `${stored.family.split(" ")[0]}…` : stored.family;
    /** Its label without the keys, which is short enough for an axis. */
    this.name = `${this.family} ${this.varied.map(([, value]) => value).join(" · ")}`.trim();
    this.title = `${readable(stored.ranks[0])}. ${this.name}`;
    /** Dollars for a million things. */
    this.cost = this.number("tco_usd") / stored.millions;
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
}

/**
 * A design's place and figures under some assumptions.
 * @typedef {{ design: Design, ranks: Ranks, perf: number, tco: number, capex: number, cost: number }} Standing
 */

/** One variant of the page's data. */
export class Study {
  /** @param {Variant} data @param {Legend} legend */
  constructor(data, legend) {
    this.data = data;
    data.profiles.sort((a, b) => a.design - b.design);
    this.legend = legend;
    this.designs = data.designs.map((stored) => new Design(stored, data.columns));
    /** What ratios are taken to. */
    this.reference = this.designs[data.baseline ?? 0];
    this.referenceName = data.baseline === null ? "the winner" : "the baseline";
    this.costUnit = `$ per million ${data.things}`;
  }

  /** The first few, the baseline, and those whose operators are known. */
  leaders() {
    const profiled = this.data.profiles.map((profile) => this.designs[profile.design]);
    return this.designs.filter(
      (design, index) => index < 3 || design === this.reference || profiled.includes(design),
    );
  }

  /** The profiles of each workload and pool. */
  works() {
    const { profiles } = this.data;
    return [...new Set(profiles.map(({ work }) => work))].map((name) => ({
      name: name || "one pool",
      profiles: profiles.filter(({ work }) => work === name),
    }));
  }

  /** Says what the values in these designs' names are. @param {Design[]} designs */
  nameKey(designs) {
    const keys = new Map(
      designs
        .filter((design) => design.varied.length > 0)
        .map((design) => [design.stored.family, design.varied]),
    );
    return [...keys]
      .map(([family, varied]) => `${family} shows ${varied.map(([name]) => name.slice(5)).join(" · ")}.`)
      .join(" ");
  }
}
