#include "tcosim/system/deployment/traffic.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "tcosim/support/base/solve.hpp"
#include "tcosim/system/deployment/fleet_size.hpp"
#include "tcosim/system/deployment/pool_replay.hpp"
#include "tcosim/system/deployment/pool_search.hpp"
#include "tcosim/system/serving/serving.hpp"

namespace tcosim::system {
namespace {

constexpr double first_rise = 1.15;
constexpr double rate_precision = 0.02;
/// This many replicas absorb bursts about as well as any larger fleet does.
constexpr double most_fleet_replicas = 64;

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
  double high = carried * first_rise;
  while (strain(high) <= 1) carried = std::exchange(high, high * 2);
  if (const double rate = largest_within(carried, high, rate_precision, strain); rate != last)
    traffic.serve(rate);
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
  if (auto why = size_for_load(job, {rate, rate}, deployment, others)) return why;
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
    return size_for_load(job, {rate, workload::offered_rate(job).value_or(0)}, deployment, others);
  std::optional<Infeasible> why = serve_as_it_is(job, deployment);
  return why && job.has_given_load() && retune(job, deployment) ? std::nullopt : why;
}

}  // namespace tcosim::system
