#pragma once

#include "tcosim/workload/graph/graph.hpp"

// Calls of the catalogue's kernels, with their parameters, work and results counted.

namespace tcosim::workload {

/// Numbered as the kernels number them.
enum class Activation : std::uint8_t { None, Relu, Gelu, Silu };

/// What a product does to its result before storing it: activation(result + bias) + residual.
struct Epilogue {
  bool bias = false;
  bool residual = false;
  Activation activation = Activation::None;
};

/// Rows of activations times a matrix of weights. It reads the rows, then any residual.
Operator linear(std::string name, std::int64_t rows, std::int64_t from, std::int64_t to,
                Epilogue epilogue = {});

/// `batch` products of two activations.
Operator product(std::string name, std::int64_t batch, std::int64_t m, std::int64_t n, std::int64_t k);

/// `sizes` are those of the kernel `conv`. With a group for each channel, it runs as `depthwise_conv`.
Operator convolution(std::string name, kernel::Sizes sizes);

/// The mean or the maximum over the middle axis of [outer, length, inner].
Operator reduction(std::string name, std::int64_t outer, std::int64_t length, std::int64_t inner,
                   bool is_maximum = false);

/// What `chain` does for each element. Combining its inputs and vectors takes steps besides these.
struct ChainWork {
  std::int64_t inputs = 1;
  std::int64_t vectors = 0;
  std::int64_t steps = 0;
  std::int64_t specials = 0;
};

/// Any function of each element, in one pass over memory.
Operator chain(std::string name, std::int64_t rows, std::int64_t cols, const ChainWork& work);

/// `softmax`, `rms_norm`, `layer_norm` or another kernel that maps rows of `x` to rows of the same length.
Operator rowwise(std::string name, std::string kernel, std::int64_t rows, std::int64_t cols);

/// The sum of one or two inputs, then the activation.
Operator elementwise(std::string name, std::int64_t rows, std::int64_t cols, int inputs,
                     Activation activation = Activation::None);

/// activation(gate) x up.
Operator gating(std::string name, std::int64_t rows, std::int64_t cols, Activation activation);

/// Looks up rows of a table of parameters.
Operator embedding(std::string name, std::int64_t rows, std::int64_t cols, std::int64_t entries);

/// The queries are the last of the keys' positions. A `window` of 0 sees them all.
struct AttentionShape {
  std::int64_t batch;
  std::int64_t heads;
  std::int64_t kv_heads;
  std::int64_t queries;
  std::int64_t keys;
  std::int64_t head_dim;
  bool is_causal = true;
  std::int64_t window = 0;
};

/// Fused. It reads the queries, keys and values.
Operator attention(std::string name, const AttentionShape& shape);

Operator communication(std::string name, const engine::Collective& collective);

}  // namespace tcosim::workload
