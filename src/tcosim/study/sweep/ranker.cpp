#include "tcosim/study/sweep/ranker.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include <oneapi/tbb/enumerable_thread_specific.h>

#include "tcosim/study/sweep/design_evaluator.hpp"
#include "tcosim/study/sweep/design_search.hpp"
#include "tcosim/study/sweep/idle_keys.hpp"
#include "tcosim/study/sweep/pareto_front.hpp"
#include "tcosim/support/threads/loop.hpp"

namespace tcosim::study {
namespace {

/// The kernel cache's limits, in bytes for each thread and in all.
constexpr std::size_t kept_by_one = std::size_t{96} << 20;
constexpr std::size_t kept_by_all = std::size_t{400} << 20;

/// The best few designs are replayed, and so are those that the closed form puts near the best, up to this
/// many in all.
constexpr std::size_t least_leaders = 3;
constexpr std::size_t most_leaders = 8;
constexpr double near_the_best = 0.97;
/// A replay may find a design a quarter better than the closed form does, and that gain is much the same for
/// the designs of one entry.
constexpr double may_win = 0.8;
constexpr std::size_t most_challengers = 16;

/// So many of the best designs have the whole closed form, whatever the others have.
constexpr std::size_t sure_places = 10;
/// A sketch may gain this much more from the closed form than any has so far.
constexpr double gain_margin = 1.03;
/// A larger gain shows that a latency target binds hard. Then a smaller chunk, a larger plan or maturer
/// software can multiply a design's throughput, so no sketch of that entry says how good a design is.
constexpr double most_trusted_gain = 1.4;
/// A design with less than this share of the last sure place says nothing of that: a target always binds a
/// design that can hardly meet it.
constexpr double least_telling_share = 0.33;

double worth_at(const Ranking& ranking, std::size_t place) {
  return ranking.feasible[std::min(place, ranking.feasible.size() - 1)].score.perf_per_tco();
}

/// The places of the designs with at least this perf/TCO.
std::vector<std::size_t> places_from(const Ranking& ranking, double least) {
  std::vector<std::size_t> places;
  while (places.size() < ranking.feasible.size() && worth_at(ranking, places.size()) >= least)
    places.push_back(places.size());
  return places;
}

/// The place of each entry's best design, if a replay might make it the winner.
std::vector<std::size_t> challengers(const Ranking& ranking) {
  std::vector<std::size_t> places = places_from(ranking, worth_at(ranking, 0) * may_win);
  std::set<std::size_t> families;
  std::erase_if(places, [&](std::size_t place) {
    return families.size() == most_challengers || !families.insert(ranking.feasible[place].id.family).second;
  });
  return places;
}

}  // namespace

void rank(Ranking& ranking) {
  std::vector<DesignResult>& results = ranking.feasible;
  // Sort in place, since there may be millions of results.
  std::ranges::sort(results, {}, [](const DesignResult& result) {
    return std::pair{result.reason.empty() ? -result.score.perf_per_tco() : HUGE_VAL, result.id};
  });
  const auto rest = std::ranges::partition_point(results, &std::string::empty, &DesignResult::reason);
  ranking.infeasible.insert(ranking.infeasible.end(), std::move_iterator(rest),
                            std::move_iterator(results.end()));
  results.erase(rest, results.end());
  std::ranges::sort(ranking.infeasible, {}, &DesignResult::id);
  ranking.baseline.reset();
  const auto baseline = std::ranges::find(ranking.feasible, DesignId{}, &DesignResult::id);
  if (baseline != ranking.feasible.end()) ranking.baseline = baseline - ranking.feasible.begin();
}

Ranker::Ranker(int jobs, std::size_t cores, ResultStore* store)
    : store_(store != nullptr ? *store : own_store_.emplace()),
      threads_(threads_for(jobs)),
      cache_(std::make_shared<system::KernelCache>(cores * threads_,
                                                   std::min(kept_by_one * threads_, kept_by_all))) {}

std::vector<DesignResult> Ranker::evaluate(const Study& study, std::span<const DesignId> designs,
                                           const Observer& observe, system::Scrutiny scrutiny) {
  tbb::enumerable_thread_specific<DesignEvaluator> evaluators(std::cref(study), std::ref(store_), cache_);
  std::vector<DesignResult> results(designs.size());
  const auto runs = runs_of(study, designs, threads_);
  parallel_for(threads_, runs.size(), [&](std::size_t run) {
    for (const DesignId& id : runs[run]) {
      if (is_loop_failing()) return;
      const DesignResult& result = results[&id - designs.data()] = evaluators.local().evaluate(id, scrutiny);
      if (observe) observe(result);
    }
  });
  for (const DesignEvaluator& evaluator : evaluators) simulated_ += evaluator.simulated();
  return results;
}

std::vector<DesignResult> Ranker::evaluate(const Study& study, Shard shard, const Observer& observe) {
  const auto evaluate_all = [&](std::span<const DesignId> designs) {
    return evaluate(study, designs, observe,
                    is_sketched_first(study) ? system::Scrutiny::Sketched : system::Scrutiny::Screened);
  };
  return study.searches() ? search_designs(study, evaluate_all) : evaluate_all(designs_of(study, shard));
}

Ranking Ranker::screen(const Study& study, const Observer& observe) {
  Ranking ranking{.feasible = evaluate(study, Shard{}, observe), .baseline_label = study.label({})};
  rank(ranking);
  ranking.idle_keys = idle_keys(study, ranking);
  return ranking;
}

void Ranker::refine_sketches(const Study& study, Ranking& ranking, const Observer& observe) {
  if (!is_sketched_first(study)) return;
  const std::vector<DesignId> all = designs_of(study, {});
  double most_gain = 0;
  std::set<std::size_t> distrusted;
  mark_front(ranking.feasible);
  while (true) {
    // The sketches that could overtake the last sure place, or at first the best few, which show the gain.
    std::map<DesignId, std::size_t> places;
    std::set<std::size_t> families;
    for (std::size_t place = 0; place < ranking.feasible.size(); ++place) {
      const DesignResult& design = ranking.feasible[place];
      const bool leads_family = families.insert(design.id.family).second;
      if (design.is_sketched() &&
          (leads_family || distrusted.contains(design.id.family) || design.is_on_front ||
           place == ranking.baseline || place < 2 * sure_places ||
           worth_at(ranking, place) * most_gain * gain_margin >= worth_at(ranking, sure_places - 1)))
        places[design.id] = place;
    }
    if (places.empty()) return;
    const double least_telling = worth_at(ranking, sure_places - 1) * least_telling_share;
    std::vector<DesignId> designs;
    std::ranges::copy_if(all, std::back_inserter(designs), [&](DesignId id) { return places.contains(id); });
    for (DesignResult& result : evaluate(study, designs, observe)) {
      DesignResult& sketch = ranking.feasible[places.at(result.id)];
      const double gain =
          result.reason.empty() ? result.score.perf_per_tco() / sketch.score.perf_per_tco() : 0;
      if (gain > most_trusted_gain && result.score.perf_per_tco() >= least_telling)
        distrusted.insert(result.id.family);
      else
        most_gain = std::max(most_gain, gain);
      sketch = std::move(result);
    }
    rank(ranking);
  }
}

void Ranker::replay(const Study& study, Ranking& ranking,
                    const std::function<std::vector<std::size_t>()>& choose, const Observer& observe) {
  if (std::ranges::none_of(study.jobs, &workload::Job::searches_load)) return;
  tbb::enumerable_thread_specific<DesignEvaluator> evaluators(std::cref(study), std::ref(store_), cache_);
  while (!ranking.feasible.empty()) {
    std::vector<std::size_t> places = choose();
    std::ranges::sort(places);
    places.erase(std::ranges::unique(places).begin(), places.end());
    std::erase_if(places, [&](std::size_t place) { return ranking.feasible[place].is_replayed(); });
    if (places.empty()) return;
    parallel_for(threads_, places.size(), [&](std::size_t i) {
      DesignResult& result = ranking.feasible[places[i]];
      result = evaluators.local().evaluate(result.id, system::Scrutiny::Replayed);
      if (observe) observe(result);
    });
    rank(ranking);
  }
}

void Ranker::replay_leaders(const Study& study, Ranking& ranking, const Observer& observe) {
  bool is_first = true;
  replay(
      study, ranking,
      [&] {
        const double near =
            std::max(worth_at(ranking, 0) * near_the_best, worth_at(ranking, most_leaders - 1));
        std::vector<std::size_t> places = places_from(
            ranking,
            std::min(worth_at(ranking, least_leaders - 1), std::exchange(is_first, false) ? near : HUGE_VAL));
        std::ranges::copy(challengers(ranking), std::back_inserter(places));
        std::ranges::copy(ranking.rivals(), std::back_inserter(places));
        if (ranking.baseline) places.push_back(*ranking.baseline);
        return places;
      },
      observe);
}

Ranking Ranker::rank_with_winner_replayed(const Study& study, std::span<const DesignId> designs) {
  Ranking ranking{.feasible = evaluate(study, designs), .baseline_label = study.label({})};
  rank(ranking);
  replay(study, ranking, [&] { return places_from(ranking, worth_at(ranking, 0) * may_win); }, {});
  return ranking;
}

}  // namespace tcosim::study
