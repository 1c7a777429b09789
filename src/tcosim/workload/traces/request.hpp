#pragma once

#include <cstdint>

#include "tcosim/support/base/units.hpp"

namespace tcosim::workload {

inline constexpr std::int64_t context_limit = 1 << 24;

/// One serving request. It is kept to 16 bytes because a trace may hold tens of millions.
struct Request {
  Request() = default;
  /// Neither length may exceed `context_limit`.
  Request(Seconds arrives, std::int64_t prompt, std::int64_t output)
      : arrival(arrives),
        prompt_tokens(static_cast<std::int32_t>(prompt)),
        output_tokens(static_cast<std::int32_t>(output)) {}

  /// The time since the first request arrived.
  Seconds arrival;
  std::int32_t prompt_tokens = 0;
  std::int32_t output_tokens = 0;
};

}  // namespace tcosim::workload
