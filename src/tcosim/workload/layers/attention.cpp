#include "tcosim/workload/layers/attention.hpp"

#include <fmt/format.h>

#include "tcosim/workload/layers/context_parallel.hpp"

namespace tcosim::workload {

OperatorGraph::Id Attention::build(LayerBuilder& layers, OperatorGraph::Id stream) const {
  const Heads own = add_head_axes(layers, heads, kv_heads);
  const std::int64_t tokens = layers.tokens;
  const std::int64_t from = layers.model.width * (layers.model.attends_to_embedding ? 2 : 1);
  const OperatorGraph::Id qkv = layers.add_fused(
      {{Matrix::Query, own.query * (head_dim * (has_gate ? 2 : 1))},
       {Matrix::Key, own.kv * head_dim},
       {Matrix::Value, own.kv * head_dim}},
      [&](const Extent& to) { return linear("qkv", tokens, from, to, {qkv_bias}); },
      layers.enter("attention", stream));
  OperatorGraph::Id rotated = qkv;
  if (qk_norm) {
    Operator norm = rowwise("qk_norm", OpKind::RmsNorm, (own.query + own.kv) * tokens, head_dim);
    norm.vectors.shape = {2, head_dim};
    rotated = layers.add(std::move(norm), {qkv});
  }
  if (rotates)
    rotated = layers.add(rope("rope", tokens, own.query + own.kv, rotary_dim.value_or(head_dim)), {rotated});

  OperatorGraph::Id seen = OperatorGraph::outside;
  for (const Pass::Group& group : layers.groups) {
    AttentionShape shape{group.sequences, own.query, own.kv,           group.new_tokens,
                         group.context,   head_dim,  layers.is_causal, window};
    // Beyond the first chunk, a token attends to half a chunk on average.
    if (is_chunked && window && group.context > *window) shape.window = ceil_div(*window, 2);
    if (layers.is_causal && is_decode(group)) shape.heads = shape.heads * std::exchange(shape.queries, 1);
    const bool is_cached = group.context > group.new_tokens;
    const OperatorGraph::Id keys = is_cached ? OperatorGraph::outside : rotated;
    const OperatorGraph::Id values = is_cached ? OperatorGraph::outside : qkv;
    if (shape.queries > 1) {
      seen = add_split_prefill(layers, shape, {rotated, keys, values},
                               [&](const AttentionShape& part, std::vector<OperatorGraph::Id> inputs) {
                                 return add_attention(layers, "attention", part, std::move(inputs));
                               });
      continue;
    }
    shape.keys = layers.pass.own(shape.keys);
    if (shape.window) shape.window = layers.pass.own(*shape.window);
    seen =
        add_split_decode(layers, shape.batch, shape.heads * head_dim, shape.heads * head_dim, rotated,
                         [&](OperatorGraph::Id queries) {
                           return add_attention(layers, "decode_attention", shape, {queries, keys, values});
                         });
  }
  if (has_gate)
    seen = layers.add(gating("attention_gate", tokens, own.query * head_dim, Activation::Silu), {qkv, seen});
  return add_output(
      layers, {"attention", Matrix::Output, own.query * head_dim, output_bias, has_sinks ? own.query : 0},
      seen, stream);
}

/// KV heads are replicated if there are fewer than chips.
Value Attention::state(const StateLengths& lengths, const Mesh& mesh) const {
  return {{ceil_div(std::min(lengths.own, window.value_or(lengths.own)), mesh.context),
           2 * ceil_div(kv_heads, mesh.tensor), head_dim},
          ValueRole::State};
}

std::vector<Matrix> Attention::matrices() const {
  return {Matrix::Query, Matrix::Key, Matrix::Value, Matrix::Output};
}

bool Attention::splits_evenly(std::int64_t chips) const { return heads_split_evenly(heads, kv_heads, chips); }

std::string_view Attention::label() const { return !window ? "full" : is_chunked ? "chunked" : "windowed"; }

std::string Attention::summary() const {
  const std::string text =
      fmt::format("attention: {} heads of {} share {} KV heads", heads, head_dim, kv_heads);
  return window
             ? fmt::format("{}, in {} of {}", text, is_chunked ? "chunks" : "a window", with_commas(*window))
             : text;
}

OperatorGraph::Id CrossAttention::build(LayerBuilder& layers, OperatorGraph::Id stream) const {
  const Heads own = add_head_axes(layers, heads, kv_heads);
  const Pass& pass = layers.pass;
  const std::int64_t width = layers.model.width;
  const std::int64_t steps = std::exchange(layers.steps, 1);
  const OperatorGraph::Id keys = layers.add_fused(
      {{Matrix::CrossKey, own.kv * head_dim}, {Matrix::CrossValue, own.kv * head_dim}},
      [&](const Extent& to) { return linear("cross_kv", pass.prefills.tokens(), width, to); },
      layers.encoded);
  layers.steps = steps;
  const OperatorGraph::Id normed = layers.enter("cross", stream);
  const OperatorGraph::Id queries = layers.add(
      Matrix::CrossQuery, linear("cross_query", layers.tokens, width, own.query * head_dim), {normed});
  const OperatorGraph::Id seen =
      add_attention(layers, "cross_attention",
                    {pass.decodes.sequences, own.query, own.kv, pass.decodes.new_tokens,
                     pass.prefills.context, head_dim, false},
                    {queries, keys, keys});
  return add_output(layers, {"cross", Matrix::CrossOutput, own.query * head_dim, output_bias}, seen, stream);
}

Value CrossAttention::state(const StateLengths& lengths, const Mesh& mesh) const {
  return {{lengths.encoded, 2 * ceil_div(kv_heads, mesh.tensor), head_dim}, ValueRole::State};
}

std::vector<Matrix> CrossAttention::matrices() const {
  return {Matrix::CrossQuery, Matrix::CrossKey, Matrix::CrossValue, Matrix::CrossOutput};
}

bool CrossAttention::splits_evenly(std::int64_t chips) const {
  return heads_split_evenly(heads, kv_heads, chips);
}

std::string CrossAttention::summary() const { return "attention to the encoder"; }

}  // namespace tcosim::workload
