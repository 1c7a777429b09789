#include "tcosim/system/serving/replay.hpp"

#include <deque>
#include <queue>
#include <random>

#include <fmt/format.h>

#include "tcosim/system/serving/router.hpp"

namespace tcosim::system {
namespace {

/// A step is an iteration, or a run of decode iterations that are timed together.
constexpr std::int64_t step_limit = 200'000'000;
/// After this many steps, the progress so far predicts whether the limit will be passed.
constexpr std::int64_t telling_steps = 2'000'000;

template <class Event>
using EarliestFirst = std::priority_queue<Event, std::vector<Event>, std::greater<>>;

class Replayer {
 public:
  Replayer(std::span<const Replicas> pools, const RequestStream& requests,
           const std::function<void(const Served&)>& report, const ReplayOptions& options)
      : requests_(requests),
        report_(report),
        options_(options),
        ports_free_(pools[0].count * pools[0].replica->plan().pipeline) {
    for (const auto& [replica, count] : pools) pools_.emplace_back(*replica, count, requests);
    std::mt19937 random(pools[0].replica->job().workload.serving().seed);
    for (std::int64_t client = 0; client < options.clients.value_or(0); ++client)
      sends_.push(options.ramp * (random() * 0x1p-32));
  }

  Feasible<std::vector<Replay>> run() {
    while (ended_ < requests_.size && (options_.is_decided == nullptr || !*options_.is_decided)) {
      const Seconds send = next_send();
      const Seconds handover = handed_.empty() ? Lane::never : handed_.top().ready;
      const Seconds run_end = runs_.empty() ? Lane::never : runs_.top().time;
      now_ = std::max(now_, std::min({send, handover, run_end}));
      if (send <= now_) {
        if (auto why = send_next(send)) return *why;
      } else if (handover <= now_) {
        route(1, handed_.top());
        handed_.pop();
      } else if (auto why = step()) {
        return *why;
      }
    }
    std::vector<Replay> results;
    results.reserve(pools_.size());
    for (const Router& pool : pools_) results.push_back(pool.result());
    return results;
  }

 private:
  /// A lane is due. At one time, all lanes end their runs before any starts the next, so that it can include
  /// the requests that those ends let clients send.
  struct Due {
    Seconds time;
    bool starts;
    std::size_t pool;
    std::size_t lane;

    bool operator>(const Due& other) const {
      return std::tie(time.value, starts, pool, lane) >
             std::tie(other.time.value, other.starts, other.pool, other.lane);
    }
  };

  struct Handed : Sequence {
    bool operator>(const Handed& other) const {
      return std::pair{ready.value, id} > std::pair{other.ready.value, other.id};
    }
  };

  /// A crowded pool leaves later requests in their stream, where they take no memory.
  Seconds next_send() const {
    if (sent_ == requests_.size || std::ranges::any_of(pools_, &Router::is_crowded)) return Lane::never;
    if (options_.clients) return sends_.empty() ? Lane::never : sends_.top();
    return next_.arrival;
  }

  std::optional<Infeasible> send_next(Seconds time) {
    if (next_.prompt_tokens + next_.output_tokens > longest_)
      if (auto full = check_fits(next_)) return full;
    if (options_.clients) sends_.pop();
    route(0, {sent_, next_.prompt_tokens, next_.output_tokens, 0, time});
    if (++sent_ < requests_.size) next_ = requests_.at(sent_);
    return std::nullopt;
  }

  std::optional<Infeasible> check_fits(const workload::Request& request) {
    longest_ = request.prompt_tokens + request.output_tokens;
    for (const Router& pool : pools_)
      if (auto full = pool.replica().check_fits(request)) return full;
    return std::nullopt;
  }

  void route(std::size_t pool, const Sequence& sequence) {
    const std::optional<std::size_t> lane = pools_[pool].route(sequence, now_);
    if (lane) runs_.push({pools_[pool].due(*lane), false, pool, *lane});
  }

  std::optional<Infeasible> step() {
    const Due due = runs_.top();
    runs_.pop();
    Router& pool = pools_[due.pool];
    // A request may have cut the run short since, or the run may have been queued twice.
    if (pool.due(due.lane) != due.time) return std::nullopt;
    if (!due.starts) {
      left_.clear();
      pool.finish_run(due.lane, left_);
      for (const Sequence& sequence : left_)
        pool.replica().role() == Role::Prefill&& sequence.output_tokens > 1 ? hand_over(sequence, due.lane)
                                                                            : finish(sequence);
      runs_.push({due.time, true, due.pool, due.lane});
      return std::nullopt;
    }
    check_length();
    pool.start_run(due.lane, now_);
    if (pool.due(due.lane) < Lane::never) runs_.push({pool.due(due.lane), false, due.pool, due.lane});
    return pool.replica().failure();
  }

  /// A lane's ranks send at once, so its ports are free again sooner than any one transfer ends.
  void hand_over(Sequence sequence, std::size_t lane) {
    const Seconds transfer = options_.handover.transfer(sequence.prompt_tokens);
    const Seconds start = std::max(now_, ports_free_[lane]);
    ports_free_[lane] = start + transfer / pools_[0].replica().plan().groups();
    sequence.ready = start + transfer + options_.handover.latency;
    handed_.push({sequence});
  }

  /// The network and the router delay a request before its scheduler sees it. Adding that delay here comes to
  /// the same.
  void finish(const Sequence& sequence) {
    const Seconds delay = pools_[0].replica().server().front_end;
    ++ended_;
    report_({sequence.id, sequence.sent, sequence.first.value_or(now_) + delay, now_ + delay});
    if (options_.clients) sends_.push(now_ + delay);
  }

  void check_length() {
    ++steps_;
    if (steps_ >= telling_steps && steps_ * (requests_.size / (ended_ + 1.0)) > step_limit)
      throw InputError({},
                       fmt::format("at the pace of the first, these requests take over {} steps to replay",
                                   with_commas(step_limit)),
                       "give fewer");
  }

  const RequestStream& requests_;
  const std::function<void(const Served&)>& report_;
  const ReplayOptions& options_;
  std::deque<Router> pools_;

  Seconds now_;
  /// When the idle clients of a closed loop send again.
  EarliestFirst<Seconds> sends_;
  EarliestQueue<Handed> handed_;
  EarliestFirst<Due> runs_;
  std::vector<Seconds> ports_free_;
  std::vector<Sequence> left_;

  workload::Request next_ = requests_.at(0);
  std::size_t sent_ = 0;
  std::size_t ended_ = 0;
  /// The tokens of the longest request that is known to fit.
  std::int64_t longest_ = 0;
  std::int64_t steps_ = 0;
};

}  // namespace

Feasible<std::vector<Replay>> replay(std::span<const Replicas> pools, const RequestStream& requests,
                                     const std::function<void(const Served&)>& report,
                                     const ReplayOptions& options) {
  return Replayer(pools, requests, report, options).run();
}

}  // namespace tcosim::system
