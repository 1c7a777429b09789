// The ranking, under the study's assumptions or a reader's.

/** @import { TopLevelSpec } from "vega-lite" */
/** @import { Study } from "page/study.js" */
/** @import { View } from "page/view.js" */

import { blue, figure, grey, ink, ownColour, panels, rows, tooltip } from "page/chart.js";
import { DesignTable } from "page/design_table.js";
import { aside, element, section } from "page/dom.js";
import { readable, times } from "page/format.js";
import { measures } from "page/ranks.js";

const bestShown = 5;
const titles = ["work per $ of TCO", "perf per $ of CapEx", "perf per W of the system"];
/** Labels take the same height whether or not they are seen, which keeps the rows of panels level. */
const unseenLabels = { labelExpr: "' '", ticks: false };
/** The widths that three panels in a row need, and two. */
const [leastForThree, leastForTwo] = [900, 600];

/** @param {Study} study */
function worthShowing(study) {
  const { designs, reference } = study;
  const bests = [1, 2].map((kind) => designs.find(({ ranks }) => ranks[kind] === 1));
  const kept = [reference, ...bests, ...study.entryLeaders()];
  return designs.filter((design, place) => place < bestShown || kept.includes(design));
}

/** @param {Study} study */
function threeRankings(study) {
  const { designs, reference } = study;
  const shown = worthShowing(study);
  /** @param {number} kind @param {number} width @param {number} widthOfFirst if all are in one row, and else 0 @returns {TopLevelSpec} */
  const panel = (kind, width, widthOfFirst) => {
    const measure = measures[kind];
    // What is rented has no CapEx.
    const against =
      measure(reference) > 0 ? reference : (designs.find(({ ranks }) => ranks[kind] === 1) ?? reference);
    const values = shown.map((design) => {
      const { ranks } = design;
      const ratio = measure(design) / measure(against) || 0;
      const [high, low] = design.costRange().map((cost) => (kind === 0 && against.cost / cost) || ratio);
      const text =
        ranks[kind] === 0
          ? "rented"
          : kind === 0
            ? times(ratio)
            : `${times(ratio)}  #${readable(ranks[kind])}`;
      return {
        name: `${readable(ranks[0])}. ${design.name}`,
        ratio,
        low,
        high,
        end: Math.max(ratio, high),
        text,
        colour: ranks[kind] === 1 ? blue : grey,
        tip: design.label,
      };
    });
    // Panels in one row share the labels of the first.
    const { height, y } = widthOfFirst > 0 ? rows(widthOfFirst, values, 0.6) : rows(width, values, 0.5);
    const most = Math.max(1, ...values.map((value) => value.end));
    return {
      title: titles[kind],
      data: { values },
      width,
      height,
      encoding: {
        y: kind === 0 || widthOfFirst === 0 ? y : { ...y, axis: { ...y.axis, ...unseenLabels } },
        x: {
          type: "quantitative",
          scale: { domain: [0, most * (kind === 0 ? 1.35 : width < 240 ? 2 : 1.55)], nice: false },
          axis: {
            tickCount: 3,
            title: `× that of ${against === study.baseline ? "the baseline" : `#${against.ranks[0]}`}`,
          },
        },
      },
      layer: [
        { mark: { type: "bar", height: 14 }, encoding: { x: { field: "ratio" }, color: ownColour, tooltip } },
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
  const drawing = panels((width) => {
    const shares =
      width >= leastForThree ? [0.5, 0.25, 0.25] : width >= leastForTwo ? [1, 0.5, 0.5] : [1, 1, 1];
    const widths = shares.map((share) => Math.floor(width * share));
    return widths.map((own, kind) => panel(kind, own, shares[0] < 1 ? widths[0] : 0));
  });
  const ranges = designs[0].costRange()[0] > 0 ? " Lines span 80% of the Monte Carlo samples." : "";
  return figure(
    "By TCO, by CapEx and by power",
    `Longer is better, and the best by each measure is blue.${ranges} ${study.nameKey(shown)}`,
    [drawing],
    null,
  );
}

/** @param {View} view */
export function rankingSection(view) {
  const { designs, data } = view.stated;
  if (designs.length === 0) return null;
  const table = new DesignTable(view);
  return section(
    "ranking",
    "The ranking",
    view.follow(threeRankings),
    table.element,
    data.thinning !== "" && aside(data.thinning),
    view.fixed(data.further !== "" && element("pre", {}, data.further)),
    table.pair,
  );
}
