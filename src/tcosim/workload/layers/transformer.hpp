#pragma once

#include <cstdint>
#include <vector>

#include "tcosim/workload/layers/block.hpp"

namespace tcosim::workload {

/// Layers, each a list of blocks. Like blocks are kept once, with their number.
struct LayerStack {
  /// The distinct blocks that layers have at one place of their list.
  using Slot = std::vector<std::pair<Block, std::int64_t>>;

  std::int64_t layers = 0;
  std::vector<Slot> slots;

  void add(const std::vector<Block>& layer);
};

/// An encoder, a decoder, or both, where the decoder also attends to the encoder.
struct Transformer {
  LayerStack encoder;
  LayerStack decoder;
  std::int64_t width = 0;
  Activation activation = Activation::Silu;
  std::optional<std::int64_t> longest_context;

  std::int64_t vocabulary = 0;
  /// Of the token table, if that is projected to `width`.
  std::optional<std::int64_t> table_width;
  bool tied_embeddings = false;
  /// Rows of learned tables that are added to each token's.
  std::int64_t positions = 0;
  std::int64_t token_types = 0;
  /// The parameters of each stack's learned bias by distance, as in T5.
  std::int64_t distance_biases = 0;

  /// Square images are cut into patches, and a class token joins them.  A model of text has none.
  struct Image {
    std::int64_t side = 0;
    std::int64_t patch = 1;
    std::int64_t channels = 3;
    bool has_bias = false;

    std::int64_t tokens() const { return (side / patch) * (side / patch) + 1; }
  };
  std::optional<Image> image;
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
  /// Each block has a second norm, on its result.
  bool post_norms = false;
  /// A layer's attention and MLP run side by side, and may then share their norm.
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

  /// What one request keeps on one chip, for all the layers: its KV cache in the type `cache`, and any
  /// recurrent state.
  Bytes request_state(const StateLengths& lengths, const Mesh& mesh, ElementType cache) const;
  /// The parameters of the experts that a token does not choose.
  std::int64_t idle_parameters() const;
  /// The distinct ways in which its matrices are quantised.
  std::vector<QuantScheme> schemes() const;
};

}  // namespace tcosim::workload
