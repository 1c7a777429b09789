#include "tcosim/engine/fast/loop_nest.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <random>
#include <span>

#include "tcosim/support/base/hash.hpp"

namespace tcosim::engine {
namespace {

/// For one average: the splits that exact counting may take, and failing that, the bisections before each
/// part is sampled. They keep a bind within about a millisecond.
constexpr int exact_splits = 2048;
constexpr int sampled_depth = 10;

/// The fewest and the most trips of a loop, over the indices' present ranges.
kernel::Interval trip_range(kernel::Evaluator& values, kernel::Grid::Axis counter) {
  const auto [low, high] = values.range(counter.count);
  if (counter.index != kernel::no_symbol)
    return {kernel::trips_of(counter, low), kernel::trips_of(counter, high)};
  return {low > 0 || high < 0 ? 1 : 0, low != 0 || high != 0 ? 1 : 0};
}

}  // namespace

template <class Figure>
class LoopNest::Averager {
 public:
  Averager(LoopNest& nest, Figure figure)
      : values_(nest.values_), levels_(nest.levels_.data(), nest.depth_), figure_(figure) {}

  Tally run() {
    count(exact_splits, 1);
    if (splits_left_ < 0) {
      tally_ = {};
      splits_left_ = 1 << sampled_depth;
      count(sampled_depth, 1);
    }
    return tally_;
  }

 private:
  bool has_index(const Level& level) const {
    return level.matters && level.counter.index != kernel::no_symbol;
  }

  /// Tallies the current part, which is `share` of the space. False if it needs more splitting.
  bool settle(double share) {
    bool all_run = true;
    for (const Level& level : levels_) {
      if (!level.matters || level.is_regular) continue;
      const kernel::Interval trips = trip_range(values_, level.counter);
      const kernel::Interval position =
          has_index(level) ? values_.index(level.counter.index) : kernel::Interval{};
      if (position.low >= trips.high) return true;
      all_run &= position.high < trips.low;
    }
    const std::optional<double> value = all_run ? figure_() : std::nullopt;
    if (!value) return false;
    tally_ = {tally_.weight + share, tally_.sum + share * *value, std::min(tally_.least, *value),
              std::max(tally_.most, *value), tally_.is_sampled};
    return true;
  }

  /// Tallies a random point of the current part, choosing the indices from `level` on.
  void sample(std::size_t level, double share) {
    tally_.is_sampled = true;
    while (level < levels_.size() && !has_index(levels_[level])) ++level;
    if (level == levels_.size()) return static_cast<void>(settle(share));
    const kernel::SymbolId index = levels_[level].counter.index;
    const kernel::Interval whole = values_.index(index);
    const std::int64_t point =
        whole.low +
        static_cast<std::int64_t>(random_() % static_cast<std::uint64_t>(whole.high - whole.low + 1));
    values_.set_index(index, {point, point});
    sample(level + 1, share);
    values_.set_index(index, whole);
  }

  /// Counts the present part, halving its widest index at most `depth` times over.
  void count(int depth, double share) {
    if (splits_left_ < 0 || settle(share)) return;
    if (depth == 0) return sample(0, share);
    --splits_left_;
    const auto width = [&](const Level& level) {
      return has_index(level)
                 ? values_.index(level.counter.index).high - values_.index(level.counter.index).low + 1
                 : 0;
    };
    const Level& widest = *std::ranges::max_element(levels_, {}, width);
    const kernel::SymbolId index = widest.counter.index;
    const kernel::Interval whole = values_.index(index);
    const std::int64_t both = width(widest);
    for (const kernel::Interval half : {kernel::Interval{whole.low, whole.low + both / 2 - 1},
                                        kernel::Interval{whole.low + both / 2, whole.high}}) {
      values_.set_index(index, half);
      count(depth - 1, share * static_cast<double>(width(widest)) / static_cast<double>(both));
    }
    values_.set_index(index, whole);
  }

