#include "tcosim/workload/layers/layer_builder.hpp"

#include <algorithm>

#include "tcosim/workload/graph/sharding.hpp"
#include "tcosim/workload/layers/hyper_connections.hpp"
#include "tcosim/workload/layers/transformer.hpp"

namespace tcosim::workload {
void LayerBuilder::set_tokens(std::int64_t all) {
  tokens = pass.own(all);
  stream_tokens = pass.sequence_parallel ? graph.add_tensor_axis(tokens) : tokens;
}

QuantScheme LayerBuilder::scheme_of(Matrix matrix) const {
  const auto found = schemes->find(matrix);
  return found == schemes->end() ? QuantScheme{} : found->second;
}

LayerBuilder::Id LayerBuilder::add(Operator op, std::vector<Id> inputs) {
  op.name = prefix + op.name;
  op.count = count;
  op.steps = steps;
  if (op.part == Part::Layer) op.part = part;
  return graph.add(std::move(op), std::move(inputs));
}

LayerBuilder::Id LayerBuilder::add(Matrix matrix, Operator op, std::vector<Id> inputs) {
  const QuantScheme scheme = scheme_of(matrix);
  op.format = scheme.format;
  op.quantised_input = scheme.activations;
  return add(std::move(op), std::move(inputs));
}

LayerBuilder::Id LayerBuilder::add_fused(std::initializer_list<Columns> parts,
                                         const std::function<Operator(const Extent&)>& make, Id input) {
  std::vector<Columns> matmuls;
  for (const Columns& each : parts) {
    if (each.count.whole() == 0) continue;
    const auto alike = std::ranges::find(matmuls, scheme_of(each.matrix),
                                         [&](const Columns& other) { return scheme_of(other.matrix); });
    Extent& columns = (alike == matmuls.end() ? matmuls.emplace_back(Columns{each.matrix, 0}) : *alike).count;
    columns = columns + each.count;
  }
  // Later operators read the last result, so it should be the largest.
  std::ranges::stable_sort(matmuls, {}, [](const Columns& each) { return each.count.whole(); });
  Id result = input;
  for (const Columns& each : matmuls) {
    Operator op = make(each.count);
    if (matmuls.size() > 1) op.name += "." + std::string(name_of(each.matrix));
    result = add(each.matrix, std::move(op), {input});
  }
  return result;
}

LayerBuilder::Id LayerBuilder::norm(std::string name, Id input, const Extent& rows) {
  Operator op =
      rowwise(std::move(name), model.layer_norms ? OpKind::LayerNorm : OpKind::RmsNorm, rows, model.width);
  if (!model.norms_have_weights) op.vectors.shape = {};
  return add(std::move(op), {input});
}

LayerBuilder::Id LayerBuilder::enter(const std::string& block, Id stream, bool has_norm) {
  if (model.streams > 1) stream = add_stream_mix(*this, block, stream, true);
  const Id normed = has_norm && model.pre_norms ? norm(block + "_norm", stream, stream_tokens) : stream;
  return pass.sequence_parallel ? add(reshard(block, {tokens, model.width}), {normed}) : normed;
}

bool LayerBuilder::adds_residual() const {
  return !model.post_norms && model.streams == 1 &&
         !(pass.trains && (model.trains_with_dropout || pass.sequence_parallel));
}

LayerBuilder::Id LayerBuilder::leave(const std::string& block, Id result, Id stream, bool sums_over_chips) {
  if (sums_over_chips)
    result = add(reshard(block, {tokens, model.width},
                         pass.sequence_parallel ? Sharding::split_along(MeshAxis::Tensor) : Sharding{}),
                 {result});
  if (model.post_norms) result = norm(block + "_post_norm", result, stream_tokens);
  if (adds_residual()) return result;
  if (model.streams > 1) return add_stream_update(*this, block, result);
  return add(elementwise(block + "_residual", stream_tokens, model.width, 2), {result, stream});
}

}  // namespace tcosim::workload
