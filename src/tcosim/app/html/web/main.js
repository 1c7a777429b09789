/** @import { Page } from "page/types" */

import { answerSection } from "page/answer.js";
import { basisSection, infeasibleSection } from "page/basis.js";
import { breakdownSection } from "page/breakdowns.js";
import { canDraw } from "page/chart.js";
import { chooser, element, fill, table } from "page/dom.js";
import { effectsSection } from "page/effects.js";
import { readable, times } from "page/format.js";
import { rankingSection } from "page/ranking.js";
import { riskSection } from "page/risks.js";
import { Study } from "page/study.js";
import { timeSection } from "page/time.js";
import { tradeoffSection } from "page/tradeoffs.js";

/** @param {Page} page @param {Study} study */
function report(page, study) {
  const parts = [
    answerSection,
    rankingSection,
    tradeoffSection,
    effectsSection,
    breakdownSection,
    timeSection,
    riskSection,
    infeasibleSection,
  ];
  const sections = [...parts.map((part) => part(study)), basisSection(page, study)].filter(
    (part) => part !== null,
  );
  const links = sections
    .slice(1)
    .map((part) => element("a", { href: `#${part.id}` }, part.firstChild?.textContent ?? ""));
  return element("div", {}, element("nav", {}, ...links), ...sections);
}

/** @param {Study[]} studies */
function winners(studies) {
  const rows = studies.map(({ data, designs: [winner], reference }) =>
    winner
      ? [
          data.label,
          winner.label,
          `$${readable(winner.cost)}/M ${data.things}`,
          data.baseline === null ? "" : times(reference.cost / winner.cost),
        ]
      : [data.label, "none is feasible", "", ""],
  );
  /** @type {Map<string, number>} */
  const wins = new Map();
  for (const [, winner] of rows) wins.set(winner, (wins.get(winner) ?? 0) + 1);
  const counts = [...wins]
    .sort((a, b) => b[1] - a[1])
    .slice(0, 3)
    .map(([winner, count]) => `${winner} in ${count}`);
  return element(
    "div",
    {},
    element(
      "p",
      { className: "verdict" },
      `Cheapest, in ${studies.length} variants that are ranked apart: ${counts.join("; ")}${wins.size > 3 ? "; others in the rest" : ""}.`,
    ),
    element("div", { id: "variants" }, table(["variant", "cheapest", ">cost", ">vs base"], rows)),
  );
}

/** @type {Page} */
const page = JSON.parse(document.getElementById("data")?.textContent ?? "");
const studies = page.variants.map((variant) => new Study(variant, page.legend));
const missing =
  "This report has tables in place of its charts, since tcosim was built without npm and so without Vega-Lite.";
fill(
  document.getElementsByTagName("main")[0],
  element("h1", {}, page.title),
  !canDraw && element("p", { className: "warning" }, missing),
  studies.length > 1 && winners(studies),
  chooser(
    "Variant",
    page.variants.map(({ label }) => label),
    (index) => report(page, studies[index]),
  ),
);
document.getElementById("plain")?.removeAttribute("open");
