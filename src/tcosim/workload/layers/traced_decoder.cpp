#include "tcosim/workload/layers/traced_decoder.hpp"

#include <algorithm>
#include <ranges>

#include <fmt/format.h>

#include "tcosim/workload/graph/sharding.hpp"
#include "tcosim/workload/graph/tensor_parallel.hpp"

namespace tcosim::workload {
namespace {

using Id = OperatorGraph::Id;

bool attends(const Operator& op) { return op.kind == OpKind::DecodeAttention; }

Attention attention_of(const Operator& op) {
  return {.heads = op.size("heads"),
          .kv_heads = op.size("kv_heads"),
          .head_dim = op.size("head_dim"),
          .window = op.size("window") > 0 ? std::optional(op.size("window")) : std::nullopt};
}

std::vector<Id> renumbered(std::vector<Id> inputs, const std::vector<Id>& ids) {
  for (Id& input : inputs) input = input == OperatorGraph::outside ? input : ids[input];
  return inputs;
}

OperatorGraph without_cache_work(const OperatorGraph& shorter, const OperatorGraph& longer,
                                 const Location& where) {
  const auto refuse = [&](const std::string& cause) {
    throw InputError(where, cause + ", so this cannot be served token by token",
                     "give its axes sizes, and use the task 'infer'");
  };
  if (shorter.operators().size() != longer.operators().size())
    refuse("its operators change with the length of its cache");
  OperatorGraph graph;
  std::vector<Id> ids;
  bool reads_cache = false;
  for (const Operator& op : shorter.operators()) {
    const std::vector<Id> inputs = renumbered(shorter.inputs(ids.size()), ids);
    const bool grows = op.sizes != longer.operators()[ids.size()].sizes;
    reads_cache |= attends(op);
    if (attends(op) || !grows) {
      ids.push_back(graph.add(op, inputs));
      continue;
    }
    if (op.macs > 0)
      refuse(fmt::format("'{}' multiplies the cache, but is not recognised as attention", op.name));
    const auto made = std::ranges::find_if(inputs, [](Id input) { return input != OperatorGraph::outside; });
    ids.push_back(made == inputs.end() ? OperatorGraph::outside : *made);
  }
  if (!reads_cache) refuse("no attention reads its cache");
  return graph;
}

bool are_alike(const Operator& one, const Operator& other) {
  return one.kind == other.kind && one.sizes == other.sizes && one.format == other.format &&
         one.dtype == other.dtype && one.count == other.count &&
         one.result.elements() == other.result.elements() &&
         one.weights.elements() == other.weights.elements();
}

/// Keeps like layers once, with their count. Here a layer runs from one attention to the next.
OperatorGraph with_layers_counted(const OperatorGraph& graph) {
  const std::vector<Operator>& all = graph.operators();
  std::vector<std::span<const Operator>> kept;
  OperatorGraph counted = graph.axes_only();
  std::vector<Id> ids;
  for (auto first = all.begin(); first != all.end();) {
    const std::span layer(first, std::find_if(first + 1, all.end(), attends));
    first += std::ssize(layer);
    const auto like = std::ranges::find_if(
        kept, [&](const auto& other) { return std::ranges::equal(layer, other, are_alike); });
    for (std::size_t i = 0; i < layer.size(); ++i) {
      if (like == kept.end()) {
        ids.push_back(counted.add(layer[i], renumbered(graph.inputs(ids.size()), ids)));
        continue;
      }
      const Id twin = ids[like->data() - all.data() + i];
      Operator& op = counted.operators()[twin];
      // An exporter stores equal gains once, so like layers may differ in which of them owns those.
      if (layer[i].vectors.elements() > op.vectors.elements()) op.vectors = layer[i].vectors;
      op.count += layer[i].count;
      ids.push_back(twin);
    }
    if (like == kept.end()) kept.push_back(layer);
  }
  return counted;
}

}  // namespace

Transformer traced_decoder(const OperatorGraph& shorter, const OperatorGraph& longer, const Location& where) {
  OperatorGraph graph = without_cache_work(shorter, longer, where);
  Transformer model;
  Operator* head = nullptr;
  for (Operator& op : graph.operators()) {
    if (attends(op)) model.decoder.add({attention_of(op)});
    if (op.kind == OpKind::Gather) op.part = Part::Embedding;
    if (op.kind == OpKind::Matmul && !op.weight.empty()) head = &op;
  }
  if (head == nullptr || head->size("n") <= head->size("k"))
    throw InputError(where,
                     "its last matmul does not look like an LM head, so this cannot be served token by token",
                     "export the model with its head");
  head->stays_unquantised = true;
  head->part = Part::Head;
  model.width = head->size("k");
  model.vocabulary = model.lm_head.tokens = head->size("n");
  model.traced = std::make_shared<OperatorGraph>(with_layers_counted(with_tensor_axes(graph, 1)));
  return model;
}

OperatorGraph traced_graph(const Transformer& model, const Pass& pass) {
  const OperatorGraph& token = *model.traced;
  LayerBuilder layers{model, pass, token.axes_only()};
  for (const Pass::Group& group : {pass.prefills, pass.decodes})
    if (group.sequences > 0) layers.groups.push_back(group);
  layers.set_tokens(pass.padding + pass.prefills.tokens() + pass.decodes.tokens());
  layers.add(reshard("next_stage", {layers.tokens, model.width}, Sharding::split_along(MeshAxis::Pipeline)));
  std::vector<Id> ids;
  for (Operator op : token.operators()) {
    std::vector<Id> inputs = renumbered(token.inputs(ids.size()), ids);
    // The head runs, with all that follows it, only for the tokens that need a prediction.
    if (layers.part != Part::Head) layers.part = op.part == Part::Head ? Part::Head : Part::Layer;
    if (op.kind == OpKind::Reshard && layers.part != Part::Head &&
        token.operators()[token.inputs(ids.size())[0]].part == Part::Embedding)
      op.part = Part::Embedding;
    layers.count = op.count;
    layers.steps = op.steps;
    if (attends(op)) {
      const Attention block = attention_of(op);
      ids.push_back(
          block.attend(layers, add_head_axes(layers, block.heads, block.kv_heads), {inputs[0], inputs[0]}));
      continue;
    }
    if (!op.batch_size.empty() || op.kind == OpKind::Reshard)
      op.scale_batch(layers.part == Part::Head ? pass.own(pass.predictions) : layers.tokens);
    ids.push_back(layers.add(std::move(op), std::move(inputs)));
  }
  layers.add(sampling(pass.own(pass.predictions), model.vocabulary), {ids.back()});
  return std::move(layers.graph);
}

}  // namespace tcosim::workload
