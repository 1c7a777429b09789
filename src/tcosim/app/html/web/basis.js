// What was left out, and what the answer rests on.

/** @import { Page } from "page/types" */
/** @import { Design, Study } from "page/study.js" */

import { aside, element, folded, section, table } from "page/dom.js";
import { readable, times } from "page/format.js";

/** @param {Study} study */
export function infeasibleSection({ data }) {
  const causes = [...data.infeasible].sort((a, b) => b.count - a.count);
  if (causes.length === 0) return null;
  return section(
    "infeasible",
    "What was infeasible",
    table(
      ["cause", ">designs", "for example"],
      causes.map(({ cause, count, examples }) => [cause, readable(count), examples[0].join(": ")]),
    ),
    causes.some(({ examples }) => examples.length > 1) &&
      folded(
        "More examples",
        table(
          ["design", "reason"],
          causes.flatMap(({ examples }) => examples.slice(1)),
        ),
      ),
  );
}

/** @param {Design} design */
function trustRow(design) {
  const level = design.text("trust");
  const constants = new Map([
    ["calibrated", "fitted to measured kernels"],
    [
      "derived",
      `derived from ${design.text("calibrated_on")}, with resources up to ${times(design.number("distance"))} apart`,
    ],
    ["datasheet", "from a datasheet alone"],
  ]);
  return [design.title, level, constants.get(level) ?? "", design.fields.get("validated") ? "yes" : "no"];
}

/** @param {Page} page @param {Study} study */
export function basisSection(page, study) {
  const sources = page.sources.map(({ file, figures }) =>
    folded(file, table(["key", "value", "range", "source"], figures)),
  );
  /** @param {string} title */
  const heading = (title) => element("h3", {}, title);
  return section(
    "basis",
    "What it rests on",
    study.designs.length > 0 &&
      element(
        "div",
        {},
        heading("Level of trust"),
        table(
          ["design", "level", "its constants are", "this work was measured"],
          study.leaders().map(trustRow),
        ),
      ),
    heading("Assumptions"),
    element("ul", {}, ...study.data.notes.map((note) => element("li", {}, note))),
    sources.length > 0 &&
      element(
        "div",
        { id: "sources" },
        heading("Sources"),
        aside("The figures of the leading designs and the datacenter, by file."),
        ...sources,
      ),
    heading("To reproduce it"),
    element("pre", { id: "command" }, page.command),
    aside(`Made by ${page.program}.`),
    page.study !== "" && element("pre", {}, page.study),
  );
}
