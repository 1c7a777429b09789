#include <thread>

#include "helpers/job.hpp"

namespace tcosim::test {
namespace {

std::shared_ptr<system::KernelCache> roomy_cache() {
  return std::make_shared<system::KernelCache>(8, 1 << 30);
}

TEST(KernelCache, IsKeyedByWhatSetsAKernelsTime) {
  const auto cache = roomy_cache();
  const engine::SuitedSoftware software{nullptr, {}};
  const auto times = [&](const std::string& changes) {
    return cache->times_for(machine("tpu-v5e", changes).chip, software);
  };
  const auto plain = times("");
  for (const char* changes : {"name=other", "volume=7", "links.bandwidth=1 GB/s"})
    EXPECT_EQ(times(changes), plain) << changes;
  for (const char* changes : {"clock=1 GHz", "dram.bandwidth=400 GB/s"}) {
    EXPECT_NE(times(changes), plain) << changes;
    EXPECT_EQ(times(changes)->code(), plain->code()) << changes;
  }
  EXPECT_NE(times("core.matrix.count=2")->code(), plain->code());
}

TEST(KernelCache, ThreadsThatShareItGetTheTimesThatTheyWouldAlone) {
  const auto step_times = [](const std::shared_ptr<system::KernelCache>& cache) {
    std::vector<double> times;
    for (const char* clock : {"clock=1 GHz", "clock=1.4 GHz"}) {
      const system::GraphRunner runner(machine("tpu-v5e", clock), {nullptr, {}}, {cache});
      for (const std::int64_t rows : {1, 30, 500})
        times.push_back(time_alone(runner, workload::linear("x", rows, 1024, 2048)).each.times[0].value);
    }
    return times;
  };
  const auto shared = roomy_cache();
  std::array<std::vector<double>, 4> results;
  {
    std::vector<std::jthread> threads;
    threads.reserve(results.size());
    for (std::vector<double>& result : results) threads.emplace_back([&] { result = step_times(shared); });
  }
  EXPECT_THAT(results, testing::Each(step_times(std::make_shared<system::KernelCache>())));
}

}  // namespace
}  // namespace tcosim::test
