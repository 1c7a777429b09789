#pragma once

#include "tcosim/system/deployment/deployment.hpp"

namespace tcosim::system {

/// Replays deployments whose loads the closed form has found, and returns the best, with the most load that a
/// replay carries within the targets. They come with the most throughput for each chip first.
///
/// The closed form knows only mean lengths, takes queues to be independent, and knows no preemption, so its
/// load may be a tenth too high or too low.
Feasible<Deployment> bear_out(const workload::Job& job, std::vector<Deployment> claims);

}  // namespace tcosim::system
