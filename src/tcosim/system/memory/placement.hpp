#pragma once

#include <vector>

#include "tcosim/kernel/passes/lower.hpp"
#include "tcosim/workload/graph/numerics.hpp"

// The memory planner: what lives in which tier between a model's operators.

namespace tcosim::system {

/// What may stay on chip from one operator to the next.
enum class Keep : std::uint8_t { Nothing, Activations, All };

/// An operator whose tensors have their places.
struct PlacedOperator {
  workload::Operator op;
  /// Its id in the graph that it came from, and those of the operators whose results it reads.
  workload::OperatorGraph::Id id = workload::OperatorGraph::outside;
  std::vector<workload::OperatorGraph::Id> inputs;
  /// What to lower its kernel for.
  kernel::Structure structure;
};

/// Decides in which memory each operator finds its tensors. The graph's number formats must have been
/// applied.
///
/// A cache holds what the operator before wrote, and the weights if the whole model fits. Half of a lone
/// core's scratchpad and common memory are allocated: first to results, in the graph's order, for as long as
/// they live; then to weights for good. Like layers whose weights lie in different memories become separate
/// operators.
std::vector<PlacedOperator> place_tensors(workload::OperatorGraph graph, const workload::Numerics& numerics,
                                          const hardware::Architecture& chip, Keep keep);

/// The room nearer than DRAM that `place_tensors` can allocate.
Bytes room_on_chip(const hardware::Architecture& chip);

}  // namespace tcosim::system
