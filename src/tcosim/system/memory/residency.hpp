#pragma once

#include "tcosim/system/memory/mapper.hpp"
#include "tcosim/workload/graph/numerics.hpp"

namespace tcosim::system {

/// What may stay on chip from one operator to the next.
enum class Keep : std::uint8_t { Nothing, Activations, All };

/// Decides where each operator finds its tensors, and gives the graph's operators with the structure to lower
/// each for. Their types must have been applied.
///
/// A cache holds what the operator before wrote, and weights if the whole model fits. Half of a lone core's
/// scratchpad and common memory are given out: first to results, in the graph's order, for as long as they
/// live; then to weights for good. Like layers whose weights lie in different places become operators apart.
std::vector<std::pair<workload::Operator, kernel::Structure>> place_tensors(
    workload::OperatorGraph graph, const workload::Numerics& numerics, const Mapper& mapper, Keep keep);

/// The room that it has to give out.
Bytes room_on_chip(const hardware::Chip& chip);

}  // namespace tcosim::system
