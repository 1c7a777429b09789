#pragma once

#include "tcosim/system/timeline/outcome.hpp"

namespace tcosim::system {

/// Batches of samples, one after another, on one plan.
///
/// Unless the batch is pinned, it is the one with the most samples a second. Under a latency target, samples
/// arrive at random and queue for their batch (`BatchQueue`), so batches are not always full.
Feasible<Outcome> infer(const workload::Job& job, const workload::Mesh& plan, const GraphRunner& runner);

/// Says why the plan cannot hold the model and its least batch, if it cannot. It executes no kernel.
std::optional<Infeasible> check_inference_room(const workload::Job& job, const workload::Mesh& plan,
                                               const GraphRunner& runner);

/// Several models that take turns on one chip, a batch each, in proportion to their weights. Each waits for
/// all the others. Their weights stay on chip only if all fit there; otherwise each turn reads them from
/// DRAM, and first from the host if DRAM cannot hold them all.
Feasible<std::vector<Outcome>> infer_in_turns(std::span<const workload::Job> jobs,
                                              std::span<const GraphRunner* const> runners);

/// What one chip of the plan runs for so many samples, for `infer` or `train`.
Feasible<workload::OperatorGraph> sample_graph(const workload::Job& job, const workload::Mesh& plan,
                                               std::int64_t samples);

}  // namespace tcosim::system
