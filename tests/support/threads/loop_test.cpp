#include "tcosim/support/threads/loop.hpp"

#include <atomic>
#include <stdexcept>
#include <thread>

#include <gmock/gmock.h>

namespace tcosim::test {
namespace {

TEST(Parallel, EachNumberIsCalledOnce) {
  std::vector<int> calls(10'000);
  parallel_for(all_threads, calls.size(), [&](std::size_t number) { ++calls[number]; });
  EXPECT_THAT(calls, testing::Each(1));
}

TEST(Parallel, OneJobStaysOnItsThread) {
  std::vector<std::thread::id> threads(1000);
  parallel_for(1, threads.size(), [&](std::size_t number) { threads[number] = std::this_thread::get_id(); });
  EXPECT_THAT(threads, testing::Each(std::this_thread::get_id()));
}

TEST(Parallel, AFailureEndsTheLoop) {
  std::atomic<int> calls = 0;
  const auto fail = [&](std::size_t) {
    ++calls;
    throw std::range_error("no");
  };
  EXPECT_THROW(parallel_for(2, 10'000, fail), std::range_error);
  EXPECT_LE(calls, 2);
  EXPECT_FALSE(is_loop_failing());
}

}  // namespace
}  // namespace tcosim::test
