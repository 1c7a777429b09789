#include "tcosim/system/deployment/fleet_size.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include <fmt/format.h>

#include "tcosim/system/deployment/pool_replay.hpp"
#include "tcosim/system/deployment/pool_search.hpp"
#include "tcosim/system/search/plan_search.hpp"

namespace tcosim::system {
namespace {

/// Replicas grow by this factor. A trace that needs more than this over its mean load counts as bursty.
constexpr double growth = 1.15;
constexpr double least_relief = 0.98;
constexpr int most_useless_steps = 3;
constexpr double copies_precision = 0.01;
/// Tensor parallelism is widened by up to this factor at a time, in search of a gain.
constexpr std::int64_t most_widening = 4;
/// An SLO that is missed with this many times the replicas that the mean load needs is missed with any.
constexpr double most_headroom = 2000;
/// Among others, a replica carries at most this many times what the closed form gives it alone. Those of a
/// prefill pool share a queue, and gain more.
constexpr double most_gain = 1.25;
constexpr double most_prefill_gain = 1.6;

/// The replicas that the closed form asks for to carry the mean load, and a number that is surely too few.
struct Need {
  Need(const Pool& pool, Rates rates)
      : replicas(rates.mean / pool.outcome.requests_per_second * pool.outcome.plan.data),
        too_few(static_cast<std::int64_t>(std::min<double>(replicas, workload::chip_limit) /
                                          (pool.role == Role::Prefill ? most_prefill_gain : most_gain))) {}

  double replicas;
  std::int64_t too_few;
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

/// Adds replicas, from what the mean load needs, until the SLO is met or they are nearly always idle.
std::optional<Infeasible> add_replicas(const workload::Job& job, Rates rates, PoolReplay& traffic,
                                       std::vector<Pool>& pools) {
  std::vector<Need> needs;
  needs.reserve(pools.size());
  for (const Pool& pool : pools) needs.emplace_back(pool, rates);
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
      copies += plan.data = std::llround(std::ceil(std::max(needs[i].replicas, 0.5) * headroom));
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
    for (std::size_t i = pools.size(); is_enough && i-- > 0;)
      if (!is_pinned(job, pools[i]))
        drop_replicas(
            traffic, rates.replayed, pools[i].outcome,
            pools.size() == 1 && too_few > 0 ? too_few : std::llround(std::floor(needs[i].replicas / 2)));
    // More replicas in one pool are of no use if the other, which is pinned, is the limit.
    useless_steps = has_pinned && traffic.strain() > least_strain * least_relief ? useless_steps + 1 : 0;
    least_strain = std::min(least_strain, traffic.strain());
    if (is_enough || useless_steps == most_useless_steps || traffic.failure() || headroom > most_headroom ||
        (!job.trace.empty() && std::cmp_greater_equal(fewest_replicas, traffic.requests())))
      return traffic.failure();
  }
}

/// Looks for pools that carry a load on fewer chips than the best so far, one pool at a time. One replay
/// rules most of them out.
class FleetTrimmer {
 public:
  FleetTrimmer(const workload::Job& job, Rates rates, Seconds round, Deployment& best, bool meets_targets)
      : job_(job), rates_(rates), round_(round), best_(best), meets_targets_(meets_targets) {}

  bool meets_targets() const { return meets_targets_; }

  void trim(std::size_t place, std::span<const Deployment> others, bool is_bursty) {
    place_ = place;
    tried_ = {key_of(pool(), pool().outcome.plan, {})};
    for (const Deployment& other : others) challenge(other.pools[place], other.pools[place].outcome.plan, {});
    if (!is_bursty) return try_nearby_chunks();
    for (bool is_better = true; is_better;) {
      is_better = try_chunks(other_chunks);
      is_better |= widen();
    }
  }

 private:
  using Key = std::pair<workload::Mesh, std::int64_t>;

  const Pool& pool() const { return best_.pools[place_]; }

