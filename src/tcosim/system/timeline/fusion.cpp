#include "tcosim/system/timeline/fusion.hpp"

#include <algorithm>

namespace tcosim::system {

std::vector<Fused> fusions_of(const workload::OperatorGraph& graph, const engine::Server& server) {
  using enum workload::OpKind;
  const std::vector<workload::Operator>& operators = graph.operators();
  std::vector<Fused> fused(operators.size());
  const auto is_norm = [](const workload::Operator& op) {
    return op.kind == RmsNorm || op.kind == LayerNorm;
  };
  // Like layers appear once, so a layer's first norm does not follow, in the graph, the all-reduce that it
  // follows on the chip.
  const auto is_reduced = [&](const workload::Operator& norm) {
    return std::ranges::any_of(operators, [&](const workload::Operator& op) {
      return op.part == workload::Part::Layer && op.collective &&
             op.collective->op == engine::CollectiveOp::AllReduce &&
             op.collective->bytes <= server.fused_all_reduce &&
             op.result.elements() == norm.result.elements();
    });
  };
  for (std::size_t id = 0; id < operators.size(); ++id) {
    const workload::Operator& op = operators[id];
    if (op.kind == Rope && server.attention_rotates) fused[id] = Fused::Away;
    if (op.weight.empty() || graph.inputs(id).empty() ||
        graph.inputs(id)[0] == workload::OperatorGraph::outside)
      continue;
    const workload::OperatorGraph::Id input = graph.inputs(id)[0];
    const workload::Operator& before = operators[input];
    if (server.fuses_quantising && (is_norm(before) || before.kind == GatedActivation))
      fused[id] = Fused::QuantisedInput;
    if (is_norm(before) && before.part == workload::Part::Layer && is_reduced(before))
      fused[input] = Fused::Away;
  }
  return fused;
}

}  // namespace tcosim::system
