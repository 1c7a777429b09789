#pragma once

#include <cstdint>

#include "tcosim/base/units.hpp"

namespace tcosim {

inline constexpr std::int64_t context_limit = 1 << 24;

struct Request {
  /// From the first request's.
  Seconds arrival;
  std::int64_t prompt_tokens;
  std::int64_t output_tokens;
};

}  // namespace tcosim
