#pragma once

#include "tcosim/system/timeline/outcome.hpp"

namespace tcosim::system {

/// One step of training in mixed precision with Adam, on one plan.
///
/// With m micro-batches for each copy, p stages and v runs of layers in each, and a stage's forward,
/// recomputed and backward passes taking T,
///
///   step = (m + (p - 1) / v) x T + the gradients' exchange + the optimiser
///
/// The exchange runs on the timeline beside the passes, and only what they do not hide counts. A parameter
/// takes its own bytes, 4 for its gradient and 12 in the optimiser. The first stage keeps the activations of
/// p micro-batches, and of more if runs interleave.
Feasible<Outcome> train(const workload::Job& job, const workload::Mesh& plan, const GraphRunner& runner);

/// Says why the plan cannot hold the model, its optimiser and its least micro-batch, if it cannot. It
/// executes no kernel.
std::optional<Infeasible> check_training_room(const workload::Job& job, const workload::Mesh& plan,
                                              const GraphRunner& runner);

}  // namespace tcosim::system
