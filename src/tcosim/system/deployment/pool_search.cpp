#include "tcosim/system/deployment/pool_search.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "tcosim/system/deployment/traffic.hpp"
#include "tcosim/system/search/plan_search.hpp"
#include "tcosim/system/search/tasks.hpp"
#include "tcosim/system/serving/serving.hpp"
#include "tcosim/system/training/training.hpp"

namespace tcosim::system {
namespace {

/// Up to this many of the best sketched plans are evaluated in full, if the sketch gives them this share of
/// the best. The smallest that is nearly as good joins them.
constexpr std::size_t finalists = 4;
constexpr double sketch_margin = 0.88;
constexpr double small_margin = 0.96;
/// A plan of another size is of use under a bound only if it has this share of the best.
constexpr double size_margin = 0.25;

constexpr std::int64_t least_chunk = 128;
constexpr std::int64_t most_chunk = 32768;
/// A setting moves from the software's only for this gain, and is not moved further after this loss.
constexpr double least_policy_gain = 1.005;
constexpr double clear_loss = 0.99;
/// Where the tail of TPOT is this many times its mean, bursts of prompts set the load. Smaller chunks change
/// nothing until one is small enough to cut the bursts, so the search goes on past a loss.
constexpr double bursty_tail = 1.5;
constexpr std::array<std::int64_t, 4> other_holds{0, 15, 100, longest_hold};

/// A replica gains nothing from room for more than this many times a given rate.
constexpr double useful_headroom = 1.3;
/// A replay may find that a plan carries this many times what its sketch does.
constexpr double sketch_error = 1.1;

double worth_of(const Pool& pool) { return pool.outcome.perf_per_chip(); }

std::optional<double> rate_to_size_for(const workload::Job& job) {
  return job.workload.pins.chips ? std::nullopt : workload::offered_rate(job);
}

/// The chips of the whole replicas that carry a rate.
double chips_for(double rate, const Outcome& outcome) {
  return std::ceil(rate / outcome.requests_per_second) * outcome.plan.chips();
}

Feasible<Outcome> run_for_load(const workload::Job& job, const workload::Mesh& plan,
                               const GraphRunner& runner, Role role, Detail detail) {
  Feasible<Outcome> outcome = run_task(job, plan, runner, role, {.detail = detail});
  if (const std::optional<double> rate = rate_to_size_for(job); outcome && rate)
    outcome->perf *= std::min(1.0, *rate * useful_headroom / outcome->requests_per_second);
  return outcome;
}

/// `pinned` is the job as the user gave it.
SharedJob with_policy(const workload::Job& pinned, const SharedJob& job, const Policy& policy) {
  if (!policy.chunk_tokens && !policy.hold_prompts) return job;
  const auto changed = std::make_shared<workload::Job>(*job);
  auto& serving = std::get<workload::Serving>(changed->workload.task);
  if (policy.chunk_tokens && !pinned.workload.serving().chunk_tokens)
    serving.chunk_tokens = policy.chunk_tokens;
  if (policy.hold_prompts && !pinned.workload.serving().hold_prompts)
    serving.hold_prompts = policy.hold_prompts;
  return changed;
}

class PoolSearch {
 public:
  PoolSearch(const SharedJob& job, const std::shared_ptr<const Device>& device, Role role)
      : job_(*job), blank_{role, device, job} {}

  Feasible<std::vector<Pool>> run(Detail detail, bool keeps_each_size) {
    const GraphRunner& runner = blank_.device->runner;
    const bool sketches = job_.workload.kind() == workload::TaskKind::Serve && !job_.workload.pinned_load();
    std::optional<TrainingSearch> training;
    if (job_.workload.kind() == workload::TaskKind::Train) training.emplace(job_, runner);
    Feasible<std::vector<Outcome>> found = search_plans(
        job_, runner.machine().chip,
        {[&](const workload::Mesh& plan) {
           return training ? training->run(plan)
                           : evaluate(plan, sketches ? Detail::Sketch : Detail::Interpolated);
         },
         [&](const workload::Mesh& plan) {
           return training ? training->check_fits(plan) : check_fits(job_, plan, runner, blank_.role);
         },
         detail == Detail::Sketch});
    if (!found) return found.why();
    if (!sketches) {
      Pool best = blank_;
      best.outcome = std::move(*smallest_of_the_best(
          *found, [](const Outcome& outcome) { return outcome.plan.chips(); }, &Outcome::perf_per_chip));
      return std::vector{std::move(best)};
    }

    std::vector<Pool> pools;
    std::optional<Infeasible> why;
    for (const workload::Mesh& plan : finalists_of(*found, keeps_each_size)) {
      if (detail == Detail::Sketch && !keeps_each_size && !pools.empty()) break;
      Feasible<Pool> pool = replan(job_, blank_, plan, {}, detail);
      if (pool) {
        pools.push_back(detail == Detail::Sketch ? std::move(*pool) : tuned(std::move(*pool)));
      } else if (!why) {
        why = pool.why();
      }
    }
    if (why && pools.empty()) return *why;
    std::ranges::stable_sort(pools, std::greater{}, worth_of);
    if (const std::optional<double> rate = rate_to_size_for(job_))
      std::ranges::stable_sort(pools, {}, [&](const Pool& pool) { return chips_for(*rate, pool.outcome); });
    return pools;
  }