  static Key key_of(const Pool& like, workload::Mesh plan, const Policy& policy) {
    plan.data = 1;
    return {plan, policy.chunk_tokens.value_or(like.outcome.chunk_tokens)};
  }

  bool challenge(const Pool& like, const workload::Mesh& replicas, const Policy& policy) {
    const Key key = key_of(like, replicas, policy);
    const workload::Mesh& plan = key.first;
    const std::int64_t most_chips = meets_targets_ ? pool().outcome.plan.chips() - 1 : workload::chip_limit;
    if (plan.chips() > most_chips || !tried_.insert(key).second) return false;
    Feasible<Pool> replanned = replan(job_, like, plan, policy);
    if (!replanned) return false;
    const std::int64_t too_few = Need(*replanned, rates_).too_few;
    const Seconds round = replanned->role == Role::Prefill ? round_ : replanned->outcome.time;
    Deployment other = best_;
    other.pools[place_] = std::move(*replanned);
    Outcome& outcome = other.pools[place_].outcome;
    outcome.plan.data =
        std::min(most_chips / plan.chips(), job_.trace.empty() ? 2 * too_few + 2 : std::ssize(job_.trace));
    if (outcome.plan.data <= too_few) return false;
    PoolReplay traffic(job_, other, round);
    traffic.serve(rates_.replayed);
    if (traffic.strain() > 1) return false;
    drop_replicas(traffic, rates_.replayed, outcome, too_few);
    if (traffic.failure()) return false;
    best_ = std::move(other);
    return meets_targets_ = true;
  }

  /// Small chunks keep a burst of prompts from stalling the decodes.
  bool try_chunks(std::span<const std::int64_t> chunks) {
    bool is_better = false;
    if (!job_.workload.serving().chunk_tokens && pool().role != Role::Decode)
      for (const std::int64_t chunk : chunks) is_better |= challenge(pool(), pool().outcome.plan, {chunk});
    return is_better;
  }

  void try_nearby_chunks() { try_chunks(nearby_chunks(pool().outcome.chunk_tokens)); }

  /// Fewer, faster replicas ride out bursts better.
  bool widen() {
    const workload::Mesh narrow = pool().outcome.plan;
    bool is_better = false;
    for (std::int64_t times = 2; times <= most_widening && !is_better; times *= 2)
      for (const workload::Mesh& plan :
           plans_for(*pool().job, pool().device->description.chip,
                     narrow.chips() / narrow.data / narrow.pipeline * times, false))
        if (plan.tensor == narrow.tensor * times && plan.pipeline == 1)
          is_better |= challenge(pool(), plan, {});
    return is_better;
  }

  const workload::Job& job_;
  Rates rates_;
  Seconds round_;
  Deployment& best_;
  bool meets_targets_;
  /// The pool that is being trimmed, and the plans and chunk sizes that it has tried.
  std::size_t place_ = 0;
  std::set<Key> tried_;
};

}  // namespace

bool is_pinned(const workload::Job& job, const Pool& pool) {
  return (pool.role == Role::Prefill ? job.workload.serving().prefill_pins : job.workload.pins)
      .chips.has_value();
}

std::optional<Infeasible> size_for_load(const workload::Job& job, Rates rates, Deployment& deployment,
                                        std::span<const Deployment> others) {
  const Deployment steady = deployment;
  PoolReplay traffic(job, deployment, steady.outcome().time);
  if (auto why = add_replicas(job, rates, traffic, deployment.pools)) return why;
  std::optional<Infeasible> why = traffic.check_targets();
  FleetTrimmer trimmer(job, rates, steady.outcome().time, deployment, !why);
  for (std::size_t i = 0; i < steady.pools.size(); ++i) {
    const bool has_grown =
        deployment.pools[i].outcome.plan.data > std::ceil(Need(steady.pools[i], rates).replicas) * growth;
    if (!is_pinned(job, steady.pools[i]))
      trimmer.trim(i, others, !job.trace.empty() && (has_grown || !trimmer.meets_targets()));
  }
  return trimmer.meets_targets() ? std::nullopt : why;
}

}  // namespace tcosim::system
