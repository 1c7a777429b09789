#pragma once

#include "tcosim/system/timeline/outcome.hpp"

namespace tcosim::system {

/// Batches of samples, one after another, on one plan. Throws `Infeasible`.
///
/// Unless the batch is pinned, it is the one with the most samples a second. Under a latency target, samples
/// arrive at random and queue for their batch (`BatchQueue`), so batches are not always full.
Outcome infer(const workload::Job& job, const workload::Parallelism& plan, GraphRunner& runner);

/// Throws `OutOfMemory` unless the plan holds the model and its least batch. It executes no kernel.
void check_inference_room(const workload::Job& job, const workload::Parallelism& plan, GraphRunner& runner);

/// Several models that take turns on one chip, a batch each, in proportion to their weights. Each waits for
/// all the others. Their weights stay on chip only if all fit there; otherwise each turn reads them from
/// DRAM, and first from the host if DRAM cannot hold them all.
std::vector<Outcome> infer_in_turns(std::span<const workload::Job> jobs,
                                    std::span<GraphRunner* const> runners);

/// What one chip of the plan runs for so many samples, for `infer` or `train`.
workload::OperatorGraph sample_graph(const workload::Job& job, const workload::Parallelism& plan,
                                     std::int64_t samples);

}  // namespace tcosim::system
