#include "tcosim/workload/job/training_job.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "tcosim/support/base/rounding.hpp"

namespace tcosim::workload {
namespace {

/// Llama 3 took 4 million tokens in a step at 8 billion parameters and 16 million at 405 billion, and then
/// gave each of its chips 1,024 of them. GPT-3's sizes follow about the same power.
constexpr double anchor_tokens = 0x1p22;
constexpr double anchor_parameters = 8e9;
constexpr double batch_exponent = 0.35;
constexpr std::int64_t least_tokens_each = 1024;
/// For networks whose samples are not sequences of tokens.
constexpr std::int64_t usual_samples = 512;
constexpr std::int64_t least_samples_each = 8;
constexpr std::int64_t most_network_chunks = 64;
constexpr std::int64_t most_samples = 1 << 24;

}  // namespace

std::int64_t usual_training_batch(const Job& job, std::optional<std::int64_t> chips) {
  const Transformer* shape = job.model.transformer.get();
  std::int64_t unit = chips.value_or(job.workload.pins.min_chips());
  std::int64_t batch = std::max(usual_samples, least_samples_each * unit);
  // A denoiser's sample is thousands of tokens, so one is enough work for a chip.
  if (shape != nullptr && shape->denoiser) batch = std::max(usual_samples, unit);
  if (shape != nullptr && !shape->image) {
    const double size = build_graph(*shape, counting_pass(*shape)).parameters() / anchor_parameters;
    const std::int64_t tokens =
        std::llround(anchor_tokens * std::exp2(std::round(batch_exponent * std::log2(size))));
    batch = ceil_div(std::max(tokens, least_tokens_each * unit), job.sequence());
  }
  // Every replica that the pins leave needs a micro-batch.
  const PlanPins& pins = job.workload.pins;
  const std::int64_t micro_batch = job.workload.training().micro_batch.value_or(1);
  if (pins.tensor && pins.pipeline)
    batch = std::max(batch, unit / (*pins.tensor * *pins.pipeline * pins.context.value_or(1)) * micro_batch);
  // It divides evenly among the replicas of any plan that has no more of them than samples.
  for (unit *= micro_batch; unit > batch && unit % 2 == 0;) unit /= 2;
  // Tensor and pipeline parallelism can take small factors, but only replicas can take a large prime.
  for (std::int64_t factor = 3; unit > batch && factor * factor <= unit;)
    unit % factor == 0 ? unit /= factor : ++factor;
  return std::min(round_up(batch, unit), most_samples);
}

Job on_chips(Job job, std::int64_t chips) {
  Workload& workload = job.workload;
  if (!workload.training().states_batch) {
    workload.batch = usual_training_batch(job, chips);
  } else if (workload.pins.chips) {
    workload.batch = workload.batch.value_or(1) * (chips / *workload.pins.chips);
  }
  workload.pins.chips = chips;
  return job;
}

std::int64_t most_pipeline_chunks(const Job& job) {
  if (!job.model.transformer) return most_network_chunks;
  return job.model.transformer->layers() + (job.workload.kind() == TaskKind::Train ? 2 : 0);
}

std::string nearest_divisors(std::int64_t whole, std::int64_t wanted) {
  std::int64_t below = std::min(wanted, whole);
  while (whole % below != 0) --below;
  std::int64_t above = wanted;
  while (above <= whole && whole % above != 0) ++above;
  return above > whole
             ? fmt::format("the nearest that does is {}", with_commas(below))
             : fmt::format("the nearest that do are {} and {}", with_commas(below), with_commas(above));
}

}  // namespace tcosim::workload
