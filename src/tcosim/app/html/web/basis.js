// What was left out, and the assumptions and sources in full.

/** @import { Design } from "page/design.js" */
/** @import { View } from "page/view.js" */

import { aside, element, folded, heading, list, section, table } from "page/dom.js";
import { readable, roughly } from "page/format.js";

/** @param {View} view */
export function infeasibleSection({ stated: { data } }) {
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
function evidenceRow(design) {
  const distance = design.number("distance");
  const gap = distance >= 1.1 ? `, whose resources differ by up to ${roughly(distance)} times` : "";
  return [design.name, `${design.evidence()}${gap}`, design.fields.get("validated") ? "yes" : "no"];
}

/** @param {View} view */
export function basisSection(view) {
  const { page, data } = view.stated;
  const notes = list(data.notes);
  const sources = page.sources.map(({ file, figures }) =>
    folded(file, table(["key", "value", "range", "source"], figures)),
  );
  return section(
    "basis",
    "Assumptions and sources",
    view.follow((study) =>
      table(["design", "chip model", "validated on this workload"], study.leaders().map(evidenceRow)),
    ),
    notes !== null && element("div", {}, heading("Notes"), notes),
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
