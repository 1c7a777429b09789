#pragma once

#include "tcosim/workload/layers/transformer.hpp"

namespace tcosim::workload {

/// How chips share a model. `tensor` chips split each matrix and the heads. Experts are dealt out to `expert`
/// chips: within such a group, or to several groups that then exchange tokens. Each of `pipeline` stages has
/// some of the layers, and there are `data` copies of all that.
struct Parallelism {
  std::int64_t tensor = 1;
  std::int64_t expert = 1;
  std::int64_t pipeline = 1;
  std::int64_t data = 1;

  std::int64_t groups() const { return std::max<std::int64_t>(1, expert / tensor); }
  /// Batches that are under way at once: one for each stage of each group of each copy.
  std::int64_t replicas() const { return groups() * pipeline * data; }
  std::int64_t chips() const { return tensor * replicas(); }
};

/// "8 chips (tensor 4, pipeline 2)"
std::string describe(const Parallelism& plan);

/// One pass of a batch through a transformer.
struct Pass {
  /// Each sequence adds `new_tokens`, and then has `context` in all.
  struct Group {
    std::int64_t sequences = 0;
    std::int64_t new_tokens = 1;
    std::int64_t context = 1;

    std::int64_t tokens() const { return sequences * new_tokens; }
  };

  /// A decoder takes both together. Behind an encoder, it takes only the answers, `answer_steps` times.
  Group prefills;
  Group decodes;
  std::int64_t decode_steps = 1;
  /// Tokens whose successors are predicted.
  std::int64_t predictions = 1;
  /// Routing spreads evenly over this share of the experts.
  double experts_in_use = 1;
  bool fuses_attention = true;
  bool trains = false;
  /// Whether the chips of a group also split the tokens of the norms.
  bool splits_sequence = false;
};

/// What one chip of the plan does for all the layers; for experts, the busiest chip.
OperatorGraph build_graph(const Transformer& model, const Pass& pass, const Parallelism& plan = {});

/// A pass of one short sequence, whose graph has each parameter once.
Pass counting_pass(const Transformer& model);

}  // namespace tcosim::workload
