#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tcosim/base/element_type.hpp"
#include "tcosim/workload/operators.hpp"
#include "tcosim/workload/request.hpp"

namespace tcosim {

/// A decoder-only transformer with RMS norms, rotary embeddings, grouped heads and a gated MLP.
struct Decoder {
  std::string name;
  std::string family;
  std::int64_t layers = 0;
  std::int64_t width = 0;
  std::int64_t heads = 0;
  std::int64_t kv_heads = 0;
  std::int64_t head_dim = 0;
  std::int64_t mlp_width = 0;
  std::int64_t vocabulary = 0;
  /// 0 if unknown.
  std::int64_t longest_context = 0;
  /// This many of the layers see only the last `window` positions.
  std::int64_t windowed_layers = 0;
  std::int64_t window = 0;
  Activation activation = Activation::Silu;
  bool tied_embeddings = false;
  bool qkv_bias = false;
  bool output_bias = false;
  bool mlp_bias = false;
  bool qk_norm = false;
  ElementType dtype = ElementType::Bf16;
  /// What the file left unsaid, or said and was not followed.
  std::vector<std::string> assumptions;

  /// Keys and values that one sequence keeps.
  double kv_elements(std::int64_t context) const;
};

/// One pass through the model: each sequence adds `new_tokens`, and then has `context` in all.
struct Pass {
  std::int64_t sequences = 1;
  std::int64_t new_tokens = 1;
  std::int64_t context = 1;
};

/// From token ids to the probabilities of each sequence's next token.
OperatorGraph build_graph(const Decoder& model, const Pass& pass);

}  // namespace tcosim
