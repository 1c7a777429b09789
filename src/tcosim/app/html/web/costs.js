// The page has no cost formula. It only recombines the terms that the program exported.

/** @import { Terms } from "page/types" */

import { Design } from "page/design.js";

/**
 * What designs are priced under. `life` is the index of `years` in the lives, and a null volume leaves each its own.
 * @typedef {{ electricity: number, years: number, life: number, volume: number | null }} Assumptions
 */

/** Fields that the terms cannot give under other assumptions, and those that they cannot give for another life. */
const sampled = /_p[19]0$|_probability$/;
const overTheLife = /co2e|^(software_share|capacity|mean_power_w|fleet_(chips_charged|servers|racks))$/;

/** @param {Terms} terms @param {number} electricity @param {number} volume */
export function recombine([perf, millions, , , fixed, kwh, nre, fixedCapex, nreCapex], electricity, volume) {
  const tco = fixed + electricity * kwh + nre / volume;
  return { perf, millions, tco, capex: fixedCapex + nreCapex / volume, cost: tco / millions };
}

/** Only a new design takes the reader's volume, and never one below its fleet. @param {Terms} terms @param {boolean} isNew @param {Assumptions} assumed */
export function volumeOf([, , own, least], isNew, { volume }) {
  return isNew && volume !== null ? Math.max(volume, least) : own;
}

/** The volume from which a design costs less than `cost`; null if it never does. @param {Terms} terms @param {number} electricity @param {number} cost */
export function breakEvenVolume(terms, electricity, cost) {
  const [, millions, , , , , nre] = terms;
  const room = (cost - recombine(terms, electricity, Number.POSITIVE_INFINITY).cost) * millions;
  return room > 0 ? Math.max(1, Math.ceil(nre / room)) : null;
}

/** A replica's TCO in the four parts that the terms tell apart. @param {Terms} terms @param {number} electricity @param {number} volume */
export function tcoParts([, , , , fixed, kwh, nre, fixedCapex], electricity, volume) {
  return [fixedCapex, nre / volume, electricity * kwh, fixed - fixedCapex];
}

/**
 * The design with each field as a rerun would give it, or else empty. Null if it could no longer meet the demand.
 * @param {Design} stated @param {Assumptions} assumed @param {boolean} isLifeMoved
 */
export function repriced(stated, assumed, isLifeMoved) {
  const { stored } = stated;
  const terms = stored.terms[assumed.life];
  if (!terms) return null;
  const volume = volumeOf(terms, stored.is_new, assumed);
  const { perf, millions, tco, capex, cost } = recombine(terms, assumed.electricity, volume);
  const ownFleet = ["replicas", "fleet_chips", "fleet_mw", "chips", "system_tdp_w"].map((name) =>
    isLifeMoved && name.match(/^(replicas|fleet_)/) ? Number.NaN : stated.number(name),
  );
  const [replicas, fleetChips, megawatts, chips, watts] = stored.fleets[assumed.life] ?? ownFleet;
  const figures = new Map(
    Object.entries({
      perf,
      chips,
      capex_usd: capex,
      opex_usd_per_year: (tco - capex) / assumed.years,
      tco_usd: tco,
      perf_per_tco: perf / tco,
      perf_per_capex: perf / capex,
      perf_per_system_watt: perf / watts,
      system_tdp_w: watts,
      volume: Math.round(volume),
      replicas,
      fleet_chips: fleetChips,
      fleet_mw: megawatts,
      fleet_perf: perf * replicas,
      fleet_tco_usd: tco * replicas,
      work_usd: (stated.number("work_usd") * cost) / stated.cost,
      work_days: (stated.number("work_days") * stated.number("fleet_perf")) / (perf * replicas),
    }),
  );
  const fields = new Map(stated.fields);
  for (const [name, value] of fields) {
    const figure = name.startsWith("usd_per_million_") ? cost : figures.get(name);
    if (value === null) continue;
    if (figure !== undefined) fields.set(name, Number.isFinite(figure) ? figure : null);
    else if (sampled.test(name) || (isLifeMoved && overTheLife.test(name))) fields.set(name, null);
  }
  const design = new Design(stored, fields, millions);
  design.name = stated.name;
  return design;
}
