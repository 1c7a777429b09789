#include "tcosim/system/serving/prefix_cache.hpp"

namespace tcosim::system {

PrefixCache::Match PrefixCache::match(const Prefix& prefix) const {
  Match found;
  for (; found.cached < prefix.blocks.size(); ++found.cached) {
    const auto block = blocks_.find(prefix.key(found.cached));
    if (block == blocks_.end()) break;
    if (block->second.users > 0) ++found.in_use;
  }
  return found;
}

void PrefixCache::take(const Prefix& prefix) {
  for (std::size_t i = 0; i < prefix.blocks.size(); ++i) {
    const auto [block, is_new] = blocks_.try_emplace(prefix.key(i));
    if (block->second.users++ == 0 && !is_new) unused_.erase(block->second.place);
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

void PrefixCache::keep_unused(double most) {
  for (; !unused_.empty() && static_cast<double>(unused_.size()) > most; unused_.pop_front())
    blocks_.erase(unused_.front());
}

}  // namespace tcosim::system
