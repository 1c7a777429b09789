#pragma once

#include <map>
#include <string>
#include <vector>

#include "tcosim/workload/huggingface/families.hpp"
#include "tcosim/workload/layers/transformer.hpp"

namespace tcosim::workload {

/// A model's only or first stack of layers, or the decoder behind an encoder.
enum class Stack : std::uint8_t { Main, CrossDecoder };

/// The names that a family's checkpoints give their matrices, such as `model.layers.3.mlp.down_proj`, to
/// which quantisation configs refer. A module may have several: tools and versions of transformers differ.
class ModuleNames {
 public:
  using Names = std::vector<std::string>;
  struct Layer {
    Stack stack;
    std::int64_t index;
    bool is_linear_attention = false;
  };

  /// `parts` are `Family::modules`. A nested model is part of a multimodal one; a bare one has no head.
  ModuleNames(Family::Names parts, bool is_nested, bool is_bare);

  Names table() const;
  Names head() const;
  Names matrix(const Layer& layer, Matrix matrix) const;
  /// MLX stacks a layer's experts in modules of its own.
  Names expert(const Layer& layer, Matrix matrix, std::int64_t expert, bool is_mlx) const;

 private:
  const Names& part(std::string_view key) const { return parts_.find(key)->second; }
  Names in_layer(const Layer& layer, const Names& modules) const;

  Family::Names parts_;
  Names roots_;
  bool is_nested_;
};

}  // namespace tcosim::workload
