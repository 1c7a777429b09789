// Why one design is cheaper than another.

/** @import { Why } from "page/types" */
/** @import { View } from "page/view.js" */

import { blue, chart, figure, ink, legend, ownColour, rows, tooltip, vermilion } from "page/chart.js";
import { element, list, section, table } from "page/dom.js";
import { capitalised, times } from "page/format.js";
import { operator } from "page/words.js";

/** Narrower than this, only the numbers below the chart say what changed. */
const leastForChanges = 600;

/** The causes as factors of the work for each dollar, largest first. @param {Why} why */
function factorsOf({ causes, ratio, worth }) {
  const all = causes.map(({ name, factor, before, after }) => ({
    name: name === "timeline" ? "successors and growth" : operator(name),
    factor,
    change: before === after ? "" : `${before} → ${after}`,
  }));
  // A longer life adds to the TCO, but more to the work.
  const life = all.find(({ name }) => name === "life");
  if (life) life.factor *= worth / ratio;
  else if (times(worth) !== times(ratio)) all.push({ name: "life", factor: worth / ratio, change: "" });
  return all
    .filter((cause) => !(cause.name === "all else" && Math.abs(cause.factor - 1) < 5e-4))
    .sort((a, b) => Math.abs(Math.log(b.factor)) - Math.abs(Math.log(a.factor)));
}

/** @param {Why} why @param {string} before @param {string} after */
function causesChart(why, before, after) {
  const causes = [...factorsOf(why), { name: "all together", factor: why.worth, change: "" }];
  const values = causes.map((cause, i) => ({
    ...cause,
    size: Math.log(cause.factor),
    colour: i === causes.length - 1 ? ink : cause.factor > 1 ? blue : vermilion,
    text: times(cause.factor),
    tip: `${cause.name}: ${times(cause.factor)} ${cause.change}`,
  }));
  const drawing = chart((width) => {
    const { height, y } = rows(width, values, 0.4);
    return {
      data: { values },
      height,
      encoding: { y },
      layer: [
        {
          mark: { type: "bar", height: 14 },
          encoding: {
            x: { field: "size", type: "quantitative", axis: null, scale: { nice: false } },
            color: ownColour,
            tooltip,
          },
        },
        {
          mark: { type: "text", align: "right", x: { expr: "width + 56" }, fontWeight: "bold" },
          encoding: { text: { field: "text" } },
        },
        {
          data: { values: width < leastForChanges ? [] : values },
          mark: { type: "text", align: "left", x: { expr: "width + 70" }, limit: width * 0.36 },
          encoding: { text: { field: "change" } },
        },
      ],
    };
  });
  const sides = [
    { name: `favours ${before}`, colour: vermilion },
    { name: `favours ${after}`, colour: blue },
  ];
  return figure(
    `From ${before} to ${after}`,
    "Each factor multiplies the work that a dollar buys. An operator shows its time on one chip for each unit of work, and its bottleneck. Costs are for one chip over its life.",
    [drawing, legend(sides)],
    () =>
      table(
        ["cause", ">factor", "change"],
        values.map(({ name, text, change }) => [name, text, change]),
      ),
  );
}

/** @param {View} view */
export function causesSection(view) {
  const { data, designs, page } = view.stated;
  const { why } = data;
  if (!why || why.causes.length === 0 || page.kind === "moves") return null;
  const names = [why.before, why.after].map((index) => designs[index].name);
  return section(
    "causes",
    "Why they differ",
    view.fixed(
      why.sentence !== "" &&
        element(
          "p",
          {},
          element("strong", {}, `${names[1]} against ${names[0]}. `),
          capitalised(why.sentence),
        ),
      causesChart(why, names[0], names[1]),
      list(why.limits.map((limit, side) => `On ${names[side]}, ${limit}.`)),
    ),
  );
}
