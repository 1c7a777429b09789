#pragma once

#include "tcosim/system/serving/replica.hpp"
#include "tcosim/system/serving/request_stream.hpp"

namespace tcosim::system {

/// A request that has ended: its place in its stream, when it was sent, and when it got its first and its
/// last token. Times are from the first arrival of all.
struct Served {
  std::size_t id = 0;
  Seconds sent;
  Seconds first;
  Seconds last;
};

/// What one lane did to serve some requests.
struct Replay {
  Seconds busy;
  Joules energy;
  Watts peak_power;
  EnumArray<engine::Bottleneck, Seconds> bottlenecks;
  /// The integral of the requests in progress over time.
  double request_seconds = 0;
  MemoryUse peak;
  /// The mean iteration with prompts and without, and the number of each.
  std::array<std::pair<Iteration, double>, 2> means{};
};

struct ReplayOptions {
  /// If set, the loop is closed: so many requests start at once, and each that ends sends the next.
  std::optional<std::int64_t> clients;
  /// The share of its pipeline's other lanes that have work while this one has a single request. With more
  /// than one, all are taken to.
  double occupancy = 1;
};

/// Runs a lane with continuous batching and chunked prefill, and reports each request as it ends. It keeps
/// only the requests in progress.
///
/// Requests are admitted in their order, once the KV cache has room for their whole answers, so none is ever
/// preempted. Each iteration schedules decodes first, and fills the rest of its tokens with prompts. Decode
/// iterations in which no request comes or goes are timed together, at their mean context.
Feasible<Replay> replay(Replica& replica, const RequestStream& requests,
                        const std::function<void(const Served&)>& report, const ReplayOptions& options = {});

}  // namespace tcosim::system
