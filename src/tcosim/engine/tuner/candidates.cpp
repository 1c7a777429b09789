#include "tcosim/engine/tuner/candidates.hpp"

#include <algorithm>

#include "tcosim/kernel/passes/lower.hpp"

namespace tcosim::engine {
namespace {

/// The extent in one part, then in more and more equal ones.
std::vector<std::int64_t> even_parts(std::int64_t extent) {
  std::vector<std::int64_t> sides;
  for (std::int64_t parts = 1; parts != 0; parts = next_split(parts, extent))
    sides.push_back(ceil_div(extent, parts));
  return sides;
}

/// The listed sides from one step up, as far as the first that covers the extent.
std::vector<std::int64_t> listed_sides(const kernel::Symbol& knob, std::int64_t extent, bool below_step) {
  std::vector<std::int64_t> sides;
  for (const std::int64_t side : knob.choices) {
    if (side >= extent || below_step || side >= knob.step) sides.push_back(side);
    if (side >= extent) break;
  }
  return sides;
}

}  // namespace

std::vector<std::int64_t> tile_candidates(const kernel::Symbol& knob, std::int64_t extent, bool below_step) {
  if (knob.step == kernel::whole_step) return even_parts(std::max<std::int64_t>(extent, 1));
  if (!knob.choices.empty()) return listed_sides(knob, extent, below_step);
  constexpr std::int64_t finest_edge = 8;
  constexpr std::int64_t most_even_parts = 4;
  const std::int64_t step = std::max<std::int64_t>(knob.step, 1);
  // A tile that covers the whole extent need not be a whole number of steps.
  const std::int64_t whole = round_up(std::max<std::int64_t>(extent, 1), std::min(step, finest_edge));
  const std::int64_t most = below_step ? step : knob.most > 0 ? std::max(knob.most, step) : whole;
  std::vector<std::int64_t> sides{std::min(whole, most)};
  for (std::int64_t side = below_step ? 1 : step; side < sides.front(); side *= 2) sides.push_back(side);
  for (std::int64_t parts = 2; parts <= most_even_parts && !below_step; ++parts)
    if (const std::int64_t side = round_up(ceil_div(whole, parts), step); side < sides.front())
      sides.push_back(side);
  std::ranges::sort(sides);
  sides.erase(std::ranges::unique(sides).begin(), sides.end());
  return sides;
}

std::int64_t next_split(std::int64_t parts, std::int64_t extent) {
  // Try 2, 3, 4, 6, 9, 13, ..., each reduced to the fewest parts that are no longer.
  for (std::int64_t wanted = parts; wanted < extent;) {
    wanted = std::min(extent, wanted + std::max<std::int64_t>(1, wanted / 2));
    if (const std::int64_t used = ceil_div(extent, ceil_div(extent, wanted)); used > parts) return used;
  }
  return 0;
}

}  // namespace tcosim::engine
