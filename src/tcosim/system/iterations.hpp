#pragma once

#include <span>

#include "tcosim/system/lane.hpp"

namespace tcosim {

/// What became of some requests on one lane. Times are from the first arrival of all.
struct Replay {
  /// When each was sent, and got its first and its last token.
  struct Served {
    Seconds sent;
    Seconds first;
    Seconds last;
  };

  std::vector<Served> served;
  Seconds busy;
  Joules energy;
  Watts peak_power;
  EnumArray<Bound, Seconds> bounds;
  /// The integral of the requests in progress over time.
  double request_seconds = 0;
  MemoryUse peak;
  /// The mean iteration with prompts and without, and the number of each.
  std::array<std::pair<Iteration, double>, 2> means{};
};

/// Runs a lane iteration by iteration, with continuous batching and chunked prefill.
///
/// Requests are admitted in their order, once the cache has room for their whole answers, so none is ever
/// preempted. Answers go first in each iteration, and prompts fill what is left of its tokens. With
/// `clients`, the loop is closed: so many requests start at once, and each that ends sends the next.
Replay replay(Lane& lane, std::span<const Request> requests, std::int64_t clients = 0);

/// Like requests whose gaps are exponential.
std::vector<Request> poisson_arrivals(Request each, double rate, std::int64_t count, std::int64_t seed);

}  // namespace tcosim
