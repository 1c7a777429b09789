#include "tcosim/workload/layers/pass.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "tcosim/workload/graph/sharding.hpp"
#include "tcosim/workload/layers/hyper_connections.hpp"
#include "tcosim/workload/layers/traced_decoder.hpp"

namespace tcosim::workload {
namespace {

using Id = OperatorGraph::Id;

std::string_view label_of(const Block& block) {
  return std::visit([](const auto& each) { return each.label(); }, block);
}

/// The prefix that distinguishes a block's operator names from those of the other blocks in its slot.
std::string prefix_of(const Block& block, const LayerStack::Slot& slot) {
  std::string prefix;
  if (std::ranges::any_of(slot, [&](const auto& other) { return label_of(other.first) != label_of(block); }))
    prefix = std::string(label_of(block)) + ".";
  const bool is_quantised = !schemes_of(block).empty();
  if (!is_quantised &&
      std::ranges::any_of(slot, [](const auto& other) { return !schemes_of(other.first).empty(); }))
    prefix += "wide.";
  // Blocks that differ only in their sizes or in how they are quantised are numbered, from the second on.
  const auto earlier = std::ranges::count_if(slot, [&](const auto& other) {
    return &other.first < &block && schemes_of(other.first).empty() != is_quantised &&
           label_of(other.first) == label_of(block);
  });
  return earlier == 0 ? prefix
                      : fmt::format("{}{}_{}.", prefix, is_quantised ? "scheme" : "kind", earlier + 1);
}

class PassBuilder {
 public:
  /// It adds to the graph `before`.
  PassBuilder(const Transformer& model, const Pass& pass, OperatorGraph before)
      : model_(model), pass_(pass), layers_{model, pass, std::move(before)} {}

  OperatorGraph build() {
    if (model_.denoiser) {
      layers_.steps = model_.denoiser->passes;
      layers_.count = ends_ = model_.denoiser->copies;
      add_denoiser_output(layers_, run_stack(model_.encoder, "", {pass_.prefills}, OperatorGraph::outside));
    } else if (model_.projector) {
      add_projector(*model_.projector,
                    run_stack(model_.encoder, "", {pass_.prefills}, OperatorGraph::outside));
    } else if (model_.is_decoder()) {
      add_heads(run_stack(model_.decoder, "", {pass_.prefills, pass_.decodes}, OperatorGraph::outside));
    } else if (model_.decoder.layers == 0) {
      add_heads(run_stack(model_.encoder, "", {pass_.prefills}, OperatorGraph::outside));
    } else {
      Id encoded = run_stack(model_.encoder, "encoder.", {pass_.prefills}, OperatorGraph::outside);
      encoded = layers_.norm("encoder.final_norm", encoded, layers_.tokens);
      layers_.steps = pass_.decode_steps;
      add_heads(run_stack(model_.decoder, "decoder.", {pass_.decodes}, encoded));
    }
    return std::move(layers_.graph);
  }

 private:
  std::int64_t embedding_width() const { return model_.embedding_width.value_or(model_.width); }

  Id embed_patches(const Transformer::Image& image) {
    Operator patches = linear("patches", pass_.prefills.sequences * image.patches, image.patch_values,
                              model_.width, {image.has_bias});
    patches.stays_unquantised = true;
    // The class token is counted with the bias.
    patches.vectors.shape = {image.other_tokens + (image.has_bias ? 1 : 0), model_.width};
    return layers_.add(std::move(patches));
  }

  Id embed_tokens(bool owns_table) {
    Operator table = embedding("embedding", layers_.tokens, embedding_width(),
                               layers_.graph.add_tensor_axis(model_.vocabulary));
    table.format = model_.embedding_scheme.format;
    table.shares_weights = !owns_table || model_.borrows_embeddings;
    table.vectors.shape = {model_.relative_position_biases};
    const Id found = layers_.add(std::move(table));
    const Id rows = layers_.add(reshard("embedding", {layers_.tokens, model_.width}), {found});
    if (embedding_width() == model_.width) return rows;
    return layers_.add(linear("project_in", layers_.tokens, embedding_width(), model_.width), {rows});
  }

