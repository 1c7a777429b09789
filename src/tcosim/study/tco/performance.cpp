#include "tcosim/study/tco/performance.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

namespace tcosim::study {
namespace {

EnumArray<BottleneckGroup, double> time_shares(const EnumArray<engine::Bottleneck, Seconds>& bottlenecks) {
  Seconds all;
  for (const Seconds time : bottlenecks.values) all += time;
  if (all.value == 0) return {{0, 0, 1}};
  using enum engine::Bottleneck;
  const double arithmetic = (bottlenecks[Matrix] + bottlenecks[Vector] + bottlenecks[Special]) / all;
  const double memory = (bottlenecks[Load] + bottlenecks[Store] + bottlenecks[Dram]) / all;
  return {{arithmetic, memory, 1 - arithmetic - memory}};
}

/// The serving measurements are of real servers in a closed loop, with no pipeline, speculation or shared
/// prefix.
bool is_covered(const workload::Job& job, const system::Pool& pool) {
  const engine::SuitedSoftware& software = pool.device->runner.software();
  return job.workload.kind() == workload::TaskKind::Serve && software.runs_matmuls() &&
         !software.servers.empty() && pool.outcome.is_closed_loop && !job.draft &&
         pool.outcome.plan.pipeline == 1 && pool.outcome.cached_share == 0 &&
         (!job.weights || job.weights->element == job.matmul_type());
}

Seconds response_of(const workload::Job& job, const system::Outcome& outcome) {
  if (job.workload.kind() == workload::TaskKind::Serve)
    return outcome.ttft.mean + outcome.tpot.mean * (workload::mean_lengths(job).output_tokens - 1);
  return job.workload.kind() == workload::TaskKind::Infer ? outcome.latency.mean : outcome.time;
}

}  // namespace

const Performance::Chips& Performance::own() const {
  return pools.back().other != nullptr && pools.front().other == nullptr ? pools.front() : pools.back();
}

Performance performance_of(const workload::Job& job, const system::Deployment& deployment) {
  const system::Outcome& whole = deployment.outcome();
  Performance done{.perf = whole.perf,
                   .weight = job.workload.weight,
                   .headroom = HUGE_VAL,
                   .bottleneck = whole.bottlenecks.largest(),
                   .batch = whole.batch,
                   .ttft = whole.ttft,
                   .tpot = whole.tpot,
                   .latency = whole.latency,
                   .response = response_of(job, whole)};
  for (const system::Pool& pool : deployment.pools) {
    const hardware::Machine& machine = pool.device->silicon.machine;
    const system::Outcome& outcome = pool.outcome;
    const auto& other = pool.role == system::Role::Prefill ? job.prefill_chip : job.decode_chip;
    done.pools.push_back({other ? &*other : nullptr, pool.role, outcome.plan,
                          static_cast<double>(outcome.plan.chips()), outcome.mean_power, outcome.peak_power,
                          machine.static_power, time_shares(outcome.bottlenecks), is_covered(job, pool),
                          pool.device->runner.software().runs_matmuls()});
    if (other) continue;
    done.bottleneck = outcome.bottlenecks.largest();
    const bool trains = job.workload.kind() == workload::TaskKind::Train;
    done.headroom =
        std::min(done.headroom, system::usable_memory(job, pool.device->runner) /
                                    (outcome.memory.weights + (trains ? outcome.memory.state : Bytes{})));
  }
  return done;
}

std::string describe_plan(const Performance& performance, const hardware::ChipDescription& design) {
  std::string text;
  for (const Performance::Chips& pool : performance.pools) {
    if (!pool.plan) continue;
    if (pool.role == system::Role::Both) return describe(*pool.plan);
    text += fmt::format("{}{} on {} of {}", text.empty() ? "" : "; ", name_of(pool.role),
                        describe(*pool.plan), (pool.other != nullptr ? *pool.other : design).chip.name);
  }
  return text;
}

Performance merge_time_shared(std::span<const system::Deployment> deployments, std::span<Performance> parts) {
  Seconds cycle;
  for (const system::Deployment& deployment : deployments) cycle += deployment.outcome().time;
  const Performance::Chips& first = parts[0].own();
  Performance::Chips chip{.count = 1, .static_power = first.static_power, .runs_libraries = true};
  Performance whole{.perf = HUGE_VAL};
  EnumArray<engine::Bottleneck, double> bottlenecks;
  double memory = 0;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    Performance& part = parts[i];
    Performance::Chips& own = part.pools[0];
    own.count = deployments[i].outcome().time / cycle;
    whole.perf = std::min(whole.perf, part.perf / part.weight);
    whole.response = std::max(whole.response, part.response);
    chip.runs_libraries &= own.runs_libraries;
    bottlenecks[part.bottleneck] += own.count;
    memory += 1 / part.headroom;
    chip.mean_power += own.mean_power * own.count;
    chip.peak_power = std::max(chip.peak_power, own.peak_power);
    for (const BottleneckGroup limiter : values_of<BottleneckGroup>())
      chip.time_shares[limiter] += own.time_shares[limiter] * own.count;
  }
  whole.pools = {chip};
  whole.headroom = 1 / memory;
  whole.bottleneck = bottlenecks.largest();
  return whole;
}

hardware::Trust trust_in(const workload::Job& job, const system::Pool& pool) {
  return trust_in(job, pool.device->description, is_covered(job, pool));
}

hardware::Trust trust_in(const workload::Job& job, const hardware::ChipDescription& chip, bool is_covered) {
  return hardware::trust_in(chip, is_covered ? std::optional(hardware::WorkKind::Serving) : std::nullopt,
                            job.numerics(job.model, chip.chip).matmul_dtype);
}

}  // namespace tcosim::study
