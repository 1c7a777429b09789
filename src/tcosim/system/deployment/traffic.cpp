#include "tcosim/system/deployment/traffic.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <numeric>
#include <set>

#include <fmt/format.h>

#include "tcosim/support/base/solve.hpp"
#include "tcosim/system/deployment/pool_replay.hpp"
#include "tcosim/system/deployment/pool_search.hpp"
#include "tcosim/system/search/plan_search.hpp"
#include "tcosim/system/serving/serving.hpp"

namespace tcosim::system {
namespace {

/// Replicas grow by this factor. A trace that needs more than this over its mean load counts as bursty.
constexpr double growth = 1.15;
constexpr double least_relief = 0.98;
constexpr int most_useless_steps = 3;
constexpr double copies_precision = 0.01;
constexpr double rate_precision = 0.02;
/// This many replicas absorb bursts about as well as any larger fleet does.
constexpr double most_fleet_replicas = 64;
/// Tensor parallelism is widened by up to this factor at a time, in search of a gain.
constexpr std::int64_t most_widening = 4;
/// The chunk sizes that replays try, the likeliest first.
constexpr std::array<std::int64_t, 6> other_chunks{512, 2048, 1024, 256, 4096, 32768};
/// An SLO that is missed with this many times the replicas that the mean load needs is missed with any.
constexpr double most_headroom = 2000;

/// Requests each second: the rate to replay at, which is unset for a trace's own times, and their mean.
struct Rates {
  std::optional<double> replayed;
  double mean;
};

/// Bisects from a number of replicas that carries the load down to the fewest that do.
void drop_replicas(PoolReplay& traffic, std::optional<double> rate, Outcome& outcome, std::int64_t too_few) {
  std::int64_t enough = outcome.plan.data;
  while (enough - too_few > std::max(1.0, copies_precision * too_few)) {
    outcome.plan.data = std::midpoint(too_few, enough);
    traffic.serve(rate);
    (traffic.strain() <= 1 ? enough : too_few) = outcome.plan.data;
  }
  if (std::exchange(outcome.plan.data, enough) != enough) traffic.serve(rate);
}

bool is_pinned(const workload::Job& job, const Pool& pool) {
  return (pool.role == Role::Prefill ? job.workload.serving().prefill_pins : job.workload.pins)
      .chips.has_value();
}

/// Adds replicas, from what the mean load needs, until the SLO is met or they are nearly always idle.
std::optional<Infeasible> add_replicas(const workload::Job& job, Rates rates, PoolReplay& traffic,
                                       std::vector<Pool>& pools) {
  std::vector<double> needs;
  needs.reserve(pools.size());
  for (const Pool& pool : pools)
    needs.push_back(std::max(rates.mean / pool.outcome.requests_per_second * pool.outcome.plan.data, 0.5));
  const bool has_pinned = std::ranges::any_of(pools, [&](const Pool& pool) { return is_pinned(job, pool); });
  double least_strain = HUGE_VAL;
  int useless_steps = 0;
  std::int64_t before = 0;
  for (double headroom = 1;; headroom *= growth) {
    std::int64_t copies = 0;
    std::int64_t fewest_replicas = workload::chip_limit;
    for (std::size_t i = 0; i < pools.size(); ++i) {
      workload::Mesh& plan = pools[i].outcome.plan;
      if (is_pinned(job, pools[i])) continue;
      copies += plan.data = std::llround(std::ceil(needs[i] * headroom));
      fewest_replicas = std::min(fewest_replicas, plan.batches_in_flight());
      if (plan.chips() > workload::chip_limit)
        return Infeasible{Obstacle::Target, fmt::format("these requests need over {} chips",
                                                        with_commas(workload::chip_limit))};
    }
    const std::int64_t too_few = std::exchange(before, copies);
    if (too_few == copies) continue;
    traffic.serve(rates.replayed);
    const bool is_enough = traffic.strain() <= 1;
    // The steady state may ask for more than a shared queue and routing by load need, so all counts are
    // tried.
    for (Pool& pool : pools)
      if (is_enough && !is_pinned(job, pool))
        drop_replicas(traffic, rates.replayed, pool.outcome,
                      pools.size() == 1 && too_few > 0 ? too_few : pool.outcome.plan.data / 2);
    // More replicas in one pool are of no use if the other, which is pinned, is the limit.
    useless_steps = has_pinned && traffic.strain() > least_strain * least_relief ? useless_steps + 1 : 0;
    least_strain = std::min(least_strain, traffic.strain());
    if (is_enough || useless_steps == most_useless_steps || traffic.failure() || headroom > most_headroom ||
        (!job.trace.empty() && std::cmp_greater_equal(fewest_replicas, traffic.requests())))
      return traffic.failure();
  }
}

/// Searches from a rate that the deployment carries up to the highest that it does.
void raise_rate(PoolReplay& traffic, double carried) {
  std::map<double, double> strains;
  double last = 0;
  const auto strain = [&](double rate) {
    const auto [known, is_new] = strains.try_emplace(rate);
    if (is_new) {
      traffic.serve(last = rate);
      known->second = std::min(traffic.strain(), std::numeric_limits<double>::max());
    }
    return known->second;
  };
  double high = carried * growth;
  while (strain(high) <= 1) carried = std::exchange(high, high * 2);
  if (const double rate = largest_within(carried, high, rate_precision, strain); rate != last)
    traffic.serve(rate);
}

/// Looks for a pool that carries a load on fewer chips than the best so far. One replay rules most of them
/// out.
class FleetTrimmer {
 public:
  FleetTrimmer(const workload::Job& job, Rates rates, Pool& best, bool meets_targets)
      : job_(job), rates_(rates), best_(best), meets_targets_(meets_targets) {}

