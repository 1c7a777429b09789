#pragma once

#include "tcosim/study/definition/ranking.hpp"
#include "tcosim/study/store/result_store.hpp"
#include "tcosim/study/sweep/design_simulator.hpp"

namespace tcosim::study {

/// Screens, times and prices a study's designs, one after another. Each thread needs its own.
class DesignEvaluator {
 public:
  /// The study and the store must outlive it.
  DesignEvaluator(const Study& study, ResultStore& store, std::shared_ptr<system::KernelCache> cache);

  /// The result does not depend on what it evaluated before, or on what is stored.
  DesignResult evaluate(DesignId id);
  /// The timings that it has added to the store.
  std::size_t simulated() const { return simulated_; }

 private:
  SimulationResult simulate(const hardware::ChipDescription& design, const hardware::Silicon& silicon,
                            const ChipCost& chip_cost);

  const Study& study_;

  ResultStore& store_;
  system::Workspace workspace_;
  std::size_t simulated_ = 0;
};

}  // namespace tcosim::study
