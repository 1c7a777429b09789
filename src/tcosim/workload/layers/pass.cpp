#include "tcosim/workload/layers/pass.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tcosim/workload/layers/layer_builder.hpp"

namespace tcosim::workload {
namespace {

using Id = OperatorGraph::Id;

/// Tells a kind of layer from the others of its stack.
std::string label_of(const Mixer& mixer) {
  if (mixer.kind == Mixing::Linear) return "linear";
  return mixer.window == 0 ? "full" : mixer.is_chunked ? "chunked" : "windowed";
}
std::string label_of(const Mlp& mlp) { return mlp.experts > 0 ? "mixture" : "dense"; }

template <class Half>
std::string prefix_of(const Half& half, const std::vector<std::pair<Half, std::int64_t>>& all) {
  std::string prefix;
  if (std::ranges::any_of(all, [&](const auto& other) { return label_of(other.first) != label_of(half); }))
    prefix = label_of(half) + ".";
  if (half.schemes.empty())
    return std::ranges::all_of(all, [](const auto& other) { return other.first.schemes.empty(); })
               ? prefix
               : prefix + "wide.";
  // Layers that differ only in how they are quantised are numbered, from the second kind on.
  const auto earlier = std::ranges::count_if(all, [&](const auto& other) {
    return &other.first < &half && !other.first.schemes.empty() && label_of(other.first) == label_of(half);
  });
  return earlier == 0 ? prefix : prefix + "scheme_" + std::to_string(earlier + 1) + ".";
}

class PassBuilder {
 public:
  PassBuilder(const Transformer& model, const Pass& pass, const Parallelism& plan)
      : model_(model), pass_(pass), layers_{model, pass, plan} {}

  OperatorGraph build() {
    if (model_.is_decoder()) {
      add_heads(run_stack(model_.decoder, "", {pass_.prefills, pass_.decodes}, OperatorGraph::outside));
    } else if (model_.decoder.layers == 0) {
      add_heads(run_stack(model_.encoder, "", {pass_.prefills}, OperatorGraph::outside));
    } else {
      Id memory = run_stack(model_.encoder, "encoder.", {pass_.prefills}, OperatorGraph::outside);
      memory = layers_.norm("encoder.final_norm", memory, layers_.tokens);
      layers_.steps = pass_.decode_steps;
      add_heads(run_stack(model_.decoder, "decoder.", {pass_.decodes}, memory));
    }
    return std::move(layers_.graph);
  }

 private:
  std::int64_t table_width() const { return model_.table_width > 0 ? model_.table_width : model_.width; }
  double stream_elements() const { return static_cast<double>(layers_.tokens) * model_.width; }

  Id embed_patches() {
    const Transformer::Image& image = model_.image;
    Operator patches = linear("patches", pass_.prefills.sequences * (image.tokens() - 1),
                              image.channels * image.patch * image.patch, model_.width, {image.has_bias});
    patches.stays_wide = true;
    patches.parameters += model_.width;  // The class token.
    return layers_.add(std::move(patches));
  }

  Id embed_tokens(const LayerStack& stack, bool owns_table) {
    Operator table = embedding("embedding", layers_.tokens, table_width(), layers_.share(model_.vocabulary));
    table.format = model_.table_scheme.format;
    if (!owns_table) table.parameters = 0;
    table.parameters += model_.distance_buckets * stack.mixers.front().first.heads;
    const Id rows = layers_.exchange("embedding_all_reduce", engine::CollectiveOp::AllReduce,
                                     layers_.plan.tensor, stream_elements(), layers_.add(std::move(table)));
    if (table_width() == model_.width) return rows;
    return layers_.add(linear("project_in", layers_.tokens, table_width(), model_.width), {rows});
  }

  Id embed(const LayerStack& stack, bool owns_table) {
    Id stream = model_.image.side > 0 ? embed_patches() : embed_tokens(stack, owns_table);
    if (model_.positions > 0) {
      Operator sum = elementwise("positions", layers_.tokens, model_.width, 2);
      sum.parameters = (model_.positions + model_.token_types) * model_.width;
      stream = layers_.add(std::move(sum), {stream});
    }
    if (model_.fused_states > 0)
      stream =
          project("fuse_states", layers_.tokens, model_.fused_states * model_.width, model_.width, stream);
    if (model_.embedding_norm) stream = layers_.norm("embedding_norm", stream, layers_.tokens);
    if (const Parallelism& plan = layers_.plan; plan.pipeline > 1)
      layers_.add(communication(
          "next_stage",
          {engine::CollectiveOp::Send, plan.pipeline,
           Bytes{static_cast<double>(layers_.own_tokens()) * model_.width}, plan.chips() / plan.pipeline}));
    return stream;
  }

