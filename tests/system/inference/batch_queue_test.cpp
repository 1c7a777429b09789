#include "tcosim/system/inference/batch_queue.hpp"

#include <random>

#include "helpers/support.hpp"
#include "tcosim/system/inference/batch_search.hpp"

namespace tcosim::test {
namespace {

/// The sorted waits of samples that really queue: each takes the first batch that starts after it and has
/// room.
std::vector<double> simulated_waits(int batch, double load) {
  std::mt19937_64 random(batch);
  std::exponential_distribution<double> gap(batch * load);
  std::vector<double> waits(200'000);
  double now = 0;
  double start = 0;
  int taken = 0;
  for (double& wait : waits) {
    now += gap(random);
    if (now > start || taken == batch) {
      start = std::max(start + 1, std::ceil(now));
      taken = 0;
    }
    ++taken;
    wait = start - now;
  }
  std::ranges::sort(waits);
  return waits;
}

TEST(BatchQueue, ItsHighestLoadMeetsTheTargetAndALittleMoreDoesNot) {
  for (const auto& [batch, wait] :
       {std::pair{1, 2.0}, {1, 12.5}, {4, 1.3}, {16, 3.0}, {64, 1.0}, {64, 1.5}}) {
    const double load = system::BatchQueue::highest_load(batch, wait, 0.99);
    const auto tail = [&, size = batch](double at) { return simulated_waits(size, at)[198'000]; };
    EXPECT_LE(tail(load), wait * 1.03) << batch << " within " << wait;
    EXPECT_GT(tail(load + 0.06), wait) << batch << " within " << wait;
    EXPECT_NEAR(system::BatchQueue(batch, load).wait_at(0.99), wait, 1e-3);
  }
}

TEST(BatchQueue, OneAtATimeWaitsAsInASlottedQueue) {
  // Half a cycle for the next start, and load / (2 (1 - load)) for those ahead.
  for (const double load : {0.05, 0.5, 0.9, 0.99})
    EXPECT_NEAR(system::BatchQueue(1, load).mean_wait() * 2 * (1 - load), 1, 0.01) << load;
}

TEST(BatchQueue, NoLoadAvoidsTheWaitForTheNextStart) {
  EXPECT_EQ(system::BatchQueue::highest_load(8, 0.9, 0.99), 0);
  EXPECT_GT(system::BatchQueue::highest_load(8, 0.9, 0.5), 0.5);
  EXPECT_EQ(system::BatchQueue::highest_load(8, 1e6, 0.99), system::BatchQueue::most_load);
}

TEST(BatchSearch, FindsThePeakBeforeACliffAndTheEdgeOfALimit) {
  // Each batch takes 20 us and 1 us for each sample, but three times that past 88.
  const auto search = [](double limit) {
    return system::best_batch([=](std::int64_t samples) -> system::BatchTrial {
      const double time = 20 + samples * (samples > 88 ? 3 : 1);
      return {samples / time, [=](std::int64_t batch) { return time <= limit ? batch / time : 0; }};
    });
  };
  EXPECT_THAT(search(HUGE_VAL), testing::AnyOf(80, 88));
  EXPECT_EQ(search(42), 22);
  EXPECT_EQ(search(1), 1);
}

}  // namespace
}  // namespace tcosim::test
