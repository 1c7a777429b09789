#pragma once

#include "tcosim/system/serving/pass_times.hpp"

namespace tcosim::system {

/// Which phases of its requests a pool of chips serves.
enum class Role : std::uint8_t { Both, Prefill, Decode };
constexpr auto names_of(Role /*unused*/) { return name_list("both", "prefill", "decode"); }

/// One stream of iterations of a plan, with its share of the memory: the model, any draft of it, and the
/// host.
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
  /// Tokens that an answer has checked in an iteration, and the mean number that it gains.
  std::int64_t verified() const { return verified_; }
  double accepted_tokens() const { return accepted_; }
  /// What is left of a prompt to compute here.
  double uncached(double prompt_tokens) const;

  /// The queueing formulas take hundreds of steps inside root finders, which cannot stop early. So a step
  /// that is infeasible sets `failure`, and it and all later ones take one second. Callers check `failure`
  /// before they use a result.
  Step step(Iteration iteration, Detail detail);
  const std::optional<Infeasible>& failure() const { return failure_; }
  Feasible<std::vector<TimedOperator>> operators(Iteration iteration) const;

  /// What a request reserves on each chip, for its whole answer from the start.
  Bytes reserved_for(std::int64_t prompt_tokens, std::int64_t output_tokens) const;
  /// With so many such requests in each lane.
  MemoryUse memory(double requests, std::int64_t prompt_tokens, std::int64_t output_tokens) const;
  /// The most requests that fit, and that the server takes at once.
  std::int64_t capacity(std::int64_t prompt_tokens, std::int64_t output_tokens) const;

 private:
  /// The draft reads the prompts too, and then proposes its tokens one by one.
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
