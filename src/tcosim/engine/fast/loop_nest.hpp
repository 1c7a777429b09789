#pragma once

#include <algorithm>
#include <array>
#include <limits>
#include <vector>

#include "tcosim/engine/fast/concrete_launch.hpp"

namespace tcosim::engine {

/// The mean and extremes of a quantity over a space of indices.
struct Tally {
  double weight = 0;
  double sum = 0;
  double least = std::numeric_limits<double>::infinity();
  double most = 0;
  bool is_sampled = false;

  double mean() const { return weight == 0 ? 0 : least == most ? most : sum / weight; }
};

/// A cache of tallies, keyed by a hash of their inputs. Streams, schedules and clocks ask for the same ones.
struct TallyMemo {
  struct Entry {
    std::uint64_t hash = 0;
    Tally tally;
  };
  /// Powers of two.
  static constexpr std::size_t few = 1 << 10;
  static constexpr std::size_t many = 1 << 16;
  std::vector<Entry> entries{few};
};

/// The share of the range from the first of `starts` to `extent` past the last that lies in 0 to `limit`.
inline double share_of_hull(kernel::Interval starts, std::int64_t extent, std::int64_t limit) {
  if (starts.low >= 0 && starts.high + extent <= limit) return 1;
  const std::int64_t inside = std::min(starts.high + extent, limit) - std::max<std::int64_t>(starts.low, 0);
  return static_cast<double>(std::max<std::int64_t>(inside, 0)) /
         static_cast<double>(starts.high + extent - starts.low);
}

/// A grid's axes and the loops that are open inside it. It keeps each index's range set in the evaluator.
///
/// A quantity that depends on indices is averaged over all their values. Their space is bisected until the
/// quantity is constant on each part, which is exact. If that takes too many parts, each is sampled.
class LoopNest {
 public:
  LoopNest(const kernel::Grid& grid, kernel::Evaluator& values, TallyMemo& memo);

  void enter(kernel::Grid::Axis counter, const Trips& trips) {
    levels_[depth_++] = {counter, trips.most, trips.is_regular()};
    if (counter.index != kernel::no_symbol) values_.set_index(counter.index, {0, trips.most - 1});
  }
  void leave() { --depth_; }

  /// The trips of a loop that starts here.
  Trips trips(kernel::Grid::Axis counter) {
    if (values_.indices_in(counter.count) != 0) return uneven_trips(counter);
    const std::int64_t all = kernel::trips_of(counter, values_[counter.count]);
    return {static_cast<double>(all), all, all};
  }
  /// The mean share of the range `offset +: extent` that lies in 0 to `limit`, over all values of `offset`.
  double share_inside(kernel::ExprId offset, std::int64_t extent, std::int64_t limit);
  /// Whether any average so far was sampled.
  bool has_sampled() const { return has_sampled_; }

  template <class Visit>
  void for_each_loop(Visit visit) const {
    for (int level = grid_rank_; level < depth_; ++level)
      if (levels_[level].counter.index != kernel::no_symbol)
        visit(levels_[level].counter.index, levels_[level].most_trips);
  }

 private:
  struct Level {
    kernel::Grid::Axis counter;
    std::int64_t most_trips;
    bool is_regular;
    /// Whether the quantity being averaged depends on this level.
    bool matters;
  };
  Trips uneven_trips(kernel::Grid::Axis counter);
  /// Marks the levels on which an expression depends, and those that set their trip counts. Returns whether
  /// all of them are regular.
  bool mark_levels(kernel::ExprId id);
  /// Averages a `Figure`: a function that gives its value if that is constant over the present ranges.
  template <class Figure>
  class Averager;

  /// Tallies `figure` over the marked levels. `hash` is its key in the memo.
  template <class Figure>
  Tally tally_of(std::uint64_t hash, Figure figure);

  kernel::Evaluator& values_;
  TallyMemo& memo_;
  std::array<Level, kernel::rank_limit + kernel::loop_depth_limit> levels_;
  int grid_rank_;
  int depth_ = 0;
  bool has_sampled_ = false;
};

}  // namespace tcosim::engine
