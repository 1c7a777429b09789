#include "tcosim/system/deployment/deployment.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>

#include <fmt/format.h>

#include "tcosim/support/base/solve.hpp"
#include "tcosim/system/deployment/handover.hpp"
#include "tcosim/system/deployment/pool_replay.hpp"
#include "tcosim/system/deployment/traffic.hpp"
#include "tcosim/system/inference/inference.hpp"
#include "tcosim/system/search/plan_search.hpp"
#include "tcosim/system/search/tasks.hpp"
#include "tcosim/system/serving/serving.hpp"

namespace tcosim::system {
namespace {

constexpr std::int64_t most_pool_copies = 16;
/// Two pools are chosen over one only if each chip then does this many times as much.
constexpr double least_pools_gain = 1.03;
/// Rounding two pools to whole replicas may lose this share of the ideal throughput per chip.
constexpr double rounding_loss = 0.05;

void multiply(Outcome& outcome, double copies) {
  outcome.plan.data = std::llround(outcome.plan.data * copies);
  for (double* total : {&outcome.batch, &outcome.perf, &outcome.requests_per_second}) *total *= copies;
}

/// Runs a plan. For a given request rate, it gets as many data-parallel replicas as that rate needs.
Feasible<Outcome> run_for_load(const workload::Job& job, const workload::Mesh& plan,
                               const GraphRunner& runner, Role role, Detail detail) {
  Feasible<Outcome> outcome = run_task(job, plan, runner, role, {.detail = detail});
  if (const std::optional<double> rate = workload::offered_rate(job);
      outcome && rate && !job.workload.pins.chips) {
    multiply(*outcome, std::llround(std::min<double>(std::ceil(*rate / outcome->requests_per_second),
                                                     workload::chip_limit + 1)));
    outcome->perf = *rate * workload::mean_lengths(job).output_tokens;
  }
  return outcome;
}

Feasible<Pool> best_pool(const workload::Job& job, const std::shared_ptr<const Device>& device, Role role) {
  const GraphRunner& runner = device->runner;
  const auto at = [&](Detail detail) -> PlanEvaluator {
    return [&, detail](const workload::Mesh& plan) -> Feasible<Outcome> {
      Feasible<Outcome> outcome = run_for_load(job, plan, runner, role, detail);
      if (!outcome || role != Role::Both || job.workload.kind() != workload::TaskKind::Serve ||
          !replays_clients(job, plan))
        return outcome;
      Deployment alone{{{role, device, std::move(*outcome)}}};
      if (auto why = run_traffic(job, alone)) return *why;
      return std::move(alone.pools[0].outcome);
    };
  };
  const bool searches_load = job.workload.kind() == workload::TaskKind::Serve && !job.workload.pinned_load();
  Feasible<Outcome> outcome =
      search_plans(job, runner.machine().chip,
                   {at(Detail::Interpolated), searches_load ? at(Detail::Sketch) : nullptr,
                    [&](const workload::Mesh& plan) { return check_fits(job, plan, runner, role); }});
  if (!outcome) return outcome.why();
  return Pool{role, device, std::move(*outcome)};
}

/// A prefill pool of any number of replicas. They share a queue, so under a TTFT target each does more than
/// it would alone.
class PrefillPools {
 public:
  PrefillPools(const workload::Job& job, const Pool& alone)
      : job_(job), runner_(alone.device->runner), by_size_{{1, alone.outcome}} {}

  Outcome of(std::int64_t replicas) {
    // Rounding down to a power of two keeps the sizes to work out few.
    const auto size =
        static_cast<std::int64_t>(job_.workload.slo.ttft ? std::bit_floor<std::uint64_t>(replicas) : 1);
    if (!by_size_.contains(size)) {
      workload::Mesh plan = by_size_.at(1).plan;
      plan.data = size;
      const Feasible<Outcome> shared = serve_steadily(job_, plan, runner_, Role::Prefill);
      by_size_[size] = shared ? *shared : by_size_.at(1);
    }
    Outcome outcome = by_size_.at(size);
    multiply(outcome, static_cast<double>(replicas) / outcome.plan.data);
    return outcome;
  }

  /// The fewest replicas that deliver `perf`.
  std::int64_t needed_for(double perf) {
    const double most = std::min<double>(std::ceil(perf / of(1).perf), workload::chip_limit);
    return std::llround(std::floor(
               bisect(0, most, 0.5,
                      [&](double replicas) { return of(std::llround(std::ceil(replicas))).perf >= perf; })
                   .second -
               1e-9)) +
           1;
  }

