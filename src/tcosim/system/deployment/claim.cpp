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
/// Arrivals take at most this share of the rate that the chips sustain when they are overloaded by that
/// factor.
constexpr double fullest_load = 0.98;
constexpr double overload = 1.06;
/// Chips that sustain this share of an offered rate may be able to sustain more.
constexpr double keeping_up = 0.995;
constexpr double rounding_error = 1e-9;
/// Copies of a replica even out each other's bursts, which gains them up to this factor.
constexpr double most_gain_of_copies = 1.25;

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
    highest_ = std::min(claimed_ * most_rise, is_closed_ ? most : HUGE_VAL);
    lowest_ = is_closed_ ? std::max(1.0, claimed_ / most_fall)
                         : claimed_ * std::clamp(least_useful_load * outcome.plan.data / outcome.batch,
                                                 1 / most_fall, 1.0);
  }
  LoadSearch(const LoadSearch&) = delete;
  LoadSearch& operator=(const LoadSearch&) = delete;

  /// Gives up early on a deployment that cannot reach `to_beat` for each chip.
  std::optional<Deployment> run(double to_beat) {
    double load = claimed_;
    if (!is_closed_ && to_beat > 0) lowest_ = load = std::min(highest_, claimed_ * to_beat / claimed_perf_);
    if (strain(load) <= 1) {
      // If the chips are nearly full, one replay that finds their limit saves several that look for the
      // SLO's.
      if (may_be_overloaded_) find_limit(load);
      raise(load);
    } else {
      lower(load, to_beat);
    }
    if (best_ && may_be_overloaded_) keep_headroom(best_->outcome().requests_per_second);
    return std::move(best_);
  }

  /// Why `run` found no load.
  Infeasible why_none() {
    return traffic_.check_targets().value_or(
        Infeasible{Obstacle::Target, "a replay has more requests in progress than 'max_concurrency'"});
  }

 private:
  double strain(double load) {
    if (is_closed_) load = std::max(1.0, std::floor(load));
    const auto [known, is_new] = strains_.try_emplace(load);
    if (!is_new) return known->second;
    is_closed_ ? traffic_.serve_clients(std::llround(load)) : traffic_.try_rate(load);
    const double crowding =
        is_closed_ ? 0 : tried_.outcome().batch / job_.workload.serving().max_concurrency.value_or(INT32_MAX);
    known->second = std::min(std::max(traffic_.strain(), crowding), most_strain);
    if (known->second <= 1 && tried_.perf_per_chip() > reached() * least_client_gain) {
      best_ = tried_;
      may_be_overloaded_ = traffic_.may_be_overloaded();
    }
    return known->second;
  }

  /// Offers more than a rate that was carried, and notes the limit if the chips fall behind.
  void find_limit(double carried) {
    const double offered = carried * overload;
    const double sustained = traffic_.sustained_rate(offered);
    if (sustained >= offered * keeping_up) return;
    limit_ = sustained * fullest_load;
    highest_ = std::min(highest_, *limit_);
  }

  /// A loose TTFT target lets a queue grow for longer than a replay lasts, so it does not bound the rate.
  void keep_headroom(double carried) {
    if (!limit_) find_limit(carried);
    const double most = limit_.value_or(HUGE_VAL);
    if (most * (1 + rounding_error) >= carried) return;
    best_.reset();
    lowest_ = std::min(lowest_, most / overload);
    if (strain(most) > 1) lower(most, 0);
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
    while (missed > lowest_ && !traffic_.failure() && (!is_closed_ || tried_.perf_per_chip() >= to_beat)) {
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
  /// The highest rate that leaves the chips headroom, once a replay has overloaded them.
  std::optional<double> limit_;
  bool may_be_overloaded_ = false;
};

void add_nearby_chunks(const workload::Job& job, const Pool& pool, std::vector<Deployment>& claims) {
  if (job.workload.serving().chunk_tokens) return;
  for (const std::int64_t chunk : nearby_chunks(pool.outcome.chunk_tokens))
    if (Feasible<Pool> other = replan(job, pool, pool.outcome.plan, {chunk}))
      claims.push_back({{std::move(*other)}});
}

/// As many copies of a pool behind one router as a replay tells apart; none if the job allows no more.
std::optional<Deployment> copies_of(const workload::Job& job, const Pool& pool) {
  const workload::Workload& workload = job.workload;
  const std::int64_t copies =
      std::min(most_routed_replicas, workload.max_chips.value_or(INT64_MAX) / pool.outcome.plan.chips());
  if (copies < 2 || workload.pins.chips || workload.searches_closed_loop() || pool.outcome.is_closed_loop)
    return std::nullopt;
  Feasible<Pool> steady = replan(job, pool, pool.outcome.plan, {});
  if (!steady) return std::nullopt;
  steady->outcome.multiply(copies);
  return Deployment{{std::move(*steady)}};
}

bool has_one_pool(const Deployment& deployment) { return deployment.pools.size() == 1; }

/// The deployments that replays have borne out so far.
class Contest {
 public:
  explicit Contest(const workload::Job& job) : job_(job) {}

  /// Replays a claim if it has at least this share of the best.
  void enter(Deployment claim, double least_share) {
    double to_beat = 0;
    if (!borne_.empty()) {
      const double best = std::ranges::max_element(borne_, {}, &Deployment::perf_per_chip)->perf_per_chip();
      if (claim.perf_per_chip() < best * least_share) return;
      to_beat = claim.chips() < choice()->chips()    ? best * nearly_equal
                : claim.chips() == choice()->chips() ? choice()->perf_per_chip() * least_gain
                                                     : choice()->perf_per_chip() / nearly_equal;
    }
    LoadSearch search(job_, std::move(claim));
    if (std::optional<Deployment> found = search.run(to_beat)) {
      borne_.push_back(std::move(*found));
    } else if (!why_ && borne_.empty()) {
      why_ = search.why_none();
    }
  }

  /// Null if there is none.
  const Pool* best_single_pool() const {
    const auto best = std::ranges::max_element(
        borne_, {}, [](const Deployment& each) { return has_one_pool(each) ? each.perf_per_chip() : 0; });
    return best != borne_.end() && has_one_pool(*best) ? best->pools.data() : nullptr;
  }

  /// Null unless the winner so far has one pool.
  const Pool* chosen_single_pool() {
    return !borne_.empty() && has_one_pool(*choice()) ? choice()->pools.data() : nullptr;
  }

  Feasible<Deployment> winner() {
    if (why_ && borne_.empty()) return *why_;
    return std::move(*choice());
  }

 private:
  std::vector<Deployment>::iterator choice() {
    return smallest_of_the_best(borne_, &Deployment::chips, &Deployment::perf_per_chip);
  }

  const workload::Job& job_;
  std::vector<Deployment> borne_;
  std::optional<Infeasible> why_;
};

}  // namespace

Feasible<Deployment> bear_out(const workload::Job& job, std::vector<Deployment> claims) {
  const auto first_single = std::ranges::find_if(claims, has_one_pool);
  const std::optional<Pool> single =
      first_single == claims.end() ? std::nullopt : std::optional(first_single->pools[0]);
  if (single && single->outcome.perf_per_chip() >= contending * claims[0].perf_per_chip())
    add_nearby_chunks(job, *single, claims);

  Contest contest(job);
  for (Deployment& claim : claims) contest.enter(std::move(claim), contending);
  if (single) {
    if (const Pool* chosen = contest.chosen_single_pool();
        chosen != nullptr && chosen->outcome.plan != single->outcome.plan) {
      std::vector<Deployment> others;
      add_nearby_chunks(job, *chosen, others);
      for (Deployment& claim : others) contest.enter(std::move(claim), contending);
    }
    const Pool* borne = contest.best_single_pool();
    if (std::optional<Deployment> copies = copies_of(job, borne != nullptr ? *borne : *single))
      contest.enter(std::move(*copies), contending / most_gain_of_copies);
  }
  return contest.winner();
}

}  // namespace tcosim::system
