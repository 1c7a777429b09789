#pragma once

#include <cstdint>
#include <optional>
#include <variant>
#include <vector>

#include "tcosim/support/base/units.hpp"

// The memories that a chip's cores share. `chip_keys` says what each member means.
//
// To add a tier: add its struct to `MemoryTier` and its keys to chip_keys.cpp, charge its area and power in
// hardware/silicon/blocks.cpp, and let system/memory/placement.cpp put tensors into it.

namespace tcosim::hardware {

enum class OnChipKind : std::uint8_t { Cache, Common };
constexpr auto names_of(OnChipKind /*unused*/) { return name_list("cache", "common"); }

/// An L2 cache, or a common memory that software manages. A chip that has neither has one of size 0.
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

using MemoryTier = std::variant<OnChipMemory, Dram>;

struct MemorySystem {
  /// The nearest to the cores comes first. The keys `on_chip.*` describe the first, and `dram.*` the last, in
  /// which every tensor lives unless it is placed in a nearer one.
  std::vector<MemoryTier> tiers{OnChipMemory{}, Dram{}};

  OnChipMemory& on_chip() { return std::get<OnChipMemory>(tiers.front()); }
  const OnChipMemory& on_chip() const { return std::get<OnChipMemory>(tiers.front()); }
  Dram& dram() { return std::get<Dram>(tiers.back()); }
  const Dram& dram() const { return std::get<Dram>(tiers.back()); }
  bool operator==(const MemorySystem&) const = default;
};

}  // namespace tcosim::hardware
