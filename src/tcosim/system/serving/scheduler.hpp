#pragma once

#include <deque>
#include <vector>

#include "tcosim/system/serving/earliest_queue.hpp"
#include "tcosim/system/serving/prefix_cache.hpp"
#include "tcosim/system/serving/replica.hpp"

// The scheduler of one rank: continuous batching, first come, first served, over a paged KV cache.
//
// Each iteration first finds pages for the running decodes, and preempts the newest requests if there are
// none; those wait at the head of the queue and are prefilled again. It then fills its token budget with
// prompts, admitting them in order while they fit by the server's `admission`. With `mixes_phases` off,
// decodes wait while there is a prompt to run.
//
// To add a policy, give `engine::Server` a key for it, and use that in `admit` (who runs) or `schedule` (what
// an iteration holds). Plans are screened by the closed form in steady_state.cpp, which needs the same
// change.
//
// Not modelled: priorities, swapping to the host, and the caching of answers for later turns.

namespace tcosim::system {

/// A request on its way through a server.
struct Sequence {
  /// Its index in its stream.
  std::size_t id = 0;
  std::int32_t prompt_tokens = 0;
  std::int32_t output_tokens = 0;
  /// The tokens of its answer so far; in decode, those that it had when that began.
  std::int32_t generated = 0;
  /// When its client sent it, when its scheduler first sees it, and when it got its first token.
  Seconds sent;
  Seconds ready;
  std::optional<Seconds> first;
};

/// One rank's part of an iteration.
struct Batch {
  double decodes = 0;
  /// The total context of those decodes.
  double contexts = 0;
  double prefills = 0;
  double prefill_tokens = 0;
  /// The pairs of a query and a key in those tokens' attention.
  double pairs = 0;
  /// The prefills that end.
  double ended = 0;
  /// The blocks of prefixes that come back from far memory.
  Bytes recalled;

  bool empty() const { return decodes == 0 && prefills == 0; }
};

/// What the schedulers of a pool count.
struct SchedulerCounts {
  double preemptions = 0;
  double prompt_tokens = 0;
  double cached_tokens = 0;
  /// Whether a request has had to wait for pages, or for a place in the batch.
  bool was_full = false;
  /// On any one rank.
  MemoryUse peak;
};

class Scheduler {
 public:
  /// All three must outlive it.
  Scheduler(const Replica& replica, const RequestStream& requests, SchedulerCounts& counts)
      : replica_(&replica), requests_(&requests), counts_(&counts) {}

  /// Returns when the request has passed the front end, and is ready.
  Seconds enqueue(const Sequence& sequence);

  std::int64_t waiting() const { return std::ssize(waiting_); }
  std::int64_t running() const { return std::ssize(prefilling_) + std::ssize(decoding_); }

  bool is_decoding() const { return !decoding_.empty(); }
  /// The prompt tokens of the requests that wait or are in prefill, as if none were cached.
  double queued_tokens() const {
    return waiting_tokens_ + (prefilling_.empty() ? 0 : prefilling_.back().to_prefill);
  }
  /// When the first waiting request is ready; never, if there is none.
  Seconds next_ready() const { return waiting_.empty() ? Seconds{HUGE_VAL} : waiting_.front().ready; }

  /// Forms the batch of an iteration that starts now. Only with `admits` does it take waiting requests.
  const Batch& schedule(Seconds now, bool admits);
  /// How often that batch's decodes can repeat before one ends or the cache is full.
  std::int64_t quiet_iterations() const;
  /// Runs that batch `times` times, up to `now`. Appends the requests that leave the rank to `left`.
  void advance(std::int64_t times, Seconds now, std::vector<Sequence>& left);

 private:
  struct Running {
    Sequence sequence;
    /// The order of admission.
    std::int64_t order = 0;
    double to_prefill = 0;
    /// Its own pages when its prefill ends, and when it ends. They grow evenly in between.
    Bytes first_bytes;
    Bytes last_bytes;
    /// The decode iterations, by the rank's count, from which and up to which it decodes.
    std::int64_t begins = 0;
    std::int64_t ends = 0;

    double context() const { return sequence.prompt_tokens + sequence.generated; }
    Bytes growth() const { return (last_bytes - first_bytes) / (ends - begins); }
    bool operator>(const Running& other) const {
      return std::pair{ends, order} > std::pair{other.ends, other.order};
    }
  };

  Prefix prefix_of(const Sequence& sequence) const;
  Bytes block_bytes(const Prefix& prefix) const;
  /// What admission sets aside for answers, with this request's.
  Bytes set_aside(const Running& next) const;
  /// Moves unused blocks of this size to far memory, or drops them, until the rest fit beside the running
  /// requests.
  void evict_prefixes(Bytes block, Seconds now);
  /// Admits the first waiting request if it fits the cache, and `budget` allows it.
  bool admit(Seconds now, double budget);
  void add_chunk(Running& request, double& budget);
  void start_decode(Running request, Seconds now);
  /// Takes a request out of the sums of those in decode. Returns the iterations that it has run.
  std::int64_t stop_decode(const Running& request);
  void free_pages(const Running& request);
  void preempt_newest();

  const Replica* replica_;
  const RequestStream* requests_;
  SchedulerCounts* counts_;

  std::deque<Sequence> waiting_;
  std::deque<Running> prefilling_;
  /// The request that ends first is on top.
  EarliestQueue<Running> decoding_;
  PrefixCache prefixes_;
  /// The blocks that have gone to far memory.
  Bytes spilled_;
  Batch batch_;

  std::int64_t admitted_ = 0;
  std::int64_t decode_iterations_ = 0;
  std::int64_t last_preemption_ = 0;
  /// When the rank's front end, which takes one request at a time, is done with the last.
  Seconds last_ready_;
  // Sums over the requests, which keep an iteration's cost independent of its batch.
  double waiting_tokens_ = 0;
  double contexts_ = 0;
  Bytes used_;
  Bytes to_come_;
  Bytes growth_;
};

}  // namespace tcosim::system