 private:
  const workload::Job& job_;
  const GraphRunner& runner_;
  std::map<std::int64_t, Outcome> by_size_;
};

/// Gives the pools that are not pinned the fewest data-parallel replicas that keep both about equally busy.
/// Under a pinned load, the prefill pool is never the limit.
void balance(const workload::Job& job, const workload::Job& for_prefill, Pool& prefill, Outcome& decode) {
  const bool carries_all = job.workload.pinned_load().has_value();
  const std::int64_t most_chips = job.workload.max_chips.value_or(workload::chip_limit);
  const std::int64_t for_requests =
      std::llround(std::floor(job.workload.serving().max_concurrency.value_or(INT32_MAX) / decode.batch));
  const std::int64_t for_chips = (most_chips - prefill.outcome.plan.chips()) / decode.plan.chips();
  const std::int64_t most_copies = job.workload.pins.chips || carries_all
                                       ? 1
                                       : std::max<std::int64_t>(1, std::min(for_requests, for_chips));
  if (for_prefill.workload.pins.chips) {
    multiply(decode, std::clamp<double>(std::round(prefill.outcome.perf / decode.perf), 1, most_copies));
  } else {
    PrefillPools pools(for_prefill, prefill);
    const double ideal =
        1 / (prefill.outcome.plan.chips() / prefill.outcome.perf + decode.plan.chips() / decode.perf);
    std::int64_t best_copies = 1;
    double most = 0;
    for (std::int64_t copies = 1;
         copies <= std::min(most_copies, most_pool_copies) && most < ideal * (1 - rounding_loss); ++copies) {
      const std::int64_t room = (most_chips - copies * decode.plan.chips()) / pools.of(1).plan.chips();
      const std::int64_t needed =
          std::min(pools.needed_for(copies * decode.perf), std::max<std::int64_t>(1, room));
      for (const std::int64_t feeders :
           {carries_all ? needed : std::max<std::int64_t>(1, needed - 1), needed}) {
        Outcome feeding = pools.of(feeders);
        const double each = std::min(feeding.perf, copies * decode.perf) /
                            (feeding.plan.chips() + copies * decode.plan.chips());
        if (each <= most) continue;
        most = each;
        best_copies = copies;
        prefill.outcome = std::move(feeding);
      }
    }
    multiply(decode, best_copies);
  }
  decode.perf = std::min(prefill.outcome.perf, decode.perf);
  decode.requests_per_second = std::min(prefill.outcome.requests_per_second, decode.requests_per_second);
}

Seconds mean_handover(const workload::Job& job, const Pool& prefill, const Pool& decode) {
  const Handover handover = handover_between(job, prefill, decode);
  return handover.latency + handover.transfer(std::llround(workload::mean_lengths(job).prompt_tokens));
}

Feasible<Deployment> deploy_disaggregated(const workload::Job& job, const Devices& devices) {
  // Under `max_chips`, the decode pool leaves the other at least a quarter of them, or what its pins take.
  const std::optional<std::int64_t> most = job.workload.max_chips;
  const workload::PlanPins& prefill_pins = job.workload.serving().prefill_pins;
  const auto for_decode = std::make_shared<workload::Job>(job);
  if (most)
    for_decode->workload.max_chips =
        *most - prefill_pins.chips.value_or(std::max(prefill_pins.min_chips(), *most / 4));
  Feasible<Pool> decode = best_pool(*for_decode, devices.back(), Role::Decode);
  if (!decode) return decode.why();
  decode->outcome.explain = [for_decode, explain = decode->outcome.explain] { return explain(); };

  const auto for_prefill = std::make_shared<workload::Job>(job);
  workload::Workload& workload = for_prefill->workload;
  workload.pins = prefill_pins;
  if (most) workload.max_chips = *most - decode->outcome.plan.chips();
  if (!workload.pins.chips || workload.batch)
    workload.batch = std::get<workload::Serving>(workload.task).concurrency = std::nullopt;
  // Sending the KV cache uses up part of the TTFT target. Until the prefill pool has a plan, it is taken to
  // have the other's.
  std::optional<Seconds>& target = workload.slo.ttft;
  const Seconds expected = mean_handover(job, {Role::Prefill, devices.front(), decode->outcome}, *decode);
  if (auto missed = check_target(expected, target, devices.front()->runner.machine().chip,
                                 decode->outcome.plan, "to hand a prompt's cache over"))
    return *missed;
  if (target) target = *target - expected;
  Feasible<Pool> prefill = best_pool(*for_prefill, devices.front(), Role::Prefill);
  if (!prefill) return prefill.why();

  // Clients spend part of their time in prefill, and so send less often than the decode pool alone would let
  // them.
  if (Outcome& answers = decode->outcome; job.workload.serving().concurrency)
    answers.perf *=
        answers.time /
        (answers.time + prefill->outcome.time / std::max(1.0, prefill->outcome.batch /
                                                                  prefill->outcome.plan.batches_in_flight()));
  if (!workload::offered_rate(job)) balance(job, *for_prefill, *prefill, decode->outcome);
  prefill->outcome.explain = [for_prefill, explain = prefill->outcome.explain] { return explain(); };

  const Latency& ttft = prefill->outcome.ttft;
  const Seconds handover = mean_handover(job, *prefill, *decode);
  decode->outcome.ttft = {ttft.mean + handover, ttft.tail + handover, ttft.p99 + handover};
  decode->outcome.is_closed_loop &= prefill->outcome.is_closed_loop;
  return Deployment{{std::move(*prefill), std::move(*decode)}};
}

Feasible<Deployment> deploy_one_pool(const workload::Job& job, const Devices& devices) {
  Feasible<Pool> pool = best_pool(job, devices[0], Role::Both);
  if (!pool) return pool.why();
  return Deployment{{std::move(*pool)}};
}

/// On one pool, or on two if there are two devices.
Feasible<Deployment> deploy_on(const workload::Job& job, const Devices& devices) {
  Feasible<Deployment> deployment =
      devices.size() > 1 ? deploy_disaggregated(job, devices) : deploy_one_pool(job, devices);
  if (!deployment) return deployment;
  const workload::Serving* serving = std::get_if<workload::Serving>(&job.workload.task);
  if (serving != nullptr && deployment->outcome().simulated == 0 &&
      (!job.trace.empty() || serving->rate || serving->simulate ||
       replays_clients(job, deployment->outcome().plan)))
    if (auto why = run_traffic(job, *deployment)) return *why;
  if (const std::optional<std::int64_t> most = job.workload.max_chips; most && deployment->chips() > *most)
    return Infeasible{Obstacle::Target, fmt::format("this load needs {} chips, but 'max_chips' is {}",
                                                    with_commas(deployment->chips()), with_commas(*most))};
  return deployment;
}

}  // namespace

std::int64_t Deployment::chips() const {
  std::int64_t all = 0;
  for (const Pool& pool : pools) all += pool.outcome.plan.chips();
  return all;
}

std::vector<const hardware::ChipDescription*> pool_chips(const workload::Job& job) {
  if (!job.workload.is_disaggregated()) return {nullptr};
  return {job.prefill_chip ? &*job.prefill_chip : nullptr, job.decode_chip ? &*job.decode_chip : nullptr};
}

Devices devices_for(const workload::Job& job, const hardware::ChipDescription& design,
                    const Workspace& workspace) {
  Devices devices;
  for (const hardware::ChipDescription* other : pool_chips(job)) {
    const hardware::ChipDescription& own = other != nullptr ? *other : design;
    const double share = job.runs_libraries(own.chip) ? 1 : own.chip.commercial.maturity.share.value_or(1);
    devices.push_back(std::make_shared<Device>(own, hardware::Silicon(own), job, share, workspace));
  }
  return devices;
}

Feasible<Deployment> deploy(const workload::Job& job, const Devices& devices) {
  Feasible<Deployment> first = deploy_on(job, devices);
  if (job.workload.kind() != workload::TaskKind::Serve || !job.workload.serving().searches_pools)
    return first;
  Feasible<Deployment> apart = deploy_on(job, {devices[0], devices[0]});
  const auto each_chip = [](const Deployment& deployment) {
    return deployment.outcome().perf / deployment.chips();
  };
  return apart && (!first || each_chip(*apart) > each_chip(*first) * least_pools_gain) ? apart : first;
}

Feasible<std::vector<Deployment>> deploy_in_turns(std::span<const workload::Job> jobs,
                                                  std::span<const Devices> devices) {
  std::vector<Deployment> deployments;
  std::vector<const GraphRunner*> runners;
  for (const Devices& own : devices) {
    deployments.push_back({{{Role::Both, own[0]}}});
    runners.push_back(&own[0]->runner);
  }
  Feasible<std::vector<Outcome>> outcomes = infer_in_turns(jobs, runners);
  if (!outcomes) return outcomes.why();
  for (std::size_t i = 0; i < jobs.size(); ++i) deployments[i].pools[0].outcome = std::move((*outcomes)[i]);
  return deployments;
}

}  // namespace tcosim::system
