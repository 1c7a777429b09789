#pragma once

#include "tcosim/study/definition/ranking.hpp"

namespace tcosim::study {

/// Fills in each feasible design's `odds`, and the ranking's `sensitivities`. It reprices the designs for
/// each Monte Carlo sample, and simulates nothing. The result does not depend on the number of threads.
void add_uncertainty(const Study& study, Ranking& ranking, int jobs);

/// The ratio of one design's perf/TCO to another's, over the same Monte Carlo samples.
struct SampledRatio {
  double p10 = 1;
  double p90 = 1;
  /// The fraction of samples in which the first design does its work more cheaply.
  double chance = 0;
  /// Largest effect first.
  std::vector<Sensitivity> sensitivities;
};

/// The designs' studies may differ in anything but `uncertainty`. If that is unset, its defaults apply.
SampledRatio lead_of(const RankedDesign& one, const RankedDesign& other);

}  // namespace tcosim::study