  /// Returns whether the best pool meets the targets.
  bool run(std::span<const Deployment> others, bool is_bursty) {
    for (const Deployment& other : others) challenge(other.pools[0], other.outcome().plan, {});
    for (bool is_better = is_bursty; is_better;) {
      is_better = try_chunks();
      is_better |= widen();
    }
    return meets_targets_;
  }

 private:
  bool challenge(const Pool& like, workload::Mesh plan, const Policy& policy) {
    plan.data = 1;
    const std::int64_t chunk = policy.chunk_tokens.value_or(like.outcome.chunk_tokens);
    if (!tried_.emplace(plan, chunk).second) return false;
    Feasible<Pool> pool = replan(job_, like, plan, policy);
    if (!pool) return false;
    Deployment other{{std::move(*pool)}};
    Outcome& outcome = other.pools[0].outcome;
    const auto too_few =
        static_cast<std::int64_t>(rates_.mean / outcome.requests_per_second * outcome.plan.data / growth);
    PoolReplay traffic(job_, other, outcome.time);
    const std::int64_t most_chips = meets_targets_ ? best_.outcome.plan.chips() - 1 : workload::chip_limit;
    outcome.plan.data =
        std::min(most_chips / plan.chips(), job_.trace.empty() ? 2 * too_few + 2 : std::ssize(job_.trace));
    if (outcome.plan.data <= too_few) return false;
    traffic.serve(rates_.replayed);
    if (traffic.strain() > 1) return false;
    drop_replicas(traffic, rates_.replayed, outcome, too_few);
    if (traffic.failure()) return false;
    best_ = std::move(other.pools[0]);
    return meets_targets_ = true;
  }

  /// Small chunks keep a burst of prompts from stalling the decodes.
  bool try_chunks() {
    bool is_better = false;
    if (!job_.workload.serving().chunk_tokens)
      for (const std::int64_t chunk : other_chunks)
        is_better |= challenge(best_, best_.outcome.plan, {chunk});
    return is_better;
  }

  /// Fewer, faster replicas ride out bursts better.
  bool widen() {
    const workload::Mesh narrow = best_.outcome.plan;
    bool is_better = false;
    for (std::int64_t times = 2; times <= most_widening && !is_better; times *= 2)
      for (const workload::Mesh& plan :
           plans_for(job_, best_.device->description.chip,
                     narrow.chips() / narrow.data / narrow.pipeline * times, false))
        if (plan.tensor == narrow.tensor * times && plan.pipeline == 1)
          is_better |= challenge(best_, plan, {});
    return is_better;
  }

