#include "tcosim/workload/layer_builder.hpp"

namespace tcosim {

LayerBuilder::Id LayerBuilder::add(Operator op, std::vector<Id> inputs) {
  op.name = prefix + op.name;
  op.count = count;
  op.steps = steps;
  if (op.part == Part::Layer) op.part = part;
  if (!op.weight.empty() && !op.stays_wide) op.format = format;
  return graph.add(std::move(op), std::move(inputs));
}

LayerBuilder::Id LayerBuilder::norm(std::string name, Id input, std::int64_t rows) {
  return add(rowwise(std::move(name), model.layer_norms ? "layer_norm" : "rms_norm", rows, model.width),
             {input});
}

LayerBuilder::Id LayerBuilder::exchange(std::string name, CollectiveOp op, std::int64_t ranks,
                                        double elements, Id input) {
  if (ranks == 1) return input;
  Operator call = communication(std::move(name), {op, ranks, Bytes{elements}});
  call.output_elements = op == CollectiveOp::ReduceScatter ? elements / ranks : elements;
  return add(std::move(call), {input});
}

LayerBuilder::Id LayerBuilder::enter(const std::string& half, Id stream, bool has_norm) {
  const Id normed = has_norm ? norm(half + "_norm", stream, own_tokens()) : stream;
  return exchange(half + "_all_gather", CollectiveOp::AllGather, pass.splits_sequence ? plan.tensor : 1,
                  static_cast<double>(tokens) * model.width, normed);
}

bool LayerBuilder::adds_residual() const {
  return !model.post_norms && !(pass.trains && (model.trains_with_dropout || pass.splits_sequence));
}

LayerBuilder::Id LayerBuilder::leave(const std::string& half, Id result, Id stream, bool sums_over_chips) {
  const CollectiveOp sum = pass.splits_sequence ? CollectiveOp::ReduceScatter : CollectiveOp::AllReduce;
  if (sums_over_chips)
    result = exchange(half + "_" + std::string(name_of(sum)), sum, plan.tensor,
                      static_cast<double>(tokens) * model.width, result);
  if (model.post_norms) result = norm(half + "_post_norm", result, own_tokens());
  if (adds_residual()) return result;
  return add(elementwise(half + "_residual", own_tokens(), model.width, 2), {result, stream});
}

}  // namespace tcosim
