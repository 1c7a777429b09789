/** @import { Design, Standing, Study } from "page/study.js" */

import { download } from "page/csv.js";
import { controls, element, fill } from "page/dom.js";
import { percent, readable, times } from "page/format.js";

const rowsAtFirst = 15;
const rowsMore = 100;

/**
 * @typedef {object} Column
 * @property {string} heading
 * @property {(standing: Standing) => number | string} value what it is sorted by
 * @property {(value: number, standing: Standing) => string} [spell] for a column of numbers
 */

/** @param {Study} study @param {Standing[]} all @param {boolean} isMoved @returns {Column[]} */
function columnsOf(study, all, isMoved) {
  /** @param {string} heading @param {string} name @param {Column["spell"]} spell @returns {Column} */
  const field = (heading, name, spell = readable) => ({
    heading,
    value: ({ design }) => design.number(name),
    spell,
  });
  /** @param {number} _ @param {Standing} standing */
  const range = (_, { design, cost }) =>
    ["perf_per_tco_p90", "perf_per_tco_p10"]
      .map((name) => readable((cost * design.number("perf_per_tco")) / design.number(name)))
      .join("–");
  const reference = all.find(({ design }) => design === study.reference)?.cost ?? Number.NaN;
  /** @param {string} name */
  const has = (name) => !isMoved && study.data.columns.includes(name);
  /** @type {(Column | false)[]} */
  const columns = [
    { heading: "#", value: ({ ranks }) => ranks[0], spell: readable },
    isMoved && { heading: "was", value: ({ design }) => design.stored.ranks[0], spell: readable },
    { heading: "design", value: ({ design }) => design.name },
    { heading: `$/M ${study.data.things}`, value: ({ cost }) => cost, spell: readable },
    has("perf_per_tco_p10") && field("80% within", "perf_per_tco_p10", range),
    has("win_probability") && field("wins", "win_probability", percent),
    study.data.baseline !== null && {
      heading: "vs base",
      value: ({ cost }) => reference / cost,
      spell: times,
    },
    has("fleet_chips") && field("fleet", "fleet_chips"),
    field("chips", "chips"),
    { heading: `${study.data.things}/s`, value: ({ perf }) => perf, spell: readable },
    { heading: "TCO $", value: ({ tco }) => tco, spell: readable },
    field("mm²", "die_area_mm2"),
    field("W", "tdp_w"),
    !isMoved && field("software", "software_share", percent),
    {
      heading: "bound",
      value: ({ design }) => design.text("bound") + (design.fields.get("peak_over_rating") ? "\u00a0!" : ""),
    },
    { heading: "trust", value: ({ design }) => design.text("trust") },
  ];
  return columns.filter((column) => column !== false);
}

/** Each word is in the design's label, bound or trust, or else compares a field, as `tdp_w<400` does. @param {Design} design @param {string} filter */
function passes(design, filter) {
  const text = ["design", "bound", "trust", "payment"]
    .map((name) => design.text(name))
    .join(" ")
    .toLowerCase();
  return filter
    .toLowerCase()
    .replace(/\s*([<>]=?)\s*/g, "$1")
    .split(/\s+/)
    .every((word) => {
      const [, name = "", sign, orEqual, number] = word.match(/^([\w.]+)([<>])(=?)(.+)$/) ?? [];
      if (!design.fields.has(name)) return text.includes(word);
      const gap = design.number(name) - Number(number.replaceAll(",", ""));
      return gap === 0 ? orEqual !== "" : sign === "<" ? gap < 0 : gap > 0;
    });
}

