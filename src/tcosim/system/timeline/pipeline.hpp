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

/// How a model's layers are dealt out. The first stage also has the embedding, and the last the output head.
struct Stages {
  std::int64_t count = 1;
  /// Shares of all the layers: on the stage that has most, on the first, and on the last.
  double fullest = 1;
  double first = 1;
  double last = 1;
};

/// Deals whole layers so that the busiest stage does least. The head takes as long as `head_in_layers` layers
/// in the share `head_weight` of the work, and no time in the rest. A network without layers splits evenly.
Stages balance_stages(const workload::Model& model, std::int64_t count, double head_in_layers,
                      double head_weight = 1);

/// The same, for work that is all like this pass.
Stages balance_stages(const workload::Model& model, std::int64_t count, const workload::OperatorGraph& pass);

/// The multiply-adds of a graph's output head.
double head_macs(const workload::OperatorGraph& graph);

/// Makes a graph's send to the next stage happen so many times in a pass.
void repeat_sends(workload::OperatorGraph& graph, std::int64_t times);

/// The most that any stage has of something that each operator holds, such as its weights.
Bytes on_fullest_stage(const workload::OperatorGraph& graph, const Stages& stages,
                       const std::function<Bytes(const workload::Operator&)>& held);

/// One pass through all the stages.
struct PassLoad {
  /// What is spread over the stages, and what only the last one does.
  engine::Load layers;
  engine::Load head;
  /// The longest call among the layers, which no split can shorten.
  Seconds longest_call;

  void add(std::span<const TimedOperator> operators);
  engine::Load total() const;
  /// The time that the busiest stage takes of it, with no energy.
  engine::Load busiest_stage(const Stages& stages) const;
  /// For how long it waits for that stage while `in_flight` passes, itself included, are in the pipeline.
  engine::Load wait(const Stages& stages, double in_flight) const;
};

}  // namespace tcosim::system
