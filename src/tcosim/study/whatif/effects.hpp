#pragma once

#include "tcosim/study/definition/ranking.hpp"

namespace tcosim::study {

/// What an entry's varied keys do to perf/TCO, over all of its designs that were evaluated.
struct Effects {
  /// One value of a key, or a run of neighbours if it has many.
  struct Level {
    std::string label;
    std::size_t feasible = 0;
    std::size_t infeasible = 0;
    /// Zero if none is feasible.
    double best = 0;
    double median = 0;
    /// The place of the best in the ranking.
    std::size_t place = 0;
  };

  struct Axis {
    std::string name;
    std::vector<Level> levels;
  };

  struct Pair {
    std::size_t first;
    std::size_t second;
    /// For each level of the first, for each of the second: the best; 0 if all are infeasible, and none if
    /// none was evaluated.
    std::vector<std::optional<double>> best;
  };

  /// The key whose best values differ most comes first.
  std::vector<Axis> axes;
  std::vector<Pair> pairs;
};

/// Pairs are formed among the first `paired` axes.
Effects effects_of(const Study& study, const Ranking& ranking, std::size_t family, std::size_t paired);

}  // namespace tcosim::study
