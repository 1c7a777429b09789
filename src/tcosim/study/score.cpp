#include "tcosim/study/score.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "tcosim/cost/ownership.hpp"

namespace tcosim {
namespace {

/// The design's own figures, with these shares of the scores' costs.
Score blend(std::span<const Score> scores, const std::vector<double>& shares) {
  const Score& first = scores.front();
  Score sum{.is_bought = first.is_bought, .die_area = first.die_area, .tdp = first.tdp, .trust = first.trust};
  EnumArray<Bound, Dollars> bounds;
  for (std::size_t i = 0; i < scores.size(); ++i) {
    const Score& score = scores[i];
    sum.chips += score.chips * shares[i];
    sum.capex += score.capex * shares[i];
    sum.yearly_opex += score.yearly_opex * shares[i];
    sum.tco += score.tco * shares[i];
    sum.system_tdp += score.system_tdp * shares[i];
    sum.mean_power += score.mean_power * (score.chips * shares[i]);
    sum.trust.is_validated &= score.trust.is_validated;
    bounds[score.bound] += score.tco * shares[i];
  }
  sum.mean_power = sum.mean_power / sum.chips;
  sum.bound = bounds.largest();
  return sum;
}

}  // namespace

Score score_of(const Job& job, const Deployment& deployment, const Datacenter& datacenter) {
  const Outcome& whole = deployment.outcome();
  Score score{.perf = whole.perf,
              .chips = static_cast<double>(deployment.chips()),
              .batch = whole.batch,
              .ttft = whole.ttft,
              .tpot = whole.tpot,
              .latency = whole.latency};
  for (const Pool& pool : deployment.pools) {
    const auto& [description, silicon, runner] = *pool.site;
    const Outcome& outcome = pool.outcome;
    const Ownership own = cost_to_own(description, silicon, datacenter, outcome.mean_power);
    const auto chips = static_cast<double>(outcome.plan.chips());
    score.capex += own.capex * chips;
    score.yearly_opex += own.yearly_opex * chips;
    score.tco += own.tco * chips;
    score.system_tdp += own.system_tdp * chips;
    score.plan += pool.role == Role::Both
                      ? describe(outcome.plan)
                      : fmt::format("{}{} on {} of {}", score.plan.empty() ? "" : "; ", name_of(pool.role),
                                    describe(outcome.plan), description.chip.name);
    if (pool.role == Role::Prefill ? job.prefill_chip : job.decode_chip) continue;
    score.is_bought = own.is_bought;
    score.die_area = silicon.die_area;
    score.tdp = silicon.machine.tdp;
    score.mean_power = outcome.mean_power;
    score.trust = trust_in(job, pool);
    score.bound = outcome.bounds.largest();
  }
  return score;
}

Score mix_of(std::span<const Job> jobs, std::span<const Score> scores) {
  std::vector<double> shares;
  double all = 0;
  for (std::size_t i = 0; i < jobs.size(); ++i)
    all += shares.emplace_back(jobs[i].workload.weight / scores[i].perf);
  for (double& share : shares) share /= all;
  Score mix = blend(scores, shares);
  mix.perf = 1 / all;
  return mix;
}

Score turns_of(std::span<const Job> jobs, std::span<const Deployment> deployments, std::span<Score> scores) {
  std::vector<double> shares;
  double cycle = 0;
  double perf = HUGE_VAL;
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    cycle += shares.emplace_back(deployments[i].outcome().time.value);
    perf = std::min(perf, scores[i].perf / jobs[i].workload.weight);
  }
  for (double& share : shares) share /= cycle;
  Score mix = blend(scores, shares);
  mix.perf = perf;
  for (std::size_t i = 0; i < scores.size(); ++i) {
    Score& own = scores[i];
    own.chips *= shares[i];
    own.system_tdp = own.system_tdp * shares[i];
    for (Dollars* cost : {&own.capex, &own.yearly_opex, &own.tco}) *cost = *cost * shares[i];
  }
  return mix;
}

Trust trust_in(const Job& job, const Pool& pool) {
  // What was measured is a real server's closed loop, within one node.
  const Outcome& outcome = pool.outcome;
  const bool is_covered = job.workload.task == Task::Serve && job.software &&
                          !job.software->server.settings.empty() && pool.role == Role::Both &&
                          outcome.is_closed_loop && !job.draft && outcome.plan.lanes() == 1 &&
                          (job.weights == nullptr || job.weights->element == job.product_type());
  return trust_in(pool.site->description, is_covered ? std::optional(WorkKind::Serving) : std::nullopt,
                  job.product_type());
}

std::string perf_unit(const Job& job) {
  const Transformer* shape = job.model.transformer.get();
  const bool has_tokens = job.workload.task != Task::Infer && shape != nullptr && shape->image.side == 0;
  return has_tokens ? "tokens/s" : "samples/s";
}

}  // namespace tcosim
