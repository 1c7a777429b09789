#pragma once

#include <cmath>

#include "tcosim/system/serving/replica.hpp"

namespace tcosim::system {

/// A lane that always has n like requests in progress. In a round each is served once.
///
/// An answer takes a = (output - 1) / (tokens gained in an iteration) iterations. The n prompts fill k
/// iterations of at most `chunk_tokens`, and one prompt takes s of them. Where phases mix, a round has max(a
/// + s, k) iterations, and answers go on in those with prompts; otherwise it has a + k.
struct Round {
  Iteration prefill;
  Iteration decode;
  double prefill_steps = 0;
  double decode_steps = 0;
  double own_iterations = 0;
  Seconds prefill_step;
  Seconds decode_step;

  Seconds time;
  Seconds tpot;
  Joules energy;
  Watts peak_power;
  EnumArray<engine::Bottleneck, Seconds> bottlenecks;
};

/// How the requests of a round come.
struct Loop {
  /// In a closed loop they start together, and so keep their prompts together. Otherwise they come one by
  /// one.
  bool is_closed = true;
  /// Requests that each client of a closed loop sends; the last meets only half of the others' prompts.
  double waves = HUGE_VAL;
  /// The most of them that real clients, who take a moment to send again, get into one iteration.
  double together = HUGE_VAL;
  Detail detail = Detail::Interpolated;
  /// The share of a pipeline's other lanes that have work.
  double occupancy = 1;
};

Round steady_round(Replica& replica, workload::Lengths lengths, double requests, Loop loop);
std::vector<OperatorRun> explain(Replica& replica, const Round& round);

/// A lane under Poisson arrivals, whose likeliest number of requests is given.
///
/// With n in progress, requests end at the rate n / round(n), so n follows a birth-death chain; a request's
/// time for each token is that of the n at its percentile. Prompts queue as in M/D/1, share iterations if
/// they come close together, and wait for room.
struct Arrivals {
  double rate;
  double peak_requests;
  Round round;
  Seconds mean_ttft;
  Seconds tail_ttft;
  Seconds tail_tpot;
  /// Over 1 if its queues are too long to be of use, whatever the targets.
  double crowding;
};

Arrivals steady_arrivals(Replica& replica, workload::Lengths lengths, double requests, std::int64_t capacity,
                         double quantile, Detail detail);

}  // namespace tcosim::system
