#include "tcosim/engine/systemc/warm_cache.hpp"

#include <set>

namespace tcosim::engine {

void warm_cache(const kernel::Program& program, const Engine& engine, const hardware::Architecture& chip,
                const Addresses& addresses, MemorySystem& memory) {
  if (chip.memory.on_chip().size.value == 0 || chip.memory.on_chip().kind != hardware::OnChipKind::Cache)
    return;
  struct Stretch {
    std::uint64_t first;
    double lines;
    bool is_dirty;
  };
  std::set<int> used;
  for (const ConcreteLaunch& bound : engine.launches())
    for (const Transfer& transfer : bound.transfers) used.insert(transfer.access->tensor);
  // Of a tensor's rotating copies, this run's was used longest ago. The others lie beyond all tensors.
  std::vector<Stretch> own;
  std::vector<Stretch> last;
  Stretch between{addresses.lines_of(program.storage.size()).first, 0, false};
  Stretch latest{between.first * 2, 0, false};
  for (const int tensor : used) {
    const auto [placement, copies] = program.storage[tensor].place;
    const bool is_input = program.signature.tensors[tensor].is_input();
    // The kernel before wrote only what this one reads.
    if (placement != kernel::Placement::Warm && (placement != kernel::Placement::Fresh || !is_input))
      continue;
    const auto [first, end] = addresses.lines_of(tensor);
    const auto lines = static_cast<double>(end - first);
    (copies == 1 ? last : own).push_back({first, lines, !is_input});
    if (copies == 1) continue;
    between.lines += lines * static_cast<double>(copies - 2);
    latest.lines += lines;
  }
  last.push_back(latest);
  between.first *= 3;

  // A run walks through its tensors side by side. Only its last two cachefuls can still be in the cache.
  const double most = 2 * chip.memory.on_chip().size.value / static_cast<double>(memory.map().line_bytes);
  for (const std::vector<Stretch>& run : {own, {between}, last}) {
    constexpr int steps = 256;
    double all = 1;
    for (const Stretch& stretch : run) all += stretch.lines;
    const double kept = std::min(1.0, most / all);
    for (int step = 0; step < steps; ++step) {
      for (const auto& [first, lines, is_dirty] : run) {
        const auto line_at = [&](int nth) {
          return first + static_cast<std::uint64_t>(lines * (1 - kept * (steps - nth) / steps));
        };
        for (std::uint64_t line = line_at(step), end = line_at(step + 1); line < end; ++line)
          memory.warm(line, is_dirty);
      }
    }
  }
}

}  // namespace tcosim::engine
