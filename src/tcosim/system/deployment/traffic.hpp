#pragma once

#include "tcosim/system/deployment/deployment.hpp"

namespace tcosim::system {

/// Replays a serving deployment iteration by iteration, and replaces its steady-state outcomes.
///
/// - A trace, or Poisson arrivals at the job's rate: unless the chips are pinned, the pools get the fewest
///   replicas that carry the load within the targets.
/// - A trace with a `fleet_rate`: the replicas stay, and get their part of what a fleet of them can carry.
/// - A `concurrency`: the replicas stay, and so many clients send requests in a closed loop.
/// - None of these: requests come as in the steady state.
///
/// A bursty trace may get a plan with more tensor parallelism. Returns the reason if a given load misses
/// its targets.
std::optional<Infeasible> run_traffic(const workload::Job& job, Deployment& deployment);

}  // namespace tcosim::system
