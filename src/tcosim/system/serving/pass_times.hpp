#pragma once

#include <map>

#include "tcosim/system/timeline/outcome.hpp"

namespace tcosim::system {

/// One forward pass of continuous batching. Counts may be means, and so not whole.
struct Iteration {
  /// Requests in decode, their mean context, and each one's tokens to verify (speculative decoding).
  double decodes = 0;
  double context = 1;
  std::int64_t verified = 1;
  /// Requests in prefill. Each advances by `new_tokens` up to `prefill_context`, and `ended` of them finish.
  double prefills = 0;
  double new_tokens = 1;
  double prefill_context = 1;
  double ended = 0;
  /// The share of the pipeline's other replicas that have work meanwhile.
  double occupancy = 1;

  double tokens() const { return decodes * verified + prefills * new_tokens; }
  double predictions() const { return decodes * verified + ended; }
};

/// How an iteration is timed: by executing its own shapes (`Exact`), by interpolating between sizes that are
/// 1.5 or 2 times apart (`Interpolated`), or between sizes that are 4 times apart (`Sketch`).
enum class Detail : std::uint8_t { Exact, Interpolated, Sketch };

/// The cost of one model's iterations on one replica of a plan.
class PassTimes {
 public:
  /// `decode_share` is the part of the work that is decode, in which every token goes through the output
  /// head.
  PassTimes(const workload::Job& job, const workload::Model& model, const workload::Mesh& plan,
            const GraphRunner& runner, double decode_share);

  /// Executes the iteration's own shapes.
  Feasible<std::vector<TimedOperator>> operators(const Iteration& iteration) const;
  /// Interpolates each part of the model between shapes that were executed: the layers by their tokens, the
  /// head by its predictions, and attention by its sequences and their length.
  Feasible<PassLoad> estimate(const Iteration& iteration, Detail detail, Clocks clocks);

  const workload::Numerics& numerics() const { return numerics_; }
  const Stages& stages() const { return stages_; }
  /// The weights on the fullest chip.
  Bytes weights() const { return weights_; }
  /// The KV cache, or other state, of one request of this length on one chip.
  Bytes cache(std::int64_t tokens) const;
  /// The activations of one prompt token; with `predicts`, of one that also goes through the output head.
  Bytes activations(bool predicts) const;

 private:
  enum class Table : std::uint8_t { Layers, Head, Decode, Prefill };

  workload::OperatorGraph graph_of(workload::Pass pass) const;
  Feasible<const engine::Load*> executed(Table table, std::int64_t count, std::int64_t length);
  std::optional<Infeasible> interpolate(engine::Load& sum, double weight, Table table, double count,
                                        double length = 1);

  const workload::Model& model_;
  workload::Mesh plan_;
  const GraphRunner& runner_;
  workload::Numerics numerics_;
  Stages stages_;
  Bytes weights_;
  double experts_in_use_;
  /// The steady state's context and prompt lengths, which are executed exactly and not interpolated.
  std::array<double, 2> usual_length_{};
  std::int64_t verified_ = 1;
  Detail detail_ = Detail::Interpolated;
  Clocks clocks_ = Clocks::Own;
  std::map<std::tuple<Table, std::int64_t, std::int64_t>, engine::Load> executed_;
};

}  // namespace tcosim::system
