#include "tcosim/study/whatif/chip_time.hpp"

#include <algorithm>

#include "tcosim/system/search/tasks.hpp"

namespace tcosim::study {
namespace {

/// Lifts the memory limit, since a mean batch that is rounded up need not fit.
constexpr double boundless_memory = 1e6;

WorkGroup work_group_of(const system::TimedOperator& timed) {
  using enum workload::OpKind;
  const workload::Operator& op = timed.op;
  if (op.kind == Collective) return WorkGroup::Exchanges;
  if (op.kind == Wait) {
    if (timed.resource == system::Resource::Host) return WorkGroup::Host;
    if (timed.resource == system::Resource::Dma) return WorkGroup::Fetches;
    return op.name.ends_with(system::pipeline_wait({}).op.name) ? WorkGroup::Bubbles : WorkGroup::Exchanges;
  }
  constexpr std::array mixers{PrefillAttention,  DecodeAttention, LatentAttention, LinearAttention,
                              AttentionBackward, Indexer,         SparseAttention, SsmScan,
                              DeltaRule,         StateStep};
  if (std::ranges::count(mixers, op.kind) > 0) return WorkGroup::Attention;
  if (timed.activity.macs == 0) return WorkGroup::Kernels;
  return op.part == workload::Part::Experts ? WorkGroup::Experts : WorkGroup::Matmuls;
}

/// A pool's job, with the batch and the settings that its search chose pinned, and no targets.
workload::Job pinned_job(const PoolRun& pool_run) {
  const system::Outcome& chosen = pool_run.pool.outcome;
  workload::Job job = *pool_run.job;
  workload::Workload& work = job.workload;
  work.slo = {};
  if (auto* serving = std::get_if<workload::Serving>(&work.task)) {
    serving->concurrency.reset();
    if (pool_run.job->searches_load())
      std::tie(serving->chunk_tokens, serving->hold_prompts) =
          std::tie(chosen.chunk_tokens, chosen.hold_prompts);
  }
  work.usable_memory = boundless_memory;
  work.batch = std::max<std::int64_t>(1, std::llround(chosen.batch));
  if (chosen.training) {
    work.task = *chosen.training;
    work.context_method = chosen.context_method;
  }
  return job;
}

}  // namespace

ChipTime chip_time_of(const DesignProfile& design, bool is_mature) {
  ChipTime all;
  for (const PoolRun& pool_run : design.pool_runs) {
    const system::Pool& pool = pool_run.pool;
    const workload::Job job = pinned_job(pool_run);
    const system::GraphRunner& own = pool.device->runner;
    const system::GraphRunner runner =
        is_mature && own.kernel_quality() != 1 ? own.with_kernel_quality(1) : own;
    const bool is_in_step =
        pool.outcome.is_closed_loop && (!pool_run.job->searches_load() || pool.role == system::Role::Prefill);
    const system::Outcome outcome =
        system::run_task(job, pool.outcome.plan, runner, pool.role, {.is_closed = is_in_step}).or_throw();
    const std::vector<system::OperatorRun> runs = outcome.explain();
    Seconds listed;
    for (const system::OperatorRun& run : runs) listed += run.time;
    const Seconds each{pool_run.weight * outcome.plan.chips() / outcome.perf};
    all.total += each;
    const double scale = each / listed;
    for (const auto& [timed, calls, time] : runs) {
      ChipTime::Part& part = all.parts[work_group_of(timed)];
      part.time += time * scale;
      part.at_full_clock += timed.each.times[0] * (calls * scale);
      part.bottlenecks[timed.each.bottlenecks.largest()] += time.value * scale;
      part.memory += timed.activity.dram * (calls * scale);
      part.transferred += timed.activity.transferred * (calls * scale);
      if (timed.op.collective) part.exchanged += timed.op.collective->bytes * (calls * scale);
      part.macs += timed.activity.macs * calls * scale;
      part.calls += calls * scale;
    }
  }
  return all;
}

}  // namespace tcosim::study
