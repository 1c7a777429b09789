#pragma once

#include <bit>
#include <cstdint>

namespace tcosim::inline support {

constexpr void mix(std::uint64_t& hash, std::uint64_t value) {
  hash = std::rotl((hash ^ value) * 0x9E3779B97F4A7C15U, 29);
}

}  // namespace tcosim::inline support