  const workload::Job& job_;
  Rates rates_;
  Pool& best_;
  bool meets_targets_;
  std::set<std::pair<workload::Mesh, std::int64_t>> tried_;
};

/// Gives the pools the fewest replicas that carry a load, or says why none do.
std::optional<Infeasible> carry(const workload::Job& job, Rates rates, Deployment& deployment,
                                std::span<const Deployment> others) {
  const double for_mean_load =
      deployment.chips() * std::max(1.0, std::ceil(rates.mean / deployment.outcome().requests_per_second));
  PoolReplay traffic(job, deployment, deployment.outcome().time);
  if (auto why = add_replicas(job, rates, traffic, deployment.pools)) return why;
  std::optional<Infeasible> why = traffic.check_targets();
  if (job.workload.pins.chips || deployment.pools.size() > 1) return why;
  const bool is_bursty = !job.trace.empty() && (deployment.chips() > for_mean_load * growth || why);
  return FleetTrimmer(job, rates, deployment.pools[0], !why).run(others, is_bursty) ? std::nullopt : why;
}

std::optional<Infeasible> serve_as_it_is(const workload::Job& job, Deployment& deployment) {
  PoolReplay traffic(job, deployment, deployment.outcome().time);
  traffic.serve(job.workload.serving().rate);
  return traffic.check_targets();
}

/// Looks for settings of the scheduler with which pinned chips carry a load that they miss with the
/// software's.
bool retune(const workload::Job& job, Deployment& deployment) {
  const Pool first = deployment.pools[0];
  const workload::Serving& pinned = job.workload.serving();
  std::vector<std::optional<std::int64_t>> chunks{std::nullopt};
  if (!pinned.chunk_tokens) chunks.insert(chunks.end(), other_chunks.begin(), other_chunks.end());
  std::vector<std::optional<std::int64_t>> holds{std::nullopt};
  if (!pinned.hold_prompts && first.role == Role::Both && first.outcome.plan.groups() > 1)
    holds.emplace_back(longest_hold);
  for (const std::optional<std::int64_t> hold : holds) {
    for (const std::optional<std::int64_t> chunk : chunks) {
      if (!hold && !chunk) continue;
      Feasible<Pool> pool = replan(job, first, first.outcome.plan, {chunk, hold});
      if (!pool) continue;
      Deployment other = deployment;
      other.pools[0] = std::move(*pool);
      if (serve_as_it_is(job, other)) continue;
      deployment = std::move(other);
      return true;
    }
  }
  return false;
}

/// A fleet's replicas share the trace's bursts, so a whole fleet is replayed, up to a size. One pool then
/// gets its own part of what that carries.
std::optional<Infeasible> load_as_in_fleet(const workload::Job& job, double fleet_rate,
                                           Deployment& deployment, std::span<const Deployment> others) {
  std::vector<Pool>& pools = deployment.pools;
  const std::int64_t own = pools[0].outcome.plan.data;
  const double rate = std::min(
      fleet_rate, deployment.outcome().requests_per_second *
                      std::max(1.0, most_fleet_replicas / deployment.outcome().plan.batches_in_flight()));
  const Seconds round = deployment.outcome().time;
  if (auto why = carry(job, {rate, rate}, deployment, others)) return why;
  PoolReplay traffic(job, deployment, round);
  raise_rate(traffic, rate);
  // Two pools keep the ratio that the replays have found.
  if (pools.size() > 1) return traffic.failure();
  pools[0].outcome.multiply(static_cast<double>(own) / pools[0].outcome.plan.data);
  return traffic.failure();
}

}  // namespace

std::optional<Infeasible> run_traffic(const workload::Job& job, Deployment& deployment,
                                      std::span<const Deployment> others) {
  if (job.fleet_rate) return load_as_in_fleet(job, *job.fleet_rate, deployment, others);
  const std::optional<double> rate = job.workload.serving().rate;

  const auto is_fixed = [&](const Pool& pool) { return is_pinned(job, pool) || job.workload.pinned_load(); };
  if (!std::ranges::all_of(deployment.pools, is_fixed))
    return carry(job, {rate, workload::offered_rate(job).value_or(0)}, deployment, others);
  std::optional<Infeasible> why = serve_as_it_is(job, deployment);
  return why && job.has_given_load() && retune(job, deployment) ? std::nullopt : why;
}

}  // namespace tcosim::system
