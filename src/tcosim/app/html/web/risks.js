// What could change the answer.

/** @import { Study } from "page/study.js" */

import { blue, bright, figure, ink, rowsInOrder, tooltip, wideAxis } from "page/chart.js";
import { recombine } from "page/costs.js";
import { section, table } from "page/dom.js";
import { readable, times } from "page/format.js";

/** @param {Study} study */
function tornado({ data: { inputs } }) {
  if (!inputs) return null;
  const ends = ["at its low end", "at its high end"];
  const values = inputs.rows.flatMap(({ input, low, high, ratio_at_low, ratio_at_high }) =>
    [ratio_at_low, ratio_at_high].map((to, end) => ({
      name: `${input}: ${low} to ${high}`,
      from: inputs.estimate,
      to,
      end: ends[end],
      tip: `${ends[end]}: ${times(to)}`,
    })),
  );
  const ratios = [inputs.estimate, ...values.map(({ to }) => to)];
  const even = Math.min(...ratios) < 1 && Math.max(...ratios) > 1 ? [{ from: 1 }] : [];
  const x = { field: "from", ...wideAxis("ratio of perf/TCO", ratios) };
  return figure(
    "The inputs that matter most",
    `How each alone moves ${inputs.of}, from its estimate of ${times(inputs.estimate)}.${even.length > 0 ? " Past the dashed line, the order turns." : ""}`,
    {
      width: 480,
      height: { step: 22 },
      encoding: { x },
      layer: [
        {
          data: { values },
          mark: "bar",
          encoding: {
            y: { ...rowsInOrder, axis: { labelLimit: 480 } },
            x2: { field: "to" },
            color: { field: "end", scale: { domain: ends, range: bright } },
            tooltip,
          },
        },
        { data: { values: [{ from: inputs.estimate }] }, mark: { type: "rule", color: ink } },
        { data: { values: even }, mark: { type: "rule", color: ink, strokeDash: [5, 3] } },
      ],
    },
    () =>
      table(
        ["input", ">from", ">to", ">ratio from", ">to"],
        inputs.rows.map((row) => [
          row.input,
          row.low,
          row.high,
          times(row.ratio_at_low),
          times(row.ratio_at_high),
        ]),
      ),
  );
}

/** @param {Study} study */
function breakEven({ data, designs, costUnit }) {
  if (data.break_even.length === 0 || !data.assumptions) return null;
  const built = designs[data.break_even[0].built];
  const terms = built.stored.terms[data.assumptions.lives.indexOf(data.years)];
  if (!terms) return null;
  const { electricity } = data.assumptions;
  const planned = built.number("volume");
  const crossings = data.break_even.flatMap(({ rival, volume }) =>
    volume && volume > 1 ? [{ volume, cost: designs[rival].cost, text: `even at ${readable(volume)}` }] : [],
  );
  const known = [planned, ...crossings.map(({ volume }) => volume)];
  const [least, most] = [Math.max(1, Math.min(...known) / 5), Math.max(...known) * 20];
  const volumes = Array.from({ length: 41 }, (_, step) => Math.round(least * (most / least) ** (step / 40)));
  const own = volumes.map((volume) => ({
    name: `build ${built.title}`,
    volume,
    cost: recombine(terms, electricity, volume).cost,
  }));
  const rivals = data.break_even.map(({ rival }) => ({
    name: `${designs[rival].text("payment") === "rented" ? "rent" : "buy"} ${designs[rival].title}`,
    cost: designs[rival].cost,
  }));
  const values = [
    ...own,
    ...rivals.flatMap((rival) => [least, most].map((volume) => ({ ...rival, volume }))),
  ];
  const plan = [{ volume: planned, cost: built.cost, text: `planned, ${readable(planned)}` }];
  const scale = { domain: [own[0], ...rivals].map(({ name }) => name) };
  const legend = /** @type {const} */ ({ orient: "right" });
  return figure(
    "Build against buy",
    crossings.length > 0
      ? "Building wins to the right of where the lines cross."
      : "The lines cross at no volume.",
    {
      width: 560,
      height: 260,
      encoding: {
        x: { field: "volume", ...wideAxis("chips that share the NRE", volumes) },
        y: {
          field: "cost",
          ...wideAxis(
            costUnit,
            values.map(({ cost }) => cost),
          ),
        },
      },
      layer: [
        {
          data: { values },
          mark: "line",
          encoding: {
            color: { field: "name", scale: { ...scale, range: bright }, legend },
            strokeDash: { field: "name", scale, legend },
          },
        },
        {
          data: { values: [...crossings, ...plan] },
          mark: { type: "circle", size: 70, opacity: 1, color: ink },
        },
        ...crossings.map((crossing) => {
          // Two crossings may lie close together, so their texts go opposite ways.
          const side = crossing.cost === Math.max(...crossings.map(({ cost }) => cost)) ? 1 : -1;
          return /** @type {const} */ ({
            data: { values: crossing },
            mark: { type: "text", align: side > 0 ? "left" : "right", dx: 6 * side, dy: -11 * side },
            encoding: { text: { field: "text" } },
          });
        }),
        {
          data: { values: plan },
          mark: { type: "text", align: "right", dx: -6, dy: 12, color: blue },
          encoding: { text: { field: "text" } },
        },
      ],
    },
    () =>
      table(
        ["against", `>${costUnit}`, ">building wins from"],
        data.break_even.map(({ volume }, i) => [
          rivals[i].name,
          readable(rivals[i].cost),
          volume ? `${readable(volume)} chips` : "never",
        ]),
      ),
  );
}

/** @param {Study} study */
export function riskSection(study) {
  return study.designs.length === 0
    ? null
    : section("risks", "What could change it", tornado(study), breakEven(study));
}