  kernel::Evaluator& values_;
  std::span<const Level> levels_;
  Figure figure_;
  Tally tally_;
  int splits_left_ = exact_splits;
  /// Seeded alike every time, so that a loop gets the same trips in each of its streams.
  std::linear_congruential_engine<std::uint64_t, 437'799'614'237'992'725, 0, (std::uint64_t{1} << 61) - 1>
      random_;
};

template <class Figure>
Tally LoopNest::tally_of(std::uint64_t hash, Figure figure) {
  for (const Level& level : std::span(levels_.data(), depth_)) {
    if (!level.matters) continue;
    mix(hash, level.counter.index);
    mix(hash, level.most_trips * 2 + (level.is_regular ? 1 : 0));
    values_.mix_into(hash, level.counter.count);
  }
  TallyMemo::Entry& entry = memo_.entries[hash & (memo_.entries.size() - 1)];
  if (entry.hash != hash) {
    entry.tally = Averager(*this, figure).run();
    // A failed evaluation is not cached, so that it is reported next time too.
    entry.hash = values_.failed() ? 0 : hash;
  }
  has_sampled_ |= entry.tally.is_sampled;
  return entry.tally;
}

LoopNest::LoopNest(const kernel::Grid& grid, kernel::Evaluator& values, TallyMemo& memo)
    : values_(values), memo_(memo), grid_rank_(static_cast<int>(grid.axes.size())) {
  for (const kernel::Grid::Axis& axis : grid.axes) enter(axis, trips(axis));
}

bool LoopNest::mark_levels(kernel::ExprId id) {
  const std::span open(levels_.data(), depth_);
  kernel::SymbolSet needed = values_.indices_in(id);
  // An irregular loop weights the indices that decide its trips, and ties its own index to them.
  for (kernel::SymbolSet before = 0; before != needed;) {
    before = needed;
    for (Level& level : open) {
      const kernel::SymbolSet own = kernel::set_of(level.counter.index) |
                                    (level.is_regular ? 0 : values_.indices_in(level.counter.count));
      level.matters = (own & needed) != 0;
      if (level.matters) needed |= own;
    }
  }
  return std::ranges::none_of(open, [](const Level& level) { return level.matters && !level.is_regular; });
}

Trips LoopNest::uneven_trips(kernel::Grid::Axis counter) {
  mark_levels(counter.count);
  std::uint64_t hash = counter.index == kernel::no_symbol ? 1 : 2;
  values_.mix_into(hash, counter.count);
  const Tally tally = tally_of(hash, [&] {
    const auto [least, most] = trip_range(values_, counter);
    return least == most ? std::optional(static_cast<double>(most)) : std::nullopt;
  });
  bool varies_inside_block = false;
  for_each_loop([&](kernel::SymbolId index, std::int64_t /*trips*/) {
    varies_inside_block |= (values_.indices_in(counter.count) & kernel::set_of(index)) != 0;
  });
  const auto most = static_cast<std::int64_t>(tally.most);
  return {tally.mean(), most, varies_inside_block ? std::llround(tally.mean()) : most};
}

double LoopNest::share_inside(kernel::ExprId offset, std::int64_t extent, std::int64_t limit) {
  // Evenly spaced tiles fill their bounding range, so its share is also theirs.
  const double of_hull = share_of_hull(values_.range(offset), extent, limit);
  if (of_hull == 1 || (mark_levels(offset) && values_.is_affine(offset))) return of_hull;
  std::uint64_t hash = 3;
  values_.mix_into(hash, offset);
  mix(hash, extent);
  mix(hash, limit);
  return tally_of(hash,
                  [&] {
                    const kernel::Interval starts = values_.range(offset);
                    const double share = share_of_hull(starts, extent, limit);
                    return share == 0 || share == 1 || starts.low == starts.high ? std::optional(share)
                                                                                 : std::nullopt;
                  })
      .mean();
}

}  // namespace tcosim::engine
