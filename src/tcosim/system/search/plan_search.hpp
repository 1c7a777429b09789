#pragma once

#include "tcosim/system/timeline/outcome.hpp"

namespace tcosim::system {

/// Twice the chips must each do this much more to be chosen.
inline constexpr double least_doubling_gain = 1.03;

using PlanEvaluator = std::function<Feasible<Outcome>(const workload::Mesh&)>;

/// The plans for so many chips that keep the job's pins. Only with `copies` may they hold the model more than
/// once.
std::vector<workload::Mesh> plans_for(const workload::Job& job, const hardware::Architecture& chip,
                                      std::int64_t chips, bool copies);

/// How a task is tried on a plan.
struct PlanTrials {
  PlanEvaluator evaluate;
  /// If given, this quicker one does the search, and leaves only its best few plans to `evaluate`.
  PlanEvaluator sketch;
  /// Says why a plan has no room for the model, if it has none.
  std::function<std::optional<Infeasible>(const workload::Mesh&)> check_room;
};

/// The plan with the most work for each chip. Unless the chips are pinned, their number doubles from the
/// least that the pins allow, until that stops paying. Gives the most telling reason if no plan is feasible;
/// where pinned chips lack memory, it names the fewest that have enough.
Feasible<Outcome> search_plans(const workload::Job& job, const hardware::Architecture& chip,
                               const PlanTrials& trials);

}  // namespace tcosim::system
