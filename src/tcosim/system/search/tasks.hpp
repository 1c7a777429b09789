#pragma once

#include "tcosim/system/serving/steady_state.hpp"

// The one place that dispatches on a job's task: serving, inference or training.

namespace tcosim::system {

/// Runs a job's task on one plan. `role` and `loop` matter only in serving.
Feasible<Outcome> run_task(const workload::Job& job, const workload::Mesh& plan, const GraphRunner& runner,
                           Role role = Role::Both, ArrivalPattern loop = {});

/// Says why the plan cannot hold the model and its smallest batch, if it cannot. It executes no kernel.
std::optional<Infeasible> check_fits(const workload::Job& job, const workload::Mesh& plan,
                                     const GraphRunner& runner, Role role);

}  // namespace tcosim::system
