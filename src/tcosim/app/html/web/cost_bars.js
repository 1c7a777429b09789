// The opening chart of a study that has no curve of cost against speed.

/** @import { Study } from "page/study.js" */

import { blue, chart, figure, grey, ownColour, rows, tooltip } from "page/chart.js";
import { table } from "page/dom.js";
import { dollars, readable } from "page/format.js";

/** @param {Study} study */
export function costBars(study) {
  const { designs, baseline, costUnit } = study;
  const bests = study.entryLeaders();
  const shown = designs.filter((design, place) => place < 3 || bests.includes(design) || design === baseline);
  const values = shown.map((design) => ({
    name: design === baseline ? `${design.name}, the baseline` : design.name,
    cost: design.cost,
    text: dollars(design.cost),
    colour: design === designs[0] ? blue : grey,
    tip: design.label,
  }));
  const most = Math.max(...values.map(({ cost }) => cost));
  const drawing = chart((width) => {
    const { height, y } = rows(width, values);
    return {
      data: { values },
      height: { step: Math.max(height.step, 30) },
      encoding: {
        y,
        x: {
          field: "cost",
          type: "quantitative",
          title: costUnit,
          scale: { domain: [0, most * (width < 500 ? 1.5 : 1.25)], nice: false },
          axis: { format: ",~r" },
        },
      },
      layer: [
        { mark: { type: "bar", height: 14 }, encoding: { color: ownColour, tooltip } },
        { mark: { type: "text", align: "left", dx: 5 }, encoding: { text: { field: "text" } } },
      ],
    };
  });
  const noCurve = study.serves
    ? " There is no curve of cost against each user's speed here; `tcosim curve` draws one for a workload whose load is not pinned."
    : "";
  return figure("What the leading designs cost", `Shorter is cheaper.${noCurve}`, [drawing], () =>
    table(
      ["design", `>${costUnit}`],
      values.map(({ name, cost }) => [name, readable(cost)]),
    ),
  );
}
