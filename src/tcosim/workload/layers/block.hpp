#pragma once

#include <concepts>
#include <variant>

#include "tcosim/workload/layers/attention.hpp"
#include "tcosim/workload/layers/compressed_attention.hpp"
#include "tcosim/workload/layers/diffusion.hpp"
#include "tcosim/workload/layers/latent_attention.hpp"
#include "tcosim/workload/layers/layer_input.hpp"
#include "tcosim/workload/layers/linear_attention.hpp"
#include "tcosim/workload/layers/mlp.hpp"
#include "tcosim/workload/layers/moe.hpp"

// A layer is a list of blocks, such as attention and then an MLP. Each reads the residual stream and adds to
// it.
//
// To add a type of layer: write a struct that is a `BlockType` in a file of its own, as linear_attention.hpp
// does, list it in `Block`, and let huggingface/layer_reader.cpp read it from a config. Sharding, memory,
// serving and training follow.

namespace tcosim::workload {

template <class Type>
concept BlockType = std::equality_comparable<Type> && requires(const Type block, LayerBuilder layers) {
  // The block's weight matrices, and how the checkpoint quantises them.
  { block.schemes } -> std::convertible_to<QuantSchemes>;
  { block.matrices() } -> std::same_as<std::vector<Matrix>>;
  // Adds the block's operators, with logical axes for what a mesh may split. Takes the residual stream and
  // returns the new one.
  { block.build(layers, OperatorGraph::Id{}) } -> std::same_as<OperatorGraph::Id>;
  // The block's state for one request on one chip.
  { block.state(StateLengths{}, Mesh{}) } -> std::same_as<RequestState>;
  // Whether the plan search should try this tensor-parallel degree.
  { block.splits_evenly(1) } -> std::same_as<bool>;
  // A word that distinguishes this block in operator names, and a one-line description for `inspect`.
  { block.label() } -> std::same_as<std::string_view>;
  { block.summary() } -> std::same_as<std::string>;
};

template <BlockType... Types>
using OneOfBlocks = std::variant<Types...>;

using Block = OneOfBlocks<Attention, CrossAttention, LatentAttention, CompressedAttention, LinearAttention,
                          Mlp, Moe, LayerInput, Modulation, JointBlock>;

inline const QuantSchemes& schemes_of(const Block& block) {
  return std::visit([](const auto& each) -> const QuantSchemes& { return each.schemes; }, block);
}

}  // namespace tcosim::workload
