// The data that `page/pages.cpp` writes, in its version 1. A number that stands for a design is its index in `designs`.

export type Cell = string | number | boolean | null;

export interface Page {
  version: 1;
  title: string;
  program: string;
  command: string;
  /** The study's file; empty for a what-if. */
  study: string;
  legend: Legend;
  /** Each figure is its key, value, range and source. */
  sources: { file: string; figures: string[][] }[];
  variants: Variant[];
}

export interface Legend {
  lines: { name: string; group: string }[];
  groups: string[];
  blocks: string[];
  drains: string[];
  bounds: string[];
}

export interface Variant {
  label: string;
  work: string;
  years: number;
  /** What its work is counted in, such as "tokens". */
  things: string;
  answer: string[];
  notes: string[];
  columns: string[];
  /** Best first. */
  designs: StoredDesign[];
  is_searched: boolean;
  thinning: string;
  baseline: number | null;
  /** The two to compare at first. */
  pair: number[];
  /** In dollars for a kWh, and years. Null if they cannot be moved. */
  assumptions: { electricity: number; lives: number[] } | null;
  why: { before: number; after: number; ratio: number; worth: number; causes: Cause[] } | null;
  moves: Move[];
  effects: Effects[];
  profiles: Profile[];
  inputs: { of: string; estimate: number; rows: Swing[] } | null;
  break_even: { built: number; rival: number; volume: number | null }[];
  /** Each example is a design and its reason. */
  infeasible: { cause: string; count: number; examples: string[][] }[];
  /** Tables in plain text: a mix's workloads, and the detailed engine's order. */
  further: string;
}

/** `CostTerms` of `explain/spending.hpp`. */
export type Terms = [
  perf: number,
  millions: number,
  volume: number,
  leastVolume: number,
  fixed: number,
  kwh: number,
  nre: number,
  fixedCapex: number,
  nreCapex: number,
];

/** By TCO, CapEx and system power, from 1; 0 if it has none. */
export type Ranks = [tco: number, capex: number, power: number];

export interface StoredDesign {
  family: string;
  ranks: Ranks;
  front: boolean;
  /** Of things, in its life. */
  millions: number;
  /** In the legend's order: a replica's dollars over its life, and a chip's mm2. */
  lines: number[];
  areas: number[];
  /** For each life; null where it cannot meet the demand. */
  terms: (Terms | null)[];
  /** Its row of the ranking, in the order of `columns`. */
  cells: Cell[];
}

export interface Cause {
  name: string;
  factor: number;
  kind: string;
  before: string;
  after: string;
}

export interface Move {
  key: string;
  from: string;
  to: string;
  ratio: number;
  perf_ratio: number;
  added_area_mm2: number;
  added_tdp_w: number;
  added_tco_usd: number;
  within_uncertainty: boolean;
}

export interface Axis {
  name: string;
  /** `best` and `median` are perf/TCO. */
  levels: { label: string; feasible: number; infeasible: number; best: number; median: number }[];
}

export interface Effects {
  family: string;
  axes: Axis[];
  /** As `Effects::Pair` of `explain/effects.hpp`. */
  pairs: { first: number; second: number; best: (number | null)[] }[];
}

export interface CurvePoint {
  ms: number;
  perf: number;
  batch: number;
}

export interface Profile {
  design: number;
  /** Its workload and pool, if there are several. */
  work: string;
  unit: string;
  operators: { name: string; bound: string; share: number; ops_per_s: number; bytes_per_s: number }[];
  peak_ops_per_s: number;
  peak_bytes_per_s: number;
  /** In the order of the legend's drains. */
  watts: number[];
  curve: { measure: string; target_ms: number; chosen: CurvePoint; points: CurvePoint[] } | null;
}

export interface Swing {
  input: string;
  low: string;
  high: string;
  ratio_at_low: number;
  ratio_at_high: number;
}

/** What a reader has moved; null is as the study has it. */
export interface Moved {
  electricity: number | null;
  years: number | null;
  volume: number | null;
}

declare global {
  /** Missing in a build without npm. */
  var vega: typeof import("vega") | undefined;
  var vegaLite: typeof import("vega-lite") | undefined;
}
