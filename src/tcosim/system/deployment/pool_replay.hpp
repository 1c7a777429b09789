#pragma once

#include "tcosim/system/deployment/deployment.hpp"
#include "tcosim/system/serving/replay.hpp"

namespace tcosim::system {

/// Made-up arrivals are routed over at most this many replicas. More would even out their loads a little
/// more.
inline constexpr std::int64_t most_routed_replicas = 4;

/// Sends requests through a serving deployment's pools, and replaces their outcomes with what happened. A
/// caller may change the pools' data-parallel replicas between replays.
///
/// A trace runs on all the replicas. Where requests are made up, replicas are alike, and only a few are
/// replayed: a fleet of any size then takes the same time and memory.
class PoolReplay {
 public:
  /// The job and the deployment must outlive this. `round` is the steady state's time to serve a batch, which
  /// sets how long a replay must last.
  PoolReplay(const workload::Job& job, Deployment& deployment, Seconds round);

  /// Serves the job's trace, or else made-up requests, at `rate` requests per second. With no rate, a trace
  /// keeps its own times, and a pinned load starts all at once, as in a benchmark.
  void serve(std::optional<double> rate) { run(rate, false); }
  /// The same for a search, but stops once so many requests are late that a target must be missed. The
  /// outcomes then stay as they were, and the strain is infinite.
  void try_rate(double rate) { run(rate, true); }
  /// Serves a closed loop that has run for long, so that its clients have drifted apart.
  void serve_clients(std::int64_t clients);
  /// Sends made-up requests at equal intervals, and returns the rate at which they get their first tokens.
  /// With no chance in the arrivals, that shows a queue that grows too slowly for `serve` to see.
  double sustained_rate(double offered);

  /// The last replay's worst ratio of a latency to its SLO, or of the arrival rate to the rate served. The
  /// load is carried if this is at most 1. It is infinite if the replay could not run.
  double strain() const;
  /// Says why the load is not carried, if it is not. A replay that stopped early is first run to its end.
  std::optional<Infeasible> check_targets();
  /// Why a replay could not run at all, if one could not. Later ones then do nothing.
  const std::optional<Infeasible>& failure() const { return failure_; }
  /// Whether requests waited so long, for the length of the last replay, that their queue may be growing.
  bool may_be_overloaded() const;
  /// The requests of the last replay.
  std::size_t requests() const { return requests_.size; }

 private:
  /// The requests that count, and what they saw.
  struct Scores {
    std::vector<Seconds> ttfts;
    std::vector<Seconds> tpots;
    double tokens = 0;
    Seconds responses;
    /// The first and the last of them, and of all requests, the latest first token and the latest last one.
    std::array<Served, 2> ends{};
    Seconds last_start;
    Seconds end;
  };

  void run(std::optional<double> rate, bool stops_if_missed);
  /// The share of the deployment that is replayed.
  double slice() const;
  void choose_requests(std::optional<double> rate, double slice);
  /// Fills in a pool's outcome, from the replay of `replicas` of its replicas.
  void describe_pool(std::size_t pool, const Replay& done, std::int64_t replicas, const Scores& scores);
  /// The requests at either end that only warm up or cool down.
  std::size_t unscored() const;

  const workload::Job& job_;
  std::vector<Pool>& pools_;
  std::vector<std::shared_ptr<Replica>> replicas_;
  std::vector<workload::Request> lengths_;
  Seconds round_;
  std::optional<std::int64_t> clients_;
  bool has_drifted_ = false;
  bool arrives_evenly_ = false;
  bool has_stopped_ = false;

  RequestStream requests_;
  /// The clients that are replayed, and the requests of the whole deployment for each that is.
  std::optional<std::int64_t> own_clients_;
  double scale_ = 1;
  /// For the whole deployment, in requests per second: the arrival rate, if one is set, and the rate served.
  std::optional<double> rate_;
  double served_rate_ = 0;
  double started_rate_ = 0;
  std::optional<Infeasible> failure_;
};

}  // namespace tcosim::system
