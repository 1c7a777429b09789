#include "tcosim/system/serving/scheduler.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <queue>

#include <fmt/format.h>

namespace tcosim {
namespace {

/// A step is an iteration, or a run of like ones.
constexpr std::int64_t step_limit = 200'000'000;
/// From here on, the pace so far tells whether the limit will be passed.
constexpr std::int64_t telling_steps = 2'000'000;
/// Over a run of so many iterations, time is still about linear in the context.
constexpr std::int64_t longest_run = 512;
/// Timing a run takes two estimates, so a shorter one saves nothing.
constexpr std::int64_t shortest_run = 3;

class Scheduler {
 public:
  Scheduler(Lane& lane, const RequestStream& requests, const std::function<void(const Served&)>& report,
            const ReplayOptions& options)
      : lane_(lane), requests_(requests), report_(report), options_(options) {
    sends_.resize(std::min<std::size_t>(options.clients, requests.size));
    look_ahead();
  }

  Replay run() {
    while (ended_ < requests_.size) {
      if (running() == 0 && next_) now_ = std::max(now_, next_->arrival);
      admit();
      if (running() > 0) iterate();
    }
    for (auto& [sum, count] : result_.means) {
      if (count == 0) continue;
      const auto mean = [](double& total, double of) { total = of > 0 ? total / of : 1; };
      mean(sum.context, sum.answers);
      mean(sum.prompt_context, sum.new_tokens);
      mean(sum.new_tokens, sum.prompts);
      for (double* total : {&sum.answers, &sum.prompts, &sum.ended, &sum.occupancy}) *total /= count;
    }
    return result_;
  }

 private:
  /// A request in progress.
  struct Active {
    Request request;
    Served served;
    /// In prefill, the tokens of its prompt that are still to do; in decode, the iteration in which it ends.
    double prompt_left = 0;
    std::int64_t ends = 0;

    bool operator>(const Active& other) const {
      return std::pair{ends, served.id} > std::pair{other.ends, other.served.id};
    }
  };

  std::int64_t running() const { return std::ssize(prompts_) + std::ssize(answers_); }
  Bytes reserved_for(const Request& request) const {
    return lane_.reserved_for(request.prompt_tokens, request.output_tokens);
  }
  std::int64_t iterations_for(const Request& request) const {
    const double tokens = lane_.role() == Role::Prefill ? 0 : request.output_tokens - 1.0;
    return tokens > 0 ? std::max(1LL, std::llround(tokens / lane_.gained())) : 0;
  }

  /// Takes the next request from the stream, if one has been or will be sent.
  void look_ahead() {
    if (next_ || admitted_ == requests_.size || (options_.clients > 0 && sends_.empty())) return;
    next_ = requests_.at(admitted_);
    if (options_.clients == 0) return;
    next_->arrival = sends_.front();
    sends_.pop_front();
  }

  void admit() {
    const Chip& chip = lane_.machine().chip;
    const std::int64_t most = std::min(lane_.server().most_requests,
                                       std::max<std::int64_t>(1, lane_.chunk_tokens() / lane_.checked()));
    while (next_ && next_->arrival <= now_ && running() < most) {
      const Request request = *next_;
      MemoryUse use = lane_.memory(running() + 1, request.prompt_tokens, request.output_tokens);
      use.state = reserved_ + reserved_for(request);
      if (use.total() > chip.dram.size * lane_.job().workload.usable_memory) {
        if (running() > 0) return;
        check_memory(use, lane_.job(), chip, lane_.plan(),
                     fmt::format("a request of {} tokens",
                                 with_commas(request.prompt_tokens + request.output_tokens)));
      }
      reserved_ = use.state;
      if (use.total() > result_.peak.total()) result_.peak = use;
      const Active active{request, {admitted_++, request.arrival}, lane_.uncached(request.prompt_tokens)};
      next_.reset();
      look_ahead();
      if (active.prompt_left > 0) {
        prompts_.push_back(active);
      } else {
        start_answer(active);
      }
    }
  }

  void start_answer(Active active) {
    active.served.first = now_;
    const std::int64_t iterations = iterations_for(active.request);
    if (iterations == 0) return finish(active);
    active.ends = answered_ + iterations;
    contexts_ += active.request.prompt_tokens + 1;
    answers_.push(active);
  }

  void finish(Active active) {
    active.served.last = now_;
    reserved_ = reserved_ - reserved_for(active.request);
    ++ended_;
    report_(active.served);
    if (options_.clients > 0) sends_.push_back(now_);
    look_ahead();
  }

