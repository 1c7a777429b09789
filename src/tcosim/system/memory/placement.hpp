#pragma once

#include <vector>

#include "tcosim/kernel/passes/lower.hpp"
#include "tcosim/workload/graph/numerics.hpp"

// The memory planner: what lives in which tier between a model's operators.

namespace tcosim::system {

/// What may stay on chip from one operator to the next.
enum class Keep : std::uint8_t { Nothing, Activations, All };

/// An operator whose tensors have been assigned to memories.
struct PlacedOperator {
  workload::Operator op;
  /// Its id in the graph that it came from.
  workload::OperatorGraph::Id id = workload::OperatorGraph::outside;
  /// The types and placements with which its kernel is lowered.
  kernel::LoweringOptions structure;
};

/// Decides in which memory each operator finds its tensors. The graph's number formats must have been
/// applied.
///
/// A cache holds the previous operator's result, and the weights if the whole model fits. Common memory, and
/// half of the scratchpads of a single core or a mesh, are allocated: first to results, in the graph's order,
/// for their lifetimes; then to weights, permanently. Repeated layers whose weights lie in different memories
/// become separate operators.
std::vector<PlacedOperator> place_tensors(workload::OperatorGraph graph, const workload::Numerics& numerics,
                                          const hardware::Architecture& chip, Keep keep);

/// The on-chip capacity that `place_tensors` can allocate.
Bytes room_on_chip(const hardware::Architecture& chip);

}  // namespace tcosim::system
