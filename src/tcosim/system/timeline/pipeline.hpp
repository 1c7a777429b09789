#pragma once

#include <functional>

#include "tcosim/system/timeline/graph_runner.hpp"
#include "tcosim/workload/layers/model.hpp"

// Pipeline parallelism. A pass goes through the stages one after another, so alone it takes the sum of their
// times. With n passes in flight the busiest stage serves each in turn, so each takes at least n times as
// long as that stage does.
//
// Example: 32 layers of 0.19 ms and a head of 0.35 ms on 32 stages. One request takes 6.4 ms for a token; 32
// requests take 32 x (0.19 + 0.35) ms, or 32 x 0.38 ms once the head has a stage to itself.

namespace tcosim::system {

/// The split of layers over pipeline stages. The first also has the embedding, and the last the head.
struct Stages {
  std::int64_t count = 1;
  /// Shares of all the layers: on the stage that has most, on the first, and on the last.
  double fullest = 1;
  double first = 1;
  double last = 1;
};

/// Assigns a transformer's layers to minimise the busiest stage. The head takes as long as `head_in_layers`
/// layers in the share `head_weight` of the work, and no time in the rest. Other networks split evenly.
Stages balance_stages(const workload::Model& model, std::int64_t count, double head_in_layers,
                      double head_weight = 1);

/// Balances the stages for work that consists only of passes like this one.
Stages balance_stages(const workload::Model& model, std::int64_t count, const workload::OperatorGraph& pass);

/// The stages if each has so many runs of layers. Every run needs a layer, the embedding or the head.
Stages interleaved(const Stages& stages, const workload::Model& model, std::int64_t runs);

/// The multiply-adds of a graph's output head.
double head_macs(const workload::OperatorGraph& graph);

/// Repeats a graph's send to the next stage `times` times in each pass.
void repeat_sends(workload::OperatorGraph& graph, std::int64_t times);

/// The largest total on any stage of what each operator holds, such as its weights.
Bytes on_fullest_stage(const workload::OperatorGraph& graph, const Stages& stages,
                       const std::function<Bytes(const workload::Operator&)>& held);

/// One pass through all the stages.
struct PassLoad {
  /// The work that is spread over the stages, and the work that only the last one does.
  engine::Load layers;
  engine::Load head;
  /// The longest call among the layers, which no split can shorten.
  Seconds longest_call;

  void add(std::span<const TimedOperator> operators);
  engine::Load total() const;
  /// The busiest stage's share of the pass, as time with no energy.
  engine::Load busiest_stage(const Stages& stages) const;
  /// How long the pass waits for that stage while `in_flight` passes, itself included, are in the pipeline.
  engine::Load wait(const Stages& stages, double in_flight) const;
};

}  // namespace tcosim::system
