#pragma once

#include "tcosim/system/timeline/outcome.hpp"

namespace tcosim::system {

/// Twice the chips are chosen only if throughput per chip grows by this factor.
inline constexpr double least_doubling_gain = 1.03;

using PlanEvaluator = std::function<Feasible<Outcome>(const workload::Mesh&)>;

/// The parallelism plans for `chips` chips that keep the job's pins. Only with `allows_replicas` may they be
/// data-parallel.
std::vector<workload::Mesh> plans_for(const workload::Job& job, const hardware::Architecture& chip,
                                      std::int64_t chips, bool allows_replicas);

/// How a task is tried on a plan.
struct PlanTrials {
  PlanEvaluator evaluate;
  /// An optional cheaper evaluator. It does the search, and leaves only its best few plans to `evaluate`.
  PlanEvaluator sketch;
  /// Says why the model does not fit in a plan's memory, if it does not.
  std::function<std::optional<Infeasible>(const workload::Mesh&)> check_fits;
};

/// The plan with the highest throughput per chip. Unless the chips are pinned, their number doubles from the
/// fewest that the pins allow, until that stops paying; in serving, experts then spread on to one for each
/// chip. If no plan is feasible it gives the most useful reason; where pinned chips lack memory, it names the
/// fewest that have enough.
Feasible<Outcome> search_plans(const workload::Job& job, const hardware::Architecture& chip,
                               const PlanTrials& trials);

}  // namespace tcosim::system
