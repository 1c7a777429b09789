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
};

PageBudget allowance_of(const study::StudySet& studies, std::size_t variant);

/// The data that every variant has: its workload, and empty values for the rest.
Json variant_data(const study::Study& study);
Json ranking_data(const RankingView& view, const PageBudget& allowance, int jobs);

/// `before` and `after` are the compared designs' indices on the page.
Json comparison_data(const study::Comparison& comparison, std::size_t before, std::size_t after);
Json inputs_data(const std::string& ratio, double estimate,
                 std::span<const study::Sensitivity> sensitivities);
Json assumptions_data(const study::Datacenter& site);

}  // namespace tcosim::app
