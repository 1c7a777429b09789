#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "tcosim/workload/graph/operators.hpp"

namespace tcosim::workload {

/// How a layer's tokens see each other. Latent attention caches one compressed row for all heads. Linear
/// attention keeps a state of fixed size.
enum class Mixing : std::uint8_t { Attention, Latent, Linear };

/// The weight matrices of a layer, as checkpoints store them. `Gate` belongs to a gated MLP or to linear
/// attention, which also has `Beta` and `Decay`.
enum class Matrix : std::uint8_t {
  Query,
  Key,
  Value,
  Output,
  QueryDown,
  KvDown,
  KvUp,
  Beta,
  Decay,
  CrossQuery,
  CrossKey,
  CrossValue,
  CrossOutput,
  Gate,
  Up,
  Down,
  SharedGate,
  SharedUp,
  SharedDown,
  Router
};
constexpr auto names_of(Matrix /*unused*/) {
  return name_list("query", "key", "value", "output", "query_down", "kv_down", "kv_up", "beta", "decay",
                   "cross_query", "cross_key", "cross_value", "cross_output", "gate", "up", "down",
                   "shared_gate", "shared_up", "shared_down", "router");
}

/// The quantised matrices of half a layer.
using QuantSchemes = std::map<Matrix, QuantScheme>;

struct Mixer {
  Mixing kind = Mixing::Attention;
  std::int64_t heads = 0;
  std::int64_t kv_heads = 0;
  std::int64_t head_dim = 0;
  /// A token sees at most this many positions, or its own chunk of so many; 0 for all.
  std::int64_t window = 0;
  bool is_chunked = false;
  bool rotates = true;
  bool qkv_bias = false;
  bool output_bias = false;
  bool qk_norm = false;
  bool has_gate = false;
  bool has_sinks = false;
  /// Latent: the ranks, with 0 for queries that are not compressed.
  std::int64_t query_rank = 0;
  std::int64_t kv_rank = 0;
  /// Latent: what rotates of a key, beyond `head_dim`. Otherwise the part of a head that rotates; 0 for all.
  std::int64_t rotary_dim = 0;
  /// Latent and linear.
  std::int64_t value_dim = 0;
  /// Linear: the length of its convolution.
  std::int64_t taps = 0;
  QuantSchemes schemes;

  bool operator==(const Mixer&) const = default;
};

/// A mixture of experts if it has any. `width` is then each expert's.
struct Mlp {
  std::int64_t width = 0;
  bool is_gated = true;
  bool has_bias = false;
  std::int64_t experts = 0;
  std::int64_t chosen = 0;
  std::int64_t shared_width = 0;
  bool shared_is_weighted = false;
  /// `has_bias` is about the dense or shared MLP; this is about the routed experts and their router.
  bool experts_have_bias = false;
  QuantSchemes schemes;

  bool operator==(const Mlp&) const = default;
};

/// Layers, as their distinct halves with the number of each.
struct LayerStack {
  std::int64_t layers = 0;
  std::vector<std::pair<Mixer, std::int64_t>> mixers;
  std::vector<std::pair<Mlp, std::int64_t>> mlps;

  void add(const Mixer& mixer, const Mlp& mlp);
};

/// An encoder, a decoder, or both, where the decoder also attends to the encoder.
struct Transformer {
  LayerStack encoder;
  LayerStack decoder;
  std::int64_t width = 0;
  Activation activation = Activation::Silu;
  /// 0 if unknown.
  std::int64_t longest_context = 0;

  std::int64_t vocabulary = 0;
  /// Of the token table, if that is projected to `width`.
  std::int64_t table_width = 0;
  bool tied_embeddings = false;
  /// Rows of learned tables that are added to each token's.
  std::int64_t positions = 0;
  std::int64_t token_types = 0;
  /// Of each stack's learned bias by distance, for each head.
  std::int64_t distance_buckets = 0;

  /// Square images are cut into patches, and a class token joins them. A side of 0 means text.
  struct Image {
    std::int64_t side = 0;
    std::int64_t patch = 1;
    std::int64_t channels = 3;
    bool has_bias = false;

    std::int64_t tokens() const { return (side / patch) * (side / patch) + 1; }
  } image;
  QuantScheme table_scheme;

  /// The head that scores the vocabulary.
  struct LmHead {
    /// Fewer than the table's in some draft models; 0 if the model has no such head.
    std::int64_t tokens = 0;
    /// As in BERT: a dense layer and a norm come first, and the scores have a bias.
    bool has_transform = false;
    QuantScheme scheme;
  } lm_head;
  /// What one token of each sequence is projected to; 0 for nothing.
  std::int64_t pooled_width = 0;
  bool pooled_has_bias = false;
  /// The head that scores labels, for each token or else for each sequence.
  struct Classifier {
    std::int64_t labels = 0;
    bool has_bias = true;
    bool for_each_token = false;
  } classifier;
  /// An EAGLE draft first projects so many vectors of `width` to one. From EAGLE-3 on, its attention reads
  /// the token's embedding beside the result.
  std::int64_t fused_states = 0;
  bool attends_to_embedding = false;

  bool layer_norms = false;
  bool norms_have_weights = true;
  bool embedding_norm = false;
  bool final_norm = true;
  /// Each half of a layer has a second norm, on its result.
  bool post_norms = false;
  /// The halves of a layer run side by side, and may then share their norm.
  bool is_parallel = false;
  bool shares_norm = false;
  bool trains_with_dropout = false;

  bool is_decoder() const { return encoder.layers == 0; }
  /// Whether it can be served token by token.
  bool generates() const { return is_decoder() && lm_head.tokens > 0; }
  std::int64_t layers() const { return encoder.layers + decoder.layers; }
  const LayerStack& main_stack() const { return is_decoder() ? decoder : encoder; }
  /// The most that any layer has.
  std::int64_t experts() const;
  /// Whether so many chips can take equal shares of every layer's heads.
  bool heads_divide_by(std::int64_t chips) const;

  /// The keys and values of one sequence on each of `tensor` chips. Heads are copied if there are too few.
  double kv_elements(std::int64_t context, std::int64_t tensor = 1) const;
  /// Likewise, the states of linear attention, in fp32.
  Bytes state_bytes(std::int64_t tensor = 1) const;
  /// The parameters of the experts that a token does not choose.
  std::int64_t idle_parameters() const;
  /// The distinct ways in which its matrices are quantised.
  std::vector<QuantScheme> schemes() const;
};

}  // namespace tcosim::workload
