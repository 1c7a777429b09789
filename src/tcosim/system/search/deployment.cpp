#include "tcosim/system/search/deployment.hpp"

#include <algorithm>
#include <cmath>

#include "tcosim/system/inference/inference.hpp"
#include "tcosim/system/search/plan_search.hpp"
#include "tcosim/system/search/pool_replay.hpp"
#include "tcosim/system/search/traffic.hpp"
#include "tcosim/system/serving/serving.hpp"
#include "tcosim/system/training/training.hpp"

namespace tcosim::system {
namespace {

constexpr std::int64_t most_pool_copies = 16;
/// Whole copies in two pools may leave this share of the ideal work for each chip undone.
constexpr double rounding_loss = 0.05;

void multiply(Outcome& outcome, std::int64_t copies) {
  outcome.plan.data *= copies;
  for (double* total : {&outcome.batch, &outcome.perf, &outcome.requests_per_second}) *total *= copies;
}

/// For a given load, a plan is worth that load over the chips of as many copies as it needs.
Outcome serve_load(const workload::Job& job, const workload::Parallelism& plan, GraphRunner& runner,
                   Role role, Detail detail) {
  Outcome outcome = serve_steadily(job, plan, runner, role, {.detail = detail});
  if (const double rate = workload::offered_rate(job); rate > 0 && job.workload.chips == 0) {
    multiply(outcome, std::llround(std::min<double>(std::ceil(rate / outcome.requests_per_second),
                                                    workload::chip_limit + 1)));
    outcome.perf = rate * workload::lengths_of(job).output_tokens;
  }
  return outcome;
}

Pool best_pool(const workload::Job& job, std::shared_ptr<Device> device, Role role) {
  GraphRunner& runner = device->runner;
  const auto evaluate = [&](const workload::Parallelism& plan) {
    if (job.workload.task == workload::Task::Serve)
      return serve_load(job, plan, runner, role, Detail::Interpolated);
    return job.workload.task == workload::Task::Infer ? infer(job, plan, runner) : train(job, plan, runner);
  };
  const auto sketch = [&](const workload::Parallelism& plan) {
    return serve_load(job, plan, runner, role, Detail::Sketch);
  };
  const bool searches_load =
      job.workload.task == workload::Task::Serve && job.workload.batch + job.workload.concurrency == 0;
  const auto check_room = [&](const workload::Parallelism& plan) {
    if (job.workload.task == workload::Task::Serve) return check_serving_room(job, plan, runner, role);
    (job.workload.task == workload::Task::Infer ? check_inference_room : check_training_room)(job, plan,
                                                                                              runner);
  };
  Outcome outcome = search_plans(job, device->description.chip,
                                 {evaluate, searches_load ? sketch : PlanEvaluator(), check_room});
  return {role, std::move(device), std::move(outcome)};
}

/// Gives both pools the fewest whole copies that keep them about equally busy.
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

Deployment deploy_pools(const workload::Job& job, const Devices& devices) {
  Pool decode = best_pool(job, devices.back(), Role::Decode);
  // The pins are the decoding pool's, and handing the cache over takes some of the time to the first token.
  const std::shared_ptr<Device>& first = devices.front();
  const auto for_prefill = std::make_shared<workload::Job>(job);
  workload::Workload& workload = for_prefill->workload;
  workload.chips = workload.tensor_parallel = workload.pipeline_parallel = workload.expert_parallel = 0;
  const Seconds handover = handover_time(job, first->description.chip, decode,
                                         std::llround(workload::lengths_of(job).prompt_tokens));
  check_target(handover, workload.slo.ttft, first->description.chip, decode.outcome.plan,
               "to hand a prompt's cache over");
  if (workload.slo.ttft.value > 0) workload.slo.ttft = workload.slo.ttft - handover;
  Pool prefill = best_pool(*for_prefill, first, Role::Prefill);
  prefill.outcome.explain = [for_prefill, explain = prefill.outcome.explain] { return explain(); };

  if (workload::offered_rate(job) == 0) balance(prefill.outcome, decode.outcome, job.workload.chips > 0);
  const Latency& ttft = prefill.outcome.ttft;
  decode.outcome.ttft = {ttft.mean + handover, ttft.tail + handover, ttft.p99 + handover};
  decode.outcome.is_closed_loop &= prefill.outcome.is_closed_loop;
  return {{std::move(prefill), std::move(decode)}};
}

}  // namespace

std::int64_t Deployment::chips() const {
  std::int64_t all = 0;
  for (const Pool& pool : pools) all += pool.outcome.plan.chips();
  return all;
}

Devices devices_for(const workload::Job& job, const hardware::ChipDescription& design,
                    const engine::KernelLibrary& library) {
  const auto device = [&](const std::optional<hardware::ChipDescription>& chip) {
    auto made = std::make_shared<Device>(library, chip.value_or(design), job);
    if (const hardware::Chip& own = made->description.chip;
        own.maturity.share > 0 && !job.runs_libraries(own))
      made->silicon.machine.software_share = own.maturity.share;
    return made;
  };
  return job.workload.has_pools() ? Devices{device(job.prefill_chip), device(job.decode_chip)}
                                  : Devices{device({})};
}

Deployment deploy(const workload::Job& job, const Devices& devices) {
  Deployment deployment = job.workload.has_pools() ? deploy_pools(job, devices)
                                                   : Deployment{{best_pool(job, devices[0], Role::Both)}};
  if (!job.trace.empty() || job.workload.rate > 0 || job.workload.simulate) run_traffic(job, deployment);
  return deployment;
}

std::vector<Deployment> deploy_in_turns(std::span<const workload::Job> jobs,
                                        std::span<const Devices> devices) {
  std::vector<Deployment> deployments;
  std::vector<GraphRunner*> runners;
  for (const Devices& own : devices) {
    deployments.push_back({{{Role::Both, own[0]}}});
    runners.push_back(&own[0]->runner);
  }
  std::vector<Outcome> outcomes = infer_in_turns(jobs, runners);
  for (std::size_t i = 0; i < jobs.size(); ++i) deployments[i].pools[0].outcome = std::move(outcomes[i]);
  return deployments;
}

}  // namespace tcosim::system
