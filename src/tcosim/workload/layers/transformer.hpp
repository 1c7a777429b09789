#pragma once

#include <cstdint>
#include <memory>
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

  /// An input of patches, and not of a text's tokens.
  struct Image {
    /// An image goes through as so many sequences, each of `patches` rows of `patch_values` values.
    std::int64_t crops = 1;
    std::int64_t patches = 0;
    std::int64_t patch_values = 0;
    /// The tokens of a sequence beside its patches: a class token, or a denoiser's text.
    std::int64_t other_tokens = 0;
    bool has_bias = false;
    std::int64_t tokens() const { return patches + other_tokens; }
  };
  std::optional<Image> image;
  /// What turns a vision tower's patches into a language model's tokens.
  struct Projector {
    /// The patches of one token, which are averaged if it `pools`, and otherwise put side by side.
    std::int64_t merged = 1;
    bool pools = false;
    /// The results of its matmuls in turn.
    std::vector<std::int64_t> widths;
    /// More than one where several of the tower's layers feed the language model.
    std::int64_t copies = 1;
    /// The tokens of an image, if it drops those of padding or adds some.
    std::optional<std::int64_t> tokens;
  };
  std::optional<Projector> projector;
  /// The vision tower, if requests carry images, and how many each does.
  std::shared_ptr<const Transformer> tower;
  std::int64_t images = 0;
  /// What makes this a diffusion transformer, whose sample is an image or a clip.
  struct Denoiser {
    /// The passes of each layer for one sample.
    std::int64_t passes = 1;
    /// The transformers that share out the steps. The stack has the layers of all of them.
    std::int64_t copies = 1;
    std::int64_t text_tokens = 0;
    std::int64_t text_width = 0;
    /// Whether the text's tokens run through the layers, and are not only attended to.
    bool joins_text = true;
    /// The name and the width of each vector that conditions a pass, such as the time step.
    std::vector<std::pair<std::string, std::int64_t>> conditions;
    /// The vectors of one modulation for all layers; 0 if each has its own.
    std::int64_t shared_modulation = 0;
    std::int64_t output_values = 0;
    bool makes_clips = false;
  };
  std::optional<Denoiser> denoiser;
  /// The width and the rows of the table behind each layer's `LayerInput`.
  struct LayerInputs {
    std::int64_t width = 0;
    std::int64_t vocabulary = 0;
  } layer_inputs;
  /// For an exported decoder: the operators of one token, which run in place of the blocks. `decoder` then
  /// holds only each layer's attention.
  std::shared_ptr<const OperatorGraph> traced;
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
  /// The layers that the checkpoint has for multi-token prediction (MTP), beside `decoder`, and one of them.
  std::int64_t prediction_layers = 0;
  LayerStack prediction;
  /// Whether the embedding and the LM head are another model's, as in such a layer.
  bool borrows_embeddings = false;

  bool layer_norms = false;
  bool norms_have_weights = true;
  bool embedding_norm = false;
  bool final_norm = true;
  /// Whether each block norms its input, and its result.
  bool pre_norms = true;
  bool post_norms = false;
  /// Hyper-connections: the residual streams, and the rounds that normalise their mixing.
  std::int64_t streams = 1;
  std::int64_t sinkhorn_rounds = 0;
  /// A layer's attention and MLP run side by side, and may then share their norm.
  bool is_parallel = false;
  bool shares_norm = false;
  bool trains_with_dropout = false;

  bool is_decoder() const { return encoder.layers == 0; }
  /// Whether the model can be served token by token.
  bool generates() const { return is_decoder() && lm_head.tokens > 0; }
  std::int64_t layers() const { return encoder.layers + decoder.layers; }
  const LayerStack& main_stack() const { return is_decoder() ? decoder : encoder; }
  /// The draft model that one of `prediction_layers` makes, which reads the model's
  /// last hidden state and the next token's embedding.
  Transformer prediction_module() const;
  /// For a vision tower, the tokens that one image becomes.
  std::int64_t projected_tokens() const {
    return image && projector
               ? projector->tokens.value_or(image->crops * (image->patches / projector->merged))
               : 0;
  }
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
