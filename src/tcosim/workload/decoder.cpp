#include "tcosim/workload/decoder.hpp"

#include <algorithm>

namespace tcosim {
namespace {

using Id = OperatorGraph::Id;

class DecoderBuilder {
 public:
  DecoderBuilder(const Decoder& model, const Pass& pass)
      : model_(model), pass_(pass), tokens_(pass.sequences * pass.new_tokens) {}

  OperatorGraph build() {
    Operator embedding = rowwise("embedding", "gather", tokens_, model_.width);
    embedding.sizes.emplace_back("entries", model_.vocabulary);
    embedding.parameters = model_.vocabulary * model_.width;
    Id stream = graph_.add(std::move(embedding));

    repeats_ = model_.layers;
    stream = mlp(attention(stream));
    repeats_ = 1;

    // Only each sequence's last token is needed from here on.
    const Id normed = norm("final_norm", stream, pass_.sequences, model_.width);
    Operator head = linear("output_head", pass_.sequences, model_.width, model_.vocabulary);
    if (model_.tied_embeddings) head.parameters = 0;
    graph_.add(rowwise("sampling", "softmax", pass_.sequences, model_.vocabulary),
               {graph_.add(std::move(head), {normed})});
    return std::move(graph_);
  }

 private:
  Operator rowwise(std::string name, std::string kernel, std::int64_t rows, std::int64_t cols) const {
    return {.name = std::move(name),
            .kernel = std::move(kernel),
            .sizes = {{"m", rows}, {"n", cols}},
            .count = repeats_,
            .output_elements = static_cast<double>(rows) * cols};
  }

  Id norm(std::string name, Id input, std::int64_t rows, std::int64_t cols) {
    Operator op = rowwise(std::move(name), "rms_norm", rows, cols);
    op.parameters = cols;
    return graph_.add(std::move(op), {input});
  }

  Operator linear(std::string name, std::int64_t rows, std::int64_t from, std::int64_t to, bool bias = false,
                  bool residual = false) const {
    Operator op = rowwise(std::move(name), "gemm", rows, to);
    op.sizes.insert(op.sizes.end(),
                    {{"k", from}, {"with_bias", bias ? 1 : 0}, {"with_residual", residual ? 1 : 0}});
    op.parameters = from * to + (bias ? to : 0);
    op.macs = op.output_elements * from;
    return op;
  }

  Operator attend(std::string name, std::int64_t layers, std::int64_t window) const {
    Operator op{.name = std::move(name),
                .kernel = pass_.new_tokens == 1 ? "attention_decode" : "attention_prefill",
                .count = layers};
    op.sizes = {{"batch", pass_.sequences},    {"heads", model_.heads},
                {"kv_heads", model_.kv_heads}, {"kv_length", pass_.context},
                {"head_dim", model_.head_dim}, {"window", window < pass_.context ? window : 0}};
    if (pass_.new_tokens > 1) op.sizes.emplace_back("q_length", pass_.new_tokens);
    // Pairs of a query and a key that it sees, among the first `length` positions.
    const auto pairs = [&](std::int64_t length) {
      const auto reach = static_cast<double>(window > 0 ? std::min(window, length) : length);
      return reach * (reach + 1) / 2 + (length - reach) * reach;
    };
    op.output_elements = static_cast<double>(tokens_) * model_.heads * model_.head_dim;
    op.macs = 2 * (pairs(pass_.context) - pairs(pass_.context - pass_.new_tokens)) * pass_.sequences *
              model_.heads * model_.head_dim;
    return op;
  }

  Id attention(Id stream) {
    const std::int64_t dim = model_.head_dim;
    const std::int64_t rotated = model_.heads + model_.kv_heads;
    const Id normed = norm("attention_norm", stream, tokens_, model_.width);
    const Id qkv = graph_.add(
        linear("qkv", tokens_, model_.width, (rotated + model_.kv_heads) * dim, model_.qkv_bias), {normed});
    std::vector<Id> unrotated{qkv};
    if (model_.qk_norm)
      unrotated = {norm("query_norm", qkv, tokens_ * model_.heads, dim),
                   norm("key_norm", qkv, tokens_ * model_.kv_heads, dim)};
    const Id rope = graph_.add({.name = "rope",
                                .kernel = "rope",
                                .sizes = {{"tokens", tokens_}, {"heads", rotated}, {"head_dim", dim}},
                                .count = repeats_,
                                .output_elements = static_cast<double>(tokens_) * rotated * dim},
                               unrotated);
    std::vector<Id> inputs{stream};
    const std::int64_t windowed = model_.windowed_layers;
    if (windowed < model_.layers)
      inputs.push_back(graph_.add(attend("attention", model_.layers - windowed, 0), {rope, qkv}));
    if (windowed > 0)
      inputs.push_back(graph_.add(attend("windowed_attention", windowed, model_.window), {rope, qkv}));
    return graph_.add(
        linear("attention_output", tokens_, model_.heads * dim, model_.width, model_.output_bias, true),
        inputs);
  }

  Id mlp(Id stream) {
    const Id normed = norm("mlp_norm", stream, tokens_, model_.width);
    const Id both = graph_.add(
        linear("gate_and_up", tokens_, model_.width, 2 * model_.mlp_width, model_.mlp_bias), {normed});
    Operator gate = rowwise("gating", "gated_activation", tokens_, model_.mlp_width);
    gate.sizes.emplace_back("activation", static_cast<std::int64_t>(model_.activation));
    const Id gated = graph_.add(std::move(gate), {both});
    return graph_.add(linear("down", tokens_, model_.mlp_width, model_.width, model_.mlp_bias, true),
                      {gated, stream});
  }

  const Decoder& model_;
  const Pass& pass_;
  std::int64_t tokens_;
  std::int64_t repeats_ = 1;
  OperatorGraph graph_;
};

}  // namespace

double Decoder::kv_elements(std::int64_t context) const {
  const std::int64_t positions =
      (layers - windowed_layers) * context + windowed_layers * std::min(context, window);
  return 2.0 * positions * kv_heads * head_dim;
}

OperatorGraph build_graph(const Decoder& model, const Pass& pass) {
  return DecoderBuilder(model, pass).build();
}

}  // namespace tcosim
