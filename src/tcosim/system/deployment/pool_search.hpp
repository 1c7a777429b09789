#pragma once

#include "tcosim/system/deployment/deployment.hpp"
#include "tcosim/system/serving/pass_times.hpp"

namespace tcosim::system {

using SharedJob = std::shared_ptr<const workload::Job>;

/// The scheduler's settings that the search chooses. Unset ones are the software's.
struct Policy {
  std::optional<std::int64_t> chunk_tokens;
  std::optional<std::int64_t> hold_prompts;
};

inline constexpr std::int64_t longest_hold = 200;

/// The closed form is least sure of the chunk size, so replays also try these next to its choice.
std::vector<std::int64_t> nearby_chunks(std::int64_t chunk);

/// Whether the search chooses a job's policy. A load that is given to pinned chips runs as the software is
/// set up, if that meets its targets.
bool searches_policy(const workload::Job& job);

/// A pool's chips on another plan, or with another policy, by the closed form. Pins of `job` hold over the
/// policy.
Feasible<Pool> replan(const workload::Job& job, const Pool& pool, const workload::Mesh& plan,
                      const Policy& policy, Detail detail = Detail::Interpolated);

/// The best few ways to run one pool: first that with the most throughput for each chip, or with the fewest
/// chips for a given rate. With `keeps_each_size`, it also has the best plan of each size, since a bound on
/// two pools together may favour any.
Feasible<std::vector<Pool>> shortlist_pools(const SharedJob& job, const std::shared_ptr<const Device>& device,
                                            Role role, Detail detail, bool keeps_each_size = false);

}  // namespace tcosim::system
