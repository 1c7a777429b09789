#pragma once

#include <functional>

#include "tcosim/study/definition/ranking.hpp"
#include "tcosim/study/definition/study_set.hpp"
#include "tcosim/study/sweep/design_order.hpp"

namespace tcosim::study {

class ResultStore;

/// Called with the designs done and their total, from one thread at a time.
using Progress = std::function<void(std::size_t done, std::size_t total)>;

struct SweepOptions {
  /// Threads, or 0 for all. No result depends on their number.
  int jobs = 0;
  Progress progress;
  /// Where results go and timings come from; null for nowhere. The caller has begun the study in it.
  ResultStore* store = nullptr;
};

/// Designs that it took, and those of them that it had to simulate.
struct SweepEffort {
  std::size_t designs = 0;
  std::size_t simulated = 0;
};

struct SweepResult {
  /// One for each variant. They point into the survey.
  std::vector<Ranking> rankings;
  SweepEffort effort;
};

SweepResult sweep(const StudySet& studies, const SweepOptions& options = {});

/// Only fills the store. A search is one piece, so shards take whole variants of it.
SweepEffort sweep_shard(const StudySet& studies, Shard shard, const SweepOptions& options);

}  // namespace tcosim::study
