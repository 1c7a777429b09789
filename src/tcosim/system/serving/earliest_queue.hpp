#pragma once

#include <algorithm>
#include <deque>
#include <functional>
#include <vector>

namespace tcosim::system {

/// A priority queue, the least first, for entries that mostly come in order, as requests of equal lengths do.
/// Those take constant time, and only the others go through a heap.
template <class Entry>
class EarliestQueue {
 public:
  bool empty() const { return size_ == 0; }
  std::size_t size() const { return size_; }
  const Entry& top() const { return is_top_in_heap() ? heap_.front() : in_order_.front(); }

  void push(const Entry& entry) {
    ++size_;
    if (in_order_.empty() || !(in_order_.back() > entry)) return in_order_.push_back(entry);
    heap_.push_back(entry);
    std::ranges::push_heap(heap_, std::greater<>{});
  }

  void pop() {
    --size_;
    if (!is_top_in_heap()) return in_order_.pop_front();
    std::ranges::pop_heap(heap_, std::greater<>{});
    heap_.pop_back();
  }

  /// Removes and returns the entry with the largest `key`. There must be one.
  template <class Key>
  Entry take_largest(Key key) {
    --size_;
    const auto listed = std::ranges::max_element(in_order_, {}, key);
    const auto heaped = std::ranges::max_element(heap_, {}, key);
    if (heap_.empty() || (!in_order_.empty() && std::invoke(key, *listed) > std::invoke(key, *heaped))) {
      const Entry taken = *listed;
      in_order_.erase(listed);
      return taken;
    }
    const Entry taken = *heaped;
    heap_.erase(heaped);
    std::ranges::make_heap(heap_, std::greater<>{});
    return taken;
  }

 private:
  bool is_top_in_heap() const {
    return !heap_.empty() && (in_order_.empty() || in_order_.front() > heap_.front());
  }

  std::deque<Entry> in_order_;
  std::vector<Entry> heap_;
  std::size_t size_ = 0;
};

}  // namespace tcosim::system
