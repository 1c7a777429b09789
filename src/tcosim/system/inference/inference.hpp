#pragma once

#include "tcosim/system/timeline/outcome.hpp"

namespace tcosim::system {

/// Offline or batched inference: batches of samples, one after another, on one parallelism plan.
///
/// Unless the batch is pinned, it is the one with the most samples a second. Under a latency target, samples
/// arrive at random and queue for their batch (`BatchQueue`), so batches are not always full.
Feasible<Outcome> infer(const workload::Job& job, const workload::Mesh& plan, const GraphRunner& runner);

/// Says why the plan cannot hold the model and its smallest batch, if it cannot. It executes no kernel.
std::optional<Infeasible> check_inference_fits(const workload::Job& job, const workload::Mesh& plan,
                                               const GraphRunner& runner);

/// Time-multiplexes several models on one chip, a batch each, sized by their workloads' `weight`. Each waits
/// for all the others. Their parameters stay on chip only if all fit there; otherwise each turn reads them
/// from DRAM, and first from the host if DRAM cannot hold them all.
Feasible<std::vector<Outcome>> infer_in_turns(std::span<const workload::Job> jobs,
                                              std::span<const GraphRunner* const> runners);

/// The graph that one chip of the plan runs for a batch of `samples`.
Feasible<workload::OperatorGraph> sample_graph(const workload::Job& job, const workload::Mesh& plan,
                                               std::int64_t samples);

}  // namespace tcosim::system
