#include "tcosim/study/sweep/design_evaluator.hpp"

#include <cmath>

#include <fmt/format.h>

#include "tcosim/study/sweep/timing.hpp"

namespace tcosim::study {
namespace {

std::optional<DesignResult::Part> score_alone(CostAssumptions costs, const hardware::ChipDescription& design,
                                              const std::optional<Performance>& job) {
  if (!job) return std::nullopt;
  costs.demand.rate *= job->weight;
  costs.demand.work *= job->weight;
  const Score score = TcoModel(std::move(costs), design, {&*job, 1}).evaluate();
  return score.fleet.is_within_budget ? std::optional(DesignResult::Part{*job, score}) : std::nullopt;
}

}  // namespace

SimulationResult DesignEvaluator::measure(const hardware::ChipDescription& design,
                                          const hardware::Silicon& silicon, const ChipCost& chip_cost) {
  const Digest key = timing_key(study_, silicon, chip_cost);
  std::optional<std::string> bytes = store_.find_timing(key);
  if (!bytes) {
    if (!trial_) trial_.emplace(study_, design, library_);
    trial_->become(design, silicon, kept_bytes_);
    try {
      bytes = pack_timing(trial_->run());
    } catch (const InputError&) {
      // This throws the same, with the chip's name.
      DesignSimulator(study_, design, library_).run();
      throw;
    }
    simulated_ += store_.add_timing(key, *bytes) ? 1 : 0;
  }
  return unpack_timing(std::move(*bytes), study_, design);
}

DesignResult DesignEvaluator::evaluate(DesignId id) {
  DesignResult result{id, study_.label(id)};
  const CostAssumptions& costs = study_.costs;
  hardware::ChipDescription design;
  try {
    design = study_.design(id);
  } catch (const InputError& error) {
    // Each value was checked alone, and the first of each together.
    return {id, result.label, error.summary(), Obstacle::Keys, HUGE_VAL};
  }
  const hardware::Silicon silicon(design);
  const ChipCost chip_cost(design, silicon);
  const auto screen = [&](auto check) {
    try {
      check();
    } catch (const Infeasible& infeasible) {
      if (result.reason.empty())
        std::tie(result.reason, result.obstacle) = std::pair{infeasible.what(), infeasible.obstacle};
      result.excess *= infeasible.excess;
    }
  };
  screen([&] { check_ownable(silicon, chip_cost, costs.datacenter); });
  screen([&] { study_.families[id.family].constraints.check(silicon, chip_cost, costs.datacenter); });
  if (!result.reason.empty()) return result;

  SimulationResult measured = measure(design, silicon, chip_cost);
  result.is_simulated = true;
  for (const auto& part : measured.parts) result.parts.push_back(score_alone(costs, design, part));
  result.reason = std::move(measured.reason);
  result.obstacle = measured.obstacle;
  if (!result.reason.empty()) return result;

  result.performances = std::move(measured.whole);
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
                    format_quantity(costs.demand.power_budget.value, "MW"));
  }
  return result;
}

}  // namespace tcosim::study
