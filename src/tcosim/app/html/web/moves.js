// What one step up or down in each resource does.

/** @import { Study } from "page/study.js" */

import { blue, chart, figure, grey, legend, ownColour, rows, tooltip, vermilion } from "page/chart.js";
import { table } from "page/dom.js";
import { readable, times } from "page/format.js";

const kinds = [
  { name: "better", colour: blue },
  { name: "worse", colour: vermilion },
  { name: "within the model's uncertainty", colour: grey },
];

/** @param {number} value */
const signed = (value) => (Math.abs(value) < 0.05 ? "0" : `${value > 0 ? "+" : ""}${readable(value)}`);

/** @param {Study} study */
export function movesChart({ data: { moves } }) {
  if (moves.length === 0) return null;
  const cells = moves.map((move) => [
    `${move.key}: ${move.from} → ${move.to}`,
    times(move.ratio),
    times(move.perf_ratio),
    ...[move.added_area_mm2, move.added_tdp_w, move.added_tco_usd].map(signed),
  ]);
  const values = moves.map((move, i) => ({
    name: cells[i][0],
    change: move.ratio - 1,
    colour: kinds[move.within_uncertainty ? 2 : move.ratio > 1 ? 0 : 1].colour,
    text: cells[i][1],
    tip: `speed ${cells[i][2]}, ${cells[i][3]} mm², ${cells[i][4]} W, ${cells[i][5]} $`,
  }));
  const drawing = chart((width) => {
    const { height, y } = rows(width, values, 0.55);
    return {
      data: { values },
      height,
      encoding: { y },
      layer: [
        {
          mark: { type: "bar", height: 14 },
          encoding: {
            x: {
              field: "change",
              type: "quantitative",
              title: "change in perf/TCO",
              axis: { format: "+~%" },
            },
            color: ownColour,
            tooltip,
          },
        },
        {
          mark: { type: "text", align: "left", x: { expr: "width + 8" } },
          encoding: { text: { field: "text" } },
        },
      ],
    };
  });
  return figure(
    "Each resource, one step up and one down",
    "The numbers have each move's speed, and the area, TDP and TCO that it adds to one chip.",
    [drawing, legend(kinds)],
    () => table(["move", ">perf/TCO", ">speed", ">mm²", ">W", ">TCO $"], cells),
  );
}
