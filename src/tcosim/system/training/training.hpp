#pragma once

#include "tcosim/system/timeline/outcome.hpp"

namespace tcosim::system {

/// One step of training in mixed precision with Adam, on one plan. Throws `Infeasible`.
///
/// With m micro-batches for each copy, p stages and v runs of layers in each, and a stage's forward,
/// recomputed and backward passes taking T,
///
///   step = (m + (p - 1) / v) x T + the gradients' exchange + the optimiser
///
/// The exchange overlaps the last backward pass. A parameter takes its own bytes, 4 for its gradient and 12
/// in the optimiser. The first stage keeps the activations of p micro-batches, and of more if runs
/// interleave.
Outcome train(const workload::Job& job, const workload::Parallelism& plan, GraphRunner& runner);

/// Throws `OutOfMemory` unless the plan holds the model, its optimiser and its least micro-batch. It executes
/// no kernel.
void check_training_room(const workload::Job& job, const workload::Parallelism& plan, GraphRunner& runner);

}  // namespace tcosim::system
