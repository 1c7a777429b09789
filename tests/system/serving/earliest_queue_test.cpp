#include "tcosim/system/serving/earliest_queue.hpp"

#include <random>
#include <set>

#include <gtest/gtest.h>

namespace tcosim::test {
namespace {

TEST(EarliestQueue, AgreesWithASortedSet) {
  std::mt19937 random(11);
  system::EarliestQueue<std::pair<int, int>> queue;
  std::set<std::pair<int, int>> sorted;
  for (int serial = 0; serial < 5000; ++serial) {
    const auto action = random() % 8;
    if (action < 5 || sorted.empty()) {
      // Most entries come in order.
      const std::pair entry{serial - (action == 0 ? static_cast<int>(random() % 100) : 0), serial};
      queue.push(entry);
      sorted.insert(entry);
    } else if (action < 7) {
      queue.pop();
      sorted.erase(sorted.begin());
    } else {
      const auto newest = std::ranges::max_element(sorted, {}, &std::pair<int, int>::second);
      ASSERT_EQ(queue.take_largest(&std::pair<int, int>::second), *newest);
      sorted.erase(newest);
    }
    ASSERT_EQ(queue.size(), sorted.size());
    if (!sorted.empty()) {
      ASSERT_EQ(queue.top(), *sorted.begin());
    }
  }
}

}  // namespace
}  // namespace tcosim::test
