#include "tcosim/system/serving/prefix_cache.hpp"

#include <algorithm>
#include <utility>

namespace tcosim::system {

PrefixCache::Match PrefixCache::match(const Prefix& prefix) const {
  Match found;
  for (; found.cached < prefix.blocks.size(); ++found.cached) {
    const auto block = blocks_.find(prefix.key(found.cached));
    if (block == blocks_.end()) break;
    if (block->second.users > 0) ++found.in_use;
    if (block->second.is_far) ++found.far;
  }
  return found;
}

void PrefixCache::take(const Prefix& prefix) {
  for (std::size_t i = 0; i < prefix.blocks.size(); ++i) {
    const auto [block, is_new] = blocks_.try_emplace(prefix.key(i));
    if (block->second.users++ == 0 && !is_new)
      (std::exchange(block->second.is_far, false) ? far_ : unused_).erase(block->second.place);
  }
}

std::size_t PrefixCache::release(const Prefix& prefix) {
  const std::size_t before = unused_.size();
  // A prefix is evicted from its end, since a block is of no use without those before it.
  for (std::size_t i = prefix.blocks.size(); i-- > 0;)
    if (Block& block = blocks_.at(prefix.key(i)); --block.users == 0)
      block.place = unused_.insert(unused_.end(), prefix.key(i));
  return unused_.size() - before;
}

std::size_t PrefixCache::keep_unused(double near, double far, double writable) {
  const auto evict = [&](std::list<std::uint64_t>& blocks, double most) {
    for (; !blocks.empty() && static_cast<double>(blocks.size()) > most; blocks.pop_front())
      blocks_.erase(blocks.front());
  };
  // The ends of prefixes leave first, and are of no use without their starts, so all are written or none.
  if (far < 1 || static_cast<double>(unused_.size()) - std::max(0.0, near) > writable) evict(unused_, near);
  std::size_t written = 0;
  for (; !unused_.empty() && static_cast<double>(unused_.size()) > near; ++written) {
    blocks_.at(unused_.front()).is_far = true;
    far_.splice(far_.end(), unused_, unused_.begin());
  }
  evict(far_, far);
  return written;
}

}  // namespace tcosim::system
