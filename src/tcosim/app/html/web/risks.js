// What could change the answer.

/** @import { Study } from "page/study.js" */
/** @import { View } from "page/view.js" */

import { blue, bright, chart, figure, ink, legend, ownColour, rows, tooltip, wideAxis } from "page/chart.js";
import { recombine } from "page/costs.js";
import { list, section, table } from "page/dom.js";
import { counted, dollars, readable, roughly, times } from "page/format.js";

/** Narrower than this, only the numbers below the chart have each input's range. */
const leastForRanges = 500;

/** @param {Study} study */
function tornado(study) {
  const inputs = study.sensitivities();
  if (!inputs) return null;
  const { design, against, estimate } = inputs;
  const sides = ["the input at its low end", "at its high end"].map((name, side) => ({
    name,
    colour: bright[side],
  }));
  // A design that becomes infeasible has a ratio of 0, which a logarithmic axis lacks.
  const ratios = [estimate, ...inputs.rows.flatMap(({ ends }) => ends.map(({ ratio }) => ratio))].filter(
    (ratio) => ratio > 0,
  );
  const canTurn = design !== against && Math.min(...ratios) < 1 && Math.max(...ratios) > 1;
  const axis = wideAxis("ratio of work for each dollar", ratios);
  const drawing = chart((width) => {
    const values = inputs.rows.flatMap(({ input, ends }) =>
      ends.map(({ value, ratio }, side) => ({
        name: width < leastForRanges ? input : `${input}: ${ends[0].value} to ${ends[1].value}`,
        from: estimate,
        to: Math.max(ratio, axis.scale.domain[0]),
        colour: sides[side].colour,
        tip: `${input} at ${value}: ${times(ratio)}`,
      })),
    );
    const { height, y } = rows(width, values, 0.55);
    return {
      height,
      encoding: { x: { field: "from", ...axis }, y },
      layer: [
        {
          data: { values },
          mark: { type: "bar", height: 14 },
          encoding: { x2: { field: "to" }, color: ownColour, tooltip },
        },
        {
          data: { values: canTurn ? values.map(({ name }) => ({ name, from: 1 })) : [] },
          mark: { type: "tick", color: ink, opacity: 1, size: 18, thickness: 2 },
        },
      ],
    };
  });
  const other = against === design ? "its own estimate" : `that on ${against.name}`;
  return figure(
    "The inputs that matter most",
    `How each alone moves the work that a dollar buys on ${design.name}, over ${other}, from ${times(estimate)}.${canTurn ? " Past the black marks, the two change places." : ""}`,
    [drawing, legend(sides)],
    () =>
      table(
        ["input", ">low", ">high", ">ratio at low", ">ratio at high"],
        inputs.rows.map(({ input, ends }) => [
          input,
          ...ends.map(({ value }) => value),
          ...ends.map(({ ratio }) => times(ratio)),
        ]),
      ),
  );
}

/** @param {Study} study */
function winningPrices({ data, designs }) {
  return list(
    data.prices.map(({ built, rival, price, winning_price }) => {
      const each = designs[rival].text("payment") === "rented" ? "an hour" : "a chip";
      return winning_price === null
        ? `${designs[rival].name} would lose to ${designs[built].name} even if it were free.`
        : `${designs[rival].name} is cheaper than ${designs[built].name} at any price below ${dollars(winning_price)} ${each}. The study assumes ${dollars(price)}.`;
    }),
  );
}

/** @param {Study} study */
function breakEven(study) {
  const choice = study.buildOrBuy();
  if (!choice) return null;
  const { built, terms, electricity, rivals } = choice;
  const planned = built.number("volume");
  const crossings = rivals.flatMap(({ design, volume }) =>
    volume && volume > 1
      ? [{ volume, cost: design.cost, tip: `even with ${design.name} at ${roughly(volume)} chips` }]
      : [],
  );
  const known = [planned, ...crossings.map(({ volume }) => volume)];
  const [least, most] = [Math.max(1, Math.min(...known) / 4), Math.max(...known) * 10];
  const volumes = Array.from({ length: 41 }, (_, step) => Math.round(least * (most / least) ** (step / 40)));
  const lines = [
    {
      name: `build ${built.name}`,
      points: volumes.map((volume) => ({ volume, cost: recombine(terms, electricity, volume).cost })),
    },
    ...rivals.map(({ design, volume: even }) => ({
      name: `${design.text("payment") === "rented" ? "rent" : "buy"} ${design.name}: ${even ? `even at ${roughly(even)}` : "always cheaper"}`,
      points: [least, most].map((volume) => ({ volume, cost: design.cost })),
    })),
  ].map((line, place) => ({ ...line, colour: bright[place] }));
  const values = lines.flatMap(({ colour, points }) => points.map((point) => ({ ...point, colour })));
  const plan = [{ volume: planned, text: `assumed: ${readable(planned)}` }];
  const y = {
    field: "cost",
    ...wideAxis(
      study.costUnit,
      values.map(({ cost }) => cost),
    ),
  };
  const drawing = chart(() => ({
    height: 240,
    encoding: { x: { field: "volume", ...wideAxis("chips that share the NRE", volumes) } },
    layer: [
      { data: { values: plan }, mark: { type: "rule", color: blue, strokeDash: [5, 3] } },
      {
        data: { values: plan },
        mark: { type: "text", y: -8, color: blue },
        encoding: { text: { field: "text" } },
      },
      { data: { values }, mark: "line", encoding: { y, color: ownColour } },
      {
        data: { values: crossings },
        mark: { type: "circle", size: 70, opacity: 1, color: ink },
        encoding: { y, tooltip },
      },
    ],
  }));
  return figure(
    "Build against buy",
    rivals.some(({ volume }) => volume)
      ? "Building is cheaper wherever its curve is below the other line."
      : "Building never pays: its curve stays above the other line at every volume.",
    [drawing, legend(lines)],
    () =>
      table(
        ["against", `>${study.costUnit}`, ">building is cheaper from"],
        rivals.map(({ design, volume }) => [
          design.name,
          readable(design.cost),
          volume ? counted(volume, "chip") : "never",
        ]),
      ),
  );
}

/** @param {View} view */
export function riskSection(view) {
  const { stated } = view;
  if (stated.designs.length === 0) return null;
  return section(
    "risks",
    "What could change it",
    stated.buildOrBuy() !== null && view.follow(breakEven),
    view.fixed(winningPrices(stated), tornado(stated)),
  );
}
