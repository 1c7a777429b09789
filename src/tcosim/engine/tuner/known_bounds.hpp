#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <unordered_map>

#include "tcosim/engine/fast/lower_bound.hpp"

namespace tcosim::engine {

/// What binding has shown about the schedules of one call on a systolic core. A scratchpad's size decides
/// only which of them fit, so all of this holds for cores that differ in nothing else.
struct KnownBounds {
  struct Schedule {
    /// A hash of its knobs.
    std::uint64_t key;
    /// The bytes of scratchpad that it needs, besides those that other kernels keep there. If it did not fit,
    /// it needs at least these.
    double needed;
    /// The blocks of its first launch; 0 if it did not fit.
    std::int64_t blocks;
    /// Where its launches start and end in `bounds`.
    std::uint32_t begin;
    std::uint32_t end;
  };

  /// Null if the schedule is unknown.
  const Schedule* find(std::uint64_t key) const;

  /// In the order of their keys.
  std::vector<Schedule> schedules;
  std::vector<TimeLowerBound> bounds;
};

/// The `KnownBounds` of many calls, by a hash of the program and its sizes. Threads may share it.
class BoundStore {
 public:
  /// Null if the call is unknown.
  std::shared_ptr<const KnownBounds> find(std::uint64_t call);
  /// Adds schedules, in any order. They replace those with the same keys. A full store takes no more.
  void add(std::uint64_t call, KnownBounds more);
  std::size_t bytes() const { return bytes_; }

 private:
  std::mutex guard_;
  std::unordered_map<std::uint64_t, std::shared_ptr<const KnownBounds>> calls_;
  std::atomic<std::size_t> bytes_ = 0;
};

}  // namespace tcosim::engine
