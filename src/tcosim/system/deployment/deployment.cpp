#include "tcosim/system/deployment/deployment.hpp"

#include <algorithm>
#include <cmath>

#include "tcosim/system/deployment/pool_replay.hpp"
#include "tcosim/system/deployment/traffic.hpp"
#include "tcosim/system/inference/inference.hpp"
#include "tcosim/system/search/plan_search.hpp"
#include "tcosim/system/search/tasks.hpp"

namespace tcosim::system {
namespace {

constexpr std::int64_t most_pool_copies = 16;
/// Rounding two pools to whole replicas may lose this share of the ideal throughput per chip.
constexpr double rounding_loss = 0.05;

void multiply(Outcome& outcome, std::int64_t copies) {
  outcome.plan.data *= copies;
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
    return [&, detail](const workload::Mesh& plan) { return run_for_load(job, plan, runner, role, detail); };
  };
  const bool searches_load = job.workload.kind() == workload::TaskKind::Serve && !job.workload.pinned_load();
  Feasible<Outcome> outcome =
      search_plans(job, runner.machine().chip,
                   {at(Detail::Interpolated), searches_load ? at(Detail::Sketch) : nullptr,
                    [&](const workload::Mesh& plan) { return check_fits(job, plan, runner, role); }});
  if (!outcome) return outcome.why();
  return Pool{role, device, std::move(*outcome)};
}

/// Gives both pools the fewest data-parallel replicas that keep them about equally busy.
void balance(Outcome& prefill, Outcome& decode, bool is_pinned) {
  const double ideal = 1 / (prefill.plan.chips() / prefill.perf + decode.plan.chips() / decode.perf);
  std::pair<std::int64_t, std::int64_t> best{1, 1};
  double most = 0;
  for (std::int64_t copies = 1;
       copies <= (is_pinned ? 1 : most_pool_copies) && most < ideal * (1 - rounding_loss); ++copies) {
    const double needed = copies * decode.perf / prefill.perf;
    for (const double feeders : {std::max(1.0, std::floor(needed)), std::ceil(needed)}) {
      const double each = std::min(feeders * prefill.perf, copies * decode.perf) /
                          (feeders * prefill.plan.chips() + copies * decode.plan.chips());
      if (each > most) std::tie(most, best) = std::pair{each, std::pair{std::llround(feeders), copies}};
    }
  }
  multiply(prefill, best.first);
  multiply(decode, best.second);
  decode.perf = std::min(prefill.perf, decode.perf);
  decode.requests_per_second = std::min(prefill.requests_per_second, decode.requests_per_second);
}

Feasible<Deployment> deploy_disaggregated(const workload::Job& job, const Devices& devices) {
  Feasible<Pool> decode = best_pool(job, devices.back(), Role::Decode);
  if (!decode) return decode.why();

  // The pins apply to the decode pool, and sending the KV cache uses up part of the TTFT target.
  const hardware::Architecture& sender = devices.front()->runner.machine().chip;
  const auto for_prefill = std::make_shared<workload::Job>(job);
  for_prefill->workload.pins = {};
  std::optional<Seconds>& target = for_prefill->workload.slo.ttft;
  const Seconds handover =
      handover_time(job, sender, *decode, std::llround(workload::mean_lengths(job).prompt_tokens));
  if (auto missed =
          check_target(handover, target, sender, decode->outcome.plan, "to hand a prompt's cache over"))
    return *missed;
  if (target) target = *target - handover;
  Feasible<Pool> prefill = best_pool(*for_prefill, devices.front(), Role::Prefill);
  if (!prefill) return prefill.why();
  prefill->outcome.explain = [for_prefill, explain = prefill->outcome.explain] { return explain(); };

  if (!workload::offered_rate(job))
    balance(prefill->outcome, decode->outcome, job.workload.pins.chips.has_value());
  const Latency& ttft = prefill->outcome.ttft;
  decode->outcome.ttft = {ttft.mean + handover, ttft.tail + handover, ttft.p99 + handover};
  decode->outcome.is_closed_loop &= prefill->outcome.is_closed_loop;
  return Deployment{{std::move(*prefill), std::move(*decode)}};
}

Feasible<Deployment> deploy_one_pool(const workload::Job& job, const Devices& devices) {
  Feasible<Pool> pool = best_pool(job, devices[0], Role::Both);
  if (!pool) return pool.why();
  return Deployment{{std::move(*pool)}};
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
  Feasible<Deployment> deployment =
      devices.size() > 1 ? deploy_disaggregated(job, devices) : deploy_one_pool(job, devices);
  const workload::Serving* serving = std::get_if<workload::Serving>(&job.workload.task);
  if (deployment && serving != nullptr && (!job.trace.empty() || serving->rate || serving->simulate))
    if (auto why = run_traffic(job, *deployment)) return *why;
  return deployment;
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
