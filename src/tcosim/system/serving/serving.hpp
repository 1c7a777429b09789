#pragma once

#include "tcosim/system/serving/steady_state.hpp"

namespace tcosim::system {

/// A replica that meets its targets only with fewer requests in progress, on average, counts as missing them.
inline constexpr double least_useful_load = 0.1;

/// The highest throughput of one plan, by the closed-form steady-state model.
///
/// A pinned batch runs as a closed loop, and so does the best batch if there is no SLO. Otherwise the result
/// is the highest rate of Poisson arrivals at which TTFT and TPOT meet the SLO at its percentile. A pinned
/// batch is timed exactly, unless it is to be replayed.
Feasible<Outcome> serve_steadily(const workload::Job& job, const workload::Mesh& plan,
                                 const GraphRunner& runner, Role role = Role::Both, ArrivalPattern loop = {});

/// Whether the job's load is a benchmark's closed loop, for which the steady state only screens plans.
bool replays_clients(const workload::Job& job, const workload::Mesh& plan);

ServingDetails details_of(Replica& replica, const Round& round);

/// Says why the plan cannot hold the model and its smallest batch, if it cannot. It executes no kernel.
std::optional<Infeasible> check_serving_fits(const workload::Job& job, const workload::Mesh& plan,
                                             const GraphRunner& runner, Role role);

}  // namespace tcosim::system
