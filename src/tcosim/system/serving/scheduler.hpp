#pragma once

#include "tcosim/system/serving/replica.hpp"
#include "tcosim/system/serving/request_stream.hpp"

// The request scheduler. It has one policy, first come, first served continuous batching with chunked
// prefill:
//
// - Admission is in order of arrival, so a request that does not fit blocks those behind it. Each reserves KV
//   cache for its prompt and its whole output, whose length is known, so none is ever preempted. The requests
//   in progress are limited by `most_requests`, and by the decodes that fit the token budget.
// - Each iteration schedules all decodes first, then fills its budget of `chunk_tokens` with prefill chunks,
//   oldest first. With `mixes_phases` off, decodes instead wait until no admitted request needs prefill.
//
// Not modelled: priorities, paged KV cache that grows on demand, swapping, and routing other than round-robin
// (deployment/pool_replay.hpp).
//
// There is no interface for policies: `Scheduler` in scheduler.cpp is the policy. To add another, give
// `engine::Server` a key for it (`server_keys`), and branch on that in `Scheduler::admit` (who runs) and
// `Scheduler::schedule` (what an iteration holds), as `mixes_phases` does. `Scheduler::iterate` assumes that
// all decodes advance together and that prefills end in order. Plans are chosen by the closed form in
// steady_state.cpp and by `Replica::capacity`, which assume the same policy and need the same change.

namespace tcosim::system {

/// A finished request: its index in its stream, when it was sent, and when it got its first and its last
/// token. Times are from the first arrival of all.
struct Served {
  std::size_t id = 0;
  Seconds sent;
  Seconds first;
  Seconds last;
};

/// What one replica did to serve a stream of requests.
struct Replay {
  Seconds busy;
  Joules energy;
  Watts peak_power;
  EnumArray<engine::Bottleneck, Seconds> bottlenecks;
  /// The integral of the requests in progress over time.
  double request_seconds = 0;
  MemoryUse peak;
  /// The mean iteration with prefill and the mean decode-only one, each with its count.
  std::array<std::pair<Iteration, double>, 2> means{};
};

struct ReplayOptions {
  /// If set, the loop is closed: this many requests start at once, and each that ends sends the next.
  std::optional<std::int64_t> clients;
  /// The share of the pipeline's other replicas that are busy while this one has a single request. With more
  /// requests, all are assumed busy.
  double occupancy = 1;
};

/// Runs one replica under the policy above, and reports each request as it ends. It keeps only the requests
/// in progress.
///
/// A run of decode iterations in which no request arrives or ends is timed once, at its mean context.
Feasible<Replay> replay(Replica& replica, const RequestStream& requests,
                        const std::function<void(const Served&)>& report, const ReplayOptions& options = {});

}  // namespace tcosim::system