  void embed_layer_inputs(Id stream) {
    const auto [width, vocabulary] = model_.layer_inputs;
    const std::int64_t all = width * model_.decoder.layers;
    const Id rows = layers_.add(
        embedding("layer_embeddings", layers_.tokens, all, layers_.graph.add_tensor_axis(vocabulary)));
    const Id found = layers_.add(reshard("layer_embeddings", {layers_.tokens, all}), {rows});
    Id projected = project("layer_inputs", layers_.tokens, model_.width, all, stream);
    projected = layers_.add(
        rowwise("layer_inputs_norm", OpKind::RmsNorm, layers_.tokens * model_.decoder.layers, width),
        {projected});
    layers_.add(elementwise("layer_inputs_sum", layers_.tokens, all, 2), {found, projected});
  }

  Id embed(bool owns_table) {
    Id stream = model_.denoiser ? add_denoiser_inputs(layers_)
                : model_.image  ? embed_patches(*model_.image)
                                : embed_tokens(owns_table);
    if (model_.positions > 0) {
      Operator sum = elementwise("positions", layers_.tokens, model_.width, 2);
      sum.vectors.shape = {model_.positions + model_.token_types, model_.width};
      stream = layers_.add(std::move(sum), {stream});
    }
    if (model_.fused_states > 0)
      stream =
          project("fuse_states", layers_.tokens, model_.fused_states * model_.width, model_.width, stream);
    if (model_.embedding_norm) stream = layers_.norm("embedding_norm", stream, layers_.tokens);
    if (model_.layer_inputs.width > 0) embed_layer_inputs(stream);
    // A vision tower lies wholly on the first stage.
    if (!model_.projector)
      layers_.add(reshard("next_stage", {layers_.stream_tokens, model_.width * model_.streams},
                          Sharding::split_along(MeshAxis::Pipeline)));
    return stream;
  }

  Id run_stack(const LayerStack& stack, const std::string& name, std::vector<Pass::Group> groups,
               Id encoded) {
    std::erase_if(groups, [](const Pass::Group& group) { return group.sequences == 0; });
    std::int64_t tokens = pass_.padding;
    for (const Pass::Group& group : groups) tokens += group.tokens();
    layers_.set_tokens(tokens);
    layers_.groups = std::move(groups);
    layers_.is_causal = &stack == &model_.decoder;
    layers_.encoded = encoded;
    layers_.encoded_length = pass_.prefills.context;
    layers_.prefix = name;
    layers_.part = Part::Embedding;
    Id stream = embed(encoded == OperatorGraph::outside);
    layers_.part = Part::Layer;
    for (const LayerStack::Slot& slot : stack.slots) {
      for (const auto& [block, count] : slot) {
        layers_.prefix = name + prefix_of(block, slot);
        layers_.count = count;
        layers_.schemes = &schemes_of(block);
        stream = std::visit([&](const auto& each) { return each.build(layers_, stream); }, block);
      }
    }
    layers_.prefix.clear();
    layers_.count = ends_;
    layers_.part = Part::Head;
    return stream;
  }

  Id project(std::string name, std::int64_t rows, std::int64_t from, const Extent& to, Id input,
             bool bias = false) {
    Operator op = linear(std::move(name), rows, from, to, {bias});
    op.stays_unquantised = true;
    return layers_.add(std::move(op), {input});
  }

  void predict(Id stream, std::int64_t rows) {
    const Transformer::LmHead& head = model_.lm_head;
    if (head.has_transform)
      stream = layers_.norm("head_norm",
                            project("head_transform", rows, model_.width, model_.width, stream, true), rows);
    const Extent vocabulary = layers_.graph.add_tensor_axis(head.tokens);
    Id logits = project("output_head", rows, embedding_width(), vocabulary, stream, head.has_transform);
    Operator& scores = layers_.graph.operators()[logits];
    scores.format = head.scheme.format;
    scores.quantised_input = head.scheme.activations;
    scores.shares_weights = model_.tied_embeddings || model_.borrows_embeddings;
    // The loss needs only per-chip sums over the vocabulary; sampling needs all the logits gathered.
    if (pass_.trains) {
      layers_.add(rowwise("loss", OpKind::Softmax, rows, vocabulary), {logits});
      return;
    }
    logits = layers_.add(reshard("logits", {rows, head.tokens}), {logits});
    layers_.add(sampling(rows, head.tokens), {logits});
  }