 private:
  Feasible<Outcome> evaluate(const workload::Mesh& plan, Detail detail) {
    Feasible<Outcome> outcome = run_for_load(job_, plan, blank_.device->runner, blank_.role, detail);
    // One rank's prompts stall all the others, so data-parallel attention often needs far smaller chunks.
    if (outcome && plan.groups() > 1 && blank_.role == Role::Both && searches_policy(job_) &&
        !job_.workload.serving().chunk_tokens) {
      if (!in_small_chunks_)
        in_small_chunks_ = with_policy(job_, blank_.job, {std::max(least_chunk, outcome->chunk_tokens / 4)});
      Feasible<Outcome> other =
          run_for_load(*in_small_chunks_, plan, blank_.device->runner, blank_.role, detail);
      if (other && other->perf_per_chip() > outcome->perf_per_chip()) return other;
    }
    if (!outcome || blank_.role != Role::Both || job_.workload.kind() != workload::TaskKind::Serve ||
        !replays_clients(job_, plan))
      return outcome;
    Deployment alone{{blank_}};
    alone.pools[0].outcome = std::move(*outcome);
    if (auto why = run_traffic(job_, alone)) return *why;
    return std::move(alone.pools[0].outcome);
  }

  std::vector<workload::Mesh> finalists_of(const std::vector<Outcome>& sketched, bool keeps_each_size) const {
    const double best = sketched[0].perf_per_chip();
    std::vector<workload::Mesh> plans;
    std::set<std::int64_t> sizes;
    for (const Outcome& outcome : sketched) {
      workload::Mesh plan = outcome.plan;
      if (!job_.workload.pins.chips) plan.data = 1;
      const double share = outcome.perf_per_chip() / best;
      const bool is_smallest = sizes.empty() || plan.chips() < *sizes.begin();
      if ((plans.size() < finalists && share >= sketch_margin) ||
          (is_smallest && share >= (keeps_each_size ? size_margin : small_margin))) {
        plans.push_back(plan);
        sizes.insert(plan.chips());
      }
    }
    if (const std::optional<double> rate = rate_to_size_for(job_))
      add_leanest(sketched, *rate / sketch_error, plans);
    return plans;
  }

  /// A less efficient plan may need fewer chips for a rate, if less is lost in rounding to whole replicas.
  static void add_leanest(std::vector<Outcome> sketched, double rate, std::vector<workload::Mesh>& plans) {
    const auto chips = [&](const Outcome& outcome) { return chips_for(rate, outcome); };
    std::ranges::stable_sort(sketched, {}, chips);
    for (const Outcome& outcome : std::span(sketched).first(std::min(finalists, sketched.size())))
      if (chips(outcome) * sketch_margin <= chips(sketched[0]) &&
          std::ranges::count(plans, outcome.plan) == 0)
        plans.push_back(outcome.plan);
  }

  /// Changes one setting at a time, for as long as that pays.
  Pool tuned(Pool best) const {
    if (!searches_policy(job_) || blank_.role == Role::Decode) return best;
    workload::Mesh plan = best.outcome.plan;
    if (!job_.workload.pins.chips) plan.data = 1;
    const auto is_worth_going_on = [&](const Policy& policy) {
      Feasible<Pool> other = replan(job_, blank_, plan, policy);
      const double gain = other ? worth_of(*other) / worth_of(best) : 0;
      const bool is_bursty = other && job_.workload.slo.tpot &&
                             other->outcome.tpot.tail > other->outcome.tpot.mean * bursty_tail;
      if (gain >= least_policy_gain) best = std::move(*other);
      return gain >= clear_loss || is_bursty;
    };
    const workload::Serving& pinned = job_.workload.serving();
    const std::int64_t usual = best.outcome.chunk_tokens;
    if (!pinned.chunk_tokens) {
      for (std::int64_t chunk = usual / 2; chunk >= least_chunk && is_worth_going_on({chunk});) chunk /= 2;
      for (std::int64_t chunk = usual * 2; best.outcome.chunk_tokens * 2 == chunk && chunk <= most_chunk;
           chunk *= 2)
        is_worth_going_on({chunk});
    }
    if (!pinned.hold_prompts && plan.groups() > 1 && blank_.role == Role::Both)
      for (const std::int64_t hold : other_holds) is_worth_going_on({best.outcome.chunk_tokens, hold});
    return best;
  }

  const workload::Job& job_;
  Pool blank_;
  SharedJob in_small_chunks_;
};

}  // namespace

std::vector<std::int64_t> nearby_chunks(std::int64_t chunk) {
  std::vector<std::int64_t> chunks{chunk / 4, chunk / 2, chunk * 2};
  std::erase_if(chunks, [](std::int64_t each) { return each < least_chunk || each > most_chunk; });
  return chunks;
}

bool searches_policy(const workload::Job& job) {
  return job.searches_load() || (job.has_given_load() && !job.workload.pins.chips);
}

Feasible<Pool> replan(const workload::Job& job, const Pool& pool, const workload::Mesh& plan,
                      const Policy& policy, Detail detail) {
  SharedJob own = with_policy(job, pool.job, policy);
  Feasible<Outcome> outcome = run_for_load(*own, plan, pool.device->runner, pool.role, detail);
  if (!outcome) return outcome.why();
  return Pool{pool.role, pool.device, std::move(own), std::move(*outcome)};
}

Feasible<std::vector<Pool>> shortlist_pools(const SharedJob& job, const std::shared_ptr<const Device>& device,
                                            Role role, Detail detail, bool keeps_each_size) {
  return PoolSearch(job, device, role).run(detail, keeps_each_size);
}

}  // namespace tcosim::system
