/** @import { StoredDesign } from "page/types" */
/** @import { Column } from "page/columns.js" */
/** @import { Design } from "page/design.js" */
/** @import { View } from "page/view.js" */

import { columnsOf } from "page/columns.js";
import { download } from "page/csv.js";
import { aside, controls, element, fill, framed, tableCell } from "page/dom.js";
import { FilterError, filtered } from "page/filter.js";
import { readable } from "page/format.js";
import { refit } from "page/layout.js";
import { sideBySide } from "page/side_by_side.js";

const rowsAtFirst = 10;
const rowsMore = 100;

/** The designs, to sort, filter, download and compare in pairs. */
export class DesignTable {
  #view;
  #order = { key: "rank", sign: 1 };
  #limit = rowsAtFirst;
  /** Null until the reader picks, so that the pair follows the winner. @type {StoredDesign[] | null} */
  #picks = null;
  #table = element("table", { id: "designs" });
  #frame = framed(this.#table);
  #count = element("span", { id: "count", className: "aside", role: "status" });
  #meanings = aside("");
  #filter = element("input", {
    type: "search",
    id: "filter",
    placeholder: "words, or W<600",
    oninput: () => this.#draw(),
  });
  #more = element("button", { id: "more", onclick: () => this.#showMore() }, "Show more");
  pair = element("div", { id: "pair" });

  /** @param {View} view */
  constructor(view) {
    this.#view = view;
    this.element = element(
      "div",
      {},
      controls(
        element("label", {}, "Filter", this.#filter),
        element("button", { id: "download", onclick: () => this.#download() }, "Download CSV"),
        this.#count,
      ),
      this.#frame,
      controls(this.#more),
      this.#meanings,
    );
    view.listen(() => this.#draw());
  }

  #picked() {
    const study = this.#view.current;
    if (study.designs.length === 0) return [];
    const [before, after] = study.data.pair.map((index) => study.indexed[index]);
    const picked =
      this.#picks?.map((pick) => study.designs.find(({ stored }) => stored === pick)) ??
      (study.page.kind === "change" ? [before, after] : [study.rival(), study.designs[0]]);
    return picked.filter((design) => design !== undefined && design !== null);
  }

  #rows() {
    const study = this.#view.current;
    const columns = columnsOf(study);
    const { key, sign } = this.#order;
    const { value } = columns.find((column) => column.key === key) ?? { value: () => 0 };
    const { compare } = new Intl.Collator("en", { numeric: true });
    try {
      const rows = filtered(study.designs, this.#filter.value, columns, study.data.columns).sort((a, b) => {
        const [one, other] = [value(a), value(b)];
        if (typeof one === "string") return sign * compare(one, String(other));
        // Designs with no value come last, whichever the direction.
        return Number(Number.isNaN(one)) - Number(Number.isNaN(other)) || sign * (one - Number(other)) || 0;
      });
      return { columns, rows, problem: "" };
    } catch (error) {
      if (error instanceof FilterError) return { columns, rows: [], problem: error.message };
      throw error;
    }
  }

  #draw() {
    const study = this.#view.current;
    const { columns, rows, problem } = this.#rows();
    const picked = this.#picked();
    const focused = this.#table.contains(document.activeElement) ? document.activeElement?.id : "";
    const kept = [...picked, ...(this.#order.key === "rank" ? study.entryLeaders() : [])];
    const shown = rows.filter((design, place) => place < this.#limit || kept.includes(design));
    const head = element(
      "tr",
      {},
      element("th", { className: "pick" }),
      ...columns.map((column) => this.#heading(column)),
    );
    fill(
      this.#table,
      element("thead", {}, head),
      element("tbody", {}, ...shown.map((design) => this.#row(design, columns, picked))),
    );
    if (focused) document.getElementById(focused)?.focus();
    refit(this.#frame);
    this.#count.textContent =
      problem ||
      `${readable(shown.length)} shown of ${readable(rows.length)}${rows.length < study.designs.length ? ` that pass the filter, out of ${readable(study.designs.length)}` : ""}. Sort by a heading, and tick two to compare.`;
    this.#more.hidden = shown.length === rows.length;
    fill(
      this.#meanings,
      ...columns.flatMap(({ heading, meaning }) =>
        meaning ? [element("strong", {}, `${heading}: `), `${meaning} `] : [],
      ),
    );
    fill(this.pair, sideBySide(study, picked));
  }

  /** @param {Column} column */
  #heading({ key, heading, spell }) {
    const sign = key === this.#order.key ? this.#order.sign : 0;
    const sort = () => {
      this.#order = { key, sign: sign === 1 ? -1 : 1 };
      this.#draw();
    };
    const ariaSort = ["descending", "none", "ascending"][sign + 1];
    const made = element(
      "th",
      { className: spell ? "number" : "", ariaSort },
      element("button", { id: `sort-${key}`, onclick: sort }, heading),
    );
    // Chromium repeats a table's head on each printed page only if it has no buttons, so this is printed instead.
    made.dataset.heading = heading;
    return made;
  }

  /** @param {Design} design @param {Column[]} columns @param {Design[]} picked */
  #row(design, columns, picked) {
    const box = element("input", {
      type: "checkbox",
      id: `pick-${design.stored.ranks[0]}`,
      checked: picked.includes(design),
      ariaLabel: `Pick ${design.label}`,
    });
    box.onchange = () => {
      const wanted = box.checked ? [...picked, design].slice(-2) : picked.filter((other) => other !== design);
      this.#picks = wanted.map(({ stored }) => stored);
      this.#draw();
    };
    const cells = columns.map(({ key, heading, value, spell }) => {
      const own = value(design);
      return tableCell(
        heading,
        { className: `${key} ${spell ? "number" : ""}` },
        spell ? spell(Number(own), design) : String(own),
      );
    });
    return element(
      "tr",
      { title: design.label, className: design === this.#view.current.baseline ? "baseline" : "" },
      element("td", { className: "pick" }, box),
      ...cells,
    );
  }

  #showMore() {
    this.#limit += rowsMore;
    this.#draw();
  }

  /** The rows that pass the filter, each with the variant and the settings that it holds for. */
  #download() {
    const { data, assumed } = this.#view.current;
    const settings = [data.label, assumed?.electricity ?? null, assumed?.years ?? null];
    const rows = this.#rows().rows.map(({ ranks, fields, stored }) => [
      ranks[0],
      ...data.columns.map((name) => fields.get(name) ?? null),
      stored.ranks[0],
      ...settings,
    ]);
    const added = ["study_rank", "variant", "electricity_usd_per_kwh", "life_years"];
    download("designs.csv", [["rank", ...data.columns, ...added], ...rows]);
  }
}
