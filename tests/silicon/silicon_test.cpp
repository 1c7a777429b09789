#include "tcosim/silicon/silicon.hpp"

#include "support/support.hpp"

namespace tcosim::test {
namespace {

TEST(Wafers, MatchWorkedFiguresOfChipletActuary) {
  for (const auto& [area, defects, dies, yield] :
       {std::tuple{331.0, 0.07, 160.21, 0.7953}, {400, 0.09, 129.98, 0.7021}, {814, 0.11, 57.60, 0.4242}}) {
    EXPECT_NEAR(dies_per_wafer(Area{area}), dies, 0.01);
    EXPECT_NEAR(die_yield(Area{area}, defects, 10), yield, 1e-4);
  }
}

TEST(Silicon, RealChipsKeepTheirPublishedFiguresAndTheBlocksComeNear) {
  for (const auto& [name, area, tdp] :
       {std::tuple{"h100-sxm5", 814.0, 700.0}, {"a100-sxm4-80gb", 826, 400}, {"tpu-v4i", 400, 175}}) {
    const Silicon silicon(chip(name));
    EXPECT_DOUBLE_EQ(silicon.die_area.value, area);
    EXPECT_DOUBLE_EQ(silicon.machine.tdp.value, tdp);
    EXPECT_NEAR(silicon.blocks.area.value, area, 0.25 * area) << name;
    EXPECT_NEAR(silicon.blocks.tdp.value, tdp, 0.5 * tdp) << name;
    EXPECT_EQ(silicon.broken_limit(), std::nullopt);
  }
}

TEST(Silicon, ADerivedChipScalesThePublishedFigures) {
  const Silicon real(chip("tpu-v4i"));
  const Silicon derived(chip("tpu-v4i", "on_chip.size=256 MiB"));
  EXPECT_NEAR((derived.blocks.area - real.blocks.area).value, 128 * 0.875, 1e-9);
  EXPECT_DOUBLE_EQ(derived.die_area.value, 400 * (derived.blocks.area / real.blocks.area));
  EXPECT_DOUBLE_EQ(Silicon(chip("tpu-v4i", "cores=2,die_area=500 mm2")).die_area.value, 500);
}

TEST(Silicon, HigherClocksNeedMoreVoltage) {
  // Half as much again over the nominal clock takes 1.34 times the voltage.
  EXPECT_NEAR(machine("tpu-v5e", "clock=2.25 GHz").energy.lane_op / machine("tpu-v5e").energy.lane_op,
              1.34 * 1.34, 1e-9);
}

TEST(Silicon, MemoryComesInWholeStacks) {
  const auto bill = [](const std::string& changes) {
    const MemoryBill memory = Silicon(chip("h100-sxm5", changes)).blocks.memory;
    return std::pair{memory.devices, memory.capacity.value / 0x1p30};
  };
  EXPECT_EQ(bill(""), std::pair(5.0, 80.0));
  EXPECT_EQ(bill("dram.size=1 GiB"), std::pair(5.0, 80.0));
  EXPECT_EQ(bill("dram.size=90 GiB"), std::pair(5.0, 96.0));
  EXPECT_EQ(bill("dram.bandwidth=100 GB/s"), std::pair(4.0, 80.0));
}

TEST(Silicon, LimitsAreNamedWithTheirNumbers) {
  const auto limit = [](const std::string& changes) {
    return Silicon(chip("tpu-v5e", changes)).broken_limit().value_or("none");
  };
  EXPECT_THAT(limit("core.scratchpad.size=4 GiB"), HasSubstr("reticle's 858 mm2"));
  EXPECT_THAT(limit("clock=5 GHz"), HasSubstr("2.8 GHz"));
  EXPECT_THAT(limit("dram.bandwidth=3000 GB/s"),
              AllOf(HasSubstr("10 stacks of hbm2"), HasSubstr("die edge")));
}

TEST(Silicon, EveryProcessAndMemoryLoads) {
  for (const std::string& name : catalogue_names(Shelf::Process))
    EXPECT_GT(Silicon(chip("tpu-v5e", "process=" + name)).die_area.value, 100) << name;
  for (const std::string& name : catalogue_names(Shelf::Memory))
    EXPECT_GE(Silicon(chip("tpu-v5e", "dram.type=" + name)).blocks.memory.capacity.value, 16 * 0x1p30)
        << name;
}

}  // namespace
}  // namespace tcosim::test
