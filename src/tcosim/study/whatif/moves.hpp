#pragma once

#include "tcosim/study/whatif/what_if.hpp"

namespace tcosim::study {

/// The effect on a chip of changing one resource by one step.
struct Move {
  std::string key;
  std::string from;
  std::string to;
  const DesignResult* result = nullptr;
  /// Throughput per chip and perf/TCO, as ratios to the unchanged chip's.
  double perf = 1;
  double worth = 1;
  Area area;
  Watts tdp;
  Dollars tco;
  bool is_uncertain = true;
};

/// Evaluates each resource of a chip one step up and one step down.
class Moves {
 public:
  Moves(const Scenario& scenario, int jobs);

  /// Best perf/TCO first, and infeasible moves last.
  const std::vector<Move>& all() const { return moves_; }
  /// What limits the unchanged chip.
  const PerformanceLimits& binding() const { return binding_; }
  /// Whether the chip can only be rented, and is priced as built so that it can be changed.
  bool is_built_for_change() const { return is_built_for_change_; }
  const RankedStudy& ranked() const { return ranked_; }

  /// Among moves that gain speed and have a positive `spent`, the one with most gain per unit spent; or null.
  const Move* best_for(const std::function<double(const Move&)>& spent) const;

 private:
  std::vector<Move> moves_;
  RankedStudy ranked_;
  PerformanceLimits binding_;
  bool is_built_for_change_;
};

}  // namespace tcosim::study
