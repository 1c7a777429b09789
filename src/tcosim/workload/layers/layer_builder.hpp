#pragma once

#include <functional>
#include <string>

#include "tcosim/workload/graph/operators.hpp"
#include "tcosim/workload/layers/expert_load.hpp"
#include "tcosim/workload/layers/matrices.hpp"

namespace tcosim::workload {

struct Transformer;

/// One pass of a batch through a transformer.
struct Pass {
  /// Sequences of equal length. Each adds `new_tokens`, and then has `context` tokens in all.
  struct Group {
    std::int64_t sequences = 0;
    std::int64_t new_tokens = 1;
    std::int64_t context = 1;

    std::int64_t tokens() const { return sequences * new_tokens; }
  };

  /// A decoder-only model runs both groups in one batch. In an encoder-decoder, the encoder runs the
  /// prefills, and the decoder runs the decodes `decode_steps` times.
  Group prefills;
  Group decodes;
  std::int64_t decode_steps = 1;
  /// The tokens for which the LM head computes logits.
  std::int64_t predictions = 1;
  /// The images that the vision tower encodes.
  std::int64_t images = 0;
  /// Tokens that only pad the batch to the size of a captured graph.
  std::int64_t padding = 0;
  /// The mean tokens of the ranks that share the experts, if that is not this rank's own count.
  std::optional<std::int64_t> routed_tokens;
  Routing routing{};
  bool fuses_attention = true;
  bool trains = false;
  /// Sequence parallelism: whether tensor-parallel chips also split the tokens of the norms.
  bool sequence_parallel = false;
  /// Context parallelism: the ranks that split each sequence, and whether keys and values go round a ring
  /// during attention, or are gathered before it. `build_graph` takes the ranks from its mesh.
  std::int64_t context_ranks = 1;
  bool passes_in_ring = true;

  /// One context-parallel rank's part of so many tokens.
  std::int64_t own(std::int64_t tokens) const { return (tokens + context_ranks - 1) / context_ranks; }
};

/// The lengths of one request, in tokens: its own sequence, and the encoder's input.
struct StateLengths {
  std::int64_t own = 0;
  std::int64_t encoded = 0;
};

/// What one request holds for one block, on one chip.
struct RequestState {
  /// Elements of the KV cache's type.
  std::int64_t cached = 0;
  /// A recurrent state, which has types of its own.
  Bytes fixed;
};

/// The context in which blocks add their operators: the graph so far, and the attributes of new operators.
struct LayerBuilder {
  using Id = OperatorGraph::Id;

  const Transformer& model;
  const Pass& pass;
  OperatorGraph graph;

  // The batch of the stack (encoder or decoder) being built.
  std::vector<Pass::Group> groups;
  std::int64_t tokens = 0;
  /// The tokens of the residual stream, which sequence parallelism splits.
  Extent stream_tokens;
  bool is_causal = true;
  /// The encoder's result, and its tokens for each sequence.
  Id encoded = OperatorGraph::outside;
  std::int64_t encoded_length = 0;

  // Applied to each new operator.
  std::string prefix;
  std::int64_t count = 1;
  std::int64_t steps = 1;
  Part part = Part::Embedding;
  /// The quantisation of the block being built.
  const QuantSchemes* schemes = nullptr;

  /// Sets the tokens of the batch, of which a context-parallel rank has its part.
  void set_tokens(std::int64_t all);
  QuantScheme scheme_of(Matrix matrix) const;

  Id add(Operator op, std::vector<Id> inputs = {});
  /// Adds a matmul with this matrix, quantised as the checkpoint says.
  Id add(Matrix matrix, Operator op, std::vector<Id> inputs);

  struct Columns {
    Matrix matrix;
    Extent count;
  };
  /// Adds matrices that share an input as one fused matmul, such as QKV; `make` builds it for a column count.
  /// Matrices that are quantised differently run as separate matmuls.
  Id add_fused(std::initializer_list<Columns> parts, const std::function<Operator(const Extent&)>& make,
               Id input);

  Id norm(std::string name, Id input, const Extent& rows);

  /// Starts a block: the mix of any hyper-connections, its norm and, with sequence parallelism, the
  /// all-gather of its tokens.
  Id enter(const std::string& block, Id stream, bool has_norm = true);
  /// Ends a block: the tensor-parallel all-reduce or reduce-scatter, any post-norm, and the residual add.
  Id leave(const std::string& block, Id result, Id stream, bool sums_over_chips = true);
  /// Whether the residual add is fused into a block's last matmul.
  bool adds_residual() const;
};

}  // namespace tcosim::workload
