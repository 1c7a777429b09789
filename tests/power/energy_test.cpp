#include "tcosim/power/energy.hpp"

#include "support/support.hpp"

namespace tcosim::test {
namespace {

TEST(Energy, SumsEventsAndIdlePower) {
  Machine target{.idle_power = Watts{10}};
  target.energy = {{}, Joules{2}, Joules{3} / Bytes{1}, Joules{5} / Bytes{1}, Joules{7} / Bytes{1}};
  target.energy.mac[ElementType::Int8] = Joules{11};
  Activity activity{.lane_ops = 1, .scratchpad = Bytes{10}, .transferred = Bytes{100}, .dram = Bytes{1000}};
  activity.matrix_macs[ElementType::Int8] = 10'000;
  EXPECT_EQ(energy_of(target, activity, Seconds{2}), Joules{20 + 2 + 30 + 500 + 7000 + 110'000});
}

TEST(Energy, ALargeGemmDrawsMostOfTheRating) {
  for (const char* name : sample_chips) {
    const Machine target = machine(name);
    const Estimate estimate = map_kernel(library_kernel("gemm"), target, "m=8192,n=8192,k=8192").estimate;
    const double share = energy_of(target, estimate.activity, estimate.time) / estimate.time / target.tdp;
    EXPECT_THAT(share, AllOf(testing::Gt(0.6), testing::Lt(1.1))) << name;
  }
}

}  // namespace
}  // namespace tcosim::test
