#pragma once

#include <functional>

#include "tcosim/study/definition/ranking.hpp"
#include "tcosim/study/definition/study_set.hpp"
#include "tcosim/study/sweep/design_order.hpp"

// The `study` group simulates each design of a study, prices it, and ranks the designs by perf/TCO.
//
//   StudySet studies = parse_study_set(read_file("study.yaml"));  // One `Study` for each variant.
//   SweepResult result = sweep(studies);
//   const Ranking& ranking = result.rankings[0];                  // `feasible` is sorted best first.
//
// Simulation results hold no prices, so they are cached, and can be repriced without simulating again.
//
//   definition/   Parses a study's file: workloads, families of designs, constraints. Also `Ranking`.
//   sweep/        Evaluates designs or searches among them, replays the leaders, and traces curves.
//   tco/          Build cost, CapEx, OpEx, NRE and fleet sizing. `TcoModel` is the entry point.
//   store/        The SQLite store of results and cached simulations.
//   uncertainty/  Monte Carlo over the uncertain inputs, and one-at-a-time sensitivities.
//   whatif/       Explains why two designs differ, and which resource is worth adding.
//   single/       Runs or prices one chip, outside any ranking.
//   calibration/  Scores predictions against measurements, and fits constants to them.

namespace tcosim::study {

class ResultStore;

/// Reports how many designs are done, out of the total. Called from one thread at a time.
using Progress = std::function<void(std::size_t done, std::size_t total)>;

struct SweepOptions {
  /// The number of threads, or 0 for all cores. No result depends on it.
  int jobs = 0;
  Progress progress;
  /// Receives results and caches simulations; may be null. The caller must have called `begin` on it.
  ResultStore* store = nullptr;
  /// Whether the scheduler bears out the loads of the leaders and the baseline.
  bool replays_leaders = true;
};

/// How many designs a sweep evaluated, and how many of them it had to simulate.
struct SweepEffort {
  std::size_t designs = 0;
  std::size_t simulated = 0;
};

struct SweepResult {
  /// One for each variant. They point into the `StudySet`, which must outlive them.
  std::vector<Ranking> rankings;
  SweepEffort effort;
};

SweepResult sweep(const StudySet& studies, const SweepOptions& options = {});

/// Evaluates one shard into the store, without ranking. A search cannot be split, so its shards take whole
/// variants.
SweepEffort sweep_shard(const StudySet& studies, Shard shard, const SweepOptions& options);

}  // namespace tcosim::study
