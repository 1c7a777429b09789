#pragma once

#include "tcosim/hardware/chip/technology.hpp"

namespace tcosim::study {

/// What the scale-up fabric takes for each of a chip's links, beyond what the chip's price covers.
///
/// A fat tree of t tiers has 2t - 1 switch ports for each link, and a cable with two optical ends between
/// each two tiers. So 4,096 chips on switches of radix 72 take three tiers, five ports and four ends.
struct FabricParts {
  double switch_ports = 0;
  /// Those ports and any backplane, in the price of one port of the usual radix.
  double priced_ports = 0;
  double optical_ends = 0;
};

FabricParts fabric_parts(const hardware::Chip& chip, const hardware::Technology& technology);

}  // namespace tcosim::study
