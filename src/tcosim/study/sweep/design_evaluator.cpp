#include "tcosim/study/sweep/design_evaluator.hpp"

#include <cmath>

#include <fmt/format.h>

#include "tcosim/study/sweep/timing.hpp"

namespace tcosim::study {
namespace {

std::optional<DesignResult::Part> score_alone(CostAssumptions costs, const hardware::ChipDescription& design,
                                              const std::optional<Performance>& job) {
  if (!job) return std::nullopt;
  for (std::optional<double>* amount : {&costs.demand.rate, &costs.demand.work})
    if (*amount) **amount *= job->weight;
  const Score score = TcoModel(std::move(costs), design, {&*job, 1}).evaluate();
  return score.fleet.is_within_budget ? std::optional(DesignResult::Part{*job, score}) : std::nullopt;
}

}  // namespace

DesignEvaluator::DesignEvaluator(const Study& study, ResultStore& store,
                                 std::shared_ptr<system::KernelCache> cache)
    : study_(study), store_(store), workspace_{std::move(cache)} {
  workspace_.engine->enlarge_memo();
}

SimulationResult DesignEvaluator::simulate(const hardware::ChipDescription& design,
                                           const hardware::Silicon& silicon, const ChipCost& chip_cost) {
  const auto find_or_run = [&](const Digest& key, bool counts) {
    std::optional<std::string> bytes = store_.find_timing(key);
    if (!bytes) {
      bytes = pack_timing(DesignSimulator(study_, design, silicon, workspace_).run());
      if (store_.add_timing(key, *bytes) && counts) ++simulated_;
    }
    return unpack_timing(std::move(*bytes), study_, design);
  };
  const Digest key = timing_key(study_, silicon, chip_cost);
  SimulationResult result = find_or_run(key, true);
  // A stored reason names the design that was simulated, so a design of another name needs its own.
  if (result.infeasible && result.named_as != design.chip.name)
    return find_or_run(named_key(key, design.chip.name), false);
  return result;
}

DesignResult DesignEvaluator::evaluate(DesignId id) {
  DesignResult result{id, study_.label(id)};
  const CostAssumptions& costs = study_.costs;
  hardware::ChipDescription design;
  try {
    design = study_.design(id);
  } catch (const InputError& error) {
    // Parsing checked each value alone, and only the first combination, so others can still fail here.
    return {id, result.label, error.summary(), Obstacle::Keys, HUGE_VAL};
  }
  const hardware::Silicon silicon(design);
  const ChipCost chip_cost(design, silicon);
  for (const std::optional<Infeasible>& broken :
       {check_ownable(silicon, chip_cost, costs.datacenter),
        study_.families[id.family].constraints.check(silicon, chip_cost, costs.datacenter)}) {
    if (!broken) continue;
    if (result.reason.empty())
      std::tie(result.reason, result.obstacle) = std::tie(broken->reason, broken->obstacle);
    result.excess *= broken->excess;
  }
  if (!result.reason.empty()) return result;

  SimulationResult simulated = simulate(design, silicon, chip_cost);
  result.is_simulated = true;
  for (const auto& part : simulated.parts) result.parts.push_back(score_alone(costs, design, part));
  if (simulated.infeasible) {
    result.reason = std::move(simulated.infeasible->reason);
    result.obstacle = simulated.infeasible->obstacle;
    return result;
  }

  result.performances = std::move(simulated.whole);
  TcoModel tco_model(costs, design, result.performances);
  result.score = tco_model.evaluate();
  if (costs.demand.sizes_a_fleet() && result.parts.size() == result.performances.size())
    for (std::size_t job = 0; job < result.parts.size(); ++job)
      if (auto& part = result.parts[job]) part->replicas_in_mix = tco_model.replicas_of(job);
  if (const Fleet& fleet = result.score.fleet; !fleet.is_within_budget) {
    result.obstacle = Obstacle::PowerBudget;
    result.reason =
        fmt::format("the least fleet that would do, {} chips, is rated at {}, over the budget of {}",
                    with_commas(fleet.chips), format_quantity(fleet.power.value, "MW", 3),
                    format_quantity(costs.demand.power_budget.value_or(Watts{}).value, "MW"));
  }
  return result;
}

}  // namespace tcosim::study
