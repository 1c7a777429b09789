#pragma once

#include "tcosim/app/html/parts.hpp"

namespace tcosim::app {

/// Limits on how much of the page one ranking may take.
struct PageBudget {
  std::size_t designs;
  /// How many designs are simulated again, to profile their operators.
  std::size_t featured;
  /// How many families show their keys' effects, and how many keys of each get heat maps.
  std::size_t families;
  std::size_t paired_keys;
  /// How many example designs are shown for each cause of infeasibility.
  std::size_t examples;
  /// How many designs are searched again at other speeds for each user.
  std::size_t curves = 0;
};

/// `opening` is the variant that the page opens on.
PageBudget allowance_of(const study::StudySet& studies, std::size_t variant, std::size_t opening);

/// The data that every variant has: its workload, and empty values for the rest.
Json variant_data(const study::Study& study);
Json ranking_data(const RankingView& view, const PageBudget& allowance, int jobs, study::ResultStore* store);

/// `before` and `after` are the compared designs' indices on the page.
Json comparison_data(const study::Comparison& comparison, std::size_t before, std::size_t after);
/// The odds that the second design of a comparison is cheaper than the first.
Json odds_data(const study::RankedDesign& before, const study::RankedDesign& after,
               const study::Comparison& comparison, const study::SampledRatio& lead);
/// How each input moves the ratio of perf/TCO of the design `of` to that of the design `against`.
Json inputs_data(std::size_t of, std::size_t against, double estimate,
                 std::span<const study::Sensitivity> sensitivities);
Json assumptions_data(const study::Datacenter& site);

}  // namespace tcosim::app
