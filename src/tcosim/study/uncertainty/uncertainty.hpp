#pragma once

#include "tcosim/study/definition/ranking.hpp"

namespace tcosim::study {

/// Fills in each feasible design's odds, and the swings. It prices the designs again for each draw of the
/// inputs, and simulates nothing. The result does not depend on the number of threads.
void add_uncertainty(const Study& study, Ranking& ranking, int jobs);

/// One design's perf/TCO over another's, in the same draws.
struct Lead {
  double p10 = 1;
  double p90 = 1;
  /// The share of the draws in which its work costs less.
  double chance = 0;
  /// The largest first.
  std::vector<Sensitivity> sensitivities;
};

/// Their studies may differ in all but `uncertainty`. With none, it takes the usual draws.
Lead lead_of(const RankedDesign& one, const RankedDesign& other);

}  // namespace tcosim::study
