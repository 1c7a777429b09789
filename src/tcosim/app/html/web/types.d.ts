// The data that `pages.cpp` writes, in its version 2. A number that stands for a design is its index in `designs`.

export type Cell = string | number | boolean | null;

export interface Page {
  version: number;
  /** A sweep, a what-if about one change, or a what-if that tries each resource. */
  kind: "sweep" | "change" | "moves";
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
  /** The program's own sentences about `moves`. The page words all other answers, so that they follow the sliders. */
  answer: string[];
  notes: string[];
  columns: string[];
  /** Best first. */
  designs: StoredDesign[];
  /** How many designs the study has, and how many were found feasible. `designs` may list fewer. */
  size: number;
  feasible: number;
  is_searched: boolean;
  thinning: string;
  baseline: number | null;
  baseline_label: string;
  /** The two to compare at first. */
  pair: number[];
  /** In dollars for a kWh, and years. Null if they cannot be moved. */
  assumptions: { electricity: number; lives: number[] } | null;
  timeline: { months: number; speedup: number; growth: number };
  why: Why | null;
  /** The number of Monte Carlo samples; 0 if it is not known. */
  samples: number;
  /** The chance that `why.after` is cheaper than `why.before`. Only a what-if has it. */
  odds: { chance: number; is_uncertain: boolean } | null;
  curves: SpeedCurve[];
  /** In a ranking: how clear the win is, and the chance that the winner is cheaper than each of its main rivals. */
  confidence: string;
  contests: { rival: number; chance: number }[];
  /** Sentences on what a lead rests on, other than the chip. */
  grounds: string[];
  /** The software share at which the first design would only break even with a rival. */
  losing_shares: { rival: number; share: number }[];
  range_ends: { key: string; value: string; is_top: boolean }[];
  moves: Move[];
  effects: Effects[];
  profiles: Profile[];
  inputs: { design: number; against: number; estimate: number; rows: Sensitivity[] } | null;
  /** A bought or rented chip's price, and the price below which it beats a built design. */
  prices: { built: number; rival: number; price: number; winning_price: number | null }[];
  /** Each example is a design and its reason. */
  infeasible: { cause: string; count: number; examples: string[][] }[];
  /** Tables in plain text: a mix's workloads, and the detailed engine's order. */
  further: string;
}

/** `CostTerms` of `study/whatif/spending.hpp`. */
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
  /** Whether it has yet to be designed, so that its volume is a choice. */
  is_new: boolean;
  /** Of things, in its life. */
  millions: number;
  /** In the legend's order: a replica's dollars over its life, and a chip's mm2. */
  lines: number[];
  areas: number[];
  /** For each life; null where it cannot meet the demand. */
  terms: (Terms | null)[];
  /** For each life; empty if no fleet is sized. The last two are a replica's. */
  fleets: [replicas: number, chips: number, megawatts: number, replicaChips: number, systemWatts: number][];
  /** Its row of the ranking, in the order of `columns`. */
  cells: Cell[];
}

export interface Why {
  before: number;
  after: number;
  /** After over before: perf/TCO, and work for each dollar. They differ only if the lives do. */
  ratio: number;
  worth: number;
  sentence: string;
  /** What limits each of the two. */
  limits: string[];
  causes: Cause[];
}

/** A design's cost under one target, from a search without replays. */
export interface SpeedPoint {
  speed: number;
  cost: number;
  plan: string;
  terms: (Terms | null)[];
}

/** Speeds are tokens/s for each user. */
export interface SpeedCurve {
  design: number;
  /** The speed at which the design is ranked, and whether the study asks for it. */
  speed: number;
  is_target: boolean;
  /** The cost at that speed, by the method of `points`. */
  unreplayed: Omit<SpeedPoint, "speed"> | null;
  points: SpeedPoint[];
  out_of_reach: number | null;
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
  /** As `Effects::Pair` of `study/whatif/effects.hpp`. */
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

export interface Sensitivity {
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
