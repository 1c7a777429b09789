// The answer, and its causes.

/** @import { Study } from "page/study.js" */

import { blue, figure, grey, ink, rowsInOrder, tooltip, vermilion, wideAxis } from "page/chart.js";
import { aside, element, section, table } from "page/dom.js";
import { capitalised, readable, times } from "page/format.js";

/** @param {string} sentence */
function withLead(sentence) {
  const [, lead = "", rest = sentence] = sentence.match(/^([A-Z][a-z ]{1,28}:)(.*)$/s) ?? [];
  return element("p", {}, element("strong", {}, lead), rest);
}

/** @param {Study} study */
function causes({ data: { why }, designs }) {
  if (!why || why.causes.length === 0) return null;
  let product = 1;
  const bars = why.causes.map(({ name, factor, before, after }) => {
    const from = product;
    product *= factor;
    const change = before === after ? "" : `${before} → ${after}`;
    return { name, from, to: product, factor, change, kind: factor > 1 ? "gain" : "loss" };
  });
  bars.push({ name: "perf/TCO, in all", from: 1, to: why.ratio, factor: why.ratio, change: "", kind: "all" });
  if (times(why.worth) !== times(why.ratio)) {
    const factor = why.worth / why.ratio;
    bars.push(
      {
        name: "years of work",
        from: why.ratio,
        to: why.worth,
        factor,
        change: "",
        kind: factor > 1 ? "gain" : "loss",
      },
      { name: "work for each dollar", from: 1, to: why.worth, factor: why.worth, change: "", kind: "all" },
    );
  }
  const values = bars.map((bar) => ({
    ...bar,
    tip: `${bar.name}: ${times(bar.factor)}`,
    text: times(bar.factor),
  }));
  const width = 400;
  const axis = wideAxis("perf/TCO so far, as a multiple", [1, ...bars.map((bar) => bar.to)]);
  return figure(
    `From ${designs[why.before].name} to ${designs[why.after].name}`,
    "The factors multiply to the whole. An operator shows its time on one chip for each unit of work, and what bounds it; costs are for one chip over its life, and its parts count at the markup that both sides pay.",
    {
      data: { values },
      width,
      height: { step: 22 },
      encoding: { y: rowsInOrder },
      layer: [
        {
          mark: { type: "bar", strokeWidth: 0.6 },
          encoding: {
            x: { field: "from", ...axis },
            x2: { field: "to" },
            color: {
              field: "kind",
              scale: { domain: ["gain", "loss", "all"], range: [blue, vermilion, ink] },
              legend: null,
            },
            tooltip,
          },
        },
        {
          mark: { type: "text", align: "right", x: width + 56, fontWeight: "bold" },
          encoding: { text: { field: "text" } },
        },
        {
          mark: { type: "text", align: "left", x: width + 70, limit: 400 },
          encoding: { text: { field: "change" } },
        },
      ],
    },
    () =>
      table(
        ["cause", ">factor", ">before", ">after"],
        why.causes.map((cause) => [cause.name, times(cause.factor), cause.before, cause.after]),
      ),
  );
}

/** @param {Study} study */
function moves({ data }) {
  if (data.moves.length === 0) return null;
  /** @param {number} value */
  const signed = (value) => (Math.abs(value) < 0.05 ? "0" : `${value > 0 ? "+" : ""}${readable(value)}`);
  const rows = data.moves.map((move) => [
    `${move.key}: ${move.from} → ${move.to}`,
    times(move.ratio),
    times(move.perf_ratio),
    ...[move.added_area_mm2, move.added_tdp_w, move.added_tco_usd].map(signed),
  ]);
  const kinds = ["better", "worse", "within the uncertainty"];
  const values = data.moves.map((move, i) => ({
    name: rows[i][0],
    change: move.ratio - 1,
    kind: kinds[move.within_uncertainty ? 2 : move.ratio > 1 ? 0 : 1],
    tip: `speed ${rows[i][2]}, ${rows[i][3]} mm², ${rows[i][4]} W, ${rows[i][5]} $`,
  }));
  const width = 380;
  return figure(
    "Each resource, one step up and one down",
    "Each move has its own best schedules and plan. Area, rating and TCO are for one chip.",
    {
      data: { values },
      width,
      height: { step: 19 },
      encoding: { y: { ...rowsInOrder, axis: { labelLimit: 400 } } },
      layer: [
        {
          mark: "bar",
          encoding: {
            x: {
              field: "change",
              type: "quantitative",
              title: "change in perf/TCO",
              axis: { format: "+~%" },
            },
            color: { field: "kind", scale: { domain: kinds, range: [blue, vermilion, grey] } },
          },
        },
        { mark: { type: "text", align: "left", x: width + 12 }, encoding: { text: tooltip } },
      ],
    },
    () => table(["move", ">perf/TCO", ">speed", ">mm²", ">W", ">TCO $"], rows),
  );
}

/** @param {Study} study */
export function answerSection(study) {
  const { work, years, answer } = study.data;
  return section(
    "answer",
    "The answer",
    aside(`${capitalised(work)}, over ${years} year${years === 1 ? "" : "s"}.`),
    element("div", { className: "verdict" }, ...answer.map(withLead)),
    moves(study) ?? causes(study),
  );
}
