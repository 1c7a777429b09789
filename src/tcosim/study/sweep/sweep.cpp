#include "tcosim/study/sweep/sweep.hpp"

#include <algorithm>
#include <cmath>
#include <mutex>

#include <oneapi/tbb/enumerable_thread_specific.h>

#include "tcosim/study/sweep/break_even.hpp"
#include "tcosim/study/sweep/design_evaluator.hpp"
#include "tcosim/study/sweep/design_search.hpp"
#include "tcosim/study/sweep/idle_keys.hpp"
#include "tcosim/study/sweep/pareto_front.hpp"
#include "tcosim/study/sweep/recording.hpp"
#include "tcosim/study/uncertainty/uncertainty.hpp"
#include "tcosim/support/threads/loop.hpp"

namespace tcosim::study {
namespace {

/// The kernel cache's limits: core designs per job and thread, bytes per thread, and bytes in all.
constexpr std::size_t cores_kept_by_one = 2;
constexpr std::size_t kept_by_one = std::size_t{64} << 20;
constexpr std::size_t kept_by_all = std::size_t{400} << 20;
/// The minimum, so that all threads finish at about the same time.
constexpr std::size_t runs_for_each_thread = 16;

Ranking rank(const Study& study, std::vector<DesignResult> results) {
  Ranking ranking{.baseline_label = study.label({})};
  mark_front(results);
  // Sort in place, since there may be millions of results.
  std::ranges::sort(results, {}, [](const DesignResult& result) {
    return std::pair{result.reason.empty() ? -result.score.perf_per_tco() : HUGE_VAL, result.id};
  });
  const auto rest = std::ranges::partition_point(results, &std::string::empty, &DesignResult::reason);
  ranking.infeasible.assign(std::move_iterator(rest), std::move_iterator(results.end()));
  results.erase(rest, results.end());
  ranking.feasible = std::move(results);
  const auto baseline = std::ranges::find(ranking.feasible, DesignId{}, &DesignResult::id);
  if (baseline != ranking.feasible.end()) ranking.baseline = baseline - ranking.feasible.begin();
  ranking.idle_keys = idle_keys(study, ranking);
  return ranking;
}

class Sweeper {
 public:
  Sweeper(const StudySet& studies, const SweepOptions& options, std::size_t total)
      : studies_(studies),
        progress_(options.progress),
        store_(options.store != nullptr ? *options.store : own_store_.emplace()),
        threads_(threads_for(options.jobs)),
        cache_(std::make_shared<system::KernelCache>(
            cores_kept_by_one * (studies.variants[0].jobs.size() + 1) * threads_,
            std::min(kept_by_one * threads_, kept_by_all))) {
    start(total);
  }

  /// Evaluates one variant: its whole search if it has one, or else the shard's designs.
  std::vector<DesignResult> evaluate(std::size_t variant, Shard shard) {
    const Study& study = studies_.variants[variant];
    tbb::enumerable_thread_specific<DesignEvaluator> evaluators(std::cref(study), std::ref(store_), cache_);
    const auto evaluate_all = [&](std::span<const DesignId> designs) {
      std::vector<DesignResult> results(designs.size());
      const auto runs = runs_of(study, designs, designs.size() / (threads_ * runs_for_each_thread));
      parallel_for(threads_, runs.size(), [&](std::size_t run) {
        for (const DesignId& id : runs[run]) {
          if (is_loop_failing()) return;
          const DesignResult& result = results[&id - designs.data()] = evaluators.local().evaluate(id);
          if (store_.keeps_results()) store_.add(record_of(study, variant, result));
          if (result.is_simulated || !study.searches()) advance();
        }
      });
      return results;
    };
    std::vector<DesignResult> results =
        study.searches() ? search_designs(study, evaluate_all) : evaluate_all(designs_of(study, shard));
    effort_.designs += results.size();
    for (const DesignEvaluator& evaluator : evaluators) effort_.simulated += evaluator.simulated();
    return results;
  }

  SweepEffort finish(bool is_complete) {
    store_.finish(is_complete);
    return effort_;
  }

  void weigh(const Study& study, Ranking& ranking) {
    if (ranking.feasible.empty()) return;
    ranking.losing_shares = find_losing_shares(study, ranking, {cache_});
    ranking.build_or_buy = compare_build_or_buy(study, ranking);
    if (study.uncertainty) add_uncertainty(study, ranking, threads_);
    ranking.confirmations.resize(std::min(study.confirm, ranking.feasible.size()));
    start(ranking.confirmations.size());
    parallel_for(threads_, ranking.confirmations.size(), [&](std::size_t place) {
      ranking.confirmations[place] =
          DesignSimulator(study, study.design(ranking.feasible[place].id)).confirm();
      advance();
    });
  }

 private:
  void start(std::size_t total) {
    total_ = total;
    done_ = 0;
    if (progress_ && total > 0) progress_(0, total);
  }

  void advance() {
    const std::scoped_lock lock(reporting_);
    if (progress_) progress_(++done_, total_);
  }

  const StudySet& studies_;
  const Progress& progress_;

  std::optional<ResultStore> own_store_;
  ResultStore& store_;
  int threads_;
  std::shared_ptr<system::KernelCache> cache_;
  std::mutex reporting_;
  std::size_t done_ = 0;
  std::size_t total_ = 0;
  SweepEffort effort_;
};

}  // namespace

SweepResult sweep(const StudySet& studies, const SweepOptions& options) {
  Sweeper sweeper(studies, options, studies.effort());
  SweepResult result;
  for (std::size_t variant = 0; variant < studies.variants.size(); ++variant)
    result.rankings.push_back(rank(studies.variants[variant], sweeper.evaluate(variant, {})));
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
