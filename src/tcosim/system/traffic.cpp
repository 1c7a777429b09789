#include "tcosim/system/traffic.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include <fmt/format.h>

#include "tcosim/base/solve.hpp"
#include "tcosim/system/plan_search.hpp"
#include "tcosim/system/pool_replay.hpp"
#include "tcosim/system/serving.hpp"

namespace tcosim {
namespace {

/// Replicas grow by this factor. A trace that needs more than this over its mean load counts as bursty.
constexpr double growth = 1.15;
constexpr double copies_precision = 0.01;
constexpr double rate_precision = 0.01;
/// Matrices are tried on up to this many times the chips, in search of a gain.
constexpr std::int64_t most_widening = 4;
/// Targets that are missed at this many times less than the steady state's load are missed at any.
constexpr double most_headroom = 2000;

/// From replicas that carry the load, down to the fewest that do.
void drop_replicas(PoolReplay& traffic, double rate, Outcome& outcome, std::int64_t too_few) {
  std::int64_t enough = outcome.plan.data;
  while (enough - too_few > std::max(1.0, copies_precision * too_few)) {
    outcome.plan.data = std::midpoint(too_few, enough);
    traffic.serve(rate);
    (traffic.strain() <= 1 ? enough : too_few) = outcome.plan.data;
  }
  if (std::exchange(outcome.plan.data, enough) != enough) traffic.serve(rate);
}

/// Starts from what the mean load needs, and gives up once lanes are nearly always idle.
void add_replicas(const Job& job, PoolReplay& traffic, std::vector<Pool>& pools) {
  std::vector<double> needs;
  needs.reserve(pools.size());
  for (const Pool& pool : pools)
    needs.push_back(
        std::max(offered_rate(job) / pool.outcome.requests_per_second * pool.outcome.plan.data, 0.5));
  std::int64_t before = 0;
  for (double headroom = 1;; headroom *= growth) {
    std::int64_t copies = 0;
    std::int64_t fewest_lanes = chip_limit;
    for (std::size_t i = 0; i < pools.size(); ++i) {
      Parallelism& plan = pools[i].outcome.plan;
      copies += plan.data = std::llround(std::ceil(needs[i] * headroom));
      fewest_lanes = std::min(fewest_lanes, plan.lanes());
      if (plan.chips() > chip_limit)
        throw Infeasible(Obstacle::Target,
                         fmt::format("these requests need over {} chips", with_commas(chip_limit)));
    }
    const std::int64_t too_few = std::exchange(before, copies);
    if (too_few == copies) continue;
    traffic.serve(job.workload.rate);
    const bool is_enough = traffic.strain() <= 1;
    if (is_enough && too_few > 0 && pools.size() == 1)
      return drop_replicas(traffic, job.workload.rate, pools[0].outcome, too_few);
    if (is_enough || headroom > most_headroom ||
        (!job.trace.empty() && std::cmp_greater_equal(fewest_lanes, traffic.requests())))
      return;
  }
}

/// Leaves the deployment at the highest rate that it carries, or else at a very low one. `steady` is the rate
/// that the steady state gives it.
void raise_rate(PoolReplay& traffic, double steady) {
  std::map<double, double> strains;
  double last = 0;
  const auto strain = [&](double rate) {
    const auto [known, is_new] = strains.try_emplace(rate);
    if (is_new) {
      traffic.serve(last = rate);
      known->second = traffic.strain();
    }
    return known->second;
  };
  double low = steady;
  while (strain(low) > 1 && low * most_headroom > steady) low /= 2;
  while (strain(low) <= 1 && strain(2 * low) <= 1 && low < steady * most_headroom) low *= 2;
  const double rate = strain(low) <= 1 ? largest_within(low, 2 * low, rate_precision, strain) : low;
  if (rate != last) traffic.serve(rate);
}

/// The pool on another plan, if that carries the trace better than `rival`, or at all where there is none.
std::optional<Pool> replanned(const Job& job, const Pool& pool, const Parallelism& plan,
                              const Outcome* rival) {
  try {
    Deployment other{{{pool.role, pool.site,
                       serve_steadily(job, plan, pool.site->runner, pool.role, {.detail = Detail::Sketch})}}};
    Outcome& outcome = other.pools[0].outcome;
    const double steady = outcome.requests_per_second;
    PoolReplay traffic(job, other);
    if (job.seeks_capacity) {
      raise_rate(traffic, steady);
      const bool gains = rival == nullptr || outcome.perf / plan.chips() > rival->perf / rival->plan.chips();
      return gains && traffic.strain() <= 1 ? std::optional(other.pools[0]) : std::nullopt;
    }
    const auto too_few = static_cast<std::int64_t>(offered_rate(job) / steady / growth);
    const std::int64_t most_chips = rival != nullptr ? rival->plan.chips() - 1 : chip_limit;
    outcome.plan.data = std::min(most_chips / plan.chips(), std::ssize(job.trace));
    if (outcome.plan.data <= too_few) return std::nullopt;
    traffic.serve(job.workload.rate);
    if (traffic.strain() > 1) return std::nullopt;
    drop_replicas(traffic, job.workload.rate, outcome, too_few);
    return other.pools[0];
  } catch (const Infeasible&) {
    return std::nullopt;
  }
}

/// Fewer replicas that are each faster ride out bursts better. Returns whether it found any.
bool widen(const Job& job, Pool& pool, bool meets_targets) {
  for (bool has_found = false;;) {
    const Parallelism narrow = pool.outcome.plan;
    bool is_better = false;
    for (std::int64_t times = 2; times <= most_widening && !is_better; times *= 2) {
      for (const Parallelism& plan :
           plans_for(job, pool.site->description.chip, narrow.chips() / narrow.data * times, false)) {
        if (plan.tensor != narrow.tensor * times || plan.pipeline != narrow.pipeline) continue;
        if (std::optional<Pool> wider = replanned(job, pool, plan, meets_targets ? &pool.outcome : nullptr)) {
          pool = std::move(*wider);
          has_found = is_better = meets_targets = true;
        }
      }
    }
    if (!is_better) return has_found;
  }
}

}  // namespace

void run_traffic(const Job& job, Deployment& deployment) {
  const bool is_given = !job.trace.empty() || job.workload.rate > 0;
  const bool is_pinned = job.workload.chips > 0;
  const double steady_chips = deployment.chips();
  const double steady_rate = deployment.outcome().requests_per_second;
  PoolReplay traffic(job, deployment);
  if (job.seeks_capacity) {
    raise_rate(traffic, steady_rate);
  } else if (is_given && !is_pinned) {
    add_replicas(job, traffic, deployment.pools);
  } else {
    traffic.serve(job.workload.rate);
  }
  const bool meets_targets = traffic.strain() <= 1;
  const double shortfall = job.seeks_capacity ? steady_rate / deployment.outcome().requests_per_second
                                              : deployment.chips() / steady_chips;
  const bool is_bursty = !job.trace.empty() && (shortfall > growth || !meets_targets);
  if (is_bursty && !is_pinned && deployment.pools.size() == 1 &&
      widen(job, deployment.pools[0], meets_targets))
    return;
  if (is_given) traffic.check_targets();
}

}  // namespace tcosim
