#pragma once

#include "tcosim/study/definition/ranking.hpp"
#include "tcosim/study/store/result_store.hpp"
#include "tcosim/study/sweep/design_simulator.hpp"

namespace tcosim::study {

/// Screens, times and prices a study's designs, one after another. Each thread needs its own.
class DesignEvaluator {
 public:
  /// The first three must outlive it. It carries up to `kept_bytes` from one design to the next.
  DesignEvaluator(const Study& study, const engine::KernelLibrary& library, ResultStore& store,
                  std::size_t kept_bytes)
      : study_(study), library_(library), store_(store), kept_bytes_(kept_bytes) {}

  /// The result does not depend on what it assessed before, or on what is stored.
  DesignResult evaluate(DesignId id);
  /// The timings that it has added to the store.
  std::size_t simulated() const { return simulated_; }

 private:
  SimulationResult measure(const hardware::ChipDescription& design, const hardware::Silicon& silicon,
                           const ChipCost& chip_cost);

  const Study& study_;
  const engine::KernelLibrary& library_;
  ResultStore& store_;
  std::size_t kept_bytes_;
  std::optional<DesignSimulator> trial_;
  std::size_t simulated_ = 0;
};

}  // namespace tcosim::study
