#include "tcosim/study/sweep/sweep.hpp"

#include <algorithm>
#include <mutex>

#include "tcosim/study/sweep/break_even.hpp"
#include "tcosim/study/sweep/lead_grounds.hpp"
#include "tcosim/study/sweep/pareto_front.hpp"
#include "tcosim/study/sweep/ranker.hpp"
#include "tcosim/study/sweep/recording.hpp"
#include "tcosim/study/uncertainty/uncertainty.hpp"
#include "tcosim/support/threads/loop.hpp"

namespace tcosim::study {
namespace {

/// The core designs whose kernels each thread keeps, for each job.
constexpr std::size_t cores_kept_by_one = 2;

class Sweeper {
 public:
  Sweeper(const StudySet& studies, const SweepOptions& options, std::size_t total)
      : studies_(studies),
        options_(options),
        ranker_(options.jobs, cores_kept_by_one * (studies.variants[0].jobs.size() + 1), options.store) {
    start(total);
  }

  void evaluate(std::size_t variant, Shard shard) {
    designs_ += ranker_.evaluate(studies_.variants[variant], shard, recorder(variant)).size();
  }

  Ranking rank(std::size_t variant) {
    const Study& study = studies_.variants[variant];
    Ranking ranking = ranker_.screen(study, recorder(variant));
    designs_ += ranking.feasible.size() + ranking.infeasible.size();
    const Ranker::Observer replace = [&](const DesignResult& result) {
      if (ranker_.store().keeps_results()) ranker_.store().replace(record_of(study, variant, result));
    };
    ranker_.refine_sketches(study, ranking, replace);
    if (options_.replays_leaders) ranker_.replay_leaders(study, ranking, replace);
    mark_front(ranking.feasible);
    ranking.kernels = ranker_.cache();
    return ranking;
  }

  SweepEffort finish(bool is_complete) {
    ranker_.store().finish(is_complete);
    return {designs_, ranker_.simulated()};
  }

  void weigh(const Study& study, Ranking& ranking) {
    if (ranking.feasible.empty()) return;
    DesignEvaluator evaluator(study, ranker_.store(), ranker_.cache());
    ranking.losing_shares = find_losing_shares(study, ranking, evaluator);
    std::vector<std::size_t> rivals = ranking.rivals();
    if (const std::size_t baseline = ranking.baseline.value_or(0);
        baseline > 0 && std::ranges::count(rivals, baseline) == 0)
      rivals.push_back(baseline);
    for (const std::size_t rival : rivals)
      std::ranges::move(
          grounds_of_lead({study, ranking.feasible[0], ranking.kernels}, {study, ranking.feasible[rival]}),
          std::back_inserter(ranking.grounds));
    ranking.range_ends = range_ends_of(study, ranking);
    ranking.build_or_buy = compare_build_or_buy(study, ranking);
    if (study.uncertainty) add_uncertainty(study, ranking, ranker_.threads());
    ranking.confirmations.resize(std::min(study.confirm, ranking.feasible.size()));
    start(ranking.confirmations.size());
    parallel_for(ranker_.threads(), ranking.confirmations.size(), [&](std::size_t place) {
      ranking.confirmations[place] = DesignSimulator(study, study.design(ranking.feasible[place].id))
                                         .confirm(ranking.feasible[place].trial);
      advance();
    });
  }

 private:
  Ranker::Observer recorder(std::size_t variant) {
    return [this, variant](const DesignResult& result) {
      const Study& study = studies_.variants[variant];
      if (ranker_.store().keeps_results()) ranker_.store().add(record_of(study, variant, result));
      if (result.is_simulated || !study.searches()) advance();
    };
  }

  void start(std::size_t total) {
    total_ = total;
    done_ = 0;
    if (options_.progress && total > 0) options_.progress(0, total);
  }

  void advance() {
    const std::scoped_lock lock(reporting_);
    if (options_.progress) options_.progress(++done_, total_);
  }

  const StudySet& studies_;
  const SweepOptions& options_;
  Ranker ranker_;
  std::mutex reporting_;
  std::size_t done_ = 0;
  std::size_t total_ = 0;
  std::size_t designs_ = 0;
};

}  // namespace

SweepResult sweep(const StudySet& studies, const SweepOptions& options) {
  Sweeper sweeper(studies, options, studies.effort());
  SweepResult result;
  for (std::size_t variant = 0; variant < studies.variants.size(); ++variant)
    result.rankings.push_back(sweeper.rank(variant));
  result.effort = sweeper.finish(true);
  for (std::size_t variant = 0; variant < studies.variants.size(); ++variant)
    sweeper.weigh(studies.variants[variant], result.rankings[variant]);
  return result;
}

SweepEffort sweep_shard(const StudySet& studies, Shard shard, const SweepOptions& options) {
  const Study& first = studies.variants[0];
  std::vector<std::size_t> variants;
  for (std::size_t variant = 0; variant < studies.variants.size(); ++variant)
    if (!first.searches() || variant % shard.count + 1 == shard.number) variants.push_back(variant);
  Sweeper sweeper(studies, options,
                  variants.size() * (first.searches() ? first.effort() : designs_of(first, shard).size()));
  for (const std::size_t variant : variants) sweeper.evaluate(variant, shard);
  return sweeper.finish(false);
}

}  // namespace tcosim::study
