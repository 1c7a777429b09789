#pragma once

#include "tcosim/hardware/silicon/blocks.hpp"

namespace tcosim::hardware {

/// The bandwidth that two neighbouring dies of this size have edge for.
Bandwidth most_between_dies(Area one_die, const Technology::Limits& limits);

/// Makes a machine pay for the links between its dies, in latency, bandwidth and energy.
///
/// Shared memory and DRAM are interleaved over dies that stand in a row, so a request goes to any of them.
/// With 4 dies it crosses 1.25 links on average, and the middle link carries a quarter of all data each way.
/// What `die_cache` serves never crosses. The latencies and energies of a real chip, the `anchor`, already
/// include its own crossings, so a design that derives from one pays only the difference.
void charge_crossings(Machine& machine, const PhysicalDesign& physical, const Chip* anchor, Area one_die,
                      const Technology& technology);

}  // namespace tcosim::hardware
