#include "tcosim/workload/layers/linear_attention.hpp"

#include <fmt/format.h>

#include "tcosim/workload/layers/attention_parts.hpp"

namespace tcosim::workload {

OperatorGraph::Id LinearAttention::build(LayerBuilder& layers, OperatorGraph::Id stream) const {
  using Id = OperatorGraph::Id;
  const Heads own = add_head_axes(layers, value_heads, key_heads);
  const std::int64_t tokens = layers.tokens;
  const Extent values = own.query * value_dim;
  const Extent convolved = own.kv * (2 * key_dim) + values;
  const Id all = layers.add_fused(
      {{Matrix::Query, convolved},
       {Matrix::Gate, values},
       {Matrix::Beta, own.query},
       {Matrix::Decay, own.query}},
      [&](const Extent& to) { return linear("qkv_and_gates", tokens, layers.model.width, to); },
      layers.enter("attention", stream));
  Operator convolution = elementwise("short_convolution", tokens, convolved, 2, Activation::Silu);
  convolution.vectors.shape = {convolved * taps + own.query * 2};
  const Id mixed = layers.add(std::move(convolution), {all, all});

  Id seen = OperatorGraph::outside;
  for (const Pass::Group& group : layers.groups)
    seen = layers.add(
        operator_of(group.new_tokens == 1 ? "decode_attention" : "attention", OpKind::LinearAttention,
                    {{"batch", own.query * group.sequences},
                     {"length", group.new_tokens},
                     {"key_dim", key_dim},
                     {"value_dim", value_dim}},
                    {"v"}),
        {mixed});
  seen = layers.add(rowwise("state_norm", OpKind::RmsNorm, own.query * tokens, value_dim), {seen});
  seen = layers.add(gating("attention_gate", tokens, values, Activation::Silu), {all, seen});
  return add_output(layers, {"attention", Matrix::Output, values}, seen, stream);
}

/// The recurrent state: one matrix per head, and the convolution's most recent inputs.
Value LinearAttention::state(const StateLengths& /*lengths*/, const Mesh& mesh) const {
  const std::int64_t values = ceil_div(value_heads, mesh.tensor) * value_dim;
  const std::int64_t convolved = values + 2 * ceil_div(key_heads, mesh.tensor) * key_dim;
  return {{values * key_dim + convolved * (taps - 1)}, ValueRole::State, ElementType::Fp32};
}

std::vector<Matrix> LinearAttention::matrices() const {
  return {Matrix::Query, Matrix::Gate, Matrix::Beta, Matrix::Decay, Matrix::Output};
}

bool LinearAttention::splits_evenly(std::int64_t chips) const {
  return heads_split_evenly(value_heads, key_heads, chips);
}

std::string LinearAttention::summary() const {
  return fmt::format("linear attention: {} heads with a state of {} x {}", value_heads, key_dim, value_dim);
}

}  // namespace tcosim::workload
