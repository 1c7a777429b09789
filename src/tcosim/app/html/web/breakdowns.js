// Where the money, the area and the power go.

/** @import { Study } from "page/study.js" */
/** @import { View } from "page/view.js" */

import { chart, figure, legend, muted, ownColour, rows, tooltip } from "page/chart.js";
import { costLines } from "page/cost_lines.js";
import { chooser, section, table } from "page/dom.js";
import { readable } from "page/format.js";

/** A longer bar would squeeze the others. */
const mostTimesTheWinner = 6;
/** In pixels, allowing for the width that labels take from the bars. */
const roomForTotals = 130;

/**
 * @param {string} title @param {string} caption @param {string} unit
 * @param {string[]} parts @param {{ name: string, amounts: number[] }[]} bars
 */
function stacked(title, caption, unit, parts, bars, numbers = () => amountsTable(unit, parts, bars)) {
  if (bars.length === 0) return null;
  const used = parts.flatMap((name, part) =>
    bars.some(({ amounts }) => amounts[part] > 0) ? [{ name, colour: muted[part] }] : [],
  );
  const values = bars.flatMap(({ name, amounts }) =>
    amounts.flatMap((amount, order) =>
      amount > 0
        ? [{ name, amount, order, colour: muted[order], tip: `${parts[order]}: ${readable(amount)} ${unit}` }]
        : [],
    ),
  );
  const totals = bars.map(({ name, amounts }) => {
    const amount = amounts.reduce((sum, each) => sum + each);
    return { name, amount, text: readable(amount) };
  });
  const most = Math.max(...totals.map(({ amount }) => amount));
  const drawing = chart((width) => {
    const { height, y } = rows(width, bars);
    const scale = { domain: [0, most * (1 + roomForTotals / width)], nice: false };
    return {
      height,
      encoding: {
        y,
        x: { field: "amount", type: "quantitative", title: unit, scale, axis: { format: ",~r" } },
      },
      layer: [
        {
          data: { values },
          mark: { type: "bar", height: 16, stroke: "white", strokeWidth: 0.7 },
          encoding: { color: ownColour, order: { field: "order" }, tooltip },
        },
        {
          data: { values: totals },
          mark: { type: "text", align: "left", dx: 5 },
          encoding: { text: { field: "text" } },
        },
      ],
    };
  });
  return figure(title, caption, [drawing, legend(used)], numbers);
}

/** @param {string} unit @param {string[]} parts @param {{ name: string, amounts: number[] }[]} bars */
function amountsTable(unit, parts, bars) {
  const cells = parts.flatMap((name, part) =>
    bars.some(({ amounts }) => amounts[part] > 0)
      ? [[name, ...bars.map(({ amounts }) => readable(amounts[part]))]]
      : [],
  );
  return table([unit, ...bars.map(({ name }) => `>${name}`)], cells);
}

/** @param {Study} study */
function tcoByLine(study) {
  const { designs, costUnit } = study;
  const { lines, groups, amountsOf } = costLines(study);
  const leaders = study.leaders();
  const dearest = Math.max(study.reference.cost, designs[0].cost * mostTimesTheWinner);
  const priced = leaders.filter(({ cost }) => cost <= dearest);
  const byLine = priced.map((design) => ({
    name: design.name,
    amounts: amountsOf(design).map((dollars) => dollars / design.millions),
  }));
  const byGroup = byLine.map(({ name, amounts }) => ({
    name,
    amounts: groups.map((group) =>
      amounts.reduce((sum, amount, line) => sum + (lines[line].group === group ? amount : 0), 0),
    ),
  }));
  const detail = study.isMoved
    ? "With the sliders moved, only these four parts are known."
    : "A bought chip's price is one line; the numbers have every line apart.";
  const dropped = priced.length < leaders.length ? " Designs that cost far more are left out." : "";
  return stacked("TCO by line", `Shorter is better. ${detail}${dropped}`, costUnit, groups, byGroup, () =>
    amountsTable(
      costUnit,
      lines.map(({ name }) => name),
      byLine,
    ),
  );
}

/** @param {View} view */
export function breakdownSection(view) {
  const { legend: names, designs } = view.stated;
  if (designs.length === 0) return null;
  const works = view.stated.works();
  /** @param {number} work */
  const power = (work) =>
    stacked(
      "Power by block",
      "The mean while it works, with the first day's software.",
      "W of one chip",
      names.drains,
      works[work].profiles.map(({ design, watts }) => ({ name: designs[design].name, amounts: watts })),
    );
  return section(
    "breakdowns",
    "Money, area and power",
    view.follow(tcoByLine),
    view.follow((study) =>
      stacked(
        "Area by block",
        "The model's blocks, scaled to the published area where there is one.",
        "mm² of one chip",
        names.blocks,
        study.leaders().map(({ name, stored }) => ({ name, amounts: stored.areas })),
      ),
    ),
    works.length > 0 &&
      chooser(
        "Power on",
        works.map(({ name }) => name),
        power,
      ),
  );
}
