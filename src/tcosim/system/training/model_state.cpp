#include "tcosim/system/training/model_state.hpp"

#include <algorithm>
#include <cmath>

#include "tcosim/system/timeline/overlap.hpp"

namespace tcosim::system {
namespace {

using workload::ZeroStage;

/// Megatron's buckets have this many parameters, or this many for each replica if that is more.
constexpr double least_bucket = 40e6;
constexpr double bucket_for_each_replica = 1e6;
/// FSDP holds the layer that runs and the next one.
constexpr double gathered_layers = 2;

Seconds exposed(Seconds transfer, Seconds work, double share, double cores_taken) {
  return exposed_part(engine::Load::waiting(transfer, engine::Bottleneck::Links),
                      engine::Load::waiting(work, engine::Bottleneck::Matrix), share, cores_taken)
      .times[0];
}

}  // namespace

ModelState::ModelState(const workload::Job& job, const GraphRunner& runner, const workload::Mesh& plan,
                       const MicroBatch& micro, const Stages& stages, std::int64_t copies)
    : runner_(runner),
      training_(job.workload.training()),
      layers_(job.model.transformer ? std::max(1.0, job.model.transformer->layers() * stages.fullest) : 1),
      gradient_bytes_(training_.gradient_bytes.value_or(runner.software().trainer.gradient_bytes)) {
  const workload::Numerics& numerics = micro.numerics();
  const double wide = bytes_of(numerics.activations);
  sent_bytes_ = numerics.weights ? std::min(wide, numerics.weights->bytes_each()) : wide;
  // Narrow weights are held twice, since the backward pass needs them transposed, with their own scales.
  held_bytes_ = sent_bytes_ < wide ? 2 * sent_bytes_ : wide;
  const std::int64_t batch = job.workload.batch.value_or(1);
  for (const bool of_experts : {false, true}) {
    const auto held = [&](const workload::Operator& op) {
      const bool is_expert = op.weights.sharding.is_split[workload::MeshAxis::Expert] && plan.groups() > 1;
      return Bytes{is_expert == of_experts ? static_cast<double>(op.parameters() * copies) : 0};
    };
    // Outside transformers, embedding tables are updated only in the rows that a step looks up.
    const auto touched = [&](const workload::Operator& op) {
      const bool is_sparse = !job.model.transformer && op.kind == workload::OpKind::Gather;
      return is_sparse ? std::min(held(op), Bytes{op.result.elements() * batch / micro.key().samples})
                       : held(op);
    };
    const std::int64_t sharing = of_experts ? plan.groups() : 1;
    shards_.push_back({on_fullest_stage(micro.graph(), stages, held).value,
                       on_fullest_stage(micro.graph(), stages, touched).value,
                       plan.data * plan.context * plan.groups() / sharing * copies, plan.tensor * sharing});
  }
}

double ModelState::own_share(const Shard& shard, ZeroStage sharding, ZeroStage from) {
  return sharding >= from ? 1.0 / shard.replicas : 1;
}

MemoryUse ModelState::memory(ZeroStage sharding, bool offloads_optimiser) const {
  MemoryUse use{.state = offloads_optimiser ? Bytes{} : optimiser(sharding)};
  for (const Shard& shard : shards_) {
    use.weights += Bytes{shard.parameters * held_bytes_ * own_share(shard, sharding, ZeroStage::Weights)};
    use.state += Bytes{shard.parameters * gradient_bytes_ * own_share(shard, sharding, ZeroStage::Gradients)};
    if (shard.replicas == 1 || sharding < ZeroStage::Gradients) continue;
    use.activations +=
        Bytes{shard.updated / layers_ *
              (gradient_bytes_ +
               (sharding == ZeroStage::Weights ? std::min(gathered_layers, layers_) * held_bytes_ : 0))};
  }
  return use;
}

Bytes ModelState::optimiser(ZeroStage sharding) const {
  double parameters = 0;
  for (const Shard& shard : shards_)
    parameters += shard.parameters * own_share(shard, sharding, ZeroStage::Optimiser);
  return Bytes{parameters * training_.optimiser_bytes};
}

double ModelState::updated(ZeroStage sharding) const {
  double parameters = 0;
  for (const Shard& shard : shards_)
    parameters += shard.updated * own_share(shard, sharding, ZeroStage::Optimiser);
  return std::max(parameters, 1.0);
}

Feasible<ModelState::Exchange> ModelState::exchange(ZeroStage sharding) const {
  using enum engine::CollectiveOp;
  const double bucket = std::max(least_bucket, bucket_for_each_replica * shards_[0].replicas);
  Exchange all{.buckets =
                   sharding == ZeroStage::Weights
                       ? layers_
                       : std::max(1.0, std::floor((shards_[0].updated + shards_[1].updated) / bucket))};
  for (const Shard& shard : shards_) {
    if (shard.updated == 0 || shard.replicas == 1) continue;
    all.is_within_domain &= shard.replicas * shard.stride <= runner_.machine().chip.network.scale_up_domain();
    const double buckets =
        sharding == ZeroStage::Weights ? layers_ : std::max(1.0, std::floor(shard.updated / bucket));
    for (const auto& [op, bytes, sum] : {std::tuple{sharding == ZeroStage::None ? AllReduce : ReduceScatter,
                                                    gradient_bytes_, &all.reduce_gradients},
                                         {AllGather, sent_bytes_, &all.gather_weights}}) {
      if (op == AllGather && sharding == ZeroStage::None) continue;
      const Feasible<TimedOperator> sent =
          runner_.time("", {op, shard.replicas, Bytes{shard.updated * bytes / buckets}, shard.stride});
      if (!sent) return sent.why();
      *sum += sent->each.times[0] * buckets;
    }
  }
  return all;
}

Seconds exposed_exchange(const ModelState::Exchange& exchange, ZeroStage sharding, const Cover& first,
                         const Cover& each, double others, double cores_taken) {
  const bool gathers_again = sharding == ZeroStage::Weights;
  const Seconds in_backward =
      exchange.reduce_gradients + (gathers_again ? exchange.gather_weights : Seconds{});
  // The first bucket of weights comes before any work, and the last one of gradients after it all.
  const double share = 1 - 1 / exchange.buckets;
  Seconds time = exposed(exchange.gather_weights, first.forward, share, cores_taken) +
                 exposed(in_backward, first.backward, share, cores_taken);
  if (others == 0 || sharding < ZeroStage::Gradients) return time;
  if (gathers_again) time += exposed(exchange.gather_weights, each.forward, 1, cores_taken) * others;
  return time + exposed(in_backward, each.backward, 1, cores_taken) * others;
}

}  // namespace tcosim::system
