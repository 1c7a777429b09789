#include "tcosim/workload/layers/attention_parts.hpp"

#include "tcosim/workload/layers/transformer.hpp"

namespace tcosim::workload {

Heads add_head_axes(LayerBuilder& layers, std::int64_t heads, std::int64_t kv_heads) {
  const auto local = [=](const Mesh& mesh) {
    return round_up(ceil_div(heads, mesh.tensor), ceil_div(kv_heads, mesh.tensor));
  };
  return {layers.graph.add_axis({MeshAxis::Tensor, local}), layers.graph.add_tensor_axis(kv_heads)};
}

bool heads_split_evenly(std::int64_t heads, std::int64_t kv_heads, std::int64_t chips) {
  return heads % chips == 0 && (kv_heads % chips == 0 || chips % kv_heads == 0);
}

bool is_decode(const Pass::Group& group) {
  constexpr std::int64_t few_tokens = 16;
  return group.new_tokens == 1 || (group.new_tokens <= few_tokens && group.context > group.new_tokens);
}

Operator as_attention(Operator op) {
  op.part = Part::Attention;
  return op;
}

OperatorGraph::Id add_attention(LayerBuilder& layers, const std::string& name, const AttentionShape& shape,
                                std::vector<OperatorGraph::Id> inputs) {
  if (layers.pass.fuses_attention) return layers.add(attention(name, shape), std::move(inputs));
  const Extent squares = shape.heads * shape.batch;
  const OperatorGraph::Id scores = layers.add(
      as_attention(batched_matmul(name + "_scores", squares, shape.queries, shape.keys, shape.head_dim)),
      {inputs[0], inputs[1]});
  OperatorGraph::Id weights = layers.add(
      as_attention(rowwise(name + "_softmax", OpKind::Softmax, squares * shape.queries, shape.keys)),
      {scores});
  if (layers.pass.trains && layers.model.trains_with_dropout)
    weights = layers.add(as_attention(elementwise(name + "_dropout", squares * shape.queries, shape.keys, 1)),
                         {weights});
  return layers.add(as_attention(batched_matmul(name + "_values", squares, shape.queries,
                                                shape.value_dim.value_or(shape.head_dim), shape.keys)),
                    {weights, inputs[2]});
}

OperatorGraph::Id add_output(LayerBuilder& layers, const OutputProjection& output, OperatorGraph::Id seen,
                             OperatorGraph::Id stream) {
  const std::int64_t width = layers.model.width;
  Operator op = linear(output.block + "_output", layers.tokens, output.features, width,
                       {output.has_bias, layers.adds_residual()});
  op.vectors.shape = {output.sinks + (output.has_bias ? width : 0)};
  // Where attention and the MLP run side by side, the MLP's all-reduce sums both.
  const bool sums_now = !layers.model.is_parallel || output.matrix != Matrix::Output;
  return layers.leave(output.block, layers.add(output.matrix, std::move(op), {seen, stream}), stream,
                      sums_now);
}

}  // namespace tcosim::workload
