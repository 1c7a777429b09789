#include "tcosim/study/sweep.hpp"

#include <algorithm>
#include <mutex>

#include <fmt/format.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include "tcosim/study/break_even.hpp"
#include "tcosim/study/trial.hpp"
#include "tcosim/study/uncertainty.hpp"

namespace tcosim {
namespace {

std::optional<DesignResult::Part> appraise_alone(Economy economy, const ChipDescription& design,
                                                 const std::optional<Performance>& job) {
  if (!job) return std::nullopt;
  economy.demand.rate *= job->weight;
  economy.demand.work *= job->weight;
  const Score score = Appraiser(std::move(economy), design, {&*job, 1}).appraise();
  return score.fleet.is_within_budget ? std::optional(DesignResult::Part{*job, score}) : std::nullopt;
}

DesignResult evaluate(const Study& study, const KernelLibrary& library, DesignId id) {
  const DesignFamily& family = study.families[id.family];
  DesignResult result{id, family.name};
  for (const Setting& setting : family.variation(id.variation))
    result.varied.emplace_back(setting.path, setting.text);
  const ChipDescription design = study.design(id);
  try {
    check_ownable(design, study.economy.datacenter);
  } catch (const Infeasible& infeasible) {
    result.reason = infeasible.what();
    return result;
  }
  Measured measured = Trial(study, design, library).run();
  for (const auto& part : measured.parts) result.parts.push_back(appraise_alone(study.economy, design, part));
  result.reason = measured.reason;
  if (!result.reason.empty()) return result;

  result.performances = std::move(measured.whole);
  result.score = Appraiser(study.economy, design, result.performances).appraise();
  if (const Fleet& fleet = result.score.fleet; !fleet.is_within_budget)
    result.reason =
        fmt::format("the least fleet that would do, {} chips, is rated at {}, over the budget of {}",
                    with_commas(fleet.chips), format_quantity(fleet.power.value, "MW", 3),
                    format_quantity(study.economy.demand.power_budget.value, "MW"));
  return result;
}

Ranking rank(std::vector<DesignResult> results) {
  Ranking ranking{.baseline_label = results.front().label()};
  for (DesignResult& result : results)
    (result.reason.empty() ? ranking.feasible : ranking.infeasible).push_back(std::move(result));
  std::ranges::stable_sort(ranking.feasible, std::greater{},
                           [](const DesignResult& result) { return result.score.perf_per_tco(); });
  const auto baseline = std::ranges::find(ranking.feasible, DesignId{}, &DesignResult::id);
  if (baseline != ranking.feasible.end()) ranking.baseline = baseline - ranking.feasible.begin();
  return ranking;
}

}  // namespace

Ranking sweep(const Study& study, int jobs, const Progress& progress) {
  const std::size_t total = study.size();
  const KernelLibrary library;
  std::vector<DesignResult> results(total);
  std::mutex reporting;
  std::size_t done = 0;
  if (progress) progress(done, total);
  const int available = tbb::info::default_concurrency();
  return tbb::task_arena(jobs > 0 ? std::min(jobs, available) : available).execute([&] {
    const auto each = [&](std::size_t index) {
      results[index] = evaluate(study, library, study.id_of(index));
      const std::scoped_lock lock(reporting);
      if (progress) progress(++done, total);
    };
    tbb::parallel_for(std::size_t{0}, total, each, tbb::simple_partitioner());

    Ranking ranking = rank(std::move(results));
    if (ranking.feasible.empty()) return ranking;
    ranking.losing_shares = find_losing_shares(study, ranking, library);
    ranking.build_or_buy = weigh_building(study, ranking);
    if (study.uncertainty.samples > 0) add_uncertainty(study, ranking);

    const std::size_t best = std::min(study.confirm, ranking.feasible.size());
    ranking.confirmations.resize(best);
    done = 0;
    if (progress && best > 0) progress(done, best);
    const auto confirm_one = [&](std::size_t place) {
      ranking.confirmations[place] =
          Trial(study, study.design(ranking.feasible[place].id), library).confirm();
      const std::scoped_lock lock(reporting);
      if (progress) progress(++done, best);
    };
    tbb::parallel_for(std::size_t{0}, best, confirm_one, tbb::simple_partitioner());
    return ranking;
  });
}

}  // namespace tcosim
