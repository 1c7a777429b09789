#include "tcosim/study/sweep/design_order.hpp"

#include <algorithm>
#include <array>
#include <numeric>

namespace tcosim::study {
namespace {

/// Runs of designs are dealt round-robin, this many to each shard, so that no shard gets only slow ones.
constexpr std::size_t runs_in_shard = 8;

/// Enough for all threads to finish at about the same time.
constexpr std::size_t runs_for_each_thread = 16;
/// Designs that share their kernel times stay in one run, up to this many, even in a small study.
constexpr std::size_t longest_alike = 8;

constexpr int rebuilding = 2;

/// How much cached work a step on this axis discards: lowered kernels (2), kernel times (1) or none (0).
int upheaval_of(const KeyAxis& axis) {
  int most = 0;
  for (const std::string& path : axis.paths) {
    const Affects affects = hardware::affected_by(path);
    most = std::max(most, affects == Affects::Code                 ? rebuilding
                          : hardware::affects_kernel_time(affects) ? 1
                                                                   : 0);
  }
  return most;
}

}  // namespace

std::vector<DesignId> designs_of(const Study& study, Shard shard) {
  const std::size_t run = std::max<std::size_t>(1, study.size() / (shard.count * runs_in_shard));
  std::vector<DesignId> designs;
  std::size_t nth = 0;
  for (std::size_t family = 0; family < study.families.size(); ++family) {
    const KeySpace& space = study.families[family].space;
    std::vector<std::size_t> fastest_first(space.axes.size());
    std::iota(fastest_first.rbegin(), fastest_first.rend(), 0);
    std::ranges::stable_sort(fastest_first, {}, [&](std::size_t axis) {
      // Cores that differ only in their scratchpads' sizes share their programs, so they follow one another.
      return std::pair{upheaval_of(space.axes[axis]),
                       space.axes[axis].paths != std::vector<std::string>{"core.scratchpad.size"}};
    });
    for (std::size_t count = space.size(), place = 0; place < count; ++place) {
      if (nth++ / run % shard.count + 1 != shard.number) continue;
      DesignId& id = designs.emplace_back(DesignId{family});
      for (std::size_t rest = place; const std::size_t axis : fastest_first) {
        id.variation += rest % space.axes[axis].size * space.stride(axis);
        rest /= space.axes[axis].size;
      }
    }
  }
  return designs;
}

std::vector<std::span<const DesignId>> runs_of(const Study& study, std::span<const DesignId> designs,
                                               std::size_t threads) {
  std::vector<std::vector<int>> upheavals;
  for (const DesignFamily& family : study.families)
    std::ranges::transform(family.space.axes, std::back_inserter(upheavals.emplace_back()), upheaval_of);
  const auto upheaval_between = [&](DesignId one, DesignId other) {
    if (one.family != other.family) return rebuilding;
    const KeySpace& space = study.families[one.family].space;
    int most = 0;
    for (std::size_t axis = 0; axis < space.axes.size(); ++axis)
      if (space.position(one.variation, axis) != space.position(other.variation, axis))
        most = std::max(most, upheavals[one.family][axis]);
    return most;
  };
  // Two threads that start on designs with the same kernel times would both tune them.
  const std::size_t usual = designs.size() / (threads * runs_for_each_thread);
  const std::array<std::size_t, rebuilding + 1> longest{
      std::max(usual, std::min(longest_alike, designs.size() / (2 * threads))), usual, 0};
  std::vector<std::span<const DesignId>> runs;
  for (std::size_t start = 0, end = 1; start < designs.size(); ++end) {
    if (end < designs.size() && end - start < longest.at(upheaval_between(designs[end - 1], designs[end])))
      continue;
    runs.push_back(designs.subspan(start, end - start));
    start = end;
  }
  return runs;
}

}  // namespace tcosim::study