  Id run_stack(const LayerStack& stack, const std::string& name, std::vector<Pass::Group> groups, Id memory) {
    std::erase_if(groups, [](const Pass::Group& group) { return group.sequences == 0; });
    layers_.tokens = 0;
    for (const Pass::Group& group : groups) layers_.tokens += group.tokens();
    layers_.prefix = name;
    layers_.part = Part::Embedding;
    Id stream = embed(stack, memory == OperatorGraph::outside);
    layers_.part = Part::Layer;
    for (const auto& [mixer, count] : stack.mixers) {
      layers_.prefix = name + prefix_of(mixer, stack.mixers);
      layers_.count = count;
      stream = layers_.mix(mixer, stream, groups, &stack == &model_.decoder);
      if (memory != OperatorGraph::outside) stream = layers_.attend_to(mixer, stream, memory);
    }
    for (const auto& [mlp, count] : stack.mlps) {
      layers_.prefix = name + prefix_of(mlp, stack.mlps);
      layers_.count = count;
      stream = layers_.feed_forward(mlp, stream);
    }
    layers_.prefix.clear();
    layers_.count = 1;
    layers_.part = Part::Head;
    return stream;
  }

  Id project(std::string name, std::int64_t rows, std::int64_t from, std::int64_t to, Id input,
             bool bias = false) {
    Operator op = linear(std::move(name), rows, from, to, {bias});
    op.stays_wide = true;
    return layers_.add(std::move(op), {input});
  }

  void predict(Id stream, std::int64_t rows) {
    const Transformer::LmHead& head = model_.lm_head;
    if (head.has_transform)
      stream = layers_.norm("head_norm",
                            project("head_transform", rows, model_.width, model_.width, stream, true), rows);
    Id logits =
        project("output_head", rows, table_width(), layers_.share(head.tokens), stream, head.has_transform);
    Operator& scores = layers_.graph.operators()[logits];
    scores.format = head.scheme.format;
    scores.quantised_input = head.scheme.activations;
    if (model_.tied_embeddings) scores.parameters -= table_width() * layers_.share(head.tokens);
    // A loss needs only each chip's sums; sampling needs all the scores.
    if (pass_.trains) {
      layers_.add(rowwise("loss", "softmax", rows, layers_.share(head.tokens)), {logits});
      return;
    }
    logits = layers_.exchange("logits_all_gather", engine::CollectiveOp::AllGather, layers_.plan.tensor,
                              static_cast<double>(rows) * head.tokens, logits);
    layers_.add(rowwise("sampling", "softmax", rows, head.tokens), {logits});
  }

  /// Whichever heads the model's class has.
  void add_heads(Id stream) {
    // A decoder scores only the tokens whose successors are wanted.
    const bool decodes = model_.decoder.layers > 0 && model_.lm_head.tokens > 0;
    const std::int64_t rows = decodes ? pass_.predictions : layers_.tokens;
    if (model_.final_norm) stream = layers_.norm("final_norm", stream, rows);
    if (table_width() != model_.width)
      stream = project("project_out", rows, model_.width, table_width(), stream);
    if (model_.lm_head.tokens > 0) predict(stream, rows);

    const std::int64_t sequences = std::max(pass_.prefills.sequences, pass_.decodes.sequences);
    std::int64_t width = table_width();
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
};

}  // namespace

std::string describe(const Parallelism& plan) {
  std::vector<std::string> ways;
  for (const auto& [name, count] : {std::pair{"tensor", plan.tensor},
                                    {"expert", plan.expert},
                                    {"pipeline", plan.pipeline},
                                    {"data", plan.data}})
    if (count > 1) ways.push_back(fmt::format("{} {}", name, count));
  return ways.empty() ? "1 chip"
                      : fmt::format("{} chips ({})", with_commas(plan.chips()), fmt::join(ways, ", "));
}

OperatorGraph build_graph(const Transformer& model, const Pass& pass, const Parallelism& plan) {
  return PassBuilder(model, pass, plan).build();
}

Pass counting_pass(const Transformer& model) {
  const std::int64_t length = model.image.side > 0 ? model.image.tokens() : 2;
  return {.prefills = {1, length, length}, .decodes = {model.is_decoder() ? 0 : 1}};
}

}  // namespace tcosim::workload
