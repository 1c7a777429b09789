#include "tcosim/workload/layers/linear_attention.hpp"

#include <fmt/format.h>

#include "tcosim/workload/layers/attention_parts.hpp"
#include "tcosim/workload/layers/transformer.hpp"

namespace tcosim::workload {
namespace {

using Id = OperatorGraph::Id;

Operator recurrence(const LinearAttention& block, const Heads& own, const Pass::Group& group) {
  const bool is_mamba = block.rule == Recurrence::Mamba2;
  const OpKind kind = is_decode(group) ? OpKind::StateStep : is_mamba ? OpKind::SsmScan : OpKind::DeltaRule;
  Operator op = operator_of(is_decode(group) ? "decode_scan" : "scan", kind,
                            {{"batch", group.sequences},
                             {"heads", own.query},
                             {"key_heads", own.kv},
                             {"length", group.new_tokens},
                             {"key_dim", block.key_dim},
                             {"value_dim", block.value_dim}},
                            {"v"});
  if (block.rule == Recurrence::KimiDelta) op.set_size("by_channel", 1);
  if (kind == OpKind::StateStep) {
    op.set_size("corrects", is_mamba ? 0 : 1);
    op.weights.dtype = block.state_type;
  }
  return std::move(op.derive());
}

}  // namespace

Id LinearAttention::build(LayerBuilder& layers, Id stream) const {
  const Heads own = add_head_axes(layers, value_heads, key_heads);
  const std::int64_t tokens = layers.tokens;
  const Extent values = own.query * value_dim;
  const Extent convolved = own.kv * (2 * key_dim) + values;
  const bool is_mamba = rule == Recurrence::Mamba2;
  // Kimi's gate and decays each pass through a projection as narrow as a head.
  const bool is_low_rank = rule == Recurrence::KimiDelta;
  const Id all = layers.add_fused(
      {{Matrix::Query, convolved},
       {Matrix::Gate, is_low_rank ? value_dim : values},
       {Matrix::Beta, own.query},
       {Matrix::Decay, is_low_rank ? key_dim : own.query * (is_mamba ? 0 : 1)}},
      [&](const Extent& to) { return linear("qkv_and_gates", tokens, layers.model.width, to, {has_bias}); },
      layers.enter("attention", stream));
  Id gates = all;
  if (is_low_rank) {
    layers.add(Matrix::Decay, linear("decays", tokens, key_dim, own.query * key_dim, {.bias = true}), {all});
    gates = layers.add(Matrix::Gate, linear("gates", tokens, value_dim, values), {all});
  }
  Operator convolution = elementwise("short_convolution", tokens, convolved, 2, Activation::Silu);
  // Each head has a rate of decay; all but Kimi's a bias for it; and Mamba's a skip connection.
  convolution.vectors.shape = {convolved * (taps + (convolution_has_bias ? 1 : 0)) +
                               own.query * (is_mamba      ? 3
                                            : is_low_rank ? 1
                                                          : 2)};
  const Id mixed = layers.add(std::move(convolution), {all, all});

  Id seen = OperatorGraph::outside;
  for (const Pass::Group& group : layers.groups) seen = layers.add(recurrence(*this, own, group), {mixed});
  // Mamba norms each group of heads, and has a gain for every element.
  Operator norm =
      is_mamba ? rowwise("state_norm", OpKind::RmsNorm, own.kv * tokens, value_heads / key_heads * value_dim)
               : rowwise("state_norm", OpKind::RmsNorm, own.query * tokens, value_dim);
  if (is_mamba) norm.vectors.shape = {values};
  seen = layers.add(std::move(norm), {seen});
  seen = layers.add(gating("attention_gate", tokens, values, Activation::Silu), {gates, seen});
  return add_output(layers, {"attention", Matrix::Output, values, has_bias}, seen, stream);
}

/// One matrix for each head, and the convolution's most recent inputs in 16 bits.
RequestState LinearAttention::state(const StateLengths& /*lengths*/, const Mesh& mesh) const {
  const std::int64_t values = ceil_div(value_heads, mesh.tensor) * value_dim;
  const std::int64_t convolved = values + 2 * ceil_div(key_heads, mesh.tensor) * key_dim;
  return {.fixed = Bytes{values * key_dim * bytes_of(state_type) +
                         convolved * (taps - 1) * bytes_of(ElementType::Bf16)}};
}

std::vector<Matrix> LinearAttention::matrices() const {
  std::vector all{Matrix::Query, Matrix::Gate, Matrix::Beta, Matrix::Output};
  if (rule != Recurrence::Mamba2) all.push_back(Matrix::Decay);
  return all;
}

bool LinearAttention::splits_evenly(std::int64_t chips) const {
  return heads_split_evenly(value_heads, key_heads, chips);
}

std::string LinearAttention::summary() const {
  const char* name = rule == Recurrence::Mamba2      ? "Mamba-2"
                     : rule == Recurrence::KimiDelta ? "linear attention by Kimi's delta rule"
                                                     : "linear attention by the gated delta rule";
  return fmt::format("{}: {} heads with a state of {} x {}", name, value_heads, key_dim, value_dim);
}

}  // namespace tcosim::workload
