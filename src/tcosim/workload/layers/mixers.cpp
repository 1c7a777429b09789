// The first half of a layer: attention of each kind.

#include <algorithm>

#include "tcosim/workload/layers/layer_builder.hpp"

namespace tcosim::workload {
namespace {

using Id = OperatorGraph::Id;
constexpr Id outside = OperatorGraph::outside;
/// So few new tokens, as when drafts are checked, run as more heads of one.
constexpr std::int64_t few_tokens = 16;

bool decodes(const Pass::Group& group) {
  return group.new_tokens == 1 || (group.new_tokens <= few_tokens && group.context > group.new_tokens);
}

class MixerBuilder {
 public:
  MixerBuilder(LayerBuilder& layers, const Mixer& mixer)
      : layers_(layers),
        mixer_(mixer),
        width_(layers.model.width),
        tokens_(layers.tokens),
        kv_heads_(mixer.kind == Mixing::Latent ? 1 : layers.share(mixer.kv_heads)),
        heads_(round_up(layers.share(mixer.heads), kv_heads_)) {}

  Id mix(Id stream, std::span<const Pass::Group> groups, bool is_causal) {
    const Id normed = layers_.enter("attention", stream);
    const Id mixed = mixer_.kind == Mixing::Latent   ? latent(normed, groups)
                     : mixer_.kind == Mixing::Linear ? recurrent(normed, groups)
                                                     : grouped(normed, groups, is_causal);
    return project("attention", Matrix::Output, mixed, stream, !layers_.model.is_parallel);
  }

  Id attend_to(Id stream, Id memory) {
    const Pass& pass = layers_.pass;
    const std::int64_t steps = std::exchange(layers_.steps, 1);
    const std::int64_t columns = kv_heads_ * mixer_.head_dim;
    const Id keys = layers_.add_fused(
        {{Matrix::CrossKey, columns}, {Matrix::CrossValue, columns}},
        [&](std::int64_t to) { return linear("cross_kv", pass.prefills.tokens(), width_, to); }, memory);
    layers_.steps = steps;
    const Id queries =
        layers_.add(Matrix::CrossQuery, linear("cross_query", tokens_, width_, heads_ * mixer_.head_dim),
                    {layers_.enter("cross", stream)});
    const Id seen = attend("cross_attention",
                           {pass.decodes.sequences, heads_, kv_heads_, pass.decodes.new_tokens,
                            pass.prefills.context, mixer_.head_dim, false},
                           {queries, keys, keys});
    return project("cross", Matrix::CrossOutput, seen, stream, true);
  }

 private:
  Id project(const std::string& half, Matrix matrix, Id mixed, Id stream, bool sums_over_chips) {
    const std::int64_t dim = mixer_.kind == Mixing::Attention ? mixer_.head_dim : mixer_.value_dim;
    Operator output = linear(half + "_output", tokens_, heads_ * dim, width_,
                             {mixer_.output_bias, layers_.adds_residual()});
    if (mixer_.has_sinks) output.parameters += heads_;
    return layers_.leave(half, layers_.add(matrix, std::move(output), {mixed, stream}), stream,
                         sums_over_chips);
  }

  Id add_seeing(Operator op, std::vector<Id> inputs) {
    op.part = Part::Attention;
    return layers_.add(std::move(op), std::move(inputs));
  }

  Id add_seeing(Matrix matrix, Operator op, Id input) {
    op.part = Part::Attention;
    return layers_.add(matrix, std::move(op), {input});
  }

  Id attend(const std::string& name, const AttentionShape& shape, std::vector<Id> inputs) {
    if (layers_.pass.fuses_attention) return layers_.add(attention(name, shape), std::move(inputs));
    const std::int64_t squares = shape.batch * shape.heads;
    const Id scores =
        add_seeing(product(name + "_scores", squares, shape.queries, shape.keys, shape.head_dim),
                   {inputs[0], inputs[1]});
    Id weights =
        add_seeing(rowwise(name + "_softmax", "softmax", squares * shape.queries, shape.keys), {scores});
    if (layers_.pass.trains && layers_.model.trains_with_dropout)
      weights = add_seeing(elementwise(name + "_dropout", squares * shape.queries, shape.keys, 1), {weights});
    return add_seeing(product(name + "_values", squares, shape.queries, shape.head_dim, shape.keys),
                      {weights, inputs[2]});
  }

