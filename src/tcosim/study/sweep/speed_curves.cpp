#include "tcosim/study/sweep/speed_curves.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "tcosim/study/sweep/ranker.hpp"
#include "tcosim/support/base/packet.hpp"
#include "tcosim/support/base/significant_digits.hpp"

namespace tcosim::study {
namespace {

constexpr std::size_t most_designs = 8;
/// The speed at which the winner changes is narrowed down to this ratio, and then interpolated.
constexpr double crossover_precision = 1.12;
/// A design is tried between two speeds if it has this share of the winner's perf/TCO at either.
constexpr double contending = 0.8;

void check_curvable(const StudySet& studies) {
  const Location where{studies.file.name};
  if (studies.variants.size() > 1)
    throw InputError(where, "a curve is of one variant", "remove the 'vary' at the study's top level");
  for (const workload::Job& job : studies.variants[0].jobs) {
    if (job.workload.kind() != workload::TaskKind::Serve || workload::mean_lengths(job).output_tokens == 1)
      throw InputError(where,
                       job.workload.name + " generates no stream of tokens, so it has no speed for each user",
                       "a curve needs the task 'serve', and answers of several tokens");
    if (job.workload.pinned_load())
      throw InputError(where, job.workload.name + " has a pinned load, so its cost cannot follow a target",
                       "leave out 'batch' and 'concurrency'");
  }
}

/// 0 if the design is infeasible, or was not tried.
double worth_in(const Ranking& ranking, DesignId id) {
  const auto found = std::ranges::find(ranking.feasible, id, &DesignResult::id);
  return found == ranking.feasible.end() ? 0 : found->score.perf_per_tco();
}

/// A deployment that meets a faster target meets a slower one too, and searches are a little noisy.
void take_better(Ranking& slow, const Ranking& fast) {
  for (DesignResult& design : slow.feasible)
    if (worth_in(fast, design.id) > design.score.perf_per_tco())
      design = *std::ranges::find(fast.feasible, design.id, &DesignResult::id);
  rank(slow);
}

bool changes_winner(const Ranking& slow, const Ranking& fast) {
  return !slow.feasible.empty() && !fast.feasible.empty() && slow.feasible[0].id != fast.feasible[0].id;
}

class CurveTracer {
 public:
  CurveTracer(const Study& study, int jobs) : study_(study), ranker_(jobs, most_designs) {}

  SpeedCurves trace(const std::vector<double>& speeds) {
    choose_designs(speeds);
    for (const double speed : speeds) add_stop(speed, curves_.designs);
    for (auto low = curves_.stops.begin(); std::next(low) != curves_.stops.end();)
      if (!add_stop_between(*low, *std::next(low))) ++low;
    for (auto low = curves_.stops.begin(); std::next(low) != curves_.stops.end(); ++low)
      add_crossover(*low, *std::next(low));
    return std::move(curves_);
  }

 private:
  using Entry = std::pair<const double, SpeedCurves::Stop>;

  void choose_designs(std::vector<double> speeds) {
    if (study_.size() <= most_designs) {
      curves_.designs = designs_of(study_);
      return;
    }
    // Each entry's best design at each of those speeds, with its best share of the winner's perf/TCO.
    std::map<DesignId, double> leaders;
    const auto survey = [&](double speed) {
      const Study study = at_speed(study_, speed);
      Ranking ranking = ranker_.screen(study);
      ranker_.refine_sketches(study, ranking);
      std::set<std::size_t> families;
      for (const DesignResult& design : ranking.feasible)
        if (families.insert(design.id.family).second)
          leaders[design.id] = std::max(
              leaders[design.id], design.score.perf_per_tco() / ranking.feasible[0].score.perf_per_tco());
      return !families.empty();
    };
    while (!speeds.empty() && !survey(speeds.back())) speeds.pop_back();
    if (speeds.size() > 1) survey(speeds[0]);
    if (speeds.size() > 2) survey(speeds[speeds.size() / 2]);
    // Every entry gets a curve before any gets a second.
    std::vector<std::pair<DesignId, double>> order(leaders.begin(), leaders.end());
    std::ranges::stable_sort(order, std::greater{}, &std::pair<DesignId, double>::second);
    std::set<std::size_t> families;
    for (const auto& [id, share] : order)
      if (share == 1 || (!families.contains(id.family) && curves_.designs.size() < 2 * most_designs)) {
        curves_.designs.push_back(id);
        families.insert(id.family);
      }
    if (curves_.designs.empty()) curves_.designs.emplace_back();
    std::ranges::sort(curves_.designs);
  }

  void add_stop(double speed, std::span<const DesignId> designs) {
    SpeedCurves::Stop& stop =
        curves_.stops.emplace(speed, SpeedCurves::Stop{at_speed(study_, speed)}).first->second;
    stop.ranking = ranker_.rank_with_winner_replayed(stop.study, designs);
    for (auto fast = curves_.stops.rbegin(); std::next(fast) != curves_.stops.rend(); ++fast)
      take_better(std::next(fast)->second.ranking, fast->second.ranking);
  }

  /// Returns false if the two need no stop between them.
  bool add_stop_between(const Entry& low, const Entry& high) {
    const Ranking& slow = low.second.ranking;
    const Ranking& fast = high.second.ranking;
    if (!changes_winner(slow, fast) || high.first <= low.first * crossover_precision) return false;
    std::vector<DesignId> contenders;
    std::ranges::copy_if(curves_.designs, std::back_inserter(contenders), [&](DesignId id) {
      return worth_in(slow, id) >= contending * slow.feasible[0].score.perf_per_tco() ||
             worth_in(fast, id) >= contending * fast.feasible[0].score.perf_per_tco();
    });
    // Three digits keep it readable.
    const double middle = std::sqrt(low.first * high.first);
    add_stop(to_significant_digits(middle, 3), contenders);
    return true;
  }

  void add_crossover(const Entry& low, const Entry& high) {
    const Ranking& slow = low.second.ranking;
    const Ranking& fast = high.second.ranking;
    if (!changes_winner(slow, fast)) return;
    const DesignResult& before = slow.feasible[0];
    const DesignResult& after = fast.feasible[0];
    const double ahead = std::log(before.score.perf_per_tco() / worth_in(slow, after.id));
    const double behind = std::log(after.score.perf_per_tco() / worth_in(fast, before.id));
    const double along = std::isfinite(ahead + behind) && ahead + behind > 0 ? ahead / (ahead + behind) : 0.5;
    curves_.crossovers.push_back(
        {low.first * std::pow(high.first / low.first, along), before.label, after.label});
  }

  const Study& study_;
  Ranker ranker_;
  SpeedCurves curves_;
};

}  // namespace

Study at_speed(Study study, double speed) {
  for (workload::Job& job : study.jobs) job.workload.slo.tpot = Seconds{1 / speed};
  study.uncertainty.reset();
  Packet work;
  work.put_all(study.work, speed);
  study.work = Digest::of(work.bytes());
  return study;
}

SpeedCurves speed_curves(const StudySet& studies, std::vector<double> speeds, int jobs) {
  check_curvable(studies);
  std::ranges::sort(speeds);
  speeds.erase(std::ranges::unique(speeds).begin(), speeds.end());
  return CurveTracer(studies.variants[0], jobs).trace(speeds);
}

}  // namespace tcosim::study
