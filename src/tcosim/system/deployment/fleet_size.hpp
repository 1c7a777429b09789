#pragma once

#include "tcosim/system/deployment/deployment.hpp"

namespace tcosim::system {

/// Requests each second: the rate to replay at, which is unset for a trace's own times, and their mean.
struct Rates {
  std::optional<double> replayed;
  double mean;
};

/// The chunk sizes that replays try, the likeliest first.
inline constexpr std::array<std::int64_t, 6> other_chunks{512, 2048, 1024, 256, 4096, 32768};

bool is_pinned(const workload::Job& job, const Pool& pool);

/// Gives the pools that are not pinned the fewest chips that carry a load in a replay, or says why none do.
///
/// The closed form knows no bursts, so a pool takes another chunk size, more tensor parallelism or the plan
/// that it has in one of the `others`, if it then needs fewer chips.
std::optional<Infeasible> size_for_load(const workload::Job& job, Rates rates, Deployment& deployment,
                                        std::span<const Deployment> others);

}  // namespace tcosim::system
