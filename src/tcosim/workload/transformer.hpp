#pragma once

#include <cstdint>
#include <vector>

#include "tcosim/workload/operators.hpp"

namespace tcosim {

/// How a layer's tokens see each other. Latent attention caches one compressed row for all heads. Linear
/// attention keeps a state of fixed size.
enum class Mixing : std::uint8_t { Attention, Latent, Linear };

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
  /// Latent: the ranks, with 0 for queries that are not compressed, and what rotates of a key beyond
  /// `head_dim`.
  std::int64_t query_rank = 0;
  std::int64_t kv_rank = 0;
  std::int64_t rotary_dim = 0;
  /// Latent and linear.
  std::int64_t value_dim = 0;
  /// Linear: the length of its convolution.
  std::int64_t taps = 0;
  const WeightFormat* format = nullptr;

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
  const WeightFormat* format = nullptr;
  const WeightFormat* shared_format = nullptr;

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
  /// What an encoder projects its first token to; 0 for nothing.
  std::int64_t pooled_width = 0;
  bool pooled_has_bias = false;

  bool layer_norms = false;
  bool embedding_norm = false;
  bool final_norm = true;
  /// Each half of a layer has a second norm, on its result.
  bool post_norms = false;
  /// The halves of a layer run side by side, and may then share their norm.
  bool is_parallel = false;
  bool shares_norm = false;
  bool trains_with_dropout = false;

  bool is_decoder() const { return encoder.layers == 0; }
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
};

}  // namespace tcosim
