#pragma once

#include "tcosim/study/whatif/what_if.hpp"

namespace tcosim::study {

/// What a step of one resource does to one chip.
struct Move {
  std::string key;
  std::string from;
  std::string to;
  const DesignResult* result = nullptr;
  /// Ratios to the baseline's.
  double perf = 1;
  double worth = 1;
  Area area;
  Watts tdp;
  Dollars tco;
  bool is_uncertain = true;
};

/// Each resource of a chip, one step up and one step down.
class Moves {
 public:
  Moves(const Scenario& scenario, int jobs);

  /// The best first, and the infeasible last.
  const std::vector<Move>& all() const { return moves_; }
  /// Of the chip as it is.
  const Binding& binding() const { return binding_; }
  const RankedStudy& ranked() const { return ranked_; }

  /// Of those that gain speed and cost more of something, the one that gains most for it; null if none does.
  const Move* best_for(const std::function<double(const Move&)>& spent) const;

 private:
  std::vector<Move> moves_;
  RankedStudy ranked_;
  Binding binding_;
};

}  // namespace tcosim::study
