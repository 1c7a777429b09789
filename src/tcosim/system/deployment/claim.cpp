#include "tcosim/system/deployment/claim.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "tcosim/support/base/solve.hpp"
#include "tcosim/system/deployment/pool_replay.hpp"
#include "tcosim/system/deployment/pool_search.hpp"
#include "tcosim/system/search/plan_search.hpp"
#include "tcosim/system/serving/serving.hpp"

namespace tcosim::system {
namespace {

constexpr double load_precision = 0.01;
/// The first step from the closed form's load, and the most that the load may rise or fall in all.
constexpr double first_step = 1.04;
constexpr double most_rise = 2;
constexpr double most_fall = 10;
/// A deployment is replayed if the closed form gives it this share of the best that was borne out.
constexpr double contending = 0.85;
/// A larger deployment must gain this much to be worth more replays.
constexpr double least_gain = 1.01;
/// More clients must add this much throughput, or they only queue.
constexpr double least_client_gain = 1.003;
constexpr double most_strain = 4;

/// Finds one deployment's load: requests each second, or the clients of a closed loop.
class LoadSearch {
 public:
  LoadSearch(const workload::Job& job, Deployment claim)
      : job_(job),
        is_closed_(job.workload.searches_closed_loop()),
        tried_(std::move(claim)),
        claimed_perf_(tried_.perf_per_chip()),
        traffic_(job, tried_, tried_.outcome().time) {
    const Outcome& outcome = tried_.outcome();
    const double waiting =
        tried_.pools.size() > 1 ? outcome.requests_per_second * outcome.ttft.mean.value : 0;
    const double most = job.workload.serving().max_concurrency.value_or(INT32_MAX);
    claimed_ =
        is_closed_ ? std::clamp(std::round(outcome.batch + waiting), 1.0, most) : outcome.requests_per_second;
    // With no limit on the wait for the first token, a replay is too short to show a queue that slowly grows.
    highest_ = is_closed_ ? std::min(claimed_ * most_rise, most)
                          : claimed_ * (job.workload.slo.ttft ? most_rise : 1);
    lowest_ = is_closed_ ? std::max(1.0, claimed_ / most_fall)
                         : claimed_ * std::clamp(least_useful_load * outcome.plan.data / outcome.batch,
                                                 1 / most_fall, 1.0);
  }
  LoadSearch(const LoadSearch&) = delete;
  LoadSearch& operator=(const LoadSearch&) = delete;

  /// Gives up early on a deployment that cannot reach `to_beat` for each chip.
  Feasible<Deployment> run(double to_beat) {
    double load = claimed_;
    if (!is_closed_ && to_beat > 0) lowest_ = load = std::min(highest_, claimed_ * to_beat / claimed_perf_);
    if (strain(load) <= 1) {
      raise(load);
    } else {
      lower(load, to_beat);
    }
    if (best_) return std::move(*best_);
    return traffic_.check_targets().value_or(
        Infeasible{Obstacle::Target, "a replay has more requests in progress than 'max_concurrency'"});
  }

 private:
  double strain(double load) {
    if (is_closed_) load = std::max(1.0, std::floor(load));
    const auto [known, is_new] = strains_.try_emplace(load);
    if (!is_new) return known->second;
    is_closed_ ? traffic_.serve_clients(std::llround(load)) : traffic_.serve(load);
    const double crowding =
        is_closed_ ? 0 : tried_.outcome().batch / job_.workload.serving().max_concurrency.value_or(INT32_MAX);
    known->second = std::min(std::max(traffic_.strain(), crowding), most_strain);
    if (known->second <= 1 && tried_.perf_per_chip() > reached() * least_client_gain) best_ = tried_;
    return known->second;
  }

  double reached() const { return best_ ? best_->perf_per_chip() : 0; }

  void raise(double carried) {
    double step = first_step;
    while (carried < highest_) {
      const double before = reached();
      const double next = std::min(highest_, std::max(carried * step, is_closed_ ? carried + 1 : 0));
      if (strain(next) > 1) return narrow(carried, next);
      if (reached() <= before) return;
      carried = next;
      step *= step;
    }
  }

  void lower(double missed, double to_beat) {
    double step = first_step;
    // Fewer clients get less done.
    while (missed > lowest_ && !traffic_.failure() && !(is_closed_ && tried_.perf_per_chip() < to_beat)) {
      const double next = std::max(lowest_, missed / step);
      if (strain(next) <= 1) return narrow(next, missed);
      missed = next;
      step *= step;
    }
  }

  void narrow(double carried, double missed) {
    bisect(std::log(carried), std::log(missed), load_precision,
           [&](double log_load) { return strain(std::exp(log_load)) > 1; });
  }

  const workload::Job& job_;
  bool is_closed_;
  Deployment tried_;
  double claimed_perf_;
  PoolReplay traffic_;
  double claimed_ = 0;
  double highest_ = 0;
  double lowest_ = 0;
  std::map<double, double> strains_;
  std::optional<Deployment> best_;
};

/// The closed form is least sure of the scheduler's settings, so those next to its choice are replayed too.
void add_nearby_policies(const workload::Job& job, const Pool& pool, std::vector<Deployment>& claims) {
  const Outcome& outcome = pool.outcome;
  std::vector<Policy> policies;
  if (!job.workload.serving().chunk_tokens)
    for (const std::int64_t chunk :
         {outcome.chunk_tokens / 4, outcome.chunk_tokens / 2, outcome.chunk_tokens * 2})
      policies.push_back({chunk});
  for (const Policy& policy : policies)
    if (Feasible<Pool> other = replan(job, pool, outcome.plan, policy))
      claims.push_back({{std::move(*other)}});
}

}  // namespace

Feasible<Deployment> bear_out(const workload::Job& job, std::vector<Deployment> claims) {
  const auto single =
      std::ranges::find(claims, 1U, [](const Deployment& claim) { return claim.pools.size(); });
  if (single != claims.end() && single->perf_per_chip() >= contending * claims[0].perf_per_chip())
    add_nearby_policies(job, Pool(single->pools[0]), claims);

  std::vector<Deployment> borne;
  std::optional<Infeasible> why;
  const auto choice = [&] {
    return smallest_of_the_best(borne, &Deployment::chips, &Deployment::perf_per_chip);
  };
  for (Deployment& claim : claims) {
    double to_beat = 0;
    if (!borne.empty()) {
      const double best = std::ranges::max_element(borne, {}, &Deployment::perf_per_chip)->perf_per_chip();
      if (claim.perf_per_chip() < best * contending) continue;
      to_beat =
          claim.chips() < choice()->chips() ? best * nearly_equal : choice()->perf_per_chip() * least_gain;
    }
    Feasible<Deployment> found = LoadSearch(job, std::move(claim)).run(to_beat);
    if (found) {
      borne.push_back(std::move(*found));
    } else if (!why) {
      why = found.why();
    }
  }
  if (why && borne.empty()) return *why;
  return std::move(*choice());
}

}  // namespace tcosim::system
