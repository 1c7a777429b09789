#pragma once

#include <functional>
#include <string>

#include "tcosim/workload/graph/operators.hpp"
#include "tcosim/workload/layers/matrices.hpp"

namespace tcosim::workload {

struct Transformer;

/// One pass of a batch through a transformer.
struct Pass {
  /// Each sequence adds `new_tokens`, and then has `context` in all.
  struct Group {
    std::int64_t sequences = 0;
    std::int64_t new_tokens = 1;
    std::int64_t context = 1;

    std::int64_t tokens() const { return sequences * new_tokens; }
  };

  /// A decoder takes both together. Behind an encoder, it takes only the decodes, `decode_steps` times.
  Group prefills;
  Group decodes;
  std::int64_t decode_steps = 1;
  /// Tokens whose successors are predicted.
  std::int64_t predictions = 1;
  /// Routing spreads evenly over this share of the experts.
  double experts_in_use = 1;
  bool fuses_attention = true;
  bool trains = false;
  /// Sequence parallelism: whether tensor-parallel chips also split the tokens of the norms.
  bool splits_sequence = false;
};

/// The positions of one request: in its own sequence, and in what an encoder has read.
struct StateLengths {
  std::int64_t own = 0;
  std::int64_t encoded = 0;
};

/// What blocks build their operators with: the graph so far, and how to label what joins it.
struct LayerBuilder {
  using Id = OperatorGraph::Id;

  const Transformer& model;
  const Pass& pass;
  OperatorGraph graph;

  // Of the stack that is being built.
  std::vector<Pass::Group> groups;
  std::int64_t tokens = 0;
  /// The tokens of the residual stream, which sequence parallelism splits.
  Extent stream_tokens;
  bool is_causal = true;
  /// The encoder's result.
  Id encoded = OperatorGraph::outside;

  // What each new operator gets.
  std::string prefix;
  std::int64_t count = 1;
  std::int64_t steps = 1;
  Part part = Part::Embedding;
  /// Of the block that is being built.
  const QuantSchemes* schemes = nullptr;

  Id add(Operator op, std::vector<Id> inputs = {});
  /// Adds a matmul with this matrix, quantised as the checkpoint says.
  Id add(Matrix matrix, Operator op, std::vector<Id> inputs);

  struct Columns {
    Matrix matrix;
    Extent count;
  };
  /// Matrices that read the same input run as one matmul, which `make` gives for a number of columns. Those
  /// that are quantised differently cannot, and run one after the other.
  Id add_fused(std::initializer_list<Columns> parts, const std::function<Operator(const Extent&)>& make,
               Id input);

  Id norm(std::string name, Id input, const Extent& rows);

  /// What comes before a block's first matmul: its norm, and gathering its tokens.
  Id enter(const std::string& block, Id stream, bool has_norm = true);
  /// What comes after its last: summing over the tensor-parallel chips, any second norm, and the residual.
  Id leave(const std::string& block, Id result, Id stream, bool sums_over_chips = true);
  /// Whether a block's last matmul can add the residual itself.
  bool adds_residual() const;
};

}  // namespace tcosim::workload
