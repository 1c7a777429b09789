#pragma once

#include <array>
#include <deque>
#include <vector>

#include "tcosim/system/serving/scheduler.hpp"

namespace tcosim::system {

/// What the lanes of a pool did, summed over them.
struct Replay {
  Seconds busy;
  /// Of one chip in each lane.
  Joules energy;
  Watts peak_power;
  EnumArray<engine::Bottleneck, Seconds> bottlenecks;
  /// The integral of the running requests over time.
  double request_seconds = 0;
  /// The mean iteration with prefill and the mean decode-only one, each with its count.
  std::array<std::pair<Iteration, double>, 2> means{};
  SchedulerCounts counts;
};

/// One batch in flight: a scheduler for each rank of data-parallel attention, in lockstep. The ranks meet in
/// every MoE layer, so the busiest sets the iteration's time, and one rank's prompt stalls all their decodes.
///
/// Decode iterations in which no request comes or goes make one *run*, which is timed once.
class Lane {
 public:
  static constexpr Seconds never{HUGE_VAL};

  /// All three must outlive it. It adds its work to `record`, whose `means` stay sums.
  Lane(Replica& replica, const RequestStream& requests, Replay& record);

  /// Its waiting and running requests.
  std::int64_t load() const { return load_; }
  std::int64_t waiting() const;
  std::int64_t load_of(std::size_t rank) const { return loads_[rank]; }
  /// When its run ends, or when it is idle, when it has work again.
  Seconds due() const { return due_; }

  /// The rank that the server's routing gives the next request.
  std::size_t next_rank();
  /// Takes a request, which may cut the present run short.
  void deliver(Sequence sequence, std::size_t rank, Seconds now);
  /// Takes as many requests from a shared queue as fill its next iteration.
  void pull(std::deque<Sequence>& queue);

  /// Ends the run that is due, if any, and appends the requests that leave to `left`.
  void finish_run(std::vector<Sequence>& left);
  /// Starts the next run, if there is work. `occupancy` is as in `Iteration`.
  void start_run(Seconds now, double occupancy);

 private:
  /// Whether the ranks keep their ready prompts waiting, in the hope that soon each has one.
  bool holds_prompts(Seconds now) const;
  /// The iteration of the busiest rank; empty if all are idle.
  std::optional<Iteration> schedule(Seconds now, bool admits);
  /// Ends the run no later than the iteration during which this time falls.
  void end_by(Seconds time);
  void record();

  Replica* replica_;
  Replay* record_;
  std::vector<Scheduler> ranks_;
  /// Each rank's requests, side by side, since every arrival compares them all.
  std::vector<std::int64_t> loads_;
  /// No rank has fewer.
  std::int64_t least_load_ = 0;
  std::size_t next_rank_ = 0;
  std::int64_t load_ = 0;
  /// The iterations for which prompts have been held back, and whether the present run holds any.
  std::int64_t held_ = 0;
  bool is_holding_ = false;

  // The present run, which has no iterations while the lane is idle.
  Iteration iteration_;
  Replica::Step step_;
  std::int64_t times_ = 0;
  Seconds start_;
  Seconds due_ = never;
};

}  // namespace tcosim::system
