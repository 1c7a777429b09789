/** @import { Moved, Page, Variant } from "page/types" */
/** @import { Assumptions } from "page/costs.js" */

import { breakEvenVolume, repriced } from "page/costs.js";
import { Design } from "page/design.js";
import { listed } from "page/format.js";
import { rank } from "page/ranks.js";

const mostEntries = 8;

/** @param {Page} page @param {Variant} data */
function statedDesigns({ kind }, { designs, columns, baseline }) {
  const made = designs.map(
    (stored) =>
      new Design(stored, new Map(columns.map((name, i) => [name, stored.cells[i] ?? null])), stored.millions),
  );
  if (kind === "change" && baseline !== null) {
    // The page's title spells out the change.
    const [original, changed] = [made[baseline], made[1 - baseline]];
    if (changed.label.startsWith(`${original.label} with `)) changed.name = `${original.name} (changed)`;
  }
  // Charts tell designs apart by name.
  const names = new Set();
  for (const design of made) {
    if (names.has(design.name)) design.name = design.label;
    names.add(design.name);
  }
  return made;
}

/** One variant of the page's data, ranked under its own assumptions or a reader's. */
export class Study {
  /** @param {Page} page @param {Variant} data @param {{ stated: Study, assumed: Assumptions } | null} change */
  constructor(page, data, change = null) {
    this.page = page;
    this.data = data;
    this.legend = page.legend;
    this.isMoved = change !== null;
    /** Null if there are no sliders. @type {Assumptions | null} */
    this.assumed =
      change?.assumed ??
      (data.assumptions && {
        electricity: data.assumptions.electricity,
        years: data.years,
        life: data.assumptions.lives.indexOf(data.years),
        volume: null,
      });
    this.years = this.assumed?.years ?? data.years;
    /** By their index in the data; null for one that no longer meets the demand. @type {(Design | null)[]} */
    this.indexed = change
      ? change.stated.designs.map((design) => repriced(design, change.assumed, this.years !== data.years))
      : statedDesigns(page, data);
    /** Cheapest first. @type {Design[]} */
    this.designs = this.indexed.filter((design) => design !== null);
    this.baseline = data.baseline === null ? null : this.indexed[data.baseline];
    if (change) {
      rank(this.designs);
      for (const design of this.designs)
        design.fields.set("ratio_to_baseline", this.baseline && this.baseline.cost / design.cost);
    }
    /** What ratios are taken to. */
    this.reference = this.baseline ?? this.designs[0];
    this.hasReplays = this.designs.some(({ fields }) => fields.get("replayed"));
    this.serves = data.columns.includes("tpot_ms") && data.things === "tokens";
    this.things = this.serves ? "output tokens" : data.things;
    this.costUnit = `$ per million ${this.things}`;
  }

  /** This study if nothing that was moved applies to it. @param {Moved} moved @returns {Study} */
  under(moved) {
    const { data, assumed: own } = this;
    if (!data.assumptions || !own) return this;
    const { lives } = data.assumptions;
    const years = moved.years !== null && lives.includes(moved.years) ? moved.years : own.years;
    const electricity = moved.electricity ?? own.electricity;
    const volume = this.volumes().some((each) => each !== moved.volume) ? moved.volume : null;
    if (years === own.years && electricity === own.electricity && volume === null) return this;
    const assumed = { electricity, years, life: lives.indexOf(years), volume };
    return new Study(this.page, data, { stated: this, assumed });
  }

  /** Whether a design's load comes from a formula, although other designs' were replayed. @param {Design} design */
  isRough(design) {
    return this.hasReplays && !design.fields.get("replayed");
  }

  /** The distinct volumes of the new designs. */
  volumes() {
    return [
      ...new Set(this.designs.filter(({ stored }) => stored.is_new).map((each) => each.number("volume"))),
    ];
  }

  /** The best design of another entry than the winner's, or else the second best. @returns {Design | undefined} */
  runnerUp() {
    const [winner, second] = this.designs;
    return this.designs.find(({ stored }) => stored.family !== winner.stored.family) ?? second;
  }

  /** The design that the winner is explained against. */
  rival() {
    return this.baseline && this.baseline !== this.designs[0] ? this.baseline : this.runnerUp();
  }

  /** The best design of each of the leading entries. */
  entryLeaders() {
    /** @type {Map<string, Design>} */
    const leaders = new Map();
    for (const design of this.designs)
      if (leaders.size < mostEntries && !leaders.has(design.stored.family))
        leaders.set(design.stored.family, design);
    return [...leaders.values()];
  }

  /** The first few, the baseline, and those whose operators are known. */
  leaders() {
    const profiled = this.data.profiles.map((profile) => this.indexed[profile.design]);
    return this.designs.filter(
      (design, place) => place < 3 || design === this.reference || profiled.includes(design),
    );
  }

  /** The best built design against the best bought and the best rented one, each with its break-even volume. */
  buildOrBuy() {
    /** @param {string} payment */
    const best = (payment) => this.designs.find((design) => design.text("payment") === payment);
    const built = best("built");
    const terms = this.assumed && built?.stored.terms[this.assumed.life];
    if (!built || !terms || !this.assumed) return null;
    const { electricity } = this.assumed;
    const rivals = [best("bought"), best("rented")]
      .filter((design) => design !== undefined)
      .sort((a, b) => a.cost - b.cost)
      .map((design) => ({ design, volume: breakEvenVolume(terms, electricity, design.cost) }));
    return rivals.length > 0 ? { built, terms, electricity, rivals } : null;
  }

  /** The data's `inputs`, as ratios of work for each dollar. Those differ from perf/TCO if the lives do. */
  sensitivities() {
    const { inputs } = this.data;
    const [design, against] = inputs ? [this.indexed[inputs.design], this.indexed[inputs.against]] : [];
    if (!inputs || !design || !against) return null;
    const estimate = against.cost / design.cost;
    const scale = estimate / inputs.estimate;
    const rows = inputs.rows.map(({ input, low, high, ratio_at_low, ratio_at_high }) => ({
      input,
      ends: [
        { value: low, ratio: scale * ratio_at_low },
        { value: high, ratio: scale * ratio_at_high },
      ],
    }));
    return { design, against, estimate, rows };
  }

  /** The profiles of each workload and pool. */
  works() {
    const profiles = [...this.data.profiles].sort((a, b) => a.design - b.design);
    // Decode takes most of a deployment's chips, so it comes before prefill.
    const names = [...new Set(profiles.map(({ work }) => work))];
    const isPrefill = (/** @type {string} */ name) => Number(name.endsWith("prefill pool"));
    return names
      .sort((a, b) => isPrefill(a) - isPrefill(b))
      .map((name) => ({
        name: name || "one pool",
        profiles: profiles.filter(({ work }) => work === name),
      }));
  }

  /** Says what the values in these designs' names are. @param {Design[]} designs */
  nameKey(designs) {
    const keys = designs
      .filter(({ varied }) => varied.length > 0)
      .map(({ varied }) => listed(varied.map(([name]) => name.slice(5))));
    return keys.length > 0 ? `Brackets show a design's ${[...new Set(keys)].join("; or ")}.` : "";
  }
}
