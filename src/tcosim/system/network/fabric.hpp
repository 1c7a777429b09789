#pragma once

#include "tcosim/engine/libraries/software.hpp"

namespace tcosim::system {

/// The network that joins the chips of a group.
struct Fabric {
  /// The bandwidth that one chip sustains into the group.
  Bandwidth bandwidth;
  Seconds latency;
  /// The steps of one trip round all the chips.
  double ring_steps;
  /// Hops between two chips, on average and at most.
  double mean_hops = 1;
  double most_hops = 1;
  bool can_add = false;
};

/// `links` is one of the network's tiers, which joins all the chips of the call.
Fabric fabric_of(const hardware::Network& network, const hardware::NetworkTier& links,
                 const engine::Collective& call);

/// Whether a library uses this method for a call, or for its step on one tier.
bool applies(const engine::CollectiveMethod& method, const engine::Collective& call,
             const hardware::Network& network, bool is_within_domain, bool is_on_network);

/// What a method takes before any data moves.
Seconds start_time(const engine::CollectiveMethod& method, const hardware::Architecture& chip);
/// The least time in which its blocks copy so many bytes.
Seconds copy_time(const engine::CollectiveMethod& method, const hardware::Architecture& chip, Bytes bytes);

}  // namespace tcosim::system
