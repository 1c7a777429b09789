/** @import { Moved, Page } from "page/types" */

import { basisSection, infeasibleSection } from "page/basis.js";
import { breakdownSection } from "page/breakdowns.js";
import { causesSection } from "page/causes.js";
import { canDraw } from "page/chart.js";
import { chooser, element, fill, section } from "page/dom.js";
import { effectsSection } from "page/effects.js";
import { opening } from "page/opening.js";
import { rankingSection } from "page/ranking.js";
import { riskSection } from "page/risks.js";
import { sliders } from "page/sliders.js";
import { Study } from "page/study.js";
import { timeSection } from "page/time.js";
import { tradeoffSection } from "page/tradeoffs.js";
import { upgraded } from "page/upgrade.js";
import { variantSummary, variantTable } from "page/variants.js";
import { View } from "page/view.js";

/** @type {Page} */
const page = upgraded(JSON.parse(document.getElementById("data")?.textContent ?? ""));
const studies = page.variants.map((variant) => new Study(page, variant));
/** @type {Moved} */
const moved = { electricity: null, years: null, volume: null };
const summary = element("div");

/** @param {View} view */
function variantsSection(view) {
  if (studies.length < 2) return null;
  const rows = element("div");
  view.listen(() => {
    const current = studies.map((study) => study.under(moved));
    fill(summary, variantSummary(current));
    fill(rows, variantTable(current));
  });
  return section("all-variants", "All variants", rows);
}

/** @param {Study} study */
function report(study) {
  const view = new View(study, moved);
  const parts = [
    variantsSection,
    ...(page.kind === "change" ? [causesSection, rankingSection] : [rankingSection, causesSection]),
    riskSection,
    tradeoffSection,
    effectsSection,
    breakdownSection,
    timeSection,
    infeasibleSection,
    basisSection,
  ];
  const top = opening(
    view,
    sliders(view, moved, () => view.move(moved)),
  );
  const sections = parts.map((part) => part(view)).filter((part) => part !== null);
  const links = sections.map((part) =>
    element("a", { href: `#${part.id}` }, part.querySelector("h2")?.textContent ?? ""),
  );
  return element("div", {}, ...top, element("nav", {}, ...links), ...sections);
}

const missing =
  "This report has tables in place of its charts, since tcosim was built without npm and so without Vega-Lite.";
fill(
  document.getElementsByTagName("main")[0],
  element("h1", {}, page.title),
  !canDraw && element("p", { className: "warning" }, missing),
  summary,
  chooser(
    "Variant",
    page.variants.map(({ label }) => label),
    (index) => report(studies[index]),
    Math.max(
      0,
      studies.findIndex(({ designs }) => designs.length > 0),
    ),
  ),
);
document.getElementById("plain")?.removeAttribute("open");
