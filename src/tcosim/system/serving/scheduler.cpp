#include "tcosim/system/serving/scheduler.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <queue>

#include <fmt/format.h>

namespace tcosim::system {
namespace {

/// A step is an iteration, or a run of decode iterations that are timed together.
constexpr std::int64_t step_limit = 200'000'000;
/// After this many steps, the progress so far predicts whether the limit will be passed.
constexpr std::int64_t telling_steps = 2'000'000;
/// Over a run of this many iterations, time is still about linear in the context.
constexpr std::int64_t longest_run = 512;
/// Timing a run takes two estimates, so a shorter one saves nothing.
constexpr std::int64_t shortest_run = 3;

class Scheduler {
 public:
  Scheduler(Replica& replica, const RequestStream& requests, const std::function<void(const Served&)>& report,
            const ReplayOptions& options)
      : replica_(replica), requests_(requests), report_(report), options_(options) {
    sends_.resize(std::min<std::size_t>(options.clients.value_or(0), requests.size));
    look_ahead();
  }

  Feasible<Replay> run() {
    while (ended_ < requests_.size) {
      if (running() == 0 && next_) now_ = std::max(now_, next_->arrival);
      if (auto full = admit()) return *full;
      if (running() > 0) iterate();
      if (const std::optional<Infeasible>& failure = replica_.failure()) return *failure;
    }
    for (auto& [sum, count] : result_.means) {
      if (count == 0) continue;
      const auto mean = [](double& total, double of) { total = of > 0 ? total / of : 1; };
      mean(sum.context, sum.decodes);
      mean(sum.prefill_context, sum.new_tokens);
      mean(sum.new_tokens, sum.prefills);
      for (double* total : {&sum.decodes, &sum.prefills, &sum.ended, &sum.occupancy}) *total /= count;
    }
    return result_;
  }

 private:
  /// A request in progress.
  struct Active {
    workload::Request request;
    Served served;
    /// In prefill, the tokens of its prompt that are still to do; in decode, the iteration in which it ends.
    double prefill_left = 0;
    std::int64_t ends = 0;

    bool operator>(const Active& other) const {
      return std::pair{ends, served.id} > std::pair{other.ends, other.served.id};
    }
  };

  std::int64_t running() const { return std::ssize(prefilling_) + std::ssize(decoding_); }
  Bytes reserved_for(const workload::Request& request) const {
    return replica_.reserved_for(request.prompt_tokens, request.output_tokens);
  }
  std::int64_t iterations_for(const workload::Request& request) const {
    const double tokens = replica_.role() == Role::Prefill ? 0 : request.output_tokens - 1.0;
    return tokens > 0 ? std::max(1LL, std::llround(tokens / replica_.accepted_tokens())) : 0;
  }

  /// Takes the next request from the stream, if one has been or will be sent.
  void look_ahead() {
    if (next_ || admitted_ == requests_.size || (options_.clients && sends_.empty())) return;
    next_ = requests_.at(admitted_);
    if (!options_.clients) return;
    next_->arrival = sends_.front();
    sends_.pop_front();
  }

  /// Admits arrived requests in order, while they fit. Fails only if one would not fit even alone.
  std::optional<Infeasible> admit() {
    const hardware::Architecture& chip = replica_.machine().chip;
    while (next_ && next_->arrival <= now_ && running() < replica_.most_requests()) {
      const workload::Request request = *next_;
      MemoryUse use = replica_.memory(running() + 1, request.prompt_tokens, request.output_tokens);
      use.state = reserved_ + reserved_for(request);
      if (use.total() > usable_memory(replica_.job(), chip)) {
        if (running() > 0) break;
        return check_memory(use, replica_.job(), chip, replica_.plan(),
                            fmt::format("a request of {} tokens",
                                        with_commas(request.prompt_tokens + request.output_tokens)));
      }
      reserved_ = use.state;
      if (use.total() > result_.peak.total()) result_.peak = use;
      const Active active{request, {admitted_++, request.arrival}, replica_.uncached(request.prompt_tokens)};
      next_.reset();
      look_ahead();
      if (active.prefill_left > 0) {
        prefilling_.push_back(active);
      } else {
        start_decode(active);
      }
    }
    return std::nullopt;
  }

  void start_decode(Active active) {
    active.served.first = now_;
    const std::int64_t iterations = iterations_for(active.request);
    if (iterations == 0) return finish(active);
    active.ends = decode_iterations_ + iterations;
    contexts_ += active.request.prompt_tokens + 1;
    decoding_.push(active);
  }

  void finish(Active active) {
    active.served.last = now_;
    reserved_ = reserved_ - reserved_for(active.request);
    ++ended_;
    report_(active.served);
    if (options_.clients) sends_.push_back(now_);
    look_ahead();
  }

