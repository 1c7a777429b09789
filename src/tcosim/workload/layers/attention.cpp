#include "tcosim/workload/layers/attention.hpp"

#include <fmt/format.h>

#include "tcosim/workload/graph/sharding.hpp"
#include "tcosim/workload/layers/context_parallel.hpp"
#include "tcosim/workload/layers/transformer.hpp"

namespace tcosim::workload {

Attention::Projected Attention::project(LayerBuilder& layers, const Heads& own,
                                        OperatorGraph::Id stream) const {
  const std::int64_t tokens = layers.tokens;
  const std::int64_t from = layers.model.width * (layers.model.attends_to_embedding ? 2 : 1);
  const Extent keys = shares_cache ? 0 : own.kv;
  const OperatorGraph::Id qkv = layers.add_fused(
      {{Matrix::Query, own.query * (head_dim * (has_gate ? 2 : 1))},
       {Matrix::Key, keys * head_dim},
       {Matrix::Value, keys * (keys_are_values ? 0 : head_dim)}},
      [&](const Extent& to) { return linear("qkv", tokens, from, to, {qkv_bias}); },
      layers.enter("attention", stream));
  OperatorGraph::Id rotated = qkv;
  if (qk_norm == QkNorm::EachHead) {
    Operator norm = rowwise("qk_norm", OpKind::RmsNorm, (own.query + keys) * tokens, head_dim);
    norm.vectors.shape = {shares_cache ? 1 : 2, head_dim};
    rotated = layers.add(std::move(norm), {qkv});
  } else if (qk_norm == QkNorm::AllHeads) {
    rotated = layers.add(rowwise("qk_norm", OpKind::RmsNorm, tokens, (own.query + keys) * head_dim), {qkv});
    // Chips that split the heads add up two sums of squares for each token.
    layers.add(reshard("qk_norm", {tokens, 2}), {rotated});
  }
  if (rotates)
    rotated = layers.add(rope("rope", tokens, own.query + keys, rotary_dim.value_or(head_dim)), {rotated});
  return {qkv, rotated};
}

OperatorGraph::Id Attention::attend(LayerBuilder& layers, const Heads& own, const Projected& made) const {
  const OperatorGraph::Id qkv = made.plain;
  const OperatorGraph::Id rotated = made.rotated;
  OperatorGraph::Id seen = OperatorGraph::outside;
  for (const Pass::Group& group : layers.groups) {
    AttentionShape shape{group.sequences, own.query, own.kv,           group.new_tokens,
                         group.context,   head_dim,  layers.is_causal, window};
    if (is_chunked && window && !layers.is_causal) {
      shape.batch *= ceil_div(group.context, *window);
      shape.queries = shape.keys = std::min(group.context, *window);
    } else if (is_chunked && window && group.context > *window) {
      // Beyond the first chunk, a token attends to half a chunk on average.
      shape.window = ceil_div(*window, 2);
    }
    if (layers.is_causal && is_decode(group)) shape.heads = shape.heads * std::exchange(shape.queries, 1);
    const bool is_cached = shares_cache || group.context > group.new_tokens;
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
  if (!has_gate) return seen;
  return layers.add(gating("attention_gate", layers.tokens, own.query * head_dim, Activation::Silu),
                    {qkv, seen});
}

OperatorGraph::Id Attention::finish(LayerBuilder& layers, const Heads& own, OperatorGraph::Id seen,
                                    OperatorGraph::Id stream) const {
  return add_output(
      layers, {"attention", Matrix::Output, own.query * head_dim, output_bias, has_sinks ? own.query : 0},
      seen, stream);
}

OperatorGraph::Id Attention::build(LayerBuilder& layers, OperatorGraph::Id stream) const {
  const Heads own = add_head_axes(layers, heads, kv_heads);
  return finish(layers, own, attend(layers, own, project(layers, own, stream)), stream);
}

/// KV heads are replicated if there are fewer than chips.
RequestState Attention::state(const StateLengths& lengths, const Mesh& mesh) const {
  if (shares_cache) return {};
  return {ceil_div(std::min(lengths.own, window.value_or(lengths.own)), mesh.context) * 2 *
          ceil_div(kv_heads, mesh.tensor) * head_dim};
}

std::vector<Matrix> Attention::matrices() const {
  if (shares_cache) return {Matrix::Query, Matrix::Output};
  if (keys_are_values) return {Matrix::Query, Matrix::Key, Matrix::Output};
  return {Matrix::Query, Matrix::Key, Matrix::Value, Matrix::Output};
}

bool Attention::splits_evenly(std::int64_t chips) const { return heads_split_evenly(heads, kv_heads, chips); }

std::string_view Attention::label() const { return !window ? "full" : is_chunked ? "chunked" : "windowed"; }

std::string Attention::summary() const {
  const std::string text = fmt::format("attention: {} heads of {} share {} KV heads{}", heads, head_dim,
                                       kv_heads, shares_cache ? " of an earlier layer" : "");
  return window
             ? fmt::format("{}, in {} of {}", text, is_chunked ? "chunks" : "a window", with_commas(*window))
             : text;
}

OperatorGraph::Id CrossAttention::build(LayerBuilder& layers, OperatorGraph::Id stream) const {
  const Heads own = add_head_axes(layers, heads, kv_heads);
  const Pass::Group& group = layers.groups.front();
  const std::int64_t width = layers.model.width;
  const std::int64_t steps = std::exchange(layers.steps, 1);
  const OperatorGraph::Id keys = layers.add_fused(
      {{Matrix::CrossKey, own.kv * head_dim}, {Matrix::CrossValue, own.kv * head_dim}},
      [&](const Extent& to) {
        return linear("cross_kv", group.sequences * layers.encoded_length, width, to, {output_bias});
      },
      layers.encoded);
  layers.steps = steps;
  const OperatorGraph::Id normed = layers.enter("cross", stream);
  const OperatorGraph::Id queries =
      layers.add(Matrix::CrossQuery,
                 linear("cross_query", layers.tokens, width, own.query * head_dim, {output_bias}), {normed});
  const OperatorGraph::Id seen =
      add_attention(layers, "cross_attention",
                    {group.sequences, own.query, own.kv, layers.pass.own(group.new_tokens),
                     layers.encoded_length, head_dim, false},
                    {queries, keys, keys});
  return add_output(layers, {"cross", Matrix::CrossOutput, own.query * head_dim, output_bias}, seen, stream);
}

RequestState CrossAttention::state(const StateLengths& lengths, const Mesh& mesh) const {
  return {lengths.encoded * 2 * ceil_div(kv_heads, mesh.tensor) * head_dim};
}

std::vector<Matrix> CrossAttention::matrices() const {
  return {Matrix::CrossQuery, Matrix::CrossKey, Matrix::CrossValue, Matrix::CrossOutput};
}

bool CrossAttention::splits_evenly(std::int64_t chips) const {
  return heads_split_evenly(heads, kv_heads, chips);
}

std::string CrossAttention::summary() const { return "attention to the encoder"; }

}  // namespace tcosim::workload
