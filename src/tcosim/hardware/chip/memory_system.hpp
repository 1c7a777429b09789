#pragma once

#include <cstdint>
#include <optional>
#include <variant>
#include <vector>

#include "tcosim/support/base/units.hpp"

// The memories that a chip's cores share. chip_keys.cpp documents each member.
//
// Kernels are lowered for the caches, the on-chip memory and the DRAM. They never touch far memory: DMA
// copies from it between them (system/timeline/far_placement.hpp).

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
  Bytes prefetch_buffer;
  /// For a chip with no DRAM, `Silicon` puts the on-chip memory in this place and sets this. Tensors then
  /// live there, and it slows with the clock.
  bool is_sram = false;

  Bandwidth sustained() const { return bandwidth * efficiency; }
  bool operator==(const Dram&) const = default;
};

/// A larger and slower memory behind the DRAM: LPDDR, the host's memory or flash. Size 0 means none.
struct FarMemory {
  Bytes size;
  Bandwidth bandwidth;
  double efficiency = 0.8;
  Seconds latency{2e-6};
  /// For flash, the mean rate of writes that it survives, and its least read. `Silicon` takes them from the
  /// memory's type.
  std::optional<Bandwidth> endurance;
  Bytes page;

  Bandwidth sustained() const { return bandwidth * efficiency; }
  bool operator==(const FarMemory&) const = default;
};

using MemoryTier = std::variant<DieCache, OnChipMemory, Dram, FarMemory>;

struct MemorySystem {
  /// Ordered from the cores outwards. A tensor lives in the DRAM unless it is placed in a nearer one.
  std::vector<MemoryTier> tiers{DieCache{}, OnChipMemory{}, Dram{}, FarMemory{}};

  DieCache& die_cache() { return std::get<DieCache>(tiers.front()); }
  const DieCache& die_cache() const { return std::get<DieCache>(tiers.front()); }
  bool has_die_cache() const {
    return die_cache().size.value > 0 && on_chip().size.value > 0 && on_chip().kind == OnChipKind::Cache;
  }
  OnChipMemory& on_chip() { return std::get<OnChipMemory>(tiers[1]); }
  const OnChipMemory& on_chip() const { return std::get<OnChipMemory>(tiers[1]); }
  Dram& dram() { return std::get<Dram>(tiers[2]); }
  const Dram& dram() const { return std::get<Dram>(tiers[2]); }
  bool has_dram() const { return dram().size.value > 0 && !dram().is_sram; }
  FarMemory& far() { return std::get<FarMemory>(tiers.back()); }
  const FarMemory& far() const { return std::get<FarMemory>(tiers.back()); }
  bool has_far_memory() const { return far().size.value > 0; }
  bool operator==(const MemorySystem&) const = default;
};

}  // namespace tcosim::hardware
