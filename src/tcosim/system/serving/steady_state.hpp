#pragma once

#include <cmath>

#include "tcosim/system/serving/replica.hpp"

namespace tcosim::system {

/// The steady state of a replica that always has n identical requests in progress. A round serves each once.
///
/// A request decodes for a = (output - 1) / (tokens accepted per iteration) iterations. The n prefills fill k
/// iterations of at most `chunk_tokens`, and one prefill spans s of them. With `mixes_phases`, decodes share
/// the prefill iterations, and a round has max(a + s, k) iterations; otherwise it has a + k.
/// Under data-parallel attention, k also counts the iterations in which only another rank has a prompt.
struct Round {
  Iteration prefill;
  Iteration decode;
  double prefill_steps = 0;
  double decode_steps = 0;
  double chunks_per_prefill = 0;
  Seconds prefill_step;
  Seconds decode_step;

  Seconds time;
  Seconds tpot;
  Joules energy;
  Watts peak_power;
  double launches = 0;
  /// As `engine::Load::least`.
  Seconds least;
  EnumArray<engine::Bottleneck, Seconds> bottlenecks;
};

/// How the requests of a round arrive.
struct ArrivalPattern {
  /// In a closed loop, requests start together and so prefill together. Otherwise they arrive one by one.
  bool is_closed = true;

  Detail detail = Detail::Interpolated;
  /// The share of the pipeline's other lanes that have work.
  double occupancy = 1;
};

Round steady_round(Replica& replica, workload::Lengths lengths, double requests, ArrivalPattern loop);
std::vector<OperatorRun> explain(Replica& replica, const Round& round);

/// The share of a round's time that its prompts take. Decodes pay for as many iterations as they are in.
double prefill_share(Replica& replica, const Round& round);

/// A replica under Poisson arrivals, given its likeliest number of requests in progress.
///
/// With n in progress, requests end at the rate n / round(n), so n follows a birth-death chain; the tail TPOT
/// is that of the n at the percentile. Prefills queue as in M/D/1, share iterations if they arrive close
/// together, and wait for KV cache space. The c ranks of a prefill pool share one queue, as in M/D/c.
struct Arrivals {
  double rate;
  double peak_requests;
  Round round;
  Seconds mean_ttft;
  Seconds tail_ttft;
  Seconds tail_tpot;
  /// Above 1 if the queues are too long to be of use, whatever the SLO.
  double crowding;
};

Arrivals steady_arrivals(Replica& replica, workload::Lengths lengths, double requests, std::int64_t capacity,
                         double quantile, Detail detail);

}  // namespace tcosim::system
