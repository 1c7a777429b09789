#pragma once

#include <unordered_map>

#include "tcosim/system/serving/iteration.hpp"
#include "tcosim/system/timeline/far_placement.hpp"
#include "tcosim/system/timeline/outcome.hpp"

namespace tcosim::system {

/// How an iteration is timed: by executing its own shapes (`Exact`), by interpolating between sizes that are
/// 1.5 or 2 times apart (`Interpolated`), or between sizes that are 4 times apart (`Sketch`).
enum class Detail : std::uint8_t { Exact, Interpolated, Sketch };

/// The job's routing, with the redundant experts that the server adds by itself.
workload::Routing routing_of(const workload::Job& job, const workload::Mesh& plan,
                             const engine::Server& server);

/// A pass, with the dispatch and the combine of its experts apart, since they may overlap with the rest.
struct SplitPass {
  PassLoad compute;
  engine::Load exchange;
};

/// The cost of one model's iterations on one replica of a plan.
class PassTimes {
 public:
  /// `decode_share` is the part of the work that is decode, in which every token goes through the output
  /// head.
  PassTimes(const workload::Job& job, const workload::Model& model, const workload::Mesh& plan,
            const GraphRunner& runner, double decode_share);

  /// Executes the iteration's own shapes.
  Feasible<std::vector<TimedOperator>> operators(const Iteration& iteration, Clocks clocks) const;
  /// Interpolates each part of the model between shapes that were executed: the layers by their tokens, the
  /// experts by all ranks' tokens, the head by its predictions, and attention by its sequences and their
  /// length.
  Feasible<SplitPass> estimate(const Iteration& iteration, Detail detail, Clocks clocks);

  const workload::Numerics& numerics() const { return numerics_; }
  const Stages& stages() const { return stages_; }
  /// The weights on the fullest chip.
  const WeightsByUse& weights() const { return weights_; }
  /// The KV cache, or other state, of one request of this length on the fullest chip.
  Bytes cache(std::int64_t tokens) const;
  /// The activations of one prompt token; with `predicts`, of one that also goes through the output head.
  Bytes activations(bool predicts) const;

 private:
  enum class Table : std::uint8_t {
    Layers,
    Experts,
    Exchange,
    Head,
    Decode,
    Prefill,
    Tower,
    Weights,
    Activations
  };

  GraphKey key_of(Table table, std::int64_t count, std::int64_t length) const;

  workload::OperatorGraph graph_of(workload::Pass pass) const;
  workload::OperatorGraph tower_of(std::int64_t images) const;
  Feasible<const engine::Load*> executed(Table table, std::int64_t count, std::int64_t length);
  std::optional<Infeasible> interpolate(engine::Load& sum, double weight, Table table, double count,
                                        double length = 1);

  const workload::Model& model_;
  workload::Mesh plan_;
  const GraphRunner& runner_;
  workload::Numerics numerics_;
  Stages stages_;
  WeightsByUse weights_;
  workload::Routing routing_;
  bool has_experts_;
  bool passes_in_ring_;
  /// The steady state's context and prompt lengths, which are executed exactly and not interpolated.
  std::array<double, 2> usual_length_{};
  std::int64_t verified_ = 1;
  Detail detail_ = Detail::Interpolated;
  Clocks clocks_ = Clocks::Own;
  /// By table, count and length, packed into one number since a replay spends much of its time here.
  std::unordered_map<std::uint64_t, engine::Load> executed_;
};

}  // namespace tcosim::system
