#pragma once

#include "tcosim/system/timeline/outcome.hpp"

namespace tcosim::system {

/// One step of training in mixed precision with Adam, on one plan.
///
/// With m micro-batches for each data-parallel replica, p pipeline stages with v interleaved chunks of layers
/// each, and a stage's forward, recomputed and backward passes taking T,
///
///   step = (m + (p - 1) / v) x T + the gradients' exchange + the optimiser
///
/// The exchange overlaps the passes on the timeline, and only its exposed part counts. A parameter takes its
/// own bytes, 4 for its gradient and 12 in the optimiser. The first stage keeps the activations of p
/// micro-batches, and of more if chunks interleave.
Feasible<Outcome> train(const workload::Job& job, const workload::Mesh& plan, const GraphRunner& runner);

/// Says why the plan cannot hold the model, its optimiser and its smallest micro-batch, if it cannot. It
/// executes no kernel.
std::optional<Infeasible> check_training_fits(const workload::Job& job, const workload::Mesh& plan,
                                              const GraphRunner& runner);

}  // namespace tcosim::system