  Id rotate(Id input, std::int64_t heads, std::int64_t dim) {
    return layers_.add({.name = "rope",
                        .kernel = "rope",
                        .sizes = {{"tokens", tokens_}, {"heads", heads}, {"head_dim", dim}},
                        .output_elements = static_cast<double>(tokens_) * heads * dim,
                        .reads = {"x"}},
                       {input});
  }

  Id grouped(Id normed, std::span<const Pass::Group> groups, bool is_causal) {
    const std::int64_t dim = mixer_.head_dim;
    const std::int64_t rotated = heads_ + kv_heads_;
    const std::int64_t from = layers_.model.attends_to_embedding ? 2 * width_ : width_;
    const Id qkv = layers_.add_fused(
        {{Matrix::Query, heads_ * dim * (mixer_.has_gate ? 2 : 1)},
         {Matrix::Key, kv_heads_ * dim},
         {Matrix::Value, kv_heads_ * dim}},
        [&](std::int64_t to) { return linear("qkv", tokens_, from, to, {mixer_.qkv_bias}); }, normed);
    Id turned = qkv;
    if (mixer_.qk_norm) {
      Operator norm = rowwise("qk_norm", "rms_norm", tokens_ * rotated, dim);
      norm.parameters *= 2;
      turned = layers_.add(std::move(norm), {qkv});
    }
    if (mixer_.rotates) turned = rotate(turned, rotated, mixer_.rotary_dim > 0 ? mixer_.rotary_dim : dim);
    Id seen = outside;
    for (const Pass::Group& group : groups) {
      // Past its first chunk, a token sees half of one on average.
      const std::int64_t window =
          mixer_.is_chunked && group.context > mixer_.window ? ceil_div(mixer_.window, 2) : mixer_.window;
      AttentionShape shape{group.sequences, heads_, kv_heads_, group.new_tokens,
                           group.context,   dim,    is_causal, window};
      if (is_causal && decodes(group)) shape.heads *= std::exchange(shape.queries, 1);
      const bool is_cached = group.context > group.new_tokens;
      seen = attend(shape.queries == 1 ? "decode_attention" : "attention", shape,
                    {turned, is_cached ? outside : turned, is_cached ? outside : qkv});
    }
    if (!mixer_.has_gate) return seen;
    return layers_.add(gating("attention_gate", tokens_, heads_ * dim, Activation::Silu), {qkv, seen});
  }

  /// A product with weights of its own for each head.
  Id for_each_head(const std::string& name, std::int64_t rows, std::int64_t from, std::int64_t to, Id input) {
    Operator op = product(name, heads_, rows, to, from);
    op.reads = {"a"};
    op.weight = "b";
    op.parameters = heads_ * from * to;
    return add_seeing(Matrix::KvUp, std::move(op), input);
  }

