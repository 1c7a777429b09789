#pragma once

#include "tcosim/study/definition/ranking.hpp"

namespace tcosim::study {

/// How a family's varied keys affect perf/TCO, over all of its designs that were evaluated.
struct Effects {
  /// One value of a key, or a bin of adjacent values if the key has many.
  struct Level {
    std::string label;
    std::size_t feasible = 0;
    std::size_t infeasible = 0;
    /// The best and median perf/TCO; zero if no design is feasible.
    double best = 0;
    double median = 0;
    /// The best design's index in `Ranking::feasible`.
    std::size_t place = 0;
  };

  struct Axis {
    std::string name;
    std::vector<Level> levels;
  };

  struct Pair {
    std::size_t first;
    std::size_t second;
    /// The best perf/TCO for each pair of levels, with `second` changing fastest; 0 if all designs there are
    /// infeasible, and none if none was evaluated.
    std::vector<std::optional<double>> best;
  };

  /// Sorted so that the key whose levels differ most in their best perf/TCO comes first.
  std::vector<Axis> axes;
  std::vector<Pair> pairs;
};

/// Pairs are formed among the first `paired` axes.
Effects effects_of(const Study& study, const Ranking& ranking, std::size_t family, std::size_t paired);

}  // namespace tcosim::study