  Iteration schedule() {
    Iteration next{.occupancy = running() > 1 ? 1 : options_.occupancy};
    if (prompts_.empty() || lane_.server().mixes_phases) next.answers = std::ssize(answers_);
    if (next.answers > 0) next.context = contexts_ / next.answers;
    double tokens = 0;
    double seen = 0;
    for (Active& prompt : prompts_) {
      const double taken =
          std::min(prompt.prompt_left, lane_.chunk_tokens() - next.answers * lane_.checked() - tokens);
      if (taken <= 0) break;
      prompt.prompt_left -= taken;
      tokens += taken;
      seen += taken * (prompt.request.prompt_tokens - prompt.prompt_left - taken / 2);
      next.prompts += 1;
      next.ended += prompt.prompt_left == 0 ? 1 : 0;
    }
    if (tokens == 0) return next;
    // Equal chunks with as many pairs of a query and a key stand in for the real ones.
    next.new_tokens = tokens / next.prompts;
    next.prompt_context = std::max(next.new_tokens, seen / tokens + next.new_tokens / 2);
    return next;
  }

  /// The decode iterations, each as long as this, until a request ends or arrives.
  std::int64_t quiet_iterations(Seconds each) const {
    double count = std::min(longest_run, answers_.top().ends - answered_);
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

  void record(const Iteration& iteration, const Lane::Step& step, double times) {
    const Seconds time = step.pace.time * times;
    now_ += time;
    result_.busy += time;
    result_.energy += step.pace.energy * times;
    result_.peak_power = std::max(result_.peak_power, step.load.peak);
    result_.request_seconds += running() * time.value;
    for (const Bound bound : values_of<Bound>()) result_.bounds[bound] += step.load.bounds[bound] * times;
    auto& [sum, count] = result_.means[iteration.prompts > 0 ? 0 : 1];
    const double tokens = iteration.prompts * iteration.new_tokens;
    if (count == 0) sum.context = sum.new_tokens = sum.prompt_context = sum.occupancy = 0;
    count += times;
    sum.answers += iteration.answers * times;
    sum.context += iteration.answers * iteration.context * times;
    sum.occupancy += iteration.occupancy * times;
    sum.prompts += iteration.prompts;
    sum.new_tokens += tokens;
    sum.prompt_context += tokens * iteration.prompt_context;
    sum.ended += iteration.ended;
  }

  void iterate() {
    check_length();
    Iteration iteration = schedule();
    Lane::Step step = lane_.step(iteration, Detail::Interpolated);
    std::int64_t times = 1;
    if (const std::int64_t quiet = prompts_.empty() ? quiet_iterations(step.pace.time) : 0;
        quiet >= shortest_run) {
      iteration.context += (quiet - 1) * lane_.gained() / 2;
      step = lane_.step(iteration, Detail::Interpolated);
      times = std::min(quiet, quiet_iterations(step.pace.time));
    }
    record(iteration, step, times);
    if (iteration.answers > 0) answered_ += times;
    contexts_ += iteration.answers * lane_.gained() * times;
    for (; !answers_.empty() && answers_.top().ends <= answered_; answers_.pop()) {
      const Request& request = answers_.top().request;
      contexts_ -= request.prompt_tokens + 1 + iterations_for(request) * lane_.gained();
      finish(answers_.top());
    }
    for (; !prompts_.empty() && prompts_.front().prompt_left == 0; prompts_.pop_front())
      start_answer(prompts_.front());
  }

  Lane& lane_;
  const RequestStream& requests_;
  const std::function<void(const Served&)>& report_;
  ReplayOptions options_;
  Replay result_;
  Seconds now_;
  /// The first request that is not yet admitted, and in a closed loop, when those after it were sent.
  std::optional<Request> next_;
  std::deque<Seconds> sends_;
  std::size_t admitted_ = 0;
  std::size_t ended_ = 0;
  Bytes reserved_;
  std::deque<Active> prompts_;
  std::priority_queue<Active, std::vector<Active>, std::greater<>> answers_;
  /// The sum over the answers in progress.
  double contexts_ = 0;
  /// Iterations so far that decoded.
  std::int64_t answered_ = 0;
  std::int64_t steps_ = 0;
};

}  // namespace

Replay replay(Lane& lane, const RequestStream& requests, const std::function<void(const Served&)>& report,
              const ReplayOptions& options) {
  return Scheduler(lane, requests, report, options).run();
}

}  // namespace tcosim
