#pragma once

#include "tcosim/system/deployment/pool_search.hpp"

namespace tcosim::system {

/// The best few deployments with a prefill pool and a decode pool, by the closed form, with the most
/// throughput for each chip first. Pools that are not pinned get the fewest replicas that keep both about
/// equally busy, within the job's bounds. Under a pinned load, the prefill pool is never the limit.
Feasible<std::vector<Deployment>> shortlist_two_pools(const SharedJob& job, const Devices& devices,
                                                      Detail detail);

}  // namespace tcosim::system
