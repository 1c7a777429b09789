#pragma once

#include <array>

#include "tcosim/sim/bound_launch.hpp"

namespace tcosim {

/// A grid's axes and the loops that are open inside it. It keeps each index's range set in the evaluator.
class LoopNest {
 public:
  LoopNest(const Grid& grid, Evaluator& values);

  void enter(Grid::Axis counter, std::int64_t most_trips);
  void leave() { --depth_; }

  /// The trips of a loop that starts here. If they depend on indices, those are sampled evenly, with both
  /// ends.
  Trips trips(Grid::Axis counter);

  template <class Visit>
  void for_each_loop(Visit visit) const {
    for (int level = grid_rank_; level < depth_; ++level)
      if (levels_[level].counter.index != no_symbol)
        visit(levels_[level].counter.index, levels_[level].most_trips);
  }

 private:
  struct Level {
    Grid::Axis counter;
    std::int64_t most_trips;
    bool is_sampled;
  };
  struct Tally {
    Grid::Axis counter;
    std::int64_t samples_per_index;
    double weight = 0;
    double sum = 0;
    std::int64_t least = INT64_MAX;
    std::int64_t most = 0;
  };

  void sample(int level, double weight, Tally& tally);

  Evaluator& values_;
  std::array<Level, rank_limit + loop_depth_limit> levels_{};
  int grid_rank_;
  int depth_ = 0;
};

}  // namespace tcosim
