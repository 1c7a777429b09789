#include "tcosim/system/iterations.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <queue>
#include <random>

#include <fmt/format.h>

namespace tcosim {
namespace {

constexpr std::int64_t iteration_limit = 100'000'000;
/// From here on, the pace so far tells whether the limit will be passed.
constexpr std::int64_t telling_iterations = 2'000'000;

class Scheduler {
 public:
  Scheduler(Lane& lane, std::span<const Request> requests, std::int64_t clients)
      : lane_(lane),
        requests_(requests),
        clients_(clients),
        result_{.served = std::vector<Replay::Served>(requests.size())} {
    sent_ = clients > 0 ? std::min<std::size_t>(clients, requests.size()) : requests.size();
    for (std::size_t id = 0; id < sent_; ++id)
      result_.served[id].sent = clients > 0 ? Seconds{} : requests[id].arrival;
    for (std::size_t id = 0; id < requests.size(); ++id) steps_wanted_ += iterations_for(id);
  }

  Replay run() {
    while (admitted_ < requests_.size() || running() > 0) {
      if (running() == 0) now_ = std::max(now_, result_.served[admitted_].sent);
      admit();
      if (running() > 0) iterate();
    }
    for (auto& [sum, count] : result_.means) {
      if (count == 0) continue;
      const auto mean = [](double& total, double of) { total = of > 0 ? total / of : 1; };
      mean(sum.context, sum.answers);
      mean(sum.prompt_context, sum.new_tokens);
      mean(sum.new_tokens, sum.prompts);
      for (double* total : {&sum.answers, &sum.prompts, &sum.ended}) *total /= count;
    }
    return std::move(result_);
  }

 private:
  struct Prompt {
    std::size_t id;
    double left;
  };
  /// The iteration of answers in which one ends, and its request.
  using Answer = std::pair<std::int64_t, std::size_t>;

  std::int64_t running() const { return std::ssize(prompts_) + std::ssize(answers_); }
  Bytes reserved_for(std::size_t id) const {
    return lane_.reserved_for(requests_[id].prompt_tokens, requests_[id].output_tokens);
  }
  std::int64_t iterations_for(std::size_t id) const {
    const double tokens = lane_.role() == Role::Prefill ? 0 : requests_[id].output_tokens - 1.0;
    return tokens > 0 ? std::max(1LL, std::llround(tokens / lane_.gained())) : 0;
  }

  void admit() {
    const Chip& chip = lane_.machine().chip;
    const std::int64_t most = std::min(lane_.server().most_requests,
                                       std::max<std::int64_t>(1, lane_.chunk_tokens() / lane_.checked()));
    for (; admitted_ < sent_ && result_.served[admitted_].sent <= now_ && running() < most; ++admitted_) {
      const Request& request = requests_[admitted_];
      MemoryUse use = lane_.memory(running() + 1, request.prompt_tokens, request.output_tokens);
      use.state = reserved_ + reserved_for(admitted_);
      if (running() == 0)
        check_memory(use, lane_.job(), chip, lane_.plan(),
                     fmt::format("a request of {} tokens",
                                 with_commas(request.prompt_tokens + request.output_tokens)));
      if (use.total() > chip.dram.size * lane_.job().workload.usable_memory) return;
      reserved_ = use.state;
      if (use.total() > result_.peak.total()) result_.peak = use;
      if (const double tokens = lane_.uncached(request.prompt_tokens); tokens > 0) {
        prompts_.push_back({admitted_, tokens});
      } else {
        start_answer(admitted_);
      }
    }
  }

  void start_answer(std::size_t id) {
    result_.served[id].first = now_;
    if (iterations_for(id) == 0) return finish(id);
    answers_.emplace(answered_ + iterations_for(id), id);
    contexts_ += requests_[id].prompt_tokens + 1;
  }

  void finish(std::size_t id) {
    result_.served[id].last = now_;
    reserved_ = reserved_ - reserved_for(id);
    if (clients_ > 0 && sent_ < requests_.size()) result_.served[sent_++].sent = now_;
  }