  Iteration schedule() {
    Iteration next{.occupancy = running() > 1 ? 1 : options_.occupancy};
    if (prefilling_.empty() || replica_.server().mixes_phases) next.decodes = std::ssize(decoding_);
    if (next.decodes > 0) next.context = contexts_ / next.decodes;
    double tokens = 0;
    double seen = 0;
    for (Active& prompt : prefilling_) {
      const double taken = std::min(prompt.prefill_left,
                                    replica_.chunk_tokens() - next.decodes * replica_.verified() - tokens);
      if (taken <= 0) break;
      prompt.prefill_left -= taken;
      tokens += taken;
      seen += taken * (prompt.request.prompt_tokens - prompt.prefill_left - taken / 2);
      next.prefills += 1;
      next.ended += prompt.prefill_left == 0 ? 1 : 0;
    }
    if (tokens == 0) return next;
    // Equal chunks with the same number of query-key pairs stand in for the real ones.
    next.new_tokens = tokens / next.prefills;
    next.prefill_context = std::max(next.new_tokens, seen / tokens + next.new_tokens / 2);
    return next;
  }

  /// How many decode iterations of length `each` pass until a request ends or arrives.
  std::int64_t quiet_iterations(Seconds each) const {
    double count = std::min(longest_run, decoding_.top().ends - decode_iterations_);
    if (next_ && next_->arrival > now_) count = std::min(count, std::ceil((next_->arrival - now_) / each));
    return std::llround(count);
  }

  void check_length() {
    ++steps_;
    if (steps_ >= telling_steps && steps_ * (requests_.size / (ended_ + 1.0)) > step_limit)
      throw InputError({},
                       fmt::format("at the pace of the first, these requests take over {} steps to replay",
                                   with_commas(step_limit)),
                       "give fewer");
  }

  void record(const Iteration& iteration, const Replica::Step& step, double times) {
    const Seconds time = step.point.time * times;
    now_ += time;
    result_.busy += time;
    result_.energy += step.point.energy * times;
    result_.peak_power = std::max(result_.peak_power, step.load.peak);
    result_.request_seconds += running() * time.value;
    for (const engine::Bottleneck bottleneck : values_of<engine::Bottleneck>())
      result_.bottlenecks[bottleneck] += step.load.bottlenecks[bottleneck] * times;
    auto& [sum, count] = result_.means[iteration.prefills > 0 ? 0 : 1];
    const double tokens = iteration.prefills * iteration.new_tokens;
    if (count == 0) sum.context = sum.new_tokens = sum.prefill_context = sum.occupancy = 0;
    count += times;
    sum.decodes += iteration.decodes * times;
    sum.context += iteration.decodes * iteration.context * times;
    sum.occupancy += iteration.occupancy * times;
    sum.prefills += iteration.prefills;
    sum.new_tokens += tokens;
    sum.prefill_context += tokens * iteration.prefill_context;
    sum.ended += iteration.ended;
  }

  void iterate() {
    check_length();
    Iteration iteration = schedule();
    Replica::Step step = replica_.step(iteration, Detail::Interpolated);
    std::int64_t times = 1;
    if (const std::int64_t quiet = prefilling_.empty() ? quiet_iterations(step.point.time) : 0;
        quiet >= shortest_run) {
      iteration.context += (quiet - 1) * replica_.accepted_tokens() / 2;
      step = replica_.step(iteration, Detail::Interpolated);
      times = std::min(quiet, quiet_iterations(step.point.time));
    }
    record(iteration, step, times);
    if (iteration.decodes > 0) decode_iterations_ += times;
    contexts_ += iteration.decodes * replica_.accepted_tokens() * times;
    for (; !decoding_.empty() && decoding_.top().ends <= decode_iterations_; decoding_.pop()) {
      const workload::Request& request = decoding_.top().request;
      contexts_ -= request.prompt_tokens + 1 + iterations_for(request) * replica_.accepted_tokens();
      finish(decoding_.top());
    }
    for (; !prefilling_.empty() && prefilling_.front().prefill_left == 0; prefilling_.pop_front())
      start_decode(prefilling_.front());
  }

  Replica& replica_;
  const RequestStream& requests_;
  const std::function<void(const Served&)>& report_;
  ReplayOptions options_;
  Replay result_;
  Seconds now_;
  /// The first request that is not yet admitted, and in a closed loop, when those after it were sent.
  std::optional<workload::Request> next_;
  std::deque<Seconds> sends_;
  std::size_t admitted_ = 0;
  std::size_t ended_ = 0;
  Bytes reserved_;
  std::deque<Active> prefilling_;
  std::priority_queue<Active, std::vector<Active>, std::greater<>> decoding_;
  /// The total context of the requests in decode.
  double contexts_ = 0;
  /// Iterations so far that decoded.
  std::int64_t decode_iterations_ = 0;
  std::int64_t steps_ = 0;
};

}  // namespace

Feasible<Replay> replay(Replica& replica, const RequestStream& requests,
                        const std::function<void(const Served&)>& report, const ReplayOptions& options) {
  return Scheduler(replica, requests, report, options).run();
}

}  // namespace tcosim::system
