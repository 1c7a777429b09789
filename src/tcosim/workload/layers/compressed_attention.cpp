#include "tcosim/workload/layers/compressed_attention.hpp"

#include <fmt/format.h>

#include "tcosim/support/base/text.hpp"
#include "tcosim/workload/layers/attention_parts.hpp"
#include "tcosim/workload/layers/transformer.hpp"

namespace tcosim::workload {
namespace {

using Id = OperatorGraph::Id;

/// Where an indexer picks, each entry's pool also takes in the tokens of the one before, through gates of its
/// own.
std::int64_t pools_of(const CompressedAttention& block) { return block.indexer ? 2 : 1; }

/// The elements of an entry, with its index key.
std::int64_t entry_of(const CompressedAttention& block) {
  return block.head_dim + (block.indexer ? block.indexer->head_dim : 0);
}

void add_compressor(const CompressedAttention& block, LayerBuilder& layers, Id normed) {
  const std::int64_t entry = entry_of(block);
  const std::int64_t span = block.ratio * pools_of(block);
  Operator gates = linear("compressor", layers.tokens, layers.model.width,
                          2 * pools_of(block) * entry + (block.indexer ? block.indexer->heads : 0));
  gates.stays_unquantised = true;
  const std::int64_t entries = ceil_div(layers.tokens, block.ratio);
  Operator pool =
      operator_of("pool", OpKind::Compress, {{"m", entries}, {"span", span}, {"n", entry}}, {"x", "gates"});
  // A bias for each position in a pool, and the gain of the entry's norm.
  pool.vectors.shape = {span + 1, entry};
  const Id made = layers.add(std::move(gates), {normed});
  layers.add(scatter("compressed_cache", entries, entry, entries),
             {layers.add(std::move(pool), {made, made})});
}

}  // namespace

Id CompressedAttention::build(LayerBuilder& layers, Id stream) const {
  const Extent own = layers.graph.add_tensor_axis(heads);
  const Extent groups = layers.graph.add_tensor_axis(output_groups);
  const std::int64_t tokens = layers.tokens;
  const Id normed = layers.enter("attention", stream);
  Id latent = layers.add_fused(
      {{Matrix::QueryDown, query_rank}, {Matrix::KvDown, head_dim}},
      [&](const Extent& to) { return linear("compress", tokens, layers.model.width, to); }, normed);
  latent = layers.add(rowwise("latent_norm", OpKind::RmsNorm, tokens, query_rank + head_dim), {latent});
  Operator norm = rowwise("query_norm", OpKind::RmsNorm, own * tokens, head_dim);
  norm.vectors.shape = {};
  const Id queries =
      layers.add(std::move(norm),
                 {layers.add(Matrix::Query, linear("query", tokens, query_rank, own * head_dim), {latent})});
  layers.add(rope("rope", tokens, own + 1, rotary_dim), {queries});
  if (ratio > 0) add_compressor(*this, layers, normed);
  const Id index_queries =
      indexer ? indexer->add_queries(layers, latent, query_rank) : OperatorGraph::outside;

  Id seen = OperatorGraph::outside;
  for (const Pass::Group& group : layers.groups)
    seen = add_sparse_attention(layers, group, {head_dim, 0, ratio, window, indexer}, own, queries,
                                index_queries);
  // The values are rotated too, since they are the keys.
  layers.add(rope("undo_rope", tokens, own, rotary_dim), {seen});
  Operator down =
      batched_matmul("output_groups", groups, tokens, output_rank, heads * head_dim / output_groups);
  down.reads = {"a"};
  down.weight = "b";
  seen = layers.add(Matrix::OutputDown, std::move(down.derive()), {seen});
  return add_output(layers, {"attention", Matrix::Output, groups * output_rank, false, own}, seen, stream);
}

/// Tensor-parallel chips each hold all of it. Unfinished pools keep their values and gates in fp32.
RequestState CompressedAttention::state(const StateLengths& lengths, const Mesh& mesh) const {
  const std::int64_t entries = ratio > 0 ? lengths.own / ratio : 0;
  const std::int64_t unfinished = ratio * pools_of(*this) * 2 * pools_of(*this) * entry_of(*this);
  return {std::min(lengths.own, window) * head_dim + ceil_div(entries, mesh.context) * entry_of(*this),
          Bytes{unfinished * bytes_of(ElementType::Fp32)}};
}

std::vector<Matrix> CompressedAttention::matrices() const {
  using enum Matrix;
  std::vector all{QueryDown, Query, KvDown, OutputDown, Output};
  if (indexer) all.push_back(IndexQuery);
  return all;
}

std::string CompressedAttention::summary() const {
  const std::string text =
      fmt::format("compressed attention: {} heads share rows of {}, and read a window of {}", heads, head_dim,
                  with_commas(window));
  return ratio == 0 ? text
                    : fmt::format("{} and, of entries that pool {} tokens, {}", text, ratio,
                                  indexer ? indexer->summary() : "all");
}

}  // namespace tcosim::workload