  Iteration schedule() {
    Iteration next;
    if (prompts_.empty() || lane_.server().mixes_phases) next.answers = std::ssize(answers_);
    if (next.answers > 0) next.context = contexts_ / next.answers;
    double tokens = 0;
    double seen = 0;
    for (Prompt& prompt : prompts_) {
      const double taken =
          std::min(prompt.left, lane_.chunk_tokens() - next.answers * lane_.checked() - tokens);
      if (taken <= 0) break;
      prompt.left -= taken;
      tokens += taken;
      seen += taken * (requests_[prompt.id].prompt_tokens - prompt.left - taken / 2);
      next.prompts += 1;
      next.ended += prompt.left == 0 ? 1 : 0;
    }
    if (tokens == 0) return next;
    // Equal chunks with as many pairs of a query and a key stand in for the real ones.
    next.new_tokens = tokens / next.prompts;
    next.prompt_context = std::max(next.new_tokens, seen / tokens + next.new_tokens / 2);
    return next;
  }

  void check_length(const Iteration& iteration) {
    steps_done_ += iteration.answers;
    if (++iterations_ < telling_iterations) return;
    if (iterations_ * (steps_done_ > 0 ? steps_wanted_ / steps_done_ : 1) > iteration_limit)
      throw InputError({},
                       fmt::format("at the pace of the first, these requests take over {} iterations",
                                   with_commas(iteration_limit)),
                       "give fewer");
  }

  void record(const Iteration& iteration, const Lane::Step& step) {
    now_ += step.pace.time;
    result_.busy += step.pace.time;
    result_.energy += step.pace.energy;
    result_.peak_power = std::max(result_.peak_power, step.load.peak);
    result_.request_seconds += running() * step.pace.time.value;
    for (const Bound bound : values_of<Bound>()) result_.bounds[bound] += step.load.bounds[bound];
    auto& [sum, count] = result_.means[iteration.prompts > 0 ? 0 : 1];
    const double tokens = iteration.prompts * iteration.new_tokens;
    if (count++ == 0) sum.context = sum.new_tokens = sum.prompt_context = 0;
    sum.answers += iteration.answers;
    sum.context += iteration.answers * iteration.context;
    sum.prompts += iteration.prompts;
    sum.new_tokens += tokens;
    sum.prompt_context += tokens * iteration.prompt_context;
    sum.ended += iteration.ended;
  }

  void iterate() {
    const Iteration iteration = schedule();
    check_length(iteration);
    record(iteration, lane_.step(iteration, Detail::Interpolated));
    if (iteration.answers > 0) ++answered_;
    contexts_ += iteration.answers * lane_.gained();
    for (; !answers_.empty() && answers_.top().first <= answered_; answers_.pop()) {
      const std::size_t id = answers_.top().second;
      contexts_ -= requests_[id].prompt_tokens + 1 + iterations_for(id) * lane_.gained();
      finish(id);
    }
    for (; !prompts_.empty() && prompts_.front().left == 0; prompts_.pop_front())
      start_answer(prompts_.front().id);
  }

  Lane& lane_;
  std::span<const Request> requests_;
  std::int64_t clients_;
  Replay result_;
  Seconds now_;
  std::size_t sent_ = 0;
  std::size_t admitted_ = 0;
  Bytes reserved_;
  std::deque<Prompt> prompts_;
  std::priority_queue<Answer, std::vector<Answer>, std::greater<>> answers_;
  /// The sum over the answers in progress.
  double contexts_ = 0;
  std::int64_t answered_ = 0;
  std::int64_t iterations_ = 0;
  /// Iterations of answers, summed over the requests.
  double steps_wanted_ = 0;
  double steps_done_ = 0;
};

}  // namespace

Replay replay(Lane& lane, std::span<const Request> requests, std::int64_t clients) {
  return Scheduler(lane, requests, clients).run();
}

std::vector<Request> poisson_arrivals(Request each, double rate, std::int64_t count, std::int64_t seed) {
  // The standard's distributions differ between libraries.
  std::mt19937_64 random(seed);
  std::vector<Request> requests(count, each);
  for (std::size_t i = 1; i < requests.size(); ++i)
    requests[i].arrival =
        requests[i - 1].arrival - Seconds{std::log1p(-static_cast<double>(random() >> 11) * 0x1p-53) / rate};
  return requests;
}

}  // namespace tcosim
