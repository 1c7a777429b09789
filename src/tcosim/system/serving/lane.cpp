#include "tcosim/system/serving/lane.hpp"

#include <algorithm>
#include <cmath>

namespace tcosim::system {
namespace {

/// A run is timed at its mean context, and may be cut short. So it lengthens the context by at most this
/// share, or by a few tokens.
constexpr double most_growth = 1.0 / 16;
constexpr double few_tokens = 32;

}  // namespace

Lane::Lane(Replica& replica, const RequestStream& requests, Replay& record)
    : replica_(&replica),
      record_(&record),
      ranks_(replica.plan().groups(), Scheduler(replica, requests, record.counts)),
      loads_(ranks_.size()) {}

std::int64_t Lane::waiting() const {
  std::int64_t all = 0;
  for (const Scheduler& rank : ranks_) all += rank.waiting();
  return all;
}

std::size_t Lane::next_rank() {
  std::size_t best = next_rank_;
  // Equally loaded ranks take turns too.
  if (replica_->server().routing == engine::RankRouting::LeastLoaded) {
    while (loads_[best] != least_load_) {
      best = best + 1 == loads_.size() ? 0 : best + 1;
      if (best == next_rank_) least_load_ = std::ranges::min(loads_);
    }
  }
  next_rank_ = best + 1 == loads_.size() ? 0 : best + 1;
  return best;
}

void Lane::deliver(Sequence sequence, std::size_t rank, Seconds now) {
  // With overlapped scheduling, the next iteration has been scheduled already.
  const bool is_ahead =
      times_ > 0 && replica_->server().overlaps_scheduling && replica_->role() == Role::Both;
  sequence.ready = is_ahead ? now + step_.point.time : now;
  const Seconds ready = ranks_[rank].enqueue(sequence);
  ++load_;
  ++loads_[rank];
  if (times_ == 0) {
    due_ = now;
  } else {
    end_by(ready);
  }
}

void Lane::pull(std::deque<Sequence>& queue) {
  for (; !queue.empty(); queue.pop_front(), ++load_) {
    Scheduler& rank = *std::ranges::min_element(ranks_, {}, &Scheduler::queued_tokens);
    const double wanted = replica_->server().splits_prompts ? 1 : queue.front().prompt_tokens;
    if (rank.queued_tokens() > 0 && rank.queued_tokens() + wanted > replica_->chunk_tokens()) return;

    rank.enqueue(queue.front());
    ++loads_[&rank - ranks_.data()];
  }
}

void Lane::end_by(Seconds time) {
  if (time >= due_) return;
  times_ = std::clamp<std::int64_t>(std::llround(std::ceil((time - start_) / step_.point.time)), 1, times_);
  due_ = start_ + step_.point.time * times_;
}

bool Lane::holds_prompts(Seconds now) const {
  const auto has_prompt = [&](const Scheduler& rank) { return rank.next_ready() <= now; };
  return held_ < replica_->hold_prompts() && std::ranges::any_of(ranks_, has_prompt) &&
         !std::ranges::all_of(ranks_, has_prompt) && std::ranges::any_of(ranks_, &Scheduler::is_decoding);
}

std::optional<Iteration> Lane::schedule(Seconds now, bool admits) {
  const auto tokens_of = [&](const Batch& batch) {
    return batch.decodes * replica_->verified() + batch.prefill_tokens;
  };
  Batch busiest;
  double tokens = 0;
  double most_contexts = 0;
  for (Scheduler& rank : ranks_) {
    const Batch& batch = rank.schedule(now, admits);
    // An idle rank runs a dummy token.
    tokens += std::max(1.0, tokens_of(batch));
    most_contexts = std::max(most_contexts, batch.contexts);
    if (std::pair{batch.prefills > 0, tokens_of(batch)} > std::pair{busiest.prefills > 0, tokens_of(busiest)})
      busiest = batch;
  }
  if (busiest.empty()) return std::nullopt;

  Iteration iteration{.decodes = busiest.decodes, .balance = tokens / ranks_.size() / tokens_of(busiest)};
  // Ranks pad to the largest batch of decodes, and wait for the one with the most cache to read.
  if (busiest.decodes > 0)
    iteration.context = (busiest.prefills > 0 ? busiest.contexts : most_contexts) / busiest.decodes;
  if (busiest.prefills == 0) return iteration;
  // Equal chunks with the same number of query-key pairs stand in for the real ones.
  iteration.prefills = busiest.prefills;
  iteration.new_tokens = busiest.prefill_tokens / busiest.prefills;
  iteration.prefill_context =
      std::max(iteration.new_tokens, busiest.pairs / busiest.prefill_tokens + iteration.new_tokens / 2);
  iteration.ended = busiest.ended;
  iteration.recalled = busiest.recalled;
  return iteration;
}

void Lane::start_run(Seconds now, double occupancy) {
  is_holding_ = holds_prompts(now);
  const std::optional<Iteration> next = schedule(now, !is_holding_);
  Seconds next_ready = never;
  bool has_ready = false;
  for (const Scheduler& rank : ranks_) {
    has_ready |= rank.next_ready() <= now;
    if (rank.next_ready() > now) next_ready = std::min(next_ready, rank.next_ready());
  }
  if (!has_ready) held_ = 0;
  if (!next) {
    due_ = next_ready;
    return;
  }

  iteration_ = *next;
  iteration_.occupancy = occupancy;
  times_ = 1;
  // A limit on the requests that one iteration admits leaves others for the next.
  if (iteration_.prefills == 0 && !(has_ready && replica_->job().workload.serving().sent_together)) {
    times_ =
        std::llround(std::max(few_tokens, iteration_.context * most_growth) / replica_->accepted_tokens());
    for (const Scheduler& rank : ranks_) times_ = std::min(times_, rank.quiet_iterations());
    if (is_holding_) times_ = std::min(times_, replica_->hold_prompts() - held_);
    iteration_.context += (times_ - 1) * replica_->accepted_tokens() / 2;
  }
  step_ = replica_->step(iteration_, Detail::Interpolated);
  start_ = now;
  due_ = now + step_.point.time * times_;
  end_by(next_ready);
}

void Lane::record() {
  const auto times = static_cast<double>(times_);
  const Seconds time = step_.point.time * times;
  record_->busy += time;
  record_->energy += step_.point.energy * times;
  record_->peak_power = std::max(record_->peak_power, step_.load.peak);
  record_->request_seconds += (load_ - waiting()) * time.value;
  for (const engine::Bottleneck bottleneck : values_of<engine::Bottleneck>())
    record_->bottlenecks[bottleneck] += step_.load.bottlenecks[bottleneck] * times;

  auto& [sum, count] = record_->means[iteration_.prefills > 0 ? 0 : 1];
  const double tokens = iteration_.prefills * iteration_.new_tokens;
  if (count == 0) sum.context = sum.new_tokens = sum.prefill_context = sum.occupancy = sum.balance = 0;
  count += times;
  sum.decodes += iteration_.decodes * times;
  sum.context += iteration_.decodes * iteration_.context * times;
  sum.occupancy += iteration_.occupancy * times;
  sum.balance += iteration_.balance * times;
  sum.prefills += iteration_.prefills;
  sum.new_tokens += tokens;
  sum.prefill_context += tokens * iteration_.prefill_context;
  sum.ended += iteration_.ended;
}

void Lane::finish_run(std::vector<Sequence>& left) {
  if (times_ == 0) return;
  record();
  if (is_holding_) held_ += times_;
  const std::int64_t before = std::ssize(left);
  for (std::size_t rank = 0; rank < ranks_.size(); ++rank) {
    const std::int64_t earlier = std::ssize(left);
    ranks_[rank].advance(times_, due_, left);
    loads_[rank] -= std::ssize(left) - earlier;
    least_load_ = std::min(least_load_, loads_[rank]);
  }
  load_ -= std::ssize(left) - before;
  times_ = 0;
}

}  // namespace tcosim::system
