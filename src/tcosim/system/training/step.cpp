#include "tcosim/system/training/step.hpp"

#include <algorithm>
#include <cmath>

#include "tcosim/support/base/rounding.hpp"
#include "tcosim/system/timeline/overlap.hpp"

namespace tcosim::system {
namespace {

using workload::Recompute;

/// The port to the host also carries the network's traffic, so offloading gets this share of it.
constexpr double port_share = 0.5;
/// The layer that runs and the one that is being moved stay on the chip.
constexpr double resident_layers = 2;
/// DualPipe's bubble is (p / 2 - 1) x (F&B + B - 3W). With B = 2F and W = F, each of those is this share of F
/// + B.
constexpr double dualpipe_gap = 2.0 / 3;

Seconds beyond(Seconds transfer, Seconds work) { return std::max(Seconds{}, transfer - work); }

}  // namespace

Step::Step(const workload::Job& job, const GraphRunner& runner, const workload::Mesh& plan,
           const MicroBatch& micro, const Stages& stages, const ModelState& state,
           const StepSettings& settings)
    : training_(job.workload.training()),
      runner_(runner),
      micro_(micro),
      state_(state),
      stages_(stages),
      stage_count_(plan.pipeline),
      runs_(settings.interleave),
      is_dualpipe_(settings.is_dualpipe),
      passes_(ceil_div(job.workload.batch.value_or(1), plan.data * plan.groups() * micro.key().samples)),
      layers_(job.model.transformer
                  ? std::max(1LL, std::llround(job.model.transformer->layers() * stages.fullest))
                  : 1) {}

double Step::under_way(const StepSettings& settings) const {
  if (is_dualpipe_) return std::min(passes_, stage_count_ + 1);
  if (runs_ == 1) return std::min(passes_, stage_count_);
  // Hiding the exchange takes one more forward pass of a run to warm up.
  return std::min(passes_, stage_count_ + (stage_count_ - (settings.hides_exchange ? 0 : 1)) / runs_);
}

Bytes Step::kept_by_all(const StepSettings& settings) const {
  const Activations& own = micro_.activations();
  return own.kept[settings.recompute] * (1 - whole_share(settings)) +
         own.kept[Recompute::Full] * whole_share(settings);
}

MemoryUse Step::memory(const StepSettings& settings) const {
  const Activations& own = micro_.activations();
  const double first = under_way(settings);
  // Only the last stage has the head, and it has the fewest micro-batches under way.
  const double last = is_dualpipe_ ? first : std::max(1.0, first - (stage_count_ - 1));
  const Bytes kept = kept_by_all(settings);
  MemoryUse use = state_.memory(settings.sharding, settings.offloads_optimiser);
  use.activations += own.passing[settings.whole_layers > 0 ? Recompute::Full : settings.recompute] +
                     std::max(kept * (stages_.fullest * first),
                              kept * ((is_dualpipe_ ? stages_.fullest : stages_.last) * last) + own.head);
  return use;
}

Bytes Step::offloadable(const StepSettings& settings) const {
  const Bytes layer = kept_by_all(settings) * (stages_.fullest / layers_);
  const Bytes room =
      training_.host_memory - (settings.offloads_optimiser ? state_.optimiser(settings.sharding) : Bytes{});
  return std::max(Bytes{}, std::min(room, layer * (layers_ * under_way(settings) - resident_layers)));
}

Bytes Step::offloaded_freely(const StepSettings& settings) const {
  const Seconds forward = micro_.time(settings.hides_exchange).forward * stages_.fullest;
  return std::min(offloadable(settings), runner_.machine().chip.network.scale_out().bandwidth * forward *
                                             (port_share * under_way(settings)));
}

Seconds Step::bubble(Seconds each, Seconds whole) const {
  if (is_dualpipe_) return each * ((stage_count_ / 2 - 1) * dualpipe_gap);
  // One micro-batch goes through all the stages but the busiest, a run at a time. With few micro-batches, the
  // first one's way through all the runs is longer.
  return std::max((whole - each) / runs_, whole + each * ((passes_ - 1) / runs_ - passes_));
}

Seconds Step::least_time(Seconds of_passes) const {
  const Seconds each = of_passes / stage_count_;
  return each * passes_ + bubble(each, of_passes);
}

StepTime Step::time(const StepSettings& settings, Bytes offloaded, const ModelState::Exchange& exchange,
                    Seconds send, Seconds update) const {
  const PassTime& pass = micro_.time(settings.hides_exchange);
  const engine::Trainer& trainer = runner_.software().trainer;
  const double cores_taken = runner_.cores_taken();
  const Seconds again = pass.again[settings.recompute] * (1 - whole_share(settings)) +
                        pass.again[Recompute::Full] * whole_share(settings);
  const Seconds compute = pass.forward + pass.backward + again;
  StepTime step{.update = update, .host = trainer.each_step};
  if (settings.hides_exchange) {
    // Passes have no partner while the pipeline fills and drains.
    const double alone =
        std::min(1.0, (is_dualpipe_ ? stage_count_ / 2 : 1 + (stage_count_ - 1) / runs_) / passes_);
    const Seconds exposed = exposed_part(engine::Load::waiting(pass.exchange, engine::Bottleneck::Links),
                                         engine::Load::waiting(compute, engine::Bottleneck::Matrix),
                                         trainer.hidden_exchange, cores_taken)
                                .times[0];
    step.exposed_exchange = alone + (1 - alone) * (exposed / pass.exchange);
  }
  const Seconds layers = compute + pass.exchange * step.exposed_exchange;
  const Seconds whole = layers + pass.head;
  const Seconds each = std::max(
      {layers * stages_.fullest, layers * stages_.last + pass.head, std::min(pass.longest_call, whole)});
  step.passes = whole * (passes_ / stage_count_);
  step.waiting = beyond(each * passes_, step.passes);
  step.bubble = bubble(each, whole);

  // With several runs, a stage has other work while it sends. Filling and draining always waits.
  const Seconds sends = send * (2 * runs_);
  step.sends =
      (runs_ > 1 || is_dualpipe_ ? beyond(sends, each) : sends) * passes_ + send * (2 * (stage_count_ - 1));

  const double free_share =
      std::max(0.0, 1 - (exchange.is_within_domain ? pass.on_links : pass.on_network) / whole);
  const double forward_share = pass.forward / compute;
  const Cover cover{each * (forward_share * free_share), each * ((1 - forward_share) * free_share)};
  // An interleaved stage needs its later runs' weights only after a micro-batch for each stage has passed.
  const double longer = std::max(1.0, std::min(passes_, stage_count_) * (runs_ - 1) / runs_);
  step.gradients =
      exposed_exchange(exchange, settings.sharding, {cover.forward * longer, cover.backward * longer}, cover,
                       passes_ - 1, cores_taken);

  const Bandwidth port = runner_.machine().chip.network.scale_out().bandwidth;
  const Seconds moving = offloaded / under_way(settings) / (port * port_share);
  step.offloading =
      (beyond(moving, each * forward_share) + beyond(moving, each * (1 - forward_share))) * passes_;
  // The state of a layer is fetched and stored while the last backward pass works on the next.
  if (settings.offloads_optimiser)
    step.offloading +=
        beyond(state_.optimiser(settings.sharding) / port, beyond(each * (1 - forward_share), moving));
  return step;
}

}  // namespace tcosim::system
