#pragma once

#include <list>
#include <unordered_map>

#include "tcosim/system/serving/request_stream.hpp"

namespace tcosim::system {

/// One rank's blocks of shared prefixes. Each is stored once, however many requests use it. A block that none
/// uses stays until its room is needed, the least recently used going first.
class PrefixCache {
 public:
  /// The blocks at the start of a prefix that are here, how many of those a running request already uses, and
  /// how many lie in far memory.
  struct Match {
    std::size_t cached = 0;
    std::size_t in_use = 0;
    std::size_t far = 0;
  };

  Match match(const Prefix& prefix) const;
  /// A request starts using all the blocks of its prefix.
  void take(const Prefix& prefix);
  /// A request stops using them. Returns how many of them are now unused.
  std::size_t release(const Prefix& prefix);
  /// Evicts unused blocks until at most `near` are left in the first memory and `far` in far memory. Those
  /// that leave the first go to far memory, unless they are over `writable`. Returns how many went there.
  std::size_t keep_unused(double near, double far = 0, double writable = 0);

 private:
  struct Block {
    std::int64_t users = 0;
    bool is_far = false;
    /// Valid while it has no users.
    std::list<std::uint64_t>::iterator place;
  };

  std::unordered_map<std::uint64_t, Block> blocks_;
  /// The next to be evicted comes first.
  std::list<std::uint64_t> unused_;
  std::list<std::uint64_t> far_;
};

}  // namespace tcosim::system
