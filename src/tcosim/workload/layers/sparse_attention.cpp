#include "tcosim/workload/layers/sparse_attention.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "tcosim/support/base/text.hpp"
#include "tcosim/workload/layers/attention_parts.hpp"
#include "tcosim/workload/layers/context_parallel.hpp"

namespace tcosim::workload {
namespace {

using Id = OperatorGraph::Id;

/// The mean over a group's queries of the tokens that each sees, if none sees more than `most`.
double mean_seen(const Pass::Group& group, std::int64_t most) {
  const auto pairs = [&](std::int64_t length) {
    const auto reach = static_cast<double>(std::min(most, length));
    return reach * (reach + 1) / 2 + (length - reach) * reach;
  };
  return (pairs(group.context) - pairs(group.context - group.new_tokens)) / group.new_tokens;
}

/// The mean over a group's queries of the entries that each sees, if none sees more than `most`.
std::int64_t mean_entries(const Pass::Group& group, std::int64_t ratio, std::int64_t most) {
  return ratio == 0 ? 0 : std::llround(std::ceil(mean_seen(group, most * ratio) / ratio));
}

}  // namespace

Id Indexer::add_queries(LayerBuilder& layers, Id compressed, std::int64_t rank) const {
  const Id queries = layers.add(Matrix::IndexQuery,
                                linear("index_query", layers.tokens, rank, heads * head_dim), {compressed});
  return layers.add(rope("index_rope", layers.tokens, heads + 1, head_dim), {queries});
}

std::string Indexer::summary() const {
  return is_shared
             ? fmt::format("an earlier layer's {} picks", with_commas(top_k))
             : fmt::format("the {} that {} index heads of {} pick", with_commas(top_k), heads, head_dim);
}

Id add_sparse_attention(LayerBuilder& layers, const Pass::Group& group, const SharedCache& cache,
                        const Extent& heads, Id queries, Id index_queries) {
  const Indexer indexer = cache.indexer.value_or(Indexer{.top_k = group.context, .is_shared = true});
  const std::int64_t entries = mean_entries(group, cache.ratio, group.context);
  const std::int64_t picks = mean_entries(group, cache.ratio, indexer.top_k);
  const std::int64_t window = mean_entries(group, 1, cache.window);
  const std::int64_t row = cache.rank + cache.rotary;
  // Context-parallel ranks split the cache in decode, and the queries in prefill.
  const Pass& pass = layers.pass;
  const bool decodes = is_decode(group);
  const auto own_keys = [&](std::int64_t keys) { return decodes ? pass.own(keys) : keys; };
  const std::int64_t own_queries = decodes ? group.new_tokens : pass.own(group.new_tokens);
  const auto on_ranks = [&](const Extent& query_width, const Extent& result_width, Id input, Operator op) {
    const auto run = [&](Id gathered) { return layers.add(op, {gathered}); };
    return decodes ? add_split_decode(layers, group.tokens(), query_width, result_width, input, run)
                   : run(input);
  };
  if (!decodes)
    add_cache_gather(
        layers, {group.sequences * (cache.ratio > 0 ? ceil_div(group.context, cache.ratio) + window : window),
                 row + indexer.cached()});

  // Decode replays a captured graph, so it runs the indexer even where every entry is picked.
  if (!indexer.is_shared && (decodes || picks < entries)) {
    const Id scores = on_ranks(indexer.heads * indexer.head_dim, entries, index_queries,
                               operator_of(decodes ? "decode_index_scores" : "index_scores", OpKind::Indexer,
                                           {{"batch", group.sequences},
                                            {"q_length", own_queries},
                                            {"heads", indexer.heads},
                                            {"kv_length", own_keys(entries)},
                                            {"head_dim", indexer.head_dim}},
                                           {"q"}));
    Operator choice = as_attention(
        top_k(decodes ? "decode_index_top_k" : "index_top_k", pass.own(group.tokens()), entries, picks));
    choice.dtype = ElementType::Fp32;
    layers.add(std::move(choice), {scores});
  }
  return on_ranks(heads * row, heads * cache.rank, queries,
                  operator_of(decodes ? "decode_attention" : "attention", OpKind::SparseAttention,
                              {{"batch", group.sequences},
                               {"q_length", own_queries},
                               {"heads", heads},
                               {"kv_length", own_keys(entries + window)},
                               {"picks", own_keys(picks + window)},
                               {"rank", cache.rank},
                               {"rotary", cache.rotary}},
                              {"q"}));
}

}  // namespace tcosim::workload
