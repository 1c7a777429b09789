#pragma once

#include <algorithm>
#include <cmath>

#include "tcosim/engine/fast/core_state.hpp"

namespace tcosim::engine {

inline Ticks ticks_of(double cycles) { return std::llround(cycles * ticks_per_cycle); }
inline double cycles_of(Ticks ticks) { return static_cast<double>(ticks) / ticks_per_cycle; }

/// Scatters numbers that lie in a pattern, as a memory controller's address hash does.
constexpr std::uint64_t scatter(std::uint64_t value) {
  value = (value ^ (value >> 31)) * 0x9E3779B97F4A7C15U;
  return ((value ^ (value >> 29)) * 0xBF58476D1CE4E5B9U) >> 24;
}

}  // namespace tcosim::engine
