#pragma once

#include "tcosim/system/deployment/deployment.hpp"
#include "tcosim/system/serving/scheduler.hpp"

namespace tcosim::system {

/// Sends requests through a serving deployment's pools, and replaces their outcomes with what happened. A
/// caller may change the pools' data-parallel replicas between replays.
///
/// A trace is routed round-robin over the replicas. Where requests are identical, so are the replicas, and
/// only a few are replayed: a fleet of any size then takes the same time and memory.
class PoolReplay {
 public:
  /// The job and the deployment must outlive this. `round` is the steady state's time to serve a batch, which
  /// sets how long a replay must last.
  PoolReplay(const workload::Job& job, Deployment& deployment, Seconds round);

  /// Serves the job's trace, or else identical requests, at `rate` requests per second. With no rate, a trace
  /// keeps its own times, and identical requests arrive as they do in the steady state.
  void serve(std::optional<double> rate);

  /// The last replay's worst ratio of a latency to its SLO, or of the arrival rate to the rate served. The
  /// load is carried if this is at most 1. It is infinite if the replay could not run.
  double strain() const;
  /// Says why the load is not carried, if it is not.
  std::optional<Infeasible> check_targets() const;
  /// Why a replay could not run at all, if one could not. Later ones then do nothing.
  const std::optional<Infeasible>& failure() const { return failure_; }
  /// The requests of the last replay.
  std::size_t requests() const { return requests_.size; }

 private:
  using Report = std::function<void(const Served&)>;

  void choose_requests(std::optional<double> rate);
  /// How many of a pool's replicas are replayed.
  std::int64_t replayed_replicas(std::size_t pool) const;
  void serve_in(std::size_t pool, const RequestStream& requests, const Report& report);
  void serve_in_two_pools(const Report& report);

  const workload::Job& job_;
  std::vector<Pool>& pools_;
  std::vector<std::shared_ptr<Replica>> replicas_;
  /// For each pool, the time that one request takes on an otherwise idle replica.
  std::vector<Seconds> alone_;
  workload::Request uniform_request_;
  /// From the steady state: the time to serve a batch, and the rate of arrivals or the clients of a closed
  /// loop.
  Seconds round_;
  std::optional<double> steady_rate_;
  std::optional<std::int64_t> clients_;

  RequestStream requests_;
  /// For the whole deployment, in requests per second: the arrival rate, if one is set, and the rate served.
  std::optional<double> rate_;
  double served_rate_ = 0;
  std::optional<Infeasible> failure_;
};

/// The time to send a prompt's KV cache to the decode pool, through one replica's scale-out ports.
Seconds handover_time(const workload::Job& job, const hardware::Architecture& from, const Pool& to,
                      std::int64_t prompt_tokens);

}  // namespace tcosim::system
