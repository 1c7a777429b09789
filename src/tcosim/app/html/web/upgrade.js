// `tcosim report` also draws the data that release 0.1 stored.

/** @import { Page, Variant } from "page/types" */

/** @param {Variant} variant */
function upgradeVariant(variant) {
  const { columns, designs, why, inputs, pair } = variant;
  const [first, mean, label] = ["first_software_share", "software_share", "design"].map((name) =>
    columns.indexOf(name),
  );
  for (const design of designs) {
    design.fleets = [];
    // Only a new design's software matures.
    design.is_new = Number(design.cells[first]) < Number(design.cells[mean]);
  }
  if (why) Object.assign(why, { sentence: "", limits: [] });
  if (inputs) {
    const ratio = "of" in inputs ? String(inputs.of) : "";
    const against = designs.findIndex(({ cells }) => ratio.endsWith(`that of ${cells[label]}`));
    Object.assign(inputs, { design: 0, against: against < 0 ? pair[0] : against });
  }
  Object.assign(variant, {
    size: 0,
    feasible: Math.max(0, ...designs.map(({ ranks }) => ranks[0])),
    samples: 0,
    baseline_label: "",
    timeline: { months: 0, speedup: 1, growth: 0 },
    odds: null,
    confidence: "",
    contests: [],
    curves: [],
    grounds: [],
    losing_shares: [],
    range_ends: [],
    prices: [],
  });
}

/** Fills in what version 1 of the data lacks. Its sentences remain in the page's plain text. @param {Page} page */
export function upgraded(page) {
  if (page.version > 1) return page;
  page.kind = "sweep";
  page.variants.forEach(upgradeVariant);
  return page;
}
