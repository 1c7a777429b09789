#include "tcosim/sim/loop_nest.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace tcosim {

LoopNest::LoopNest(const Grid& grid, Evaluator& values)
    : values_(values), grid_rank_(static_cast<int>(grid.axes.size())) {
  for (const Grid::Axis& axis : grid.axes) enter(axis, values[axis.count]);
}

void LoopNest::enter(Grid::Axis counter, std::int64_t most_trips) {
  levels_[depth_++] = {counter, most_trips};
  if (counter.index != no_symbol) values_.set_index(counter.index, {0, most_trips - 1});
}

Trips LoopNest::trips(Grid::Axis counter) {
  SymbolSet needed = values_.indices_in(counter.count);
  if (needed == 0) {
    const std::int64_t trips = trips_of(counter, values_[counter.count]);
    return {static_cast<double>(trips), trips, trips};
  }
  bool varies_inside_block = false;
  for (int level = depth_; level-- > 0;) {
    const auto [index, count] = levels_[level].counter;
    levels_[level].is_sampled =
        (needed & (index == no_symbol ? values_.indices_in(count) : set_of(index))) != 0;
    if (!levels_[level].is_sampled) continue;
    needed |= values_.indices_in(count);
    varies_inside_block |= level >= grid_rank_ && index != no_symbol;
  }
  const int indices = std::popcount(needed);
  Tally tally{counter, indices == 1 ? 32 : indices == 2 ? 8 : indices <= 5 ? 2 : 1};
  sample(0, 1, tally);
  for (int level = 0; level < depth_; ++level)
    if (const SymbolId index = levels_[level].counter.index; index != no_symbol)
      values_.set_index(index, {0, levels_[level].most_trips - 1});
  if (tally.weight == 0) return {};
  const double mean = tally.least == tally.most ? static_cast<double>(tally.most) : tally.sum / tally.weight;
  return {mean, tally.most, varies_inside_block ? std::llround(mean) : tally.most};
}

void LoopNest::sample(int level, double weight, Tally& tally) {
  while (level < depth_ && !levels_[level].is_sampled) ++level;
  const Grid::Axis counter = level < depth_ ? levels_[level].counter : tally.counter;
  const std::int64_t trips = trips_of(counter, values_.range(counter.count).low);
  if (level == depth_) {
    tally.weight += weight;
    tally.sum += weight * static_cast<double>(trips);
    tally.least = std::min(tally.least, trips);
    tally.most = std::max(tally.most, trips);
    return;
  }
  const auto visit = [&](std::int64_t position, double share) {
    if (counter.index != no_symbol) values_.set_index(counter.index, {position, position});
    sample(level + 1, weight * share, tally);
  };
  if (trips > 0) visit(0, 1);
  if (trips > 1) visit(trips - 1, 1);
  const std::int64_t samples = std::min(trips - 2, tally.samples_per_index);
  for (std::int64_t i = 0; i < samples; ++i) {
    const double stride = static_cast<double>(trips - 2) / static_cast<double>(samples);
    visit(1 + static_cast<std::int64_t>((static_cast<double>(i) + 0.5) * stride), stride);
  }
}

}  // namespace tcosim
