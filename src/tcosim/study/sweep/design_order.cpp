#include "tcosim/study/sweep/design_order.hpp"

#include <algorithm>
#include <numeric>

namespace tcosim::study {
namespace {

/// Runs of designs are dealt round-robin, this many to each shard, so that no shard gets only slow ones.
constexpr std::size_t runs_in_shard = 8;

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
    std::ranges::stable_sort(fastest_first, {},
                             [&](std::size_t axis) { return upheaval_of(space.axes[axis]); });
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
                                               std::size_t longest) {
  // For each family, the axes whose keys change how kernels are lowered.
  std::vector<std::vector<std::size_t>> code_axes;
  for (const DesignFamily& family : study.families) {
    std::vector<std::size_t>& axes = code_axes.emplace_back();
    for (std::size_t axis = 0; axis < family.space.axes.size(); ++axis)
      if (upheaval_of(family.space.axes[axis]) == rebuilding) axes.push_back(axis);
  }
  const auto differ_in_build = [&](DesignId one, DesignId other) {
    if (one.family != other.family) return true;
    const KeySpace& space = study.families[one.family].space;
    return std::ranges::any_of(code_axes[one.family], [&](std::size_t axis) {
      return space.position(one.variation, axis) != space.position(other.variation, axis);
    });
  };
  std::vector<std::span<const DesignId>> runs;
  for (std::size_t start = 0, end = 1; start < designs.size(); ++end) {
    if (end < designs.size() && end - start < longest && !differ_in_build(designs[end - 1], designs[end]))
      continue;
    runs.push_back(designs.subspan(start, end - start));
    start = end;
  }
  return runs;
}

}  // namespace tcosim::study
