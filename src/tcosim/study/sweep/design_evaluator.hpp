#pragma once

#include "tcosim/study/definition/ranking.hpp"
#include "tcosim/study/store/result_store.hpp"
#include "tcosim/study/sweep/design_simulator.hpp"

namespace tcosim::study {

/// Checks, simulates and prices a study's designs, one at a time. Each thread needs its own evaluator.
class DesignEvaluator {
 public:
  /// `study` and `store` must outlive the evaluator.
  DesignEvaluator(const Study& study, ResultStore& store, std::shared_ptr<system::KernelCache> cache);

  /// The result does not depend on earlier calls, or on what the store holds.
  DesignResult evaluate(DesignId id);
  /// How many new simulation results this evaluator has added to the store.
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
