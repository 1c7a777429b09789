#pragma once

#include "tcosim/system/timeline/pipeline.hpp"

namespace tcosim::system {

/// The weights on one chip, by how a pass reads them.
struct WeightsByUse {
  Bytes all;
  /// The part of them of which a token reads one row, and the part that it reads only if it is routed there.
  Bytes tables;
  Bytes experts;

  static WeightsByUse of(const workload::OperatorGraph& graph, const Stages& stages,
                         const workload::Numerics& numerics);
};

/// What one chip keeps in its far memory, and the time that fetching it adds to a pass.
///
/// Weights go there only if the first memory lacks room: tables, then experts, then the rest, since that is
/// the order in which a pass reads fewest of their bytes. The KV cache of running requests overflows there
/// too, except into flash. DMA copies what a pass needs into the first memory. It runs ahead of the kernels
/// for all that is known beforehand, so only experts and the rows of tables wait for it.
class FarPlacement {
 public:
  /// What a pass reads beside the dense weights.
  struct Reads {
    /// The share of the chip's experts that get a token.
    double experts = 0;
    /// The rows of tables, wherever they lie.
    Bytes rows;
    /// KV cache from far memory, on each chip.
    Bytes cache;
    /// The layers in which experts are waited for.
    double layers = 1;
  };

  /// `room` is what the first memory has for weights and the KV cache.
  FarPlacement(const hardware::Machine& machine, const WeightsByUse& weights, Bytes room,
               std::int64_t stages);

  Bytes weights() const { return tables_ + experts_ + dense_; }
  /// What is left for the blocks of prefixes, and how much of that running requests may take.
  Bytes spare() const { return machine_.chip.memory.far().size - weights(); }
  Bytes cache_room() const { return machine_.chip.memory.far().endurance ? Bytes{} : spare(); }

  /// The wait and the energy that fetching adds to a pass through all the stages, whose layers take `layers`.
  engine::Load fetch(const Reads& reads, const engine::Load& layers) const;

 private:
  const hardware::Machine& machine_;
  double stages_;
  Bytes tables_;
  Bytes experts_;
  Bytes dense_;
  double share_of_tables_ = 0;
};

/// The share of a model's experts that get at least one of so many tokens.
double experts_in_use(const workload::Model& model, double tokens);

}  // namespace tcosim::system
