#pragma once

#include "tcosim/system/outcome.hpp"

namespace tcosim {

/// Batches of samples, one after another, on one plan. Throws `Infeasible`.
///
/// Unless the batch is pinned, it is the one with the most samples a second; under a latency limit, the
/// largest that meets it. Samples then arrive at random, and wait for the batch under way. A batch of B that
/// takes T can keep up with n arrivals in that time, where n + z sqrt(n) = B for the percentile's normal
/// quantile z, and its samples take (1 + quantile) T.
Outcome infer(const Job& job, const Parallelism& plan, GraphRunner& runner);

/// Several models that take turns on one chip, a batch each, in proportion to their weights. Each waits for
/// all the others. Their weights stay on chip only if all fit there; otherwise each turn reads them from
/// DRAM, and first from the host if DRAM cannot hold them all.
std::vector<Outcome> infer_in_turns(std::span<const Job> jobs, std::span<GraphRunner* const> runners);

/// What one chip of the plan runs for so many samples, for `infer` or `train`.
OperatorGraph sample_graph(const Job& job, const Parallelism& plan, std::int64_t samples);

}  // namespace tcosim
