#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "tcosim/system/serving/lane.hpp"

// A replay serves requests iteration by iteration:
//
//   replay.hpp     the clock: clients, and the handover between two pools
//   router.hpp     one pool: which lane gets a request
//   lane.hpp       the ranks of data-parallel attention, in lockstep
//   scheduler.hpp  one rank: admission, batches, preemption and the KV cache
//   replica.hpp    the time of an iteration

namespace tcosim::system {

/// A finished request: its index in its stream, when it was sent, and when its client got its first and its
/// last token. Times are from the first arrival of all.
struct Served {
  std::size_t id = 0;
  Seconds sent;
  Seconds first;
  Seconds last;
};

/// Some data-parallel replicas of a plan.
struct Replicas {
  Replica* replica;
  std::int64_t count = 1;
};

/// How a prompt's KV cache gets from the prefill pool to the decode pool.
struct Handover {
  Seconds latency;
  /// The time for which it occupies the ports of the rank that sends it.
  std::function<Seconds(std::int64_t prompt_tokens)> transfer;
};

struct ReplayOptions {
  /// If set, the loop is closed: this many requests are sent at once, and each that ends sends the next.
  std::optional<std::int64_t> clients;
  Handover handover;
  /// The clients start at random times within this span, as if they had drifted apart.
  Seconds ramp;
  /// If given, the replay stops once `report` has set this.
  const bool* is_decided = nullptr;
};

/// Serves requests in one pool, or in a prefill pool and then a decode pool, and reports each as it ends.
/// Returns what each pool did. It keeps only the requests in progress.
Feasible<std::vector<Replay>> replay(std::span<const Replicas> pools, const RequestStream& requests,
                                     const std::function<void(const Served&)>& report,
                                     const ReplayOptions& options = {});

}  // namespace tcosim::system