  /// Prompts expand their keys and values. Answers fold that product into the queries and results instead.
  Id latent(Id normed, std::span<const Pass::Group> groups) {
    const std::int64_t rank = mixer_.kv_rank;
    const std::int64_t key_dim = mixer_.head_dim + mixer_.rotary_dim;
    const Id down = layers_.add_fused(
        {{Matrix::QueryDown, mixer_.query_rank}, {Matrix::KvDown, rank + mixer_.rotary_dim}},
        [&](std::int64_t to) { return linear("compress", tokens_, width_, to, {mixer_.qkv_bias}); }, normed);
    const Id small =
        layers_.add(rowwise("latent_norm", "rms_norm", tokens_, mixer_.query_rank + rank), {down});
    const bool is_compressed = mixer_.query_rank > 0;
    const Id queries = layers_.add(
        Matrix::Query, linear("query", tokens_, is_compressed ? mixer_.query_rank : width_, heads_ * key_dim),
        {is_compressed ? small : normed});
    rotate(queries, heads_ + 1, mixer_.rotary_dim);
    Id seen = outside;
    for (const Pass::Group& group : groups) {
      if (decodes(group)) {
        const std::int64_t heads = heads_ * group.new_tokens;
        const double rows = static_cast<double>(group.sequences) * heads;
        const Id absorbed = for_each_head("absorb_keys", group.tokens(), mixer_.head_dim, rank, queries);
        seen = add_seeing({.name = "decode_attention",
                           .kernel = "attention_latent",
                           .sizes = {{"batch", group.sequences},
                                     {"heads", heads},
                                     {"kv_length", group.context},
                                     {"rank", rank},
                                     {"rotary", mixer_.rotary_dim}},
                           .macs = rows * group.context * (2 * rank + mixer_.rotary_dim),
                           .output_elements = rows * rank,
                           .reads = {"q"}},
                          {absorbed});
        seen = for_each_head("absorb_values", group.tokens(), rank, mixer_.value_dim, seen);
        continue;
      }
      const Id expanded = add_seeing(Matrix::KvUp,
                                     linear("expand", group.sequences * group.context, rank,
                                            heads_ * (mixer_.head_dim + mixer_.value_dim)),
                                     group.context > group.new_tokens ? outside : small);
      // Keys and values of their mean width take the same work and traffic.
      seen = attend("attention",
                    {group.sequences, heads_, heads_, group.new_tokens, group.context,
                     (key_dim + mixer_.value_dim) / 2},
                    {queries, outside, expanded});
    }
    return seen;
  }

  Id recurrent(Id normed, std::span<const Pass::Group> groups) {
    const std::int64_t values = heads_ * mixer_.value_dim;
    const std::int64_t convolved = 2 * kv_heads_ * mixer_.head_dim + values;
    const Id all = layers_.add_fused(
        {{Matrix::Query, convolved}, {Matrix::Gate, values}, {Matrix::Beta, heads_}, {Matrix::Decay, heads_}},
        [&](std::int64_t to) { return linear("qkv_and_gates", tokens_, width_, to); }, normed);
    Operator taps = elementwise("short_convolution", tokens_, convolved, 2, Activation::Silu);
    taps.parameters = convolved * mixer_.taps + 2 * heads_;
    const Id mixed = layers_.add(std::move(taps), {all, all});
    Id seen = outside;
    for (const Pass::Group& group : groups) {
      const double results = static_cast<double>(group.tokens()) * values;
      seen = add_seeing({.name = group.new_tokens == 1 ? "decode_attention" : "attention",
                         .kernel = "attention_linear",
                         .sizes = {{"batch", group.sequences * heads_},
                                   {"length", group.new_tokens},
                                   {"key_dim", mixer_.head_dim},
                                   {"value_dim", mixer_.value_dim}},
                         .macs = 2 * results * mixer_.head_dim,
                         .output_elements = results,
                         .reads = {"v"}},
                        {mixed});
    }
    seen = layers_.add(rowwise("state_norm", "rms_norm", tokens_ * heads_, mixer_.value_dim), {seen});
    return layers_.add(gating("attention_gate", tokens_, values, Activation::Silu), {all, seen});
  }

  LayerBuilder& layers_;
  const Mixer& mixer_;
  std::int64_t width_;
  std::int64_t tokens_;
  std::int64_t kv_heads_;
  std::int64_t heads_;
};

}  // namespace

LayerBuilder::Id LayerBuilder::mix(const Mixer& mixer, Id stream, std::span<const Pass::Group> groups,
                                   bool is_causal) {
  schemes = &mixer.schemes;
  return MixerBuilder(*this, mixer).mix(stream, groups, is_causal);
}

LayerBuilder::Id LayerBuilder::attend_to(const Mixer& mixer, Id stream, Id memory) {
  return MixerBuilder(*this, mixer).attend_to(stream, memory);
}

}  // namespace tcosim::workload
