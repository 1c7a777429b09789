// Where the money, the area and the power go.

/** @import { Study } from "page/study.js" */

import { figure, muted, rowsInOrder, tooltip } from "page/chart.js";
import { chooser, section, table } from "page/dom.js";
import { readable } from "page/format.js";

/** A longer bar would squeeze the others. */
const mostTimesTheWinner = 6;

/**
 * @param {string} title @param {string} caption @param {string} unit
 * @param {string[]} parts @param {{ name: string, amounts: number[] }[]} bars
 */
function stacked(title, caption, unit, parts, bars, numbers = () => amountsTable(unit, parts, bars)) {
  if (bars.length === 0) return null;
  const used = parts.filter((_, part) => bars.some(({ amounts }) => amounts[part] > 0));
  const values = bars.flatMap(({ name, amounts }) =>
    amounts.flatMap((amount, order) =>
      amount > 0
        ? [{ name, amount, order, part: parts[order], tip: `${parts[order]}: ${readable(amount)} ${unit}` }]
        : [],
    ),
  );
  const totals = bars.map(({ name, amounts }) => {
    const amount = amounts.reduce((sum, each) => sum + each);
    return { name, amount, text: readable(amount) };
  });
  return figure(
    title,
    caption,
    {
      width: 620,
      height: { step: 26 },
      encoding: { y: rowsInOrder, x: { field: "amount", type: "quantitative", title: unit } },
      layer: [
        {
          data: { values },
          mark: { type: "bar", stroke: "white", strokeWidth: 0.7 },
          encoding: {
            color: {
              field: "part",
              scale: { domain: used, range: used.map((part) => muted[parts.indexOf(part)]) },
              legend: { columns: 3 },
            },
            order: { field: "order" },
            tooltip,
          },
        },
        {
          data: { values: totals },
          mark: { type: "text", align: "left", dx: 5 },
          encoding: { text: { field: "text" } },
        },
      ],
    },
    numbers,
  );
}

/** @param {string} unit @param {string[]} parts @param {{ name: string, amounts: number[] }[]} bars */
function amountsTable(unit, parts, bars) {
  const rows = parts.flatMap((name, part) =>
    bars.some(({ amounts }) => amounts[part] > 0)
      ? [[name, ...bars.map(({ amounts }) => readable(amounts[part]))]]
      : [],
  );
  return table([unit, ...bars.map(({ name }) => `>${name}`)], rows);
}

/** @param {Study} study */
export function breakdownSection(study) {
  const { legend, designs, costUnit } = study;
  if (designs.length === 0) return null;
  const leaders = study.leaders();
  const dearest = Math.max(study.reference.cost, designs[0].cost * mostTimesTheWinner);
  const priced = leaders.filter(({ cost }) => cost <= dearest);
  const dropped = priced.length < leaders.length ? " Designs that cost far more are left out." : "";
  const byLine = priced.map(({ title, stored }) => ({
    name: title,
    amounts: stored.lines.map((dollars) => dollars / stored.millions),
  }));
  const byGroup = byLine.map(({ name, amounts }) => ({
    name,
    amounts: legend.groups.map((group) =>
      amounts.reduce((sum, amount, line) => sum + (legend.lines[line].group === group ? amount : 0), 0),
    ),
  }));
  const works = study.works();
  /** @param {number} work */
  const power = (work) =>
    stacked(
      "Power by block",
      "The mean while it works, with the first day's software.",
      "W of one chip",
      legend.drains,
      works[work].profiles.map(({ design, watts }) => ({ name: designs[design].title, amounts: watts })),
    );
  return section(
    "breakdowns",
    "Money, area and power",
    stacked(
      "TCO by line",
      `Shorter is better. A bought chip's price is one line; the numbers have every line apart.${dropped}`,
      costUnit,
      legend.groups,
      byGroup,
      () =>
        amountsTable(
          costUnit,
          legend.lines.map(({ name }) => name),
          byLine,
        ),
    ),
    stacked(
      "Area by block",
      "The model's blocks, scaled to the published area where there is one.",
      "mm² of one chip",
      legend.blocks,
      leaders.map(({ title, stored }) => ({ name: title, amounts: stored.areas })),
    ),
    works.length > 0 &&
      chooser(
        "Power on",
        works.map(({ name }) => name),
        power,
      ),
  );
}
