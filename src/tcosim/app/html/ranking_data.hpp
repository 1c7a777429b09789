#pragma once

#include "tcosim/app/html/parts.hpp"

namespace tcosim::app {

/// How much of the page one ranking may take.
struct Allowance {
  std::size_t designs;
  /// Designs that run again, for their operators.
  std::size_t featured;
  /// Entries whose keys' effects are shown, and the keys of each that have heat maps.
  std::size_t families;
  std::size_t paired_keys;
  /// For each cause of being infeasible.
  std::size_t examples;
};

Allowance allowance_of(const study::StudySet& studies, std::size_t variant);

/// What any variant has: its work, and empty lists for the rest.
Json variant_data(const study::Study& study);
Json ranking_data(const RankingView& view, const Allowance& allowance, int jobs);

/// The second design against the first, by their indices on the page.
Json comparison_data(const study::Comparison& comparison, std::size_t before, std::size_t after);
Json inputs_data(const std::string& ratio, double estimate,
                 std::span<const study::Sensitivity> sensitivities);
Json assumptions_data(const study::Datacenter& site);

}  // namespace tcosim::app
