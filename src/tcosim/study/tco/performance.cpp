#include "tcosim/study/tco/performance.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <fmt/format.h>

namespace tcosim::study {
namespace {

constexpr double least_measured_tokens = 512;
constexpr double most_measured_tokens = 8192;

EnumArray<BottleneckGroup, double> time_shares(const EnumArray<engine::Bottleneck, Seconds>& bottlenecks) {
  Seconds all;
  for (const Seconds time : bottlenecks.values) all += time;
  if (all.value == 0) return {{0, 0, 1}};
  using enum engine::Bottleneck;
  const double arithmetic = (bottlenecks[Matrix] + bottlenecks[Vector] + bottlenecks[Special]) / all;
  const double memory = (bottlenecks[Load] + bottlenecks[Store] + bottlenecks[Dram] + bottlenecks[Sram] +
                         bottlenecks[FarMemory]) /
                        all;
  return {{arithmetic, memory, 1 - arithmetic - memory}};
}

/// The serving measurements are of real servers in a closed loop, with no pipeline, speculation or shared
/// prefix.
bool is_covered(const system::Pool& pool) {
  const workload::Job& job = *pool.job;
  const engine::SuitedSoftware& software = pool.device->runner.software();
  return job.workload.kind() == workload::TaskKind::Serve && software.runs_matmuls() &&
         !software.servers.empty() && pool.outcome.is_closed_loop && !job.draft &&
         pool.outcome.plan.pipeline == 1 && pool.outcome.cached_share == 0 &&
         (!job.weights || job.weights->element == job.matmul_type());
}

double kernel_share(const EnumArray<engine::Bottleneck, Seconds>& bottlenecks) {
  const Seconds all = std::accumulate(bottlenecks.values.begin(), bottlenecks.values.end(), Seconds{});
  using enum engine::Bottleneck;
  return all.value == 0
             ? 1
             : 1 - (bottlenecks[Links] + bottlenecks[Host] + bottlenecks[Launch] + bottlenecks[FarMemory]) /
                       all;
}

ElementType dtype_of(const system::Pool& pool) {
  return pool.job->numerics(pool.job->model, pool.device->description.chip).matmul_dtype;
}

Seconds response_of(const workload::Job& job, const system::Outcome& outcome) {
  if (job.workload.kind() == workload::TaskKind::Serve)
    return outcome.ttft.mean + outcome.tpot.mean * (workload::mean_lengths(job).output_tokens - 1);
  return job.workload.kind() == workload::TaskKind::Infer ? outcome.latency.mean : outcome.time;
}

}  // namespace

double Performance::Chips::step_time(double kernel_speed) const {
  return std::max(1 + kernel_share * (1 / kernel_speed - 1), std::min(least_share, 1.0));
}

const Performance::Chips& Performance::own() const {
  return pools.back().other != nullptr && pools.front().other == nullptr ? pools.front() : pools.back();
}

double Performance::perf_per_chip() const {
  double chips = 0;
  for (const Chips& pool : pools) chips += pool.count;
  return perf / chips;
}

void add_chip_time(const system::Outcome& pool, double weight,
                   EnumArray<engine::Bottleneck, double>& chip_time) {
  const Seconds all =
      std::accumulate(pool.bottlenecks.values.begin(), pool.bottlenecks.values.end(), Seconds{});
  if (all.value == 0 || pool.perf == 0) return;
  for (const engine::Bottleneck bottleneck : values_of<engine::Bottleneck>())
    chip_time[bottleneck] += pool.bottlenecks[bottleneck] / all * weight * pool.plan.chips() / pool.perf;
}

Performance performance_of(const workload::Job& job, const system::Deployment& deployment) {
  const system::Outcome& whole = deployment.outcome();
  Performance done{.perf = whole.perf,
                   .weight = job.workload.weight,
                   .headroom = HUGE_VAL,
                   .batch = whole.batch,
                   .ttft = whole.ttft,
                   .tpot = whole.tpot,
                   .latency = whole.latency,
                   .response = response_of(job, whole),
                   .strain = whole.strain(job.workload.slo),
                   .is_replayed = whole.simulated > 0};
  if (whole.training) {
    done.run_chips = deployment.chips();
    done.checkpoint = whole.checkpoint;
  }
  if (const std::vector<workload::NumberFormat>& taken = deployment.pools[0].job->formats; !taken.empty())
    done.format =
        std::ranges::find(job.formats, taken[0].name, &workload::NumberFormat::name) - job.formats.begin();
  EnumArray<engine::Bottleneck, double> chip_time;
  for (const system::Pool& pool : deployment.pools) {
    const hardware::Machine& machine = pool.device->silicon.machine;
    const system::Outcome& outcome = pool.outcome;
    const auto& other = pool.role == system::Role::Prefill ? job.prefill_chip : job.decode_chip;
    done.pools.push_back({other ? &*other : nullptr, pool.role, outcome.plan,
                          static_cast<double>(outcome.plan.chips()), outcome.mean_power, outcome.peak_power,
                          machine.static_power, time_shares(outcome.bottlenecks), is_covered(pool),
                          system::simulated_share(*job.software, pool.device->description.chip),
                          kernel_share(outcome.bottlenecks), outcome.least_share, outcome.launches_per_second,
                          outcome.chunk_tokens});
    if (other) continue;
    done.dtype = dtype_of(pool);
    add_chip_time(outcome, 1, chip_time);
    const bool trains = job.workload.kind() == workload::TaskKind::Train;
    done.headroom =
        std::min(done.headroom, (system::usable_memory(job, pool.device->runner) +
                                 (trains ? Bytes{} : pool.device->description.chip.memory.far().size)) /
                                    (outcome.memory.weights + (trains ? outcome.memory.state : Bytes{})));
  }
  done.bottleneck = done.pools.size() == 1 ? whole.bottlenecks.largest() : chip_time.largest();
  return done;
}

void take_one_replica(Performance& run) {
  const auto replicas = static_cast<double>(run.pools[0].plan.value_or(workload::Mesh{}).data);
  run.perf /= replicas;
  run.pools[0].count /= replicas;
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
  Performance::Chips chip{.count = 1,
                          .static_power = first.static_power,
                          .simulated_share = first.simulated_share,
                          .kernel_share = 0};
  Performance whole{.perf = HUGE_VAL, .dtype = parts[0].dtype};
  EnumArray<engine::Bottleneck, double> bottlenecks;
  double memory = 0;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    Performance& part = parts[i];
    Performance::Chips& own = part.pools[0];
    own.count = deployments[i].outcome().time / cycle;
    whole.perf = std::min(whole.perf, part.perf / part.weight);
    whole.response = std::max(whole.response, part.response);
    chip.kernel_share += own.kernel_share * own.count;
    chip.least_share += own.least_share * own.count;
    chip.launches_per_second += own.launches_per_second * own.count;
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

hardware::Trust trust_in(const system::Pool& pool) {
  return trust_in(pool.device->description, is_covered(pool), dtype_of(pool));
}

hardware::Trust trust_in(const hardware::ChipDescription& chip, bool is_covered, ElementType dtype) {
  return hardware::trust_in(chip, is_covered ? std::optional(hardware::WorkKind::Serving) : std::nullopt,
                            dtype);
}

double novelty_of(const workload::Job& job) {
  if (job.workload.kind() != workload::TaskKind::Serve) return 1;
  const auto outside = [](double tokens) {
    return std::max(
        {0.0, std::log2(least_measured_tokens / tokens), std::log2(tokens / most_measured_tokens)});
  };
  const auto [prompt, output] = workload::mean_lengths(job);
  const workload::Serving& serving = job.workload.serving();
  const bool shares_prefixes = serving.prefix_hit_rate > 0 || serving.shared_prefix_tokens > 0;
  return std::max(outside(prompt), outside(output)) + (job.draft ? 1 : 0) + (job.trace.empty() ? 0 : 1) +
         (shares_prefixes ? 1 : 0);
}

}  // namespace tcosim::study
