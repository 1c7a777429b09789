#include "tcosim/engine/power/energy.hpp"

#include "helpers/support.hpp"
#include "tcosim/engine/power/cap.hpp"
#include "tcosim/engine/power/sustained.hpp"

namespace tcosim::test {
namespace {

TEST(Energy, SumsEventsAndIdlePower) {
  hardware::Machine target{.chip = {.compute = {.clock = Hertz{1e9}}},
                           .static_power = Watts{10},
                           .voltage = {.slope = 1, .least = 0}};
  target.energy = {{}, Joules{2}, Joules{3} / Bytes{1}, Joules{5} / Bytes{1}, Joules{7} / Bytes{1}};
  target.energy.mac[ElementType::Int8] = Joules{11};
  engine::Activity activity{
      .lane_ops = 1, .scratchpad = Bytes{10}, .transferred = Bytes{100}, .dram = Bytes{1000}};
  activity.matrix_macs[ElementType::Int8] = 10'000;
  const double on_chip = 20 + 2 + 30 + 500 + 110'000;
  EXPECT_EQ(engine::energy_of(target, activity, Seconds{2}, Hertz{1e9}), Joules{on_chip + 7000});
  EXPECT_EQ(engine::energy_of(target, activity, Seconds{2}, Hertz{0.5e9}), Joules{on_chip / 4 + 7000});
}

/// 1 GHz and 100 W, with each lane operation at 1 J.
Hertz capped(double slope, double joules, double seconds_of_clock, double fixed_seconds) {
  const hardware::Machine target{.chip = {.compute = {.clock = Hertz{1e9}}},
                                 .energy = {.lane_op = Joules{1}},
                                 .tdp = Watts{100},
                                 .voltage = {.slope = slope, .least = 0}};
  const auto time_at = [&](Hertz clock) {
    return Seconds{seconds_of_clock * 1e9 / clock.value + fixed_seconds};
  };
  return engine::sustained_clock(target, {.lane_ops = joules}, time_at(target.chip.compute.clock), time_at)
      .or_throw();
}

TEST(PowerCap, ByHand) {
  EXPECT_EQ(capped(1, 100, 1, 0), Hertz{1e9});
  // At one voltage power goes with the clock, and with its cube if the voltage follows.
  EXPECT_NEAR(capped(0, 200, 1, 0).value, 0.5e9, 1e5);
  EXPECT_NEAR(capped(1, 800, 1, 0).value, 0.5e9, 1e5);
  // 200 J need 2 s, and half a second of the time does not stretch.
  EXPECT_NEAR(capped(0, 200, 0.5, 0.5).value, 1e9 / 3, 1e5);
  // No clock helps where none of it does.
  EXPECT_THAT(failure_of<InfeasibleError>([] { capped(0, 200, 0, 1); }),
              HasSubstr("draws 200 W even at a fifth"));
}

engine::Sustained gemm_on(const hardware::Machine& target, const char* sizes, Seconds onset = {}) {
  const engine::Backend backend({nullptr, {}});
  engine::Engine engine;
  return engine::run_sustained(plan_call(backend, target, "gemm", sizes), target, engine, onset).or_throw();
}

TEST(PowerCap, ALargeGemmHoldsAGpuAtItsRating) {
  for (const char* name : {"h100-sxm5", "l40s", "t4"}) {
    const hardware::Machine target = machine(name);
    const engine::Sustained run = gemm_on(target, "m=8192,n=8192,k=8192");
    EXPECT_LT(run.clock, target.chip.compute.clock) << name;
    EXPECT_NEAR(run.energy / run.time / target.tdp, 1, 0.01) << name;
    EXPECT_EQ(gemm_on(target, "m=64,n=64,k=64").clock, target.chip.compute.clock) << name;
  }
}

TEST(PowerCap, AShortMeasurementSeesPartOfTheFall) {
  const hardware::Machine target = machine("h100-sxm5");
  const Seconds unhindered =
      map_kernel(engine::catalogue_kernel("gemm"), target, "m=8192,n=8192,k=8192").estimate.time;
  EXPECT_NEAR(gemm_on(target, "m=8192,n=8192,k=8192", unhindered).clock.value,
              (gemm_on(target, "m=8192,n=8192,k=8192").clock + target.chip.compute.clock).value / 2, 1);
}

}  // namespace
}  // namespace tcosim::test
