#pragma once

#include <deque>
#include <unordered_map>
#include <vector>

#include "tcosim/system/serving/lane.hpp"

namespace tcosim::system {

/// The lanes of one pool, and the routing of requests to them.
///
/// A request goes to the rank that last had most of its prompt, unless that one is far busier than the rest.
/// Otherwise it goes to the lane with the fewest requests. A prefill pool has one queue instead, from which
/// each lane takes what fills its next iteration, unless its requests follow their prefixes.
class Router {
 public:
  /// It has the lanes of so many data-parallel replicas. `replica` and `requests` must outlive it.
  Router(Replica& replica, std::int64_t replicas, const RequestStream& requests);
  Router(const Router&) = delete;
  Router& operator=(const Router&) = delete;

  const Replica& replica() const { return replica_; }
  Seconds due(std::size_t lane) const { return lanes_[lane].due(); }
  /// Whether so many requests wait that more could not change what happens next.
  bool is_crowded() const {
    const auto& [least, lane] = by_load_[1];
    return std::ssize(queue_) >= crowd_ * std::ssize(lanes_) ||
           (least >= crowd_ && lanes_[lane].waiting() >= crowd_);
  }

  /// Returns the lane that took the request, if one did and is now due at another time.
  std::optional<std::size_t> route(const Sequence& sequence, Seconds now);
  void finish_run(std::size_t lane, std::vector<Sequence>& left);
  void start_run(std::size_t lane, Seconds now);

  /// What the pool has done.
  Replay result() const;

 private:
  struct Place {
    std::size_t lane;
    std::size_t rank;
  };

  std::optional<Place> holder_of(const Sequence& sequence, const Prefix& prefix) const;
  void update_load(std::size_t lane, std::int64_t before);
  void enter_load(std::size_t lane, std::int64_t load);

  Replica& replica_;
  const RequestStream& requests_;
  std::size_t replicas_;
  Replay record_;
  /// Lane i belongs to replica i % `replicas_`, so that requests spread over replicas before they share one.
  std::vector<Lane> lanes_;
  /// A tournament of loads and their lanes: the lanes are its second half, and entry 1 is the least.
  std::vector<std::pair<std::int64_t, std::size_t>> by_load_;
  /// The waiting requests of a crowded lane.
  std::int64_t crowd_;
  /// For each replica, its lanes that have requests.
  std::vector<std::int64_t> busy_lanes_;
  std::deque<Sequence> queue_;
  /// Where each block of a prefix was last sent.
  std::unordered_map<std::uint64_t, Place> holders_;
};

}  // namespace tcosim::system
