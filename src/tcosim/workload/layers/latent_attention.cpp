#include "tcosim/workload/layers/latent_attention.hpp"

#include <fmt/format.h>

#include "tcosim/workload/layers/context_parallel.hpp"
#include "tcosim/workload/layers/transformer.hpp"

namespace tcosim::workload {

/// Prefill expands the latent into keys and values. Decode and sparse attention absorb that matmul into the
/// queries and outputs.
OperatorGraph::Id LatentAttention::build(LayerBuilder& layers, OperatorGraph::Id stream) const {
  const Extent own = layers.graph.add_tensor_axis(heads);
  const std::int64_t tokens = layers.tokens;
  const std::int64_t width = layers.model.width;
  const std::int64_t key_dim = head_dim + rotary_dim;
  const OperatorGraph::Id normed = layers.enter("attention", stream);
  const OperatorGraph::Id down = layers.add_fused(
      {{Matrix::QueryDown, query_rank.value_or(0)}, {Matrix::KvDown, kv_rank + rotary_dim}},
      [&](const Extent& to) { return linear("compress", tokens, width, to, {qkv_bias}); }, normed);
  const OperatorGraph::Id latent =
      layers.add(rowwise("latent_norm", OpKind::RmsNorm, tokens, query_rank.value_or(0) + kv_rank), {down});
  Operator up = linear("query", tokens, query_rank.value_or(width), own * key_dim);
  // Training may recompute both of the matmuls that expand a latent.
  if (query_rank && layers.pass.trains) up.part = Part::Attention;
  const OperatorGraph::Id queries = layers.add(Matrix::Query, std::move(up), {query_rank ? latent : normed});
  if (rotates) layers.add(rope("rope", tokens, own + 1, rotary_dim), {queries});
  OperatorGraph::Id index_queries = OperatorGraph::outside;
  if (indexer && !indexer->is_shared) {
    // The weights of the index heads come from the same input as the key.
    OperatorGraph::Id key = layers.add(
        Matrix::IndexKey, linear("index_key", tokens, width, indexer->head_dim + indexer->heads), {normed});
    key = layers.add(rowwise("index_norm", OpKind::LayerNorm, tokens, indexer->head_dim), {key});
    layers.add(scatter("index_cache", tokens, indexer->head_dim, tokens), {key});
    index_queries = indexer->add_queries(layers, latent, query_rank.value_or(width));
  }

  const auto for_each_head = [&](const std::string& name, std::int64_t rows, std::int64_t from,
                                 std::int64_t to, OperatorGraph::Id input) {
    Operator op = batched_matmul(name, own, rows, to, from);
    op.reads = {"a"};
    op.weight = "b";
    return layers.add(Matrix::KvUp, as_attention(std::move(op.derive())), {input});
  };
  OperatorGraph::Id seen = OperatorGraph::outside;
  for (const Pass::Group& group : layers.groups) {
    // A prompt that is no longer than the picks has dense attention.
    if (indexer && (is_decode(group) || group.context > indexer->top_k)) {
      const std::int64_t rows = layers.pass.own(group.tokens());
      seen = add_sparse_attention(layers, group, {.rank = kv_rank, .rotary = rotary_dim, .indexer = indexer},
                                  own, for_each_head("absorb_keys", rows, head_dim, kv_rank, queries),
                                  index_queries);
      seen = for_each_head("absorb_values", rows, kv_rank, value_dim, seen);
      continue;
    }
    if (is_decode(group)) {
      seen = for_each_head("absorb_keys", layers.pass.own(group.tokens()), head_dim, kv_rank, queries);
      const Extent each = own * group.new_tokens;
      seen = add_split_decode(layers, group.sequences, each * (kv_rank + rotary_dim), each * kv_rank, seen,
                              [&](OperatorGraph::Id absorbed) {
                                return layers.add(
                                    latent_decode("decode_attention", group.sequences, each,
                                                  layers.pass.own(group.context), kv_rank, rotary_dim),
                                    {absorbed});
                              });
      seen = for_each_head("absorb_values", layers.pass.own(group.tokens()), kv_rank, value_dim, seen);
      continue;
    }
    // Context-parallel servers send the cache's rows, and each expands them all. Training expands first.
    const bool sends_latent = !layers.pass.trains;
    const OperatorGraph::Id expanded = layers.add(
        Matrix::KvUp,
        as_attention(linear("expand",
                            group.sequences * (sends_latent ? group.context : layers.pass.own(group.context)),
                            kv_rank, own * (head_dim + value_dim))),
        {group.context > group.new_tokens ? OperatorGraph::outside : latent});
    const AttentionShape shape{.batch = group.sequences,
                               .heads = own,
                               .kv_heads = own,
                               .queries = group.new_tokens,
                               .keys = group.context,
                               .head_dim = key_dim,
                               .value_dim = value_dim};
    seen = add_split_prefill(
        layers, shape, {queries, OperatorGraph::outside, expanded},
        [&](const AttentionShape& part, std::vector<OperatorGraph::Id> inputs) {
          return layers.pass.fuses_attention && !layers.pass.trains
                     ? layers.add(latent_prefill("attention", part, kv_rank + rotary_dim), std::move(inputs))
                     : add_attention(layers, "attention", part, std::move(inputs));
        },
        sends_latent ? std::optional(kv_rank + rotary_dim) : std::nullopt);
  }
  return add_output(layers, {"attention", Matrix::Output, own * value_dim, output_bias}, seen, stream);
}

/// The latent KV cache is replicated on every tensor-parallel chip.
RequestState LatentAttention::state(const StateLengths& lengths, const Mesh& mesh) const {
  return {ceil_div(lengths.own, mesh.context) * (kv_rank + rotary_dim + (indexer ? indexer->cached() : 0))};
}

std::vector<Matrix> LatentAttention::matrices() const {
  using enum Matrix;
  std::vector all{Query, KvDown, KvUp, Output};
  if (query_rank) all.push_back(QueryDown);
  if (indexer && !indexer->is_shared) all.insert(all.end(), {IndexQuery, IndexKey});
  return all;
}

std::string LatentAttention::summary() const {
  return fmt::format("latent attention: {} heads share a cached row of {}{}", heads, kv_rank + rotary_dim,
                     indexer ? ", and read " + indexer->summary() : "");
}

}  // namespace tcosim::workload
