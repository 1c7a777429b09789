// The ranking, under the study's assumptions or a reader's.

/** @import { Moved } from "page/types" */
/** @import { Standing, Study } from "page/study.js" */

import { blue, figure, grey, ink, rowsInOrder, tooltip } from "page/chart.js";
import { isMoved, perfPerCapex, perfPerWatt, standings } from "page/costs.js";
import { DesignTable } from "page/design_table.js";
import { aside, element, fill, section } from "page/dom.js";
import { readable, times } from "page/format.js";
import { sideBySide } from "page/side_by_side.js";
import { sliders } from "page/sliders.js";

const bestShown = 8;
const entriesShown = 8;

/** @param {Study} study @param {Standing[]} all */
function worthShowing(study, all) {
  const families = new Set();
  const leaders = [1, 2].map((kind) => all.find(({ ranks }) => ranks[kind] === 1));
  return all.filter(({ design }, place) => {
    const leadsEntry = families.size < entriesShown && !families.has(design.stored.family);
    if (leadsEntry) families.add(design.stored.family);
    return place < bestShown || leadsEntry || leaders.includes(all[place]) || design === study.reference;
  });
}

/** @param {Study} study @param {Standing[]} all @param {boolean} hasRanges */
function threeRankings(study, all, hasRanges) {
  const shown = worthShowing(study, all);
  const reference = all.find(({ design }) => design === study.reference) ?? all[0];
  // What is rented has no CapEx.
  const owned = reference.capex > 0 ? reference : (all.find(({ ranks }) => ranks[1] === 1) ?? reference);
  /** @type {[string, (standing: Standing) => number, Standing][]} */
  const measures = [
    ["work per $ of TCO", ({ cost }) => 1 / cost, reference],
    ["perf per $ of CapEx", perfPerCapex, owned],
    ["perf per W of system power", perfPerWatt, reference],
  ];
  /** @param {number} kind @returns {import("vega-lite/types_unstable/spec/index.js").NonNormalizedSpec} */
  const panel = (kind) => {
    const [title, measure, against] = measures[kind];
    const values = shown.map((standing) => {
      const { design, ranks } = standing;
      const ratio = measure(standing) / measure(against) || 0;
      /** @param {string} name */
      const end = (name) =>
        (hasRanges && kind === 0 ? (ratio * design.number(name)) / design.number("perf_per_tco") : ratio) ||
        ratio;
      const [low, high] = [end("perf_per_tco_p10"), end("perf_per_tco_p90")];
      const text =
        ranks[kind] === 0 ? "none" : kind === 0 ? times(ratio) : `${times(ratio)}  #${readable(ranks[kind])}`;
      const colour = ranks[kind] === 1 ? blue : grey;
      return {
        name: `${readable(ranks[0])}. ${design.name}`,
        ratio,
        low,
        high,
        end: Math.max(ratio, high),
        text,
        colour,
        tip: design.label,
      };
    });
    const isOther = against.design !== study.reference;
    const most = Math.max(1, ...values.map((value) => value.end));
    return {
      title,
      data: { values },
      width: kind === 0 ? 280 : 230,
      height: { step: 21 },
      encoding: {
        y: { ...rowsInOrder, axis: kind === 0 ? {} : null },
        x: {
          type: "quantitative",
          scale: { domain: [0, most * (kind === 0 ? 1.2 : 1.65)], nice: false },
          title: `× that of ${isOther ? `#${against.ranks[0]}` : study.referenceName}`,
        },
      },
      layer: [
        {
          mark: { type: "bar", height: 14 },
          encoding: { x: { field: "ratio" }, color: { field: "colour", scale: null }, tooltip },
        },
        {
          mark: { type: "rule", color: ink, strokeWidth: 1.5 },
          encoding: { x: { field: "low" }, x2: { field: "high" } },
        },
        {
          mark: { type: "text", align: "left", dx: 5 },
          encoding: { x: { field: "end" }, text: { field: "text" } },
        },
      ],
    };
  };
  const ranges = hasRanges
    ? " Lines span 80% of the draws of the uncertain inputs."
    : study.data.columns.includes("perf_per_tco_p10")
      ? ""
      : " For ranges, add 'uncertainty: true' to the study.";
  const key = study.nameKey(shown.map(({ design }) => design));
  return figure(
    "By TCO, by CapEx and by power",
    `Longer is better, and each measure's winner is blue.${ranges} ${key}`,
    { hconcat: [0, 1, 2].map(panel) },
    null,
  );
}

/** @param {Study} study @param {Standing[]} all */
function movedSentence(study, all) {
  if (all.length === 0) return "With this life, no design meets the demand.";
  const [{ design, cost }] = all;
  const verb = design === study.designs[0] ? "still wins" : "wins instead";
  return `With these assumptions, ${design.label} ${verb}, at $${readable(cost)} for a million ${study.data.things}. Only this section follows the sliders.`;
}

/** @param {Study} study */
export function rankingSection(study) {
  if (study.designs.length === 0) return null;
  /** @type {Moved} */
  const moved = { electricity: null, years: null, volume: null };
  const [chart, pair] = [element("div"), element("div", { id: "pair" })];
  const status = element("p", { id: "moved", role: "status" });
  const designs = new DesignTable(study, (picked) => fill(pair, sideBySide(study, picked)));
  const update = () => {
    const all = standings(study, moved);
    const hasRanges = !isMoved(moved) && study.data.columns.includes("perf_per_tco_p10");
    fill(status, isMoved(moved) && movedSentence(study, all));
    fill(chart, all.length > 0 && threeRankings(study, all, hasRanges));
    designs.show(all, isMoved(moved));
  };
  const { thinning, further } = study.data;
  const made = section(
    "ranking",
    "The ranking",
    sliders(study, moved, update),
    status,
    chart,
    designs.element,
    thinning !== "" && aside(thinning),
    further !== "" && element("pre", {}, further),
    pair,
  );
  update();
  return made;
}
