// The page has no cost formula. It only recombines the terms that the program exported.

/** @import { Moved, Terms } from "page/types" */
/** @import { Standing, Study } from "page/study.js" */

/** @param {Terms} terms @param {number} electricity @param {number | null} volume */
export function recombine(
  [perf, millions, ownVolume, , fixed, kwh, nre, fixedCapex, nreCapex],
  electricity,
  volume,
) {
  const tco = fixed + electricity * kwh + nre / (volume ?? ownVolume);
  return { perf, tco, capex: fixedCapex + nreCapex / (volume ?? ownVolume), cost: tco / millions };
}

/** @param {Moved} moved */
export const isMoved = (moved) => Object.values(moved).some((value) => value !== null);

/** @param {Standing} standing */
export const perfPerCapex = ({ perf, capex }) => (capex > 0 ? perf / capex : 0);

/** @param {Standing} standing */
export const perfPerWatt = ({ perf, design }) => perf / design.number("system_tdp_w");

/** Best first, without those that could no longer meet the demand. @param {Study} study @param {Moved} moved @returns {Standing[]} */
export function standings({ data, designs }, moved) {
  if (!data.assumptions || !isMoved(moved)) {
    return designs.map((design) => ({
      design,
      ranks: design.stored.ranks,
      perf: design.number("perf"),
      tco: design.number("tco_usd"),
      capex: design.number("capex_usd"),
      cost: design.cost,
    }));
  }
  const life = data.assumptions.lives.indexOf(moved.years ?? data.years);
  const electricity = moved.electricity ?? data.assumptions.electricity;
  /** @type {Standing[]} */
  const all = designs.flatMap((design) => {
    const terms = design.stored.terms[life];
    if (!terms) return [];
    const [, , , leastVolume] = terms;
    return [
      {
        design,
        ranks: [0, 0, 0],
        ...recombine(terms, electricity, moved.volume && Math.max(moved.volume, leastVolume)),
      },
    ];
  });
  /** @type {((standing: Standing) => number)[]} */
  const measures = [({ cost }) => 1 / cost, perfPerCapex, perfPerWatt];
  for (const [kind, measure] of measures.entries()) {
    const order = all.filter((standing) => measure(standing) > 0).sort((a, b) => measure(b) - measure(a));
    for (const [place, standing] of order.entries()) {
      const isTied = kind > 0 && place > 0 && measure(standing) === measure(order[place - 1]);
      standing.ranks[kind] = isTied ? order[place - 1].ranks[kind] : place + 1;
    }
  }
  return all.sort((a, b) => a.ranks[0] - b.ranks[0]);
}
