#pragma once

#include <span>
#include <utility>

#include "tcosim/system/timeline/timeline.hpp"
#include "tcosim/workload/graph/graph.hpp"

namespace tcosim::system {

/// The share of the cores that a collective takes from the work beside it.
double share_of_cores(const hardware::Architecture& chip, std::int64_t held_cores);

/// What a transfer adds to the `work` that it runs beside: the part that outlasts it, and the cores that it
/// holds meanwhile. It keeps the transfer's energy and launches.
engine::Load exposed_part(const engine::Load& transfer, const engine::Load& work, double share,
                          double cores_taken);

/// An operator, and the load of one of its calls.
struct Call {
  const workload::Operator* op;
  engine::Load* each;
};

/// Leaves each collective that has an `Overlap` only the time that its neighbour does not hide.
void hide_collectives(std::span<const Call> calls, double cores_taken);

}  // namespace tcosim::system