  void add_projector(const Transformer::Projector& projector, Id stream) {
    if (model_.final_norm) stream = layers_.norm("final_norm", stream, layers_.tokens);
    const std::int64_t rows =
        pass_.prefills.sequences * (model_.image.value_or(Transformer::Image{}).patches / projector.merged);
    std::int64_t from = model_.width * (projector.pools ? 1 : projector.merged);
    if (projector.pools)
      stream = layers_.add(reduction("pooling", rows, projector.merged, model_.width), {stream});
    layers_.count = projector.copies;
    for (std::size_t i = 0; i < projector.widths.size(); ++i) {
      stream = project(fmt::format("projector_{}", i + 1), rows, from, projector.widths[i], stream, true);
      from = projector.widths[i];
    }
    layers_.add(scatter("into_prompt", rows, from, rows), {stream});
  }

  /// Adds the model's output heads: LM head, pooler and classifier, where it has them.
  void add_heads(Id stream) {
    // A decoder computes logits only for the tokens that need a prediction.
    const bool decodes = model_.decoder.layers > 0 && model_.lm_head.tokens > 0;
    const std::int64_t rows = decodes ? pass_.own(pass_.predictions) : layers_.tokens;
    if (model_.streams > 1) {
      layers_.stream_tokens = rows;
      stream = add_stream_mix(layers_, "final", stream, false);
    }
    if (model_.final_norm) stream = layers_.norm("final_norm", stream, rows);
    if (embedding_width() != model_.width)
      stream = project("project_out", rows, model_.width, embedding_width(), stream);
    if (model_.lm_head.tokens > 0) predict(stream, rows);

    const std::int64_t sequences = std::max(pass_.prefills.sequences, pass_.decodes.sequences);
    std::int64_t width = embedding_width();
    if (model_.pooled_width > 0)
      stream = project("pooler", sequences, std::exchange(width, model_.pooled_width), model_.pooled_width,
                       stream, model_.pooled_has_bias);
    if (const Transformer::Classifier& head = model_.classifier; head.labels > 0)
      project("classifier", head.for_each_token ? rows : sequences, width, head.labels, stream,
              head.has_bias);
  }

  const Transformer& model_;
  const Pass& pass_;
  LayerBuilder layers_;
  /// The copies of what lies before and after the layers.
  std::int64_t ends_ = 1;
};

}  // namespace

OperatorGraph tower_graph(const Transformer& model, const Pass& pass) {
  if (!model.tower || pass.images == 0) return {};
  const Transformer::Image image = model.tower->image.value_or(Transformer::Image{});
  const Pass crops{.prefills = {pass.own(pass.images * image.crops), image.tokens(), image.tokens()},
                   .fuses_attention = pass.fuses_attention,
                   .trains = pass.trains};
  OperatorGraph graph = PassBuilder(*model.tower, crops, {}).build();
  for (Operator& op : graph.operators()) {
    op.name.insert(0, "vision.");
    op.part = Part::Embedding;
    op.stays_unquantised = true;
  }
  return graph;
}

OperatorGraph logical_graph(const Transformer& model, const Pass& pass) {
  return model.traced ? traced_graph(model, pass)
                      : PassBuilder(model, pass, tower_graph(model, pass)).build();
}

OperatorGraph build_graph(const Transformer& model, const Pass& pass, const Mesh& plan) {
  Pass split = pass;
  split.context_ranks = plan.context;
  if (pass.routed_tokens) split.routed_tokens = split.own(*pass.routed_tokens);
  return shard(logical_graph(model, split), plan);
}

Pass counting_pass(const Transformer& model) {
  const std::int64_t length = model.image ? model.image->tokens() : 2;
  return {.prefills = {1, length, length}, .decodes = {model.is_decoder() ? 0 : 1}, .images = 1};
}

}  // namespace tcosim::workload
