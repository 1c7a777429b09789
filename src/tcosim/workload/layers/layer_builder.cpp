#include "tcosim/workload/layers/layer_builder.hpp"

#include <algorithm>

namespace tcosim::workload {
namespace {

QuantScheme scheme_of(const QuantSchemes& schemes, Matrix matrix) {
  const auto found = schemes.find(matrix);
  return found == schemes.end() ? QuantScheme{} : found->second;
}

}  // namespace

LayerBuilder::Id LayerBuilder::add(Operator op, std::vector<Id> inputs) {
  op.name = prefix + op.name;
  op.count = count;
  op.steps = steps;
  if (op.part == Part::Layer) op.part = part;
  return graph.add(std::move(op), std::move(inputs));
}

LayerBuilder::Id LayerBuilder::add(Matrix matrix, Operator op, std::vector<Id> inputs) {
  const QuantScheme scheme = scheme_of(*schemes, matrix);
  op.format = scheme.format;
  op.quantised_input = scheme.activations;
  return add(std::move(op), std::move(inputs));
}

LayerBuilder::Id LayerBuilder::add_fused(std::initializer_list<Columns> parts,
                                         const std::function<Operator(std::int64_t)>& make, Id input) {
  std::vector<Columns> matmuls;
  for (const Columns& each : parts) {
    if (each.count == 0) continue;
    const auto alike =
        std::ranges::find(matmuls, scheme_of(*schemes, each.matrix),
                          [&](const Columns& other) { return scheme_of(*schemes, other.matrix); });
    (alike == matmuls.end() ? matmuls.emplace_back(Columns{each.matrix, 0}) : *alike).count += each.count;
  }
  // Later operators read the last result, so it should be the largest.
  std::ranges::stable_sort(matmuls, {}, &Columns::count);
  Id result = input;
  for (const Columns& each : matmuls) {
    Operator op = make(each.count);
    if (matmuls.size() > 1) op.name += "." + std::string(name_of(each.matrix));
    result = add(each.matrix, std::move(op), {input});
  }
  return result;
}

LayerBuilder::Id LayerBuilder::norm(std::string name, Id input, std::int64_t rows) {
  Operator op = rowwise(std::move(name), model.layer_norms ? "layer_norm" : "rms_norm", rows, model.width);
  if (!model.norms_have_weights) op.parameters = 0;
  return add(std::move(op), {input});
}

LayerBuilder::Id LayerBuilder::exchange(std::string name, engine::CollectiveOp op, std::int64_t ranks,
                                        double elements, Id input) {
  if (ranks == 1) return input;
  Operator call = communication(std::move(name), {op, ranks, Bytes{elements}});
  call.output_elements = op == engine::CollectiveOp::ReduceScatter ? elements / ranks : elements;
  return add(std::move(call), {input});
}

LayerBuilder::Id LayerBuilder::enter(const std::string& half, Id stream, bool has_norm) {
  const Id normed = has_norm ? norm(half + "_norm", stream, own_tokens()) : stream;
  return exchange(half + "_all_gather", engine::CollectiveOp::AllGather,
                  pass.splits_sequence ? plan.tensor : 1, static_cast<double>(tokens) * model.width, normed);
}

bool LayerBuilder::adds_residual() const {
  return !model.post_norms && !(pass.trains && (model.trains_with_dropout || pass.splits_sequence));
}

LayerBuilder::Id LayerBuilder::leave(const std::string& half, Id result, Id stream, bool sums_over_chips) {
  const engine::CollectiveOp sum =
      pass.splits_sequence ? engine::CollectiveOp::ReduceScatter : engine::CollectiveOp::AllReduce;
  if (sums_over_chips)
    result = exchange(half + "_" + std::string(name_of(sum)), sum, plan.tensor,
                      static_cast<double>(tokens) * model.width, result);
  if (model.post_norms) result = norm(half + "_post_norm", result, own_tokens());
  if (adds_residual()) return result;
  return add(elementwise(half + "_residual", own_tokens(), model.width, 2), {result, stream});
}

}  // namespace tcosim::workload
