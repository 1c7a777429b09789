#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "tcosim/support/base/enum_names.hpp"

// The one table of operator kinds.

namespace tcosim::workload {

struct Operator;

enum class OpKind : std::uint8_t {
  Matmul,
  DequantisingMatmul,
  Conv,
  DepthwiseConv,
  Pool,
  Gather,
  Reduce,
  Softmax,
  RmsNorm,
  LayerNorm,
  RowwiseBackward,
  Elementwise,
  GatedActivation,
  Chain,
  Rope,
  Quantise,
  Adam,
  PrefillAttention,
  DecodeAttention,
  LatentAttention,
  LinearAttention,
  AttentionBackward,
  OtherKernel,  ///< A kernel of the catalogue that the table says nothing of.
  UserKernel,
  Primitive,  ///< A small step of an exported model, which `fuse` removes.
  Reshard,    ///< Asks for the sharding of its `result`. `shard` turns it into a collective, or removes it.
  Collective,
  Wait  ///< Time that is no kernel's, such as the host's.
};

/// The small steps in which exported models are spelt. They have no kernels: `fuse` leaves none of them.
enum class Primitive : std::uint8_t {
  Input,   ///< A tensor from outside, so that its readers are known to share it.
  Output,  ///< Marks its input as needed outside.
  View,    ///< A reshape, a slice or a broadcast.
  Transpose,
  Copy,
  Add,  ///< Or subtract.
  Multiply,
  Affine,
  Square,
  Divide,
  Arithmetic,  ///< Any other single instruction.
  Clamp,       ///< A few of them, as in a leaky or bounded ReLU.
  Special,
  Sigmoid,
  Erf,
  Relu,
  Gelu,
  Silu,
};

constexpr auto names_of(Primitive /*unused*/) {
  return name_list("input", "output", "view", "transpose", "copy", "add", "multiply", "affine", "square",
                   "divide", "arithmetic", "clamp", "special", "sigmoid", "erf", "relu", "gelu", "silu");
}

/// What the rest of tcosim knows of one kind of operator. To add a kind, add it above and its row to
/// op_kinds.cpp.
struct OpTraits {
  /// The catalogue's kernel that runs it; empty if the kind does not say.
  std::string_view kernel;
  /// Sets the shapes of its result, weights and state from its sizes.
  void (*set_shapes)(Operator& op);
  /// The useful multiply-adds of one call.
  double (*macs)(const Operator& op);
  /// The operators that turn the gradient of its result into those of its inputs and weights.
  std::vector<Operator> (*gradient)(const Operator& op);
  /// The sizes that shrink if it works on a slice of its input's features. With none, it needs all the
  /// features.
  std::array<std::string_view, 2> slices{};
  /// The size that it sums over. If that is split, each chip ends with a partial sum.
  std::string_view sums{};
  /// The size that counts the features which it makes from its weights.
  std::string_view makes{};
  /// Whether a bias, an activation and a residual can be fused into it.
  bool has_epilogue = false;
  bool is_attention = false;
};

const OpTraits& traits_of(OpKind kind);

/// The kind that a kernel of the catalogue runs.
OpKind kind_of_kernel(std::string_view kernel);

}  // namespace tcosim::workload
