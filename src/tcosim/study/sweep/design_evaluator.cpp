#include "tcosim/study/sweep/design_evaluator.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "tcosim/hardware/chip/consistency.hpp"
#include "tcosim/study/sweep/timing.hpp"

namespace tcosim::study {
namespace {

/// The speeds of the kernels at which uncertain designs are simulated again. Most draws lie between them.
constexpr double slow_draw = 0.7;
constexpr double fast_draw = 1.3;
/// A latency further than this below its target does not limit the batch.
constexpr double binding_strain = 0.85;
/// A fleet that its demand fills less than this is tried with smaller replicas.
constexpr double least_fill = 0.97;
/// With fewer designs, so many could lead that sketching them first saves little.
constexpr std::size_t least_sketched = 500;

std::optional<DesignResult::Part> score_alone(CostAssumptions costs, const hardware::ChipDescription& design,
                                              const std::optional<Performance>& job) {
  if (!job) return std::nullopt;
  for (std::optional<double>* amount : {&costs.demand.rate, &costs.demand.work})
    if (*amount) **amount *= job->weight;
  const Score score = TcoModel(std::move(costs), design, {&*job, 1}).evaluate();
  return score.fleet.is_within_budget ? std::optional(DesignResult::Part{*job, score}) : std::nullopt;
}

/// The chips on which a fleet of so many replicas is timed as one run: the nearest power of two of them,
/// since other counts would divide badly. 0 if one replica is the fleet.
std::int64_t chips_of_one_run(const workload::Workload& workload, double chips, double replicas) {
  if (replicas < 2) return 0;
  const double unit = workload.pins.chips.value_or(workload.pins.min_chips());
  const double doublings = std::min(std::round(std::log2(chips * replicas / unit)),
                                    std::floor(std::log2(workload::chip_limit / unit)) + 1);
  return std::llround(unit * std::exp2(doublings));
}

}  // namespace

bool is_sketched_first(const Study& study) {
  const workload::Job& job = study.jobs[0];
  return study.size() >= least_sketched && !study.searches() && !study.uncertainty &&
         !study.costs.demand.sizes_a_fleet() && study.jobs.size() == 1 && job.searches_load() &&
         !job.workload.serving().simulate;
}

DesignEvaluator::DesignEvaluator(const Study& study, ResultStore& store,
                                 std::shared_ptr<system::KernelCache> cache)
    : study_(study), store_(store), workspace_{std::move(cache)} {
  workspace_.engine->enlarge_memos();
}

DesignEvaluator::Subject::Subject(const Study& study, hardware::ChipDescription described)
    : design(std::move(described)),
      silicon(design),
      chip_cost(design, silicon),
      key(timing_key(study, silicon, chip_cost)) {}

Digest DesignEvaluator::first_key(const Subject& subject) const {
  return is_sketched_first(study_) ? trial_key(subject.key, {.scrutiny = system::Scrutiny::Sketched}, 1)
                                   : subject.key;
}

SimulationResult DesignEvaluator::find_or_run(const Subject& subject, const Digest& key,
                                              const std::function<SimulationResult()>& run) {
  std::optional<std::string> bytes = store_.find_timing(key);
  if (!bytes) {
    bytes = pack_timing(run());
    if (store_.add_timing(key, *bytes) && key == first_key(subject)) ++simulated_;
  }
  return unpack_timing(std::move(*bytes), study_, subject.design);
}

SimulationResult DesignEvaluator::simulate(const Subject& subject, const Trial& trial) {
  const auto run = [&] {
    return DesignSimulator(study_, subject.design, subject.silicon, workspace_).run(trial);
  };
  const bool is_first = trial.scrutiny == system::Scrutiny::Screened && trial.chips.empty();
  const Digest key = is_first ? subject.key : trial_key(subject.key, trial, 1);
  SimulationResult result = find_or_run(subject, key, run);
  // A stored reason names the design that was simulated, so a design of another name needs its own.
  const std::string& name = subject.design.chip.name;
  return result.infeasible && result.named_as != name ? find_or_run(subject, named_key(key, name), run)
                                                      : result;
}

std::vector<double> DesignEvaluator::gains_at(const Subject& subject, std::span<const Performance> screened,
                                              double kernel_speed) {
  const SimulationResult other = find_or_run(subject, trial_key(subject.key, {}, kernel_speed), [&] {
    return DesignSimulator(study_, subject.design, subject.silicon, workspace_, kernel_speed)
        .run_like(screened);
  });
  std::vector<double> gains(screened.size());
  for (std::size_t job = 0; job < gains.size(); ++job) {
    if (!other.infeasible) {
      gains[job] = other.whole[job].perf_per_chip() / screened[job].perf_per_chip();
    } else if (other.parts.size() == gains.size()) {
      if (const std::optional<Performance>& part = other.parts[job])
        gains[job] = part->perf_per_chip() / screened[job].perf_per_chip();
    }
  }
  return gains;
}

std::vector<double> DesignEvaluator::speeds_to_try(const Subject& subject,
                                                   std::span<const Performance> screened) const {
  // A given load is sized by replays, which are too slow to repeat, in steps of whole replicas.
  if (std::ranges::any_of(study_.jobs, &workload::Job::has_given_load)) return {};
  const double strain = std::ranges::max(screened, {}, &Performance::strain).strain;
  std::vector<double> speeds;
  if (study_.uncertainty && strain > slow_draw) speeds.push_back(slow_draw);
  if (strain < binding_strain ||
      std::ranges::all_of(
          study_.jobs, [](const workload::Job& job) { return job.workload.pinned_load().has_value(); }))
    return speeds;
  const SoftwareShare share = software_share(subject.chip_cost, screened[0].own().simulated_share);
  const double matured = share.at(study_.costs.datacenter.years) / share.first;
  if (study_.uncertainty || matured > 1)
    speeds.push_back(matured > fast_draw || !study_.uncertainty ? matured : fast_draw);
  return speeds;
}

void DesignEvaluator::add_speed(DesignResult& result, double kernel_speed) {
  if (std::ranges::count(result.performances[0].other_speeds, kernel_speed, &Performance::OtherSpeed::speed) >
      0)
    return;
  const Subject subject(study_, study_.design(result.id));
  const std::vector<double> gains = gains_at(subject, simulate(subject, {}).whole, kernel_speed);
  for (std::size_t job = 0; job < gains.size(); ++job)
    result.performances[job].other_speeds.push_back({kernel_speed, gains[job]});
}

DesignResult DesignEvaluator::evaluate(DesignId id, system::Scrutiny scrutiny) {
  DesignResult result{id, study_.label(id)};
  const CostAssumptions& costs = study_.costs;
  hardware::ChipDescription described;
  try {
    described = study_.design(id);
    hardware::check_parts(described);
  } catch (const InputError& error) {
    // Parsing checked each value alone, and only the first combination, so others can still fail here.
    return {id, result.label, error.summary(), Obstacle::Keys, HUGE_VAL};
  }
  const Subject subject(study_, std::move(described));
  const hardware::Silicon& silicon = subject.silicon;
  const ChipCost& chip_cost = subject.chip_cost;
  for (const std::optional<Infeasible>& broken :
       {check_ownable(silicon, chip_cost, costs.datacenter),
        study_.families[id.family].constraints.check(silicon, chip_cost, costs.datacenter)}) {
    if (!broken) continue;
    if (result.reason.empty())
      std::tie(result.reason, result.obstacle) = std::tie(broken->reason, broken->obstacle);
    result.excess *= broken->excess;
  }
  if (!result.reason.empty()) return result;

  result.is_simulated = true;
  if (scrutiny == system::Scrutiny::Sketched) {
    result.trial.scrutiny = scrutiny;
    return priced(result, subject, {});
  }
  const SimulationResult screened = simulate(subject, {});
  if (!screened.infeasible) result.trial.scrutiny = scrutiny;
  DesignResult best = priced(result, subject, screened.whole);
  result.trial.chips = bounds_for_demand(subject, best);
  if (result.trial.chips.empty()) return best;
  if (std::ranges::any_of(best.performances, [&](const Performance& job) {
        return job.run_chips > 0 && result.trial.chips[&job - best.performances.data()] > 0;
      }))
    return priced_as_one_run(result, subject, screened.whole);
  DesignResult smaller = priced(result, subject, screened.whole);
  const bool is_better = smaller.reason.empty() &&
                         (!best.reason.empty() || smaller.score.perf_per_tco() > best.score.perf_per_tco());
  return is_better ? std::move(smaller) : std::move(best);
}

DesignResult DesignEvaluator::priced_as_one_run(DesignResult result, const Subject& subject,
                                                std::span<const Performance> screened) {
  while (std::ranges::max(result.trial.chips) <= workload::chip_limit) {
    DesignResult timed = priced(result, subject, screened);
    if (timed.performances.empty())
      timed.reason.insert(0, fmt::format("the demand needs one run on about {} chips, but ",
                                         with_commas(std::ranges::max(result.trial.chips))));
    const std::vector<std::int64_t> needed = bounds_for_demand(subject, timed);
    bool has_grown = false;
    for (std::size_t job = 0; job < needed.size(); ++job) {
      if (timed.performances[job].run_chips == 0 || needed[job] <= result.trial.chips[job]) continue;
      result.trial.chips[job] = needed[job];
      has_grown = true;
    }
    if (!has_grown) return timed;
  }
  result.obstacle = Obstacle::Target;
  result.reason = fmt::format(
      "no run on up to {} chips meets the demand, since each chip gets less done as the run grows",
      with_commas(workload::chip_limit));
  return result;
}

std::vector<std::int64_t> DesignEvaluator::bounds_for_demand(const Subject& subject,
                                                             const DesignResult& result) const {
  if (!study_.costs.demand.sizes_a_fleet() || result.performances.size() != study_.jobs.size()) return {};
  TcoModel tco_model(study_.costs, subject.design, result.performances);
  tco_model.evaluate();
  std::vector<std::int64_t> bounds;

  for (std::size_t job = 0; job < study_.jobs.size(); ++job) {
    const workload::Workload& workload = study_.jobs[job].workload;
    const Performance& done = result.performances[job];
    const double chips = std::round(done.perf / done.perf_per_chip());
    if (workload.kind() == workload::TaskKind::Train) {
      bounds.push_back(chips_of_one_run(workload, chips, tco_model.replicas_of(job)));
      continue;
    }
    const double fill = tco_model.fill_of(job);
    const double fitting = std::max<double>(workload.pins.min_chips(), std::ceil(chips * fill));
    const bool shrinks = fill < least_fill && fitting < chips && !workload.pins.chips &&
                         !workload.pinned_load() && !workload::offered_rate(study_.jobs[job]);
    bounds.push_back(shrinks ? std::llround(fitting) : 0);
  }
  return std::ranges::max(bounds) > 0 ? bounds : std::vector<std::int64_t>{};
}

DesignResult DesignEvaluator::priced(DesignResult result, const Subject& subject,
                                     std::span<const Performance> screened) {
  const CostAssumptions& costs = study_.costs;
  const hardware::ChipDescription& design = subject.design;
  SimulationResult simulated = simulate(subject, result.trial);
  for (const double speed : simulated.infeasible || result.is_sketched() ? std::vector<double>{}
                                                                         : speeds_to_try(subject, screened)) {
    const std::vector<double> gains = gains_at(subject, screened, speed);
    for (std::size_t job = 0; job < gains.size(); ++job) {
      simulated.whole[job].other_speeds.push_back({speed, gains[job]});
      if (simulated.parts.size() == gains.size()) simulated.parts[job] = simulated.whole[job];
    }
  }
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
        fmt::format("the least fleet that would do, {} chips, has a TDP of {}, over the budget of {}",
                    with_commas(fleet.chips), format_quantity(fleet.power.value, "MW", 3),
                    format_quantity(costs.demand.power_budget.value_or(Watts{}).value, "MW"));
  }
  return result;
}

}  // namespace tcosim::study
