#include "tcosim/workload/layers/context_parallel.hpp"

#include <algorithm>
#include <utility>

#include "tcosim/workload/graph/sharding.hpp"

namespace tcosim::workload {
namespace {

Operator exchange(std::string name, const ValueShape& whole, const Sharding& wanted = {}) {
  Operator op = as_attention(reshard(std::move(name), whole, wanted));
  op.axis = MeshAxis::Context;
  return op;
}

}  // namespace

OperatorGraph::Id add_split_prefill(LayerBuilder& layers, AttentionShape whole,
                                    std::vector<OperatorGraph::Id> inputs, const Attend& attend,
                                    std::optional<std::int64_t> latent) {
  const Pass& pass = layers.pass;
  if (pass.context_ranks == 1) return attend(whole, std::move(inputs));
  AttentionShape own = whole;
  own.queries = pass.own(whole.queries);
  const std::int64_t values = whole.value_dim.value_or(whole.head_dim);
  // Under a window, each of a rank's two pieces needs only so many tokens before it.
  const std::int64_t needed = std::min(whole.keys, own.queries + 2 * whole.window.value_or(whole.keys));
  const bool is_ring = pass.passes_in_ring && needed == whole.keys;
  Operator gather =
      exchange("keys_and_values",
               {whole.batch * needed, latent ? Extent(*latent) : whole.kv_heads * (whole.head_dim + values)});

  // The mean query sees as many keys as it does in the whole sequence.
  const std::int64_t seen = whole.keys - (whole.is_causal ? whole.queries / 2 : 0);
  if (!is_ring) {
    inputs[2] = layers.add(std::move(gather), {inputs[2]});
    if (whole.is_causal) own.keys = seen + ceil_div(own.queries, 2);
    return attend(own, std::move(inputs));
  }

  // A rank's own block comes first. Of each block that follows, it sees about half.
  own.keys = pass.own(whole.keys);
  attend(own, inputs);
  gather.overlap = {Overlap::With::Next};
  inputs[2] = layers.add(std::move(gather), {inputs[2]});
  const std::int64_t seen_first = own.keys - (whole.is_causal ? own.queries / 2 : 0);
  own.keys = std::max<std::int64_t>(1, ceil_div(seen - seen_first, pass.context_ranks - 1));
  own.is_causal = false;
  own.window.reset();
  const std::string prefix = std::exchange(layers.prefix, layers.prefix + "ring.");
  const std::int64_t steps = layers.steps;
  layers.steps = steps * (pass.context_ranks - 1);
  const OperatorGraph::Id part = attend(own, std::move(inputs));
  Operator merge =
      as_attention(elementwise("merge_attention", own.batch * own.queries, own.heads * values, 2));
  const OperatorGraph::Id merged = layers.add(std::move(merge), {part, part});
  layers.steps = steps;
  layers.prefix = prefix;
  return merged;
}

void add_cache_gather(LayerBuilder& layers, const ValueShape& whole) {
  if (layers.pass.context_ranks > 1) layers.add(exchange("keys_and_values", whole));
}

OperatorGraph::Id add_split_decode(LayerBuilder& layers, std::int64_t sequences, const Extent& query_width,
                                   const Extent& result_width, OperatorGraph::Id queries,
                                   const std::function<OperatorGraph::Id(OperatorGraph::Id)>& attend) {
  if (layers.pass.context_ranks == 1) return attend(queries);
  const OperatorGraph::Id part = attend(layers.add(exchange("queries", {sequences, query_width}), {queries}));
  return layers.add(
      exchange("partial_attention", {sequences, result_width}, Sharding::split_along(MeshAxis::Context)),
      {part});
}

}  // namespace tcosim::workload
