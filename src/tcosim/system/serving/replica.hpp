#pragma once

#include "tcosim/system/serving/pass_times.hpp"

namespace tcosim::system {

/// Which phases a pool of chips serves: both, or one of them in disaggregated serving.
enum class Role : std::uint8_t { Both, Prefill, Decode };
constexpr auto names_of(Role /*unused*/) { return name_list("both", "prefill", "decode"); }

/// One independently scheduled batch of a plan, with its share of the memory. It times iterations of the
/// model, any draft model and the host. A pipeline of p stages has p replicas in flight.
class Replica {
 public:
  struct Step {
    engine::Load load;
    engine::OperatingPoint point;
  };

  Replica(const workload::Job& job, const workload::Mesh& plan, const GraphRunner& runner, Role role);

  const workload::Job& job() const { return job_; }
  const workload::Mesh& plan() const { return plan_; }
  const GraphRunner& runner() const { return runner_; }
  const hardware::Machine& machine() const { return runner_.machine(); }
  const engine::Server& server() const { return runner_.server(); }
  Role role() const { return role_; }
  std::int64_t chunk_tokens() const { return chunk_tokens_; }
  /// Speculative decoding: tokens verified per step, and the mean number accepted.
  std::int64_t verified() const { return verified_; }
  double accepted_tokens() const { return accepted_; }
  /// The prompt tokens to prefill here, after prefix-cache hits; 0 in a decode pool.
  double uncached(double prompt_tokens) const;

  /// Times one iteration. The queueing formulas call this inside root finders, which cannot stop early. So an
  /// infeasible step sets `failure`, and it and all later ones take one second. Callers check `failure`
  /// before they use a result.
  Step step(Iteration iteration, Detail detail);
  const std::optional<Infeasible>& failure() const { return failure_; }
  Feasible<std::vector<TimedOperator>> operators(Iteration iteration) const;

  /// The KV cache that a request reserves on each chip at admission, for its prompt and its whole output.
  Bytes reserved_for(std::int64_t prompt_tokens, std::int64_t output_tokens) const;
  /// The memory in use with `requests` such requests in each replica.
  MemoryUse memory(double requests, std::int64_t prompt_tokens, std::int64_t output_tokens) const;
  /// The most concurrent requests that the server admits, and whose decodes fit its token budget.
  std::int64_t most_requests() const {
    return std::min(server().most_requests, std::max<std::int64_t>(1, chunk_tokens_ / verified_));
  }
  /// The most concurrent requests that memory and the server's limits allow.
  std::int64_t capacity(std::int64_t prompt_tokens, std::int64_t output_tokens) const;

 private:
  /// The draft model's passes and their counts: it prefills too, and then proposes its tokens one by one.
  std::array<std::pair<Iteration, double>, 2> draft_passes(const Iteration& iteration) const;
  /// The passes in its pipeline while this iteration runs, itself included.
  double in_flight(double occupancy) const;
  Feasible<engine::Load> estimate(const Iteration& iteration, Detail detail);
  Feasible<engine::Load> load_of(const Iteration& iteration, Detail detail);
  Seconds host_time(const Iteration& iteration, const engine::Load& device) const;

  const workload::Job& job_;
  workload::Mesh plan_;
  const GraphRunner& runner_;
  Role role_;
  std::int64_t chunk_tokens_;
  std::int64_t verified_ = 1;
  double accepted_ = 1;
  Clocks clocks_ = Clocks::Own;
  PassTimes model_;
  std::optional<PassTimes> draft_;
  std::optional<Infeasible> failure_;
  Bytes weights_;
  Bytes each_token_;
  Bytes each_prediction_;
};

}  // namespace tcosim::system
