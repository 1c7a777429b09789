#pragma once

#include "tcosim/workload/graph/graph.hpp"

// Factories for operators that call catalogue kernels, with shapes, parameters and MACs filled in.

namespace tcosim::workload {

/// The values match the kernels' `activation` size.
enum class Activation : std::uint8_t { None, Relu, Gelu, Silu };

/// What a matmul does to its result before storing it: activation(result + bias) + residual.
struct Epilogue {
  bool bias = false;
  bool residual = false;
  Activation activation = Activation::None;
  /// Whether half of the columns gate the other half. Only a grouped matmul does this.
  bool gated = false;
};

/// A linear layer: [rows, from] activations times [from, to] weights. Inputs: activations, then any residual.
Operator linear(std::string name, const Extent& rows, const Extent& from, const Extent& to,
                Epilogue epilogue = {});

/// `batch` matmuls of two activations.
Operator batched_matmul(std::string name, const Extent& batch, const Extent& m, const Extent& n,
                        const Extent& k);

/// `sizes` are those of the kernel `conv`. With a group for each channel, it runs as `depthwise_conv`.
Operator convolution(std::string name, kernel::Sizes sizes);

/// The mean or the maximum over the middle axis of [outer, length, inner].
Operator reduction(std::string name, std::int64_t outer, std::int64_t length, std::int64_t inner,
                   bool is_maximum = false);

/// The work of the `chain` kernel per element: full-size inputs, broadcast row vectors, multiply-adds
/// (`steps`) and special functions. Summing the inputs and vectors is not counted in `steps`.
struct ChainWork {
  std::int64_t inputs = 1;
  std::int64_t vectors = 0;
  std::int64_t steps = 0;
  std::int64_t specials = 0;
};

/// Any fused elementwise function, in one pass over memory.
Operator chain(std::string name, const Extent& rows, const Extent& cols, const ChainWork& work);

/// A softmax, a norm or another kind that maps rows of `x` to rows of the same length.
Operator rowwise(std::string name, OpKind kind, const Extent& rows, const Extent& cols);

/// The `k` largest of each row, and their positions.
Operator top_k(std::string name, const Extent& rows, const Extent& cols, std::int64_t k);
/// Draws the next token from each row of logits.
Operator sampling(const Extent& rows, const Extent& vocabulary);
/// Writes rows to scattered places of a table with so many `entries`.
Operator scatter(std::string name, const Extent& rows, const Extent& cols, std::int64_t entries);
/// The sum of one or two inputs, then the activation.
Operator elementwise(std::string name, const Extent& rows, const Extent& cols, int inputs,
                     Activation activation = Activation::None);

/// activation(gate) x up.
Operator gating(std::string name, const Extent& rows, const Extent& cols, Activation activation);

/// Looks up rows of a table of parameters.
Operator embedding(std::string name, const Extent& rows, const Extent& cols, const Extent& entries);

/// The sizes of an attention call. The queries are the last `queries` of the `keys` positions.
struct AttentionShape {
  std::int64_t batch;
  Extent heads;
  Extent kv_heads;
  std::int64_t queries;
  std::int64_t keys;
  std::int64_t head_dim;
  bool is_causal = true;
  std::optional<std::int64_t> window;
  /// The length of a value, if it is not `head_dim`.
  std::optional<std::int64_t> value_dim;
};

/// Fused attention, as in FlashAttention. Its inputs are the queries, keys and values.
Operator attention(std::string name, const AttentionShape& shape);

/// MLA's prefill, on keys and values that have been expanded. It works in the type of the KV cache, which it
/// writes.
Operator latent_prefill(std::string name, const AttentionShape& shape, std::int64_t cached_row);

/// MLA's decode: `heads` queries for each sequence read one cached row of `rank + rotary` at each position.
Operator latent_decode(std::string name, std::int64_t batch, const Extent& heads, std::int64_t context,
                       std::int64_t rank, std::int64_t rotary);

Operator rope(std::string name, std::int64_t tokens, const Extent& heads, std::int64_t head_dim);

/// Long vectors are processed as rows of this length.
inline constexpr std::int64_t vector_row_length = 4096;
std::int64_t rows_of_vector(double elements);

/// An operator of any kind, with its shapes and MACs derived from `sizes`.
Operator operator_of(std::string name, OpKind kind,
                     std::initializer_list<std::pair<std::string_view, Extent>> sizes,
                     std::vector<std::string> reads);

Operator communication(std::string name, const engine::Collective& collective);

}  // namespace tcosim::workload
