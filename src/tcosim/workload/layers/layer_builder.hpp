#pragma once

#include <functional>
#include <string>

#include "tcosim/support/base/rounding.hpp"
#include "tcosim/workload/layers/pass.hpp"

namespace tcosim::workload {

/// What the builders of a transformer's layers share: the graph so far, and how to label what joins it.
struct LayerBuilder {
  using Id = OperatorGraph::Id;

  const Transformer& model;
  const Pass& pass;
  const Parallelism& plan;
  OperatorGraph graph;

  std::int64_t tokens = 0;
  std::string prefix;
  std::int64_t count = 1;
  std::int64_t steps = 1;
  Part part = Part::Embedding;
  /// Of the half of a layer that is being built.
  const QuantSchemes* schemes = nullptr;

  Id add(Operator op, std::vector<Id> inputs = {});
  /// Adds a matmul with this matrix, quantised as the checkpoint says.
  Id add(Matrix matrix, Operator op, std::vector<Id> inputs);

  struct Columns {
    Matrix matrix;
    std::int64_t count;
  };
  /// Matrices that read the same input run as one matmul, which `make` gives for a number of columns. Those
  /// that are quantised differently cannot, and run one after the other.
  Id add_fused(std::initializer_list<Columns> parts, const std::function<Operator(std::int64_t)>& make,
               Id input);
  /// One chip's part of something that a group splits.
  std::int64_t share(std::int64_t whole) const { return ceil_div(whole, plan.tensor); }
  /// The tokens of which this chip has whole rows.
  std::int64_t own_tokens() const { return pass.splits_sequence ? share(tokens) : tokens; }
  Id norm(std::string name, Id input, std::int64_t rows);
  /// Sizes of exchanges count elements, until the number formats are applied.
  Id exchange(std::string name, engine::CollectiveOp op, std::int64_t ranks, double elements, Id input);

  /// What comes before the first product of a layer's half, and from its last on.
  Id enter(const std::string& half, Id stream, bool has_norm = true);
  Id leave(const std::string& half, Id result, Id stream, bool sums_over_chips = true);
  /// Whether the last product of a half can add the residual itself.
  bool adds_residual() const;

  Id mix(const Mixer& mixer, Id stream, std::span<const Pass::Group> groups, bool is_causal);
  /// `memory` is the encoder's result.
  Id attend_to(const Mixer& mixer, Id stream, Id memory);
  Id feed_forward(const Mlp& mlp, Id stream);
};

}  // namespace tcosim::workload
