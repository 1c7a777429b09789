#include "tcosim/system/serving/router.hpp"

#include <algorithm>

namespace tcosim::system {
namespace {

/// Waiting requests for each rank, beyond which a pool is crowded.
constexpr std::int64_t crowd = 1024;
/// As in SGLang's router, a request follows its prefix if that is this share of its prompt, and the rank has
/// at most so many times the least load, and a few requests more.
constexpr double least_matched_share = 0.5;
constexpr double most_load_ratio = 1.5;
constexpr double few_requests = 4;

}  // namespace

Router::Router(Replica& replica, std::int64_t replicas, const RequestStream& requests)
    : replica_(replica),
      requests_(requests),
      replicas_(replicas),
      lanes_(replicas * replica.plan().pipeline, Lane(replica, requests, record_)),
      by_load_(2 * lanes_.size()),
      crowd_(crowd * replica.plan().groups()),
      busy_lanes_(replicas) {
  for (std::size_t lane = 0; lane < lanes_.size(); ++lane) enter_load(lane, 0);
}

void Router::enter_load(std::size_t lane, std::int64_t load) {
  std::size_t at = lanes_.size() + lane;
  for (by_load_[at] = {load, lane}; at > 1; at /= 2)
    by_load_[at / 2] = std::min(by_load_[at], by_load_[at ^ 1]);
}

std::optional<Router::Place> Router::holder_of(const Sequence& sequence, const Prefix& prefix) const {
  std::optional<Place> place;
  std::size_t matched = 0;
  for (; matched < prefix.blocks.size(); ++matched) {
    const auto known = holders_.find(prefix.key(matched));
    if (known == holders_.end()) break;
    place = known->second;
  }
  if (!place || matched * prefix.tokens_each < least_matched_share * sequence.prompt_tokens)
    return std::nullopt;
  const double least = static_cast<double>(by_load_[1].first) / replica_.plan().groups();
  return lanes_[place->lane].load_of(place->rank) <= most_load_ratio * least + few_requests ? place
                                                                                            : std::nullopt;
}

std::optional<std::size_t> Router::route(const Sequence& sequence, Seconds now) {
  // Every rank soon has a prefix that all prompts share, so only a trace's blocks are followed.
  const bool follows_prefixes = replica_.job().trace.blocks() != nullptr && requests_.prefix &&
                                replica_.server().caches_prefixes && replica_.role() != Role::Decode &&
                                lanes_.size() * replica_.plan().groups() > 1;
  const Prefix prefix = follows_prefixes ? requests_.prefix(sequence.id) : Prefix{};
  std::optional<Place> place = holder_of(sequence, prefix);
  if (!place) {
    const auto [load, lane] = by_load_[1];
    if (replica_.role() == Role::Prefill && !follows_prefixes && (load > 0 || !queue_.empty())) {
      queue_.push_back(sequence);
      return std::nullopt;
    }
    place = {lane, lanes_[lane].next_rank()};
  }
  for (std::size_t block = 0; block < prefix.blocks.size(); ++block) holders_[prefix.key(block)] = *place;
  Lane& lane = lanes_[place->lane];
  const Seconds due = lane.due();
  lane.deliver(sequence, place->rank, now);
  update_load(place->lane, lane.load() - 1);
  return lane.due() != due ? std::optional(place->lane) : std::nullopt;
}

void Router::update_load(std::size_t lane, std::int64_t before) {
  const std::int64_t load = lanes_[lane].load();
  if (load == before) return;
  enter_load(lane, load);
  busy_lanes_[lane % replicas_] += (load > 0 ? 1 : 0) - (before > 0 ? 1 : 0);
}

void Router::finish_run(std::size_t lane, std::vector<Sequence>& left) {
  const std::int64_t before = lanes_[lane].load();
  lanes_[lane].finish_run(left);
  update_load(lane, before);
}

void Router::start_run(std::size_t lane, Seconds now) {
  const std::int64_t before = lanes_[lane].load();
  lanes_[lane].pull(queue_);
  update_load(lane, before);
  lanes_[lane].start_run(now,
                         (busy_lanes_[lane % replicas_] - 1) / std::max(1.0, replica_.plan().pipeline - 1.0));
}

Replay Router::result() const {
  Replay done = record_;
  for (auto& [sum, count] : done.means) {
    if (count == 0) continue;
    const auto mean = [](double& total, double of) { total = of > 0 ? total / of : 1; };
    mean(sum.context, sum.decodes);
    mean(sum.prefill_context, sum.new_tokens);
    mean(sum.new_tokens, sum.prefills);
    for (double* total : {&sum.decodes, &sum.prefills, &sum.ended, &sum.occupancy, &sum.balance})
      *total /= count;
    sum.is_mean = true;
  }
  return done;
}

}  // namespace tcosim::system
