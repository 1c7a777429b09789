#pragma once

#include <list>
#include <unordered_map>

#include "tcosim/system/serving/request_stream.hpp"

namespace tcosim::system {

/// One rank's blocks of shared prefixes. Each is stored once, however many requests use it. A block that none
/// uses stays until its room is needed, the least recently used going first.
class PrefixCache {
 public:
  /// The blocks at the start of a prefix that are here, and how many of those a running request already uses.
  struct Match {
    std::size_t cached = 0;
    std::size_t in_use = 0;
  };

  Match match(const Prefix& prefix) const;
  /// A request starts using all the blocks of its prefix.
  void take(const Prefix& prefix);
  /// A request stops using them. Returns how many of them are now unused.
  std::size_t release(const Prefix& prefix);
  /// Evicts unused blocks until at most `most` are left.
  void keep_unused(double most);

 private:
  struct Block {
    std::int64_t users = 0;
    /// Valid while it has no users.
    std::list<std::uint64_t>::iterator place;
  };

  std::unordered_map<std::uint64_t, Block> blocks_;
  /// The next to be evicted comes first.
  std::list<std::uint64_t> unused_;
};

}  // namespace tcosim::system
