#pragma once

#include "tcosim/study/definition/ranking.hpp"

namespace tcosim::app {

/// The designs that a page shows. A `place` is an index in `Ranking::feasible`.
struct Selection {
  struct Design {
    std::size_t place;
    /// Ranks among all designs, from 1. `rank_by_capex` is 0 for a design with no CapEx.
    std::size_t rank_by_capex;
    std::size_t rank_by_power;
    /// Whether the design is on the Pareto front of a replica's throughput and TCO.
    bool is_on_front;
  };

  /// Best first.
  std::vector<Design> designs;
  /// Tells the reader how the designs were chosen; empty if all are shown.
  std::string thinning;

  /// The index in `designs` of a design that was selected.
  std::size_t index_of(std::size_t place) const;
};

/// Selects up to `most` designs, and always those in `wanted`.
Selection select_designs(std::span<const study::DesignResult> ranked, std::size_t most,
                         std::span<const std::size_t> wanted);

/// The designs to profile: the winner, its `runner_up()`, each other family's best, and then the next best.
std::vector<std::size_t> featured_designs(const study::Ranking& ranking, std::size_t most);

}  // namespace tcosim::app
