#include "tcosim/system/serving/scheduler.hpp"

#include <algorithm>
#include <cmath>

#include "tcosim/system/serving/host.hpp"

namespace tcosim::system {
namespace {

/// SGLang's share of the answers to come falls over this many iterations, and counts at most so many tokens
/// of each.
constexpr double falling_iterations = 600;
constexpr double most_tokens_set_aside = 4096;

}  // namespace

Seconds Scheduler::enqueue(const Sequence& sequence) {
  Sequence& added = waiting_.emplace_back(sequence);
  if (replica_->role() != Role::Decode)
    last_ready_ = added.ready =
        std::max(added.sent, last_ready_) + arrival_time(replica_->server(), added.prompt_tokens);
  added.ready = std::max(added.ready, sequence.ready);
  waiting_tokens_ += added.prompt_tokens;
  return added.ready;
}

Prefix Scheduler::prefix_of(const Sequence& sequence) const {
  // A decode pool receives each request's whole cache.
  if (!requests_->prefix || !replica_->server().caches_prefixes || replica_->role() == Role::Decode)
    return {};
  Prefix prefix = requests_->prefix(sequence.id);
  // Only whole pages are shared.
  if (const std::int64_t page = replica_->server().block_tokens; prefix.tokens_each >= page)
    prefix.tokens_each -= prefix.tokens_each % page;
  return prefix;
}

Bytes Scheduler::block_bytes(const Prefix& prefix) const {
  return replica_->memory().of_prefix(prefix.tokens_each);
}

Bytes Scheduler::set_aside(const Running& next) const {
  const Bytes answers = to_come_ + next.last_bytes - next.first_bytes;
  switch (replica_->server().admission) {
    case engine::Admission::WholeAnswer: return answers;
    case engine::Admission::Estimate: {
      const double fallen = std::min(1.0, (decode_iterations_ - last_preemption_) / falling_iterations);
      return std::min(answers, replica_->memory().of_prefix(most_tokens_set_aside) * (running() + 1)) *
             std::lerp(first_answer_share, least_answer_share, fallen);
    }
    default: return growth_;
  }
}

void Scheduler::evict_prefixes(Bytes block, Seconds now) {
  const CacheBudget& memory = replica_->memory();
  const Bytes near = memory.near_room(running() + 1) - used_;
  const std::optional<Bandwidth> endurance = replica_->machine().chip.memory.far().endurance;
  // A chip holds the blocks of all its lanes, as `block` does.
  const double writable = endurance ? (*endurance * now - spilled_) / block : HUGE_VAL;
  spilled_ += block * prefixes_.keep_unused(
                          near / block, (memory.far().spare() + std::min(near, Bytes{})) / block, writable);
}

bool Scheduler::admit(Seconds now, double budget) {
  const CacheBudget& memory = replica_->memory();
  const Role role = replica_->role();
  Running next{waiting_.front(), admitted_};
  const double prompt = next.sequence.prompt_tokens;
  const Prefix prefix = prefix_of(next.sequence);
  const Bytes block = block_bytes(prefix);
  const Bytes room = memory.room(running() + 1);
  if (block.value > 0) evict_prefixes(block, now);
  const PrefixCache::Match match = prefixes_.match(prefix);

  const double cached =
      std::min(next.context() - 1,
               std::max<double>(match.cached * prefix.tokens_each,
                                std::round(prompt * replica_->job().workload.serving().prefix_hit_rate)));
  next.to_prefill = role == Role::Decode ? 0 : next.context() - cached;
  if (!replica_->server().splits_prompts && batch_.prefills > 0 && next.to_prefill > budget &&
      next.to_prefill <= budget + batch_.prefill_tokens)
    return false;

  const Bytes shared = block * prefix.blocks.size();
  next.first_bytes = memory.of_request(next.context()) - shared;
  next.last_bytes = role == Role::Prefill ? next.first_bytes
                                          : memory.of_request(prompt + next.sequence.output_tokens) - shared;
  const Bytes needed = next.first_bytes + shared - block * match.in_use;
  // The caller has checked that any one request fits.
  if (running() >= replica_->most_requests() || (running() > 0 && used_ + needed + set_aside(next) > room)) {
    counts_->was_full = true;
    return false;
  }

  waiting_.pop_front();
  waiting_tokens_ -= prompt;
  ++admitted_;
  prefixes_.take(prefix);
  batch_.recalled += block * match.far;
  used_ += needed;
  to_come_ += next.last_bytes - next.first_bytes;
  if (role == Role::Decode) {
    start_decode(next, now);
  } else {
    if (next.sequence.generated == 0) {
      counts_->prompt_tokens += prompt;
      counts_->cached_tokens += cached;
    }
    prefilling_.push_back(next);
  }

  return true;
}

void Scheduler::add_chunk(Running& request, double& budget) {
  const double taken = std::min(request.to_prefill, budget);
  if (taken <= 0) return;
  budget -= taken;
  request.to_prefill -= taken;
  batch_.prefills += 1;
  batch_.prefill_tokens += taken;
  batch_.pairs += taken * (request.context() - request.to_prefill - taken / 2);
  batch_.ended += request.to_prefill == 0 ? 1 : 0;
}

const Batch& Scheduler::schedule(Seconds now, bool admits) {
  batch_ = {};
  if (waiting_.empty() && running() == 0) return batch_;
  while (running() > 1 && used_ + growth_ > replica_->memory().room(running()) &&
         replica_->server().admission != engine::Admission::WholeAnswer) {
    preempt_newest();
    admits = false;
  }

  const bool mixes = replica_->server().mixes_phases;
  double budget = replica_->chunk_tokens() - (mixes ? std::ssize(decoding_) * replica_->verified() : 0);
  for (Running& request : prefilling_) add_chunk(request, budget);
  for (std::int64_t more =
           admits ? std::llround(replica_->job().workload.serving().sent_together.value_or(INT32_MAX)) : 0;
       more > 0 && budget > 0 && next_ready() <= now && admit(now, budget); --more)
    if (!prefilling_.empty()) add_chunk(prefilling_.back(), budget);

  if (mixes || batch_.prefills == 0) {
    batch_.decodes = std::ssize(decoding_);
    batch_.contexts = contexts_;
  }
  return batch_;
}

std::int64_t Scheduler::quiet_iterations() const {
  if (decoding_.empty()) return INT64_MAX;
  double count = decoding_.top().ends - decode_iterations_;
  if (growth_.value > 0 && running() > 1)
    count = std::clamp(std::floor((replica_->memory().room(running()) - used_) / growth_), 1.0, count);
  return static_cast<std::int64_t>(count);
}

void Scheduler::start_decode(Running request, Seconds now) {
  Sequence& sequence = request.sequence;
  if (!sequence.first) sequence.first = now;
  request.begins = decode_iterations_;
  request.ends = request.begins + std::max(1LL, std::llround((sequence.output_tokens - sequence.generated) /
                                                             replica_->accepted_tokens()));
  contexts_ += request.context();
  growth_ += request.growth();
  decoding_.push(request);
}

std::int64_t Scheduler::stop_decode(const Running& request) {
  const std::int64_t done = decode_iterations_ - request.begins;
  contexts_ -= request.context() + done * replica_->accepted_tokens();
  growth_ = growth_ - request.growth();
  // It goes back to its first size, which `free_pages` then frees.
  used_ = used_ - request.growth() * done;
  to_come_ += request.growth() * done;
  return done;
}

void Scheduler::free_pages(const Running& request) {
  const Prefix prefix = prefix_of(request.sequence);
  used_ = used_ - request.first_bytes - block_bytes(prefix) * prefixes_.release(prefix);
  to_come_ = to_come_ - (request.last_bytes - request.first_bytes);
}

void Scheduler::preempt_newest() {
  Running newest;
  if (prefilling_.empty()) {
    newest = decoding_.take_largest(&Running::order);
    Sequence& sequence = newest.sequence;
    sequence.generated = static_cast<std::int32_t>(
        std::min(sequence.output_tokens - 1.0,
                 sequence.generated + stop_decode(newest) * replica_->accepted_tokens()));
  } else {
    newest = prefilling_.back();
    prefilling_.pop_back();
  }
  free_pages(newest);
  waiting_.push_front(newest.sequence);
  waiting_tokens_ += newest.sequence.prompt_tokens;
  last_preemption_ = decode_iterations_;
  counts_->preemptions += 1;
}

void Scheduler::advance(std::int64_t times, Seconds now, std::vector<Sequence>& left) {
  if (batch_.empty()) return;
  if (batch_.decodes > 0) {
    decode_iterations_ += times;
    contexts_ += batch_.decodes * replica_->accepted_tokens() * times;
    used_ += growth_ * times;
    to_come_ = to_come_ - growth_ * times;
  }
  if (used_ > counts_->peak.state) counts_->peak = replica_->memory().use(used_, running());

  for (; !decoding_.empty() && decoding_.top().ends <= decode_iterations_; decoding_.pop()) {
    const Running& request = decoding_.top();
    stop_decode(request);
    free_pages(request);
    left.push_back(request.sequence);
  }
  for (; !prefilling_.empty() && prefilling_.front().to_prefill == 0; prefilling_.pop_front()) {
    Running& request = prefilling_.front();
    if (++request.sequence.generated < request.sequence.output_tokens && replica_->role() == Role::Both) {
      start_decode(request, now);
    } else {
      free_pages(request);
      left.push_back(request.sequence);
    }
  }
  // Rounding errors in the sums must not outlive the requests.
  if (running() == 0) {
    used_ = to_come_ = growth_ = {};
    contexts_ = 0;
  }
}

}  // namespace tcosim::system
