#pragma once

#include "tcosim/study/definition/ranking.hpp"

namespace tcosim::app {

/// The designs that a page shows. Numbers are places in a ranking.
struct Selection {
  struct Design {
    std::size_t place;
    /// Among all designs, from 1; 0 if it has no CapEx.
    std::size_t rank_by_capex;
    std::size_t rank_by_power;
    /// Whether no other replica delivers as much for less.
    bool is_on_front;
  };

  /// Best first.
  std::vector<Design> designs;
  /// How they were chosen; empty if these are all.
  std::string thinning;

  /// Where a design that it has stands in it.
  std::size_t index_of(std::size_t place) const;
};

/// At most `most` designs, and those of `wanted`.
Selection select_designs(std::span<const study::DesignResult> ranked, std::size_t most,
                         std::span<const std::size_t> wanted);

/// The winner, what it is held against, the best of each other entry, and then the next best.
std::vector<std::size_t> featured_designs(const study::Ranking& ranking, std::size_t most);

}  // namespace tcosim::app
