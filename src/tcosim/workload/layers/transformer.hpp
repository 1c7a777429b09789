#pragma once

#include <cstdint>
#include <vector>

#include "tcosim/workload/layers/block.hpp"

namespace tcosim::workload {

/// A stack of layers, each a list of blocks. Identical blocks are stored once, with a count.
struct LayerStack {
  /// The distinct blocks at one position in a layer (such as the MLP's), each with its number of layers.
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
  /// The width of the embedding table, if it is projected to `width`.
  std::optional<std::int64_t> embedding_width;
  bool tied_embeddings = false;
  /// The rows of the learned position and token-type embeddings.
  std::int64_t positions = 0;
  std::int64_t token_types = 0;
  /// The parameters of each stack's learned relative position bias, as in T5.
  std::int64_t relative_position_biases = 0;

  /// A vision transformer's input: a square image cut into patches, plus a class token.
  struct Image {
    std::int64_t side = 0;
    std::int64_t patch = 1;
    std::int64_t channels = 3;
    bool has_bias = false;

    std::int64_t tokens() const { return (side / patch) * (side / patch) + 1; }
  };
  std::optional<Image> image;
  QuantScheme embedding_scheme;

  /// The language-model head, which computes logits over the vocabulary.
  struct LmHead {
    /// The head's vocabulary: smaller than the embedding's in some draft models; 0 if there is no LM head.
    std::int64_t tokens = 0;
    /// As in BERT: a dense layer and a norm come first, and the logits have a bias.
    bool has_transform = false;
    QuantScheme scheme;
  } lm_head;
  /// The output width of the pooler, which projects one token of each sequence; 0 if there is no pooler.
  std::int64_t pooled_width = 0;
  bool pooled_has_bias = false;
  /// The classification head, applied per token or per sequence.
  struct Classifier {
    std::int64_t labels = 0;
    bool has_bias = true;
    bool for_each_token = false;
  } classifier;
  /// An EAGLE draft model first projects `fused_states` concatenated vectors of `width` down to one. From
  /// EAGLE-3 on, its attention reads the token's embedding as well as that result.
  std::int64_t fused_states = 0;
  bool attends_to_embedding = false;
  /// The layers that the checkpoint has for multi-token prediction (MTP), beside `decoder`.
  std::int64_t prediction_layers = 0;
  /// Whether the embedding and the LM head are another model's, as in such a layer.
  bool borrows_embeddings = false;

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
  /// Whether the model can be served token by token.
  bool generates() const { return is_decoder() && lm_head.tokens > 0; }
  std::int64_t layers() const { return encoder.layers + decoder.layers; }
  const LayerStack& main_stack() const { return is_decoder() ? decoder : encoder; }
  /// The draft model that one of `prediction_layers` makes: a layer like the last, which reads the model's
  /// last hidden state and the next token's embedding.
  Transformer prediction_module() const;
  /// The largest number of experts in any layer.
  std::int64_t experts() const;
  /// Whether every layer's heads split evenly over `chips` tensor-parallel chips.
  bool heads_divide_by(std::int64_t chips) const;
  /// Whether context parallelism is modelled for all its blocks.
  bool splits_sequences() const;

  /// The bytes that one request holds on one chip, over all layers: its KV cache in the type `cache`, and any
  /// recurrent state.
  Bytes request_state(const StateLengths& lengths, const Mesh& mesh, ElementType cache) const;
  /// The parameters of the experts that a token does not choose.
  std::int64_t idle_parameters() const;
  /// The distinct ways in which its matrices are quantised.
  std::vector<QuantScheme> schemes() const;
};

}  // namespace tcosim::workload
