#pragma once

#include "tcosim/system/training/micro_batch.hpp"

namespace tcosim::system {

/// What a chip holds of the weights, their gradients and the optimiser's state, and how the data-parallel
/// replicas exchange them.
class ModelState {
 public:
  /// `copies` is 2 if each chip has two stages' weights, as in DualPipe.
  ModelState(const workload::Job& job, const GraphRunner& runner, const workload::Mesh& plan,
             const MicroBatch& micro, const Stages& stages, std::int64_t copies);

  /// Whether any other chip has the same parameters.
  bool has_replicas() const { return shards_[0].replicas > 1; }
  /// Under FSDP, `activations` has the layers that are gathered.
  MemoryUse memory(workload::ZeroStage sharding, bool offloads_optimiser) const;
  Bytes optimiser(workload::ZeroStage sharding) const;
  /// The parameters that this chip's optimiser updates in a step.
  double updated(workload::ZeroStage sharding) const;

  /// The collectives over all of the chip's parameters, in so many buckets that follow one another.
  struct Exchange {
    Seconds gather_weights;
    Seconds reduce_gradients;
    double buckets = 1;
    /// Whether they stay on the scale-up links.
    bool is_within_domain = true;
  };
  Feasible<Exchange> exchange(workload::ZeroStage sharding) const;

 private:
  /// Parameters on one chip, how many of them a step updates, and how many chips hold the same ones.
  struct Shard {
    double parameters;
    double updated;
    std::int64_t replicas;
    std::int64_t stride;
  };

  static double own_share(const Shard& shard, workload::ZeroStage sharding, workload::ZeroStage from);

  const GraphRunner& runner_;
  const workload::Training& training_;
  /// The parameters outside the experts, and those of the experts, which have fewer replicas.
  std::vector<Shard> shards_;
  double layers_;
  /// For each parameter: its bytes as it is sent and as it is held, and those of its gradient.
  double sent_bytes_;
  double held_bytes_;
  double gradient_bytes_;
};

/// The passes that an exchange can run beside, as far as their own collectives leave the links free.
struct Cover {
  Seconds forward;
  Seconds backward;
};

/// What a step's data-parallel collectives add to it. They hide under `first` once in a step, and what is
/// sharded is also exchanged under each of the `others` micro-batches.
Seconds exposed_exchange(const ModelState::Exchange& exchange, workload::ZeroStage sharding,
                         const Cover& first, const Cover& each, double others, double cores_taken);

}  // namespace tcosim::system
