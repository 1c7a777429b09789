#pragma once

#include <algorithm>
#include <span>

#include "tcosim/system/timeline/outcome.hpp"

namespace tcosim::system {

/// A plan with at least this share of the best throughput for each chip is as good, and the smallest is
/// taken.
inline constexpr double nearly_equal = 0.98;

using PlanEvaluator = std::function<Feasible<Outcome>(const workload::Mesh&)>;

/// The parallelism plans for `chips` chips that keep the job's pins. Only with `allows_replicas` may they be
/// data-parallel.
std::vector<workload::Mesh> plans_for(const workload::Job& job, const hardware::Architecture& chip,
                                      std::int64_t chips, bool allows_replicas);

/// How a task is tried on a plan.
struct PlanTrials {
  PlanEvaluator evaluate;
  /// Says why the model does not fit in a plan's memory, if it does not.
  std::function<std::optional<Infeasible>(const workload::Mesh&)> check_fits;
  /// Whether only the best plan so far grows, which takes half as many trials and may miss a few percent.
  bool is_greedy = false;
};

/// The outcomes of all the plans that the search tried and found feasible, with the most throughput for each
/// chip first.
///
/// Pinned chips get every plan. Otherwise the search starts from the smallest plan, and grows each plan by a
/// step along each axis for as long as that brings it nearer to fitting, to its target, or to the best so
/// far. An MoE model gains nothing for a while as its exchange leaves a host, and may gain again once each
/// chip has few experts to read, so in serving every width of expert parallelism is tried.
///
/// If no plan is feasible it gives the most useful reason; where pinned chips lack memory, it names the
/// fewest that have enough.
Feasible<std::vector<Outcome>> search_plans(const workload::Job& job, const hardware::Architecture& chip,
                                            const PlanTrials& trials);

/// The one with the fewest chips among those that are nearly equal to the best. The first wins a tie.
template <class Choices, class Chips, class Worth>
auto smallest_of_the_best(Choices& choices, Chips chips, Worth worth) {
  const double least = nearly_equal * std::invoke(worth, *std::ranges::max_element(choices, {}, worth));
  return std::ranges::min_element(choices, {}, [&](const auto& choice) {
    const double own = std::invoke(worth, choice);
    return std::tuple{own < least, std::invoke(chips, choice), -own};
  });
}

}  // namespace tcosim::system
