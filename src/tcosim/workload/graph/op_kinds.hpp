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
  SparseMatmul,
  ScaledMatmul,
  GroupedMatmul,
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
  Indexer,
  SparseAttention,
  SsmScan,
  DeltaRule,
  StateStep,
  TopK,
  Sample,
  Scatter,
  Compress,
  MixStreams,
  OtherKernel,  ///< A catalogue kernel that has no row in the table.
  UserKernel,
  Primitive,  ///< A `Primitive` of an exported model, which `fuse` removes.
  Reshard,    ///< Asks for the sharding of its `result`. `shard` turns it into a collective, or removes it.
  Collective,
  Wait  ///< Time spent outside kernels, such as host overhead.
};

/// The fine-grained operations of exported models. They have no kernels: `fuse` removes them all.
enum class Primitive : std::uint8_t {
  Input,   ///< A graph input. As a node, it shows which consumers share the tensor.
  Output,  ///< Marks its input as a graph output.
  View,    ///< A reshape, a slice or a broadcast.
  Transpose,
  Copy,
  Add,  ///< Or subtract.
  Multiply,
  Affine,
  Square,
  Divide,
  Arithmetic,  ///< Any other single instruction.
  Clamp,       ///< A few instructions, as in a leaky or bounded ReLU.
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
  /// The catalogue kernel that runs this kind; empty if the kind has no fixed kernel.
  std::string_view kernel;
  /// Sets the shapes of an operator's result, weights and state from its sizes.
  void (*set_shapes)(Operator& op);
  /// The useful multiply-adds of one call.
  double (*macs)(const Operator& op);
  /// The backward operators, which compute the input and weight gradients.
  std::vector<Operator> (*gradient)(const Operator& op);
  /// Tensor parallelism: the sizes that shrink when the operator runs on a slice of its input features. Empty
  /// if it needs all the features.
  std::array<std::string_view, 2> sliced_sizes{};
  /// The reduction dimension. If it is split, each chip ends with a partial sum.
  std::string_view summed_size{};
  /// The output-feature dimension of the weights.
  std::string_view output_size{};
  /// Whether a bias, an activation and a residual can be fused into it.
  bool has_epilogue = false;
  bool is_attention = false;
};

const OpTraits& traits_of(OpKind kind);

/// The operator kind of a catalogue kernel; `OtherKernel` if it has no row in the table.
OpKind kind_of_kernel(std::string_view kernel);

}  // namespace tcosim::workload