/** The designs, to sort, filter, download and pick from. */
export class DesignTable {
  /** @type {Standing[]} */
  #all = [];
  #isMoved = false;
  #order = { heading: "#", sign: 1 };
  #limit = rowsAtFirst;
  #table = element("table", { id: "designs" });
  #count = element("span", { id: "count", className: "aside" });
  #filter = element("input", {
    type: "search",
    id: "filter",
    placeholder: "words, or tdp_w<400",
    oninput: () => this.#draw(),
  });
  #more = element("button", { onclick: () => this.#showMore() }, "Show more");

  /** @param {Study} study @param {(picked: Design[]) => void} onPick */
  constructor(study, onPick) {
    this.study = study;
    this.onPick = onPick;
    this.picked = [...new Set(study.data.pair)].map((index) => study.designs[index]);
    this.element = element(
      "div",
      {},
      controls(
        element("label", {}, "Filter", this.#filter),
        element("button", { onclick: () => this.#download() }, "Download CSV"),
        this.#count,
      ),
      element("div", { className: "scrolls" }, this.#table),
      controls(this.#more),
    );
    onPick(this.picked);
  }

  /** @param {Standing[]} all @param {boolean} isMoved */
  show(all, isMoved) {
    this.#all = all;
    this.#isMoved = isMoved;
    this.#draw();
  }

  #rows() {
    const columns = columnsOf(this.study, this.#all, this.#isMoved);
    const { value } = columns.find(({ heading }) => heading === this.#order.heading) ?? columns[0];
    const { compare } = new Intl.Collator("en", { numeric: true });
    const rows = this.#all
      .filter(({ design }) => passes(design, this.#filter.value))
      .sort((a, b) => {
        const [one, other] = [value(a), value(b)];
        return (
          this.#order.sign * (typeof one === "number" ? one - Number(other) : compare(one, String(other)))
        );
      });
    return { columns, rows };
  }

  #draw() {
    const { columns, rows } = this.#rows();
    const head = element(
      "tr",
      {},
      element("th", {}, "pick"),
      ...columns.map((column) => this.#heading(column)),
    );
    const shown = rows.filter(({ design }, place) => place < this.#limit || this.picked.includes(design));
    fill(
      this.#table,
      element("thead", {}, head),
      element("tbody", {}, ...shown.map((row) => this.#row(row, columns))),
    );
    this.#count.textContent = `${readable(shown.length)} shown of ${readable(rows.length)}. Click a heading to sort, and pick two to compare.`;
    this.#more.hidden = shown.length === rows.length;
  }

  /** @param {Column} column */
  #heading({ heading, spell }) {
    const sign = heading === this.#order.heading ? this.#order.sign : 0;
    const sort = () => {
      this.#order = { heading, sign: sign === 1 ? -1 : 1 };
      this.#draw();
    };
    const ariaSort = ["descending", "none", "ascending"][sign + 1];
    return element(
      "th",
      { className: spell ? "number" : "", ariaSort },
      element("button", { onclick: sort }, heading),
    );
  }

  /** @param {Standing} standing @param {Column[]} columns */
  #row(standing, columns) {
    const { design } = standing;
    const box = element("input", {
      type: "checkbox",
      checked: this.picked.includes(design),
      ariaLabel: `Pick ${design.label}`,
    });
    box.onchange = () => {
      this.picked = box.checked
        ? [...this.picked, design].slice(-2)
        : this.picked.filter((other) => other !== design);
      this.onPick(this.picked);
      this.#draw();
    };
    const cells = columns.map(({ value, spell }) => {
      const own = value(standing);
      return spell
        ? element("td", { className: "number" }, spell(Number(own), standing))
        : element("td", {}, String(own));
    });
    const isBaseline = this.study.data.baseline !== null && design === this.study.reference;
    return element(
      "tr",
      { title: design.label, className: isBaseline ? "baseline" : "" },
      element("td", {}, box),
      ...cells,
    );
  }

  #showMore() {
    this.#limit += rowsMore;
    this.#draw();
  }

  #download() {
    const added = this.#isMoved ? ["moved.rank", "moved.perf", "moved.capex_usd", "moved.tco_usd"] : [];
    const rows = this.#rows().rows.map(({ design, ranks, perf, capex, tco }) => [
      design.stored.ranks[0],
      ...design.fields.values(),
      ...(this.#isMoved ? [ranks[0], perf, capex, tco] : []),
    ]);
    download("designs.csv", [["rank", ...this.study.data.columns, ...added], ...rows]);
  }
}
