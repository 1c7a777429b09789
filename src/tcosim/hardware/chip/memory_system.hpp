#pragma once

#include <cstdint>
#include <optional>
#include <variant>
#include <vector>

#include "tcosim/support/base/units.hpp"

// The memories that a chip's cores share. chip_keys.cpp documents each member.
//
// Only the memory planner loops over `tiers`. Everything else reads `on_chip()` and `dram()`, so a new tier
// is free and has no effect until it is added in each of these places:
//   1. Here: a trivially copyable struct with `operator==`, in `MemoryTier` and at its place in `tiers`.
//   2. chip_keys.cpp: its keys. Stored results are keyed by these, so every member needs one.
//   3. Its cost: area, die edge and energy in hardware/silicon/ (`Energies` is in machine.hpp), with data in
//      technology.hpp; its price in study/tco/build_cost.cpp and `are_alike` of study/tco/chip_cost.cpp.
//   4. A `kernel::Placement` for it, and system/memory/placement.cpp to put tensors there. If it adds to a
//      model's capacity, `usable_memory` in system/timeline/outcome.cpp too.
//   5. Its timing: engine/fast/ (cache_model.cpp, records.cpp, lower_bound.cpp, and the capacity check in
//      engine.cpp), and engine/systemc/ (memory.cpp, core_module.cpp).
//   6. Its traffic: a count in `engine::Activity`, which engine/power/energy.cpp turns into energy.

namespace tcosim::hardware {

enum class OnChipKind : std::uint8_t { Cache, Common };
constexpr auto names_of(OnChipKind /*unused*/) { return name_list("cache", "common"); }

/// A cache on each die, in front of the shared one, as AMD's L2 is in front of its Infinity Cache. Size 0
/// means none.
struct DieCache {
  Bytes size;
  std::int64_t count = 1;
  double bytes_per_cycle_per_core = 64;
  double latency_cycles = 200;

  bool operator==(const DieCache&) const = default;
};

/// An L2 cache, or a software-managed shared SRAM such as a TPU's CMEM. Size 0 means that there is neither.
struct OnChipMemory {
  OnChipKind kind = OnChipKind::Cache;
  Bytes size;
  double usable = 0.75;
  double bytes_per_cycle_per_core = 64;
  double efficiency = 1;
  std::int64_t multicast = 1;
  double latency_cycles = 200;
  Bytes line{128};
  std::int64_t ways = 16;
  std::optional<std::int64_t> slices;

  bool operator==(const OnChipMemory&) const = default;
};

struct Dram {
  Bytes size;
  double visible = 1;
  Bandwidth bandwidth;
  double efficiency = 0.88;
  Seconds latency{450e-9};
  std::optional<std::int64_t> channels;
  std::int64_t banks = 32;
  Bytes row{1024};
  Seconds row_cycle{45e-9};
  std::int64_t queue = 64;

  Bandwidth sustained() const { return bandwidth * efficiency; }
  bool operator==(const Dram&) const = default;
};

using MemoryTier = std::variant<DieCache, OnChipMemory, Dram>;

struct MemorySystem {
  /// Ordered from the cores outwards. The keys `on_chip.*` describe the first tier and `dram.*` the last,
  /// where every tensor lives unless it is placed in a nearer one.
  std::vector<MemoryTier> tiers{DieCache{}, OnChipMemory{}, Dram{}};

  DieCache& die_cache() { return std::get<DieCache>(tiers.front()); }
  const DieCache& die_cache() const { return std::get<DieCache>(tiers.front()); }
  bool has_die_cache() const {
    return die_cache().size.value > 0 && on_chip().size.value > 0 && on_chip().kind == OnChipKind::Cache;
  }
  OnChipMemory& on_chip() { return std::get<OnChipMemory>(tiers[1]); }
  const OnChipMemory& on_chip() const { return std::get<OnChipMemory>(tiers[1]); }
  Dram& dram() { return std::get<Dram>(tiers.back()); }
  const Dram& dram() const { return std::get<Dram>(tiers.back()); }
  bool operator==(const MemorySystem&) const = default;
};

}  // namespace tcosim::hardware
