#pragma once

#include <array>
#include <memory>
#include <optional>

#include "tcosim/system/serving/cache_budget.hpp"

namespace tcosim::system {

/// The model on one plan, as its scheduler sees it: the time of an iteration, with any draft model and the
/// host, and the memory of a rank. A pipeline of p stages runs p independent batches, its *lanes*.
class Replica {
 public:
  struct Step {
    engine::Load load;
    engine::OperatingPoint point;
  };

  Replica(const workload::Job& job, const workload::Mesh& plan, const GraphRunner& runner, Role role);
  Replica(const Replica&) = delete;
  Replica& operator=(const Replica&) = delete;

  const workload::Job& job() const { return job_; }
  const workload::Mesh& plan() const { return plan_; }
  const GraphRunner& runner() const { return runner_; }
  const hardware::Machine& machine() const { return runner_.machine(); }
  const engine::Server& server() const { return runner_.server(); }
  Role role() const { return role_; }
  const CacheBudget& memory() const { return memory_; }
  std::int64_t chunk_tokens() const { return memory_.chunk_tokens(); }
  /// The most iterations for which a rank holds a prompt back; 0 if there is no other rank to wait for.
  std::int64_t hold_prompts() const;
  /// Speculative decoding: tokens verified per step, and the mean number accepted.
  std::int64_t verified() const { return verified_; }
  double accepted_tokens() const { return accepted_; }
  /// The tokens of a mean prompt to prefill here, if every shared prefix is cached; 0 in a decode pool.
  double uncached(double prompt_tokens) const;

  /// Times one iteration. The queueing formulas call this inside root finders, which cannot stop early. So an
  /// infeasible step sets `failure`, and it and all later ones take one second. Callers check `failure`
  /// before they use a result.
  Step step(Iteration iteration, Detail detail);
  const std::optional<Infeasible>& failure() const { return failure_; }
  Feasible<std::vector<TimedOperator>> operators(Iteration iteration, Clocks clocks = Clocks::All);
  /// Whether this iteration runs as two batches that overlap.
  bool overlaps(Iteration iteration);

  /// The most concurrent requests that the server admits to a rank, and whose decodes fit its token budget.
  std::int64_t most_requests() const {
    return std::min(server().most_requests, std::max<std::int64_t>(1, chunk_tokens() / verified_));
  }
  /// Says why this request does not fit even alone, if it does not.
  std::optional<Infeasible> check_fits(const workload::Request& request) const;
  /// The most such requests that memory and the server's limits allow a rank in the steady state.
  std::int64_t capacity(double prompt_tokens, double output_tokens) const;

 private:
  /// The model's pass, whole or as two batches, whichever is faster.
  struct ModelPass {
    PassLoad load;
    bool is_overlapped;
  };

  Iteration padded(Iteration iteration) const;
  /// The draft model's passes and their counts: it prefills too, and then proposes its tokens one by one.
  std::array<std::pair<Iteration, double>, 2> draft_passes(const Iteration& iteration) const;
  /// The passes in its pipeline while this iteration runs, itself included.
  double in_flight(double occupancy) const;
  /// The time that an exchange adds to the compute beside which it runs.
  engine::Load exposed(const engine::Load& exchange, const engine::Load& compute,
                       const Iteration& iteration) const;
  Feasible<ModelPass> model_pass(const Iteration& iteration, Detail detail);
  Feasible<std::vector<TimedOperator>> model_operators(const Iteration& iteration, Clocks clocks);
  Feasible<engine::Load> estimate(const Iteration& iteration, Detail detail);
  Feasible<engine::Load> load_of(const Iteration& iteration, Detail detail);
  engine::Load far_fetch(const Iteration& iteration, const engine::Load& layers) const;
  engine::Load host(const Iteration& iteration, const engine::Load& device) const;

  const workload::Job& job_;
  workload::Mesh plan_;
  const GraphRunner& runner_;
  Role role_;
  /// The lanes that can have work: a small pinned load leaves some always idle.
  double lanes_;
  std::int64_t verified_ = 1;
  double accepted_ = 1;
  Clocks clocks_ = Clocks::Own;
  PassTimes model_;
  std::unique_ptr<PassTimes> draft_;
  CacheBudget memory_;
  std::optional<Infeasible> failure_;
};

}  // namespace tcosim::system
