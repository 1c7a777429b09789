#pragma once

#include <string>
#include <vector>

#include "tcosim/mapper/mapper.hpp"
#include "tcosim/workload/workload.hpp"

namespace tcosim {

enum class Phase : std::uint8_t { Prefill, Decode };
constexpr auto names_of(Phase /*unused*/) { return name_list("prefill", "decode"); }

/// One operator's part in a round. It points into the mapper that made it.
struct OperatorRun {
  Operator op;
  Phase phase;
  double calls;
  const Mapped* mapped;
  /// At the clock that its phase sustains.
  Estimate estimate;

  Seconds time() const { return estimate.time * calls; }
};

/// A chip that always has `batch` requests in progress. Each prompt is prefilled alone, in time P, while the
/// others wait; each decode step, of time D at the mean context, gives all of them a token. So in a round
/// where every request is replaced once,
///
///   round = batch x P + (output - 1) x D
///   ttft  = P + D, since a prompt waits for the step under way (P alone for a batch of one)
///   tpot  = D + (batch - 1) x P / (output - 1)
///
/// Not modelled: queues and uneven lengths, chunked prefill, the host's time.
struct Serving {
  std::int64_t batch = 0;
  Seconds prefill;
  Seconds decode_step;
  Seconds round;
  Seconds ttft;
  Seconds tpot;
  double tokens_per_second = 0;
  Bytes weights;
  Bytes memory;
  Watts mean_power;
  std::vector<OperatorRun> operators;

  /// What bounds the operators that take the most time.
  Bound bound() const;
};

/// The batch with the most tokens a second that fits memory and meets both targets. Throws `Infeasible`.
Serving serve(const Decoder& model, const Workload& workload, Mapper& mapper);

}  // namespace tcosim
