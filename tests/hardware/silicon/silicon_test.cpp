#include "tcosim/hardware/silicon/silicon.hpp"

#include "helpers/support.hpp"
#include "tcosim/hardware/silicon/wafer.hpp"

namespace tcosim::test {
namespace {

TEST(Wafers, MatchWorkedFiguresOfChipletActuary) {
  for (const auto& [area, node, dies, yield, dollars] : {std::tuple{331.0, "28 nm", 160.21, 0.7953, 22.69},
                                                         {400, "7 nm", 129.98, 0.7021, 102.41},
                                                         {826, "7 nm", 56.60, 0.4882, 338.22},
                                                         {814, "5 nm", 57.60, 0.4242, 695.31}}) {
    const auto [process, memory, far, technology] =
        hardware::Silicon(chip("tpu-v4i", fmt::format("process={}", node))).materials;
    const double good = hardware::die_yield(Area{area}, process.defects_per_cm2, technology.price.clustering);
    EXPECT_NEAR(hardware::dies_per_wafer(Area{area}), dies, 0.005);
    EXPECT_NEAR(good, yield, 0.00005);
    EXPECT_NEAR(process.wafer.value / (hardware::dies_per_wafer(Area{area}) * good), dollars, 0.005);
  }
}

TEST(Wafers, SpareCoresRescueDiesWhoseDefectsLieInCores) {
  // With c = 1 and one defect on average, a die has k of them with the chance 2^-(k + 1).
  EXPECT_DOUBLE_EQ(hardware::die_yield(Area{100}, 1, 1, {2, 0.5}), 1 / 2.0 + 0.5 / 4 + 0.25 / 8);
  // With spares enough, only the defects of the rest count.
  EXPECT_NEAR(hardware::die_yield(Area{800}, 0.11, 10, {4096, 0.75}),
              hardware::die_yield(Area{200}, 0.11, 10), 1e-8);
}

TEST(Silicon, RealChipsKeepTheirPublishedAreasAndTheBlocksComeNear) {
  double error = 0;
  for (const auto& [name, area] : {std::pair{"a100-sxm4-80gb", 826.0},
                                   {"h100-sxm5", 814},
                                   {"v100-sxm2", 815},
                                   {"t4", 545},
                                   {"l4", 294},
                                   {"l40s", 609},
                                   {"mi210", 720},
                                   {"tpu-v1", 331},
                                   {"tpu-v2", 611},
                                   {"tpu-v3", 648},
                                   {"tpu-v4i", 400},
                                   {"tpu-v4", 600}}) {
    const hardware::Silicon silicon(chip(name));
    EXPECT_DOUBLE_EQ(silicon.die_area.value, area);
    EXPECT_NEAR(silicon.blocks.area.value, area, 0.25 * area) << name;
    error += std::abs(silicon.blocks.area.value / area - 1) / 12;
  }
  EXPECT_LT(error, 0.11);
}

TEST(Silicon, RealChipsHaveTheirRealStacks) {
  // A stack has a bus of 1,024 bits, and a GDDR device one of 32.
  for (const auto& [stacks, names] :
       {std::pair{2, "tpu-v4i tpu-v5e tpu-v6e"},
        {4, "v100-sxm2 mi100 mi210 tpu-v2 tpu-v3 tpu-v4 tpu-v7x-core trainium2"},
        {5, "a100-sxm4-80gb h100-sxm5"},
        {6, "h200-sxm tpu-v5p l4"},
        {8, "b200 mi300x gaudi3 tpu-v7x t4 radeon-hd-5870 radeon-hd-6970"},
        {12, "a40 l40s gtx-480"},
        {16, "rtx-pro-6000"}}) {
    for (const std::string& name : split(names, ' ')) {
      const hardware::Silicon silicon(chip(name));
      EXPECT_EQ(silicon.blocks.memory.devices, stacks) << name;
      EXPECT_FALSE(silicon.violated_limit()) << name;
    }
  }
}

TEST(Silicon, ADerivedChipShedsStacksOnlyInProportion) {
  const auto stacks = [](const char* changes) {
    return hardware::Silicon(chip("h200-sxm", changes)).blocks.memory.devices;
  };
  EXPECT_EQ(stacks("dram.bandwidth=4799 GB/s,dram.size=140 GiB"), 6);
  EXPECT_EQ(stacks("dram.bandwidth=7000 GB/s"), 6);
  EXPECT_EQ(stacks("dram.bandwidth=8000 GB/s"), 7);
  EXPECT_EQ(stacks("dram.bandwidth=2400 GB/s,dram.size=70 GiB"), 3);
  EXPECT_EQ(stacks("dram.stacks=0"), 4);
}

TEST(Silicon, AChipThatPassesItsTdpWhenIdleCannotBeBuilt) {
  const std::optional<Infeasible> limit = hardware::Silicon(chip("h100-sxm5", "tdp=10 W")).violated_limit();
  EXPECT_TRUE(limit && limit->obstacle == Obstacle::Tdp);
}

TEST(Silicon, AChipWithNoRatingGetsOneNearThoseOfTpus) {
  double error = 0;
  for (const auto& [name, watts] :
       {std::pair{"tpu-v1", 75.0}, {"tpu-v2", 280}, {"tpu-v3", 450}, {"tpu-v4i", 175}, {"tpu-v4", 300}}) {
    hardware::ChipDescription description = chip(name);
    EXPECT_DOUBLE_EQ(hardware::Silicon(description).machine.tdp.value, watts);
    description.tdp_anchor = nullptr;
    description.chip.physical.tdp.reset();
    const hardware::Silicon unrated(description);
    EXPECT_GT(unrated.peak_power(), unrated.machine.tdp);
    error += std::abs(unrated.machine.tdp.value / watts - 1) / 5;
  }
  EXPECT_LT(error, 0.25);
}

TEST(Silicon, ASimtChipWithNoRatingIsCappedAsGpusAre) {
  double error = 0;
  for (const char* name : {"a100-sxm4-80gb", "h100-sxm5", "v100-sxm2", "l40s", "mi210"}) {
    const hardware::Silicon silicon(chip(name));
    error += std::abs(silicon.modelled_tdp.own / silicon.machine.tdp - 1) / 5;
  }
  EXPECT_LT(error, 0.3);
}

TEST(Silicon, ANewNodeHelpsLogicMoreThanSramAndWires) {
  // Both run at their node's nominal voltage.
  const hardware::BlockModel old = hardware::Silicon(chip("tpu-v4i", "clock=1.3 GHz")).blocks;
  const hardware::BlockModel shrunk = hardware::Silicon(chip("tpu-v4i", "process=3 nm,clock=1.7 GHz")).blocks;
  const auto area = [&](hardware::Block block) { return shrunk.areas[block] / old.areas[block]; };
  EXPECT_LT(area(hardware::Block::Matrix),
            0.7 * std::min(area(hardware::Block::OnChip), area(hardware::Block::Network)));
  EXPECT_LT(std::max(area(hardware::Block::OnChip), area(hardware::Block::Network)), 1);
  EXPECT_EQ(area(hardware::Block::Links), 1);
  EXPECT_LT(shrunk.energy.lane_op / old.energy.lane_op,
            0.7 * (shrunk.energy.scratchpad / old.energy.scratchpad));
  EXPECT_GT(shrunk.static_power / shrunk.area, old.static_power / old.area);
}

TEST(Silicon, LargerSramIsSlowerAndTakesMoreEnergy) {
  const std::string timed = "clock=1 GHz,on_chip.size=56 MiB,on_chip.latency_cycles=100,core.sync_cycles=30";
  const hardware::ChipDescription small = chip("tpu-v4i", timed);
  const hardware::Machine large =
      hardware::Silicon(small.with(settings("on_chip.size=224 MiB,core.scratchpad.size=64 MiB"))).machine;
  // At 0.875 mm2/MiB the side grows from 7 mm to 14, and each mm takes 0.3 cycles.
  EXPECT_NEAR(large.chip.memory.on_chip().latency_cycles, 100 + 7 * 0.3, 1e-9);
  EXPECT_GT(large.chip.compute.core.sync_cycles, 30);
  EXPECT_EQ(hardware::Silicon(small).machine.chip.compute.core.sync_cycles, 30);
  EXPECT_NEAR(large.energy.scratchpad / hardware::Silicon(small).machine.energy.scratchpad, std::pow(4, 0.14),
              1e-9);
}

TEST(Silicon, ADerivedChipScalesThePublishedFigures) {
  const hardware::Silicon real(chip("tpu-v4i"));
  const hardware::Silicon derived(chip("tpu-v4i", "on_chip.size=256 MiB"));
  EXPECT_NEAR((derived.blocks.area - real.blocks.area).value, 128 * 0.875, 1e-9);
  EXPECT_DOUBLE_EQ(derived.die_area.value, 400 * (derived.blocks.area / real.blocks.area));
  EXPECT_DOUBLE_EQ(hardware::Silicon(chip("tpu-v4i", "cores=2,die_area=500 mm2")).die_area.value, 500);
}

TEST(Silicon, HigherClocksNeedMoreVoltage) {
  // Half as much again over the nominal clock takes 1.34 times the voltage.
  EXPECT_NEAR(machine("tpu-v5e", "clock=2.25 GHz").energy.lane_op / machine("tpu-v5e").energy.lane_op,
              1.34 * 1.34, 1e-9);
}

TEST(Silicon, MemoryComesInWholeStacks) {
  const auto bill = [](const std::string& changes) {
    const hardware::MemoryBill memory = hardware::Silicon(chip("h100-sxm5", changes)).blocks.memory;
    return std::pair{memory.devices, memory.capacity.value / 0x1p30};
  };
  EXPECT_EQ(bill(""), std::pair(5.0, 80.0));
  EXPECT_EQ(bill("dram.size=1 GiB"), std::pair(5.0, 80.0));
  EXPECT_EQ(bill("dram.size=90 GiB"), std::pair(5.0, 96.0));
  EXPECT_EQ(bill("dram.bandwidth=100 GB/s"), std::pair(4.0, 80.0));
}

TEST(Silicon, LimitsAreNamedWithTheirNumbers) {
  const auto limit = [](const std::string& changes) {
    const auto broken = hardware::Silicon(chip("tpu-v5e", changes)).violated_limit();
    return std::string(broken ? broken->reason : "none");
  };
  EXPECT_THAT(limit("core.scratchpad.size=4 GiB"), HasSubstr("reticle's 858 mm2"));
  EXPECT_THAT(limit("clock=5 GHz"), HasSubstr("2.8 GHz"));
  EXPECT_THAT(limit("dram.type=hbm2,dram.bandwidth=3000 GB/s"),
              AllOf(HasSubstr("10 stacks of hbm2"), HasSubstr("die edge")));
  EXPECT_THAT(limit("cores=24,dies=8"), HasSubstr("4700 mm2 of the largest package"));
}

TEST(Silicon, BlankAreaGivesMemoryItsEdge) {
  const hardware::Silicon silicon(chip("tpu-v5e", "dram.type=hbm2,dram.bandwidth=1600 GB/s"));
  EXPECT_FALSE(silicon.violated_limit());
  // Six stacks of 11 mm and 0.2 TB/s of links at 32 mm, on 80% of four sides.
  EXPECT_NEAR(silicon.die_area.value, std::pow((6 * 11 + 0.2 * 32) / (4 * 0.8), 2), 1e-6);
  // A stated area is a fact.
  EXPECT_TRUE(hardware::Silicon(chip("tpu-v5e", "dram.type=hbm2,dram.bandwidth=1600 GB/s,die_area=300 mm2"))
                  .violated_limit());
}

TEST(Silicon, EveryProcessAndMemoryLoads) {
  for (const std::string& name : catalogue_names(CatalogueKind::Process))
    EXPECT_GT(hardware::Silicon(chip("tpu-v5e", "process=" + name)).die_area.value, 100) << name;
  for (const std::string& name : catalogue_names(CatalogueKind::Memory))
    EXPECT_GE(hardware::Silicon(chip("tpu-v5e", "dram.type=" + name)).blocks.memory.capacity.value,
              16 * 0x1p30)
        << name;
}

TEST(Silicon, TheBlocksComeNearChipsThatDidNotSetThem) {
  double error = 0;
  const std::vector<std::string> names =
      split("a40 b200 mi100 mi300x mi355x rtx-4090 rtx-5090 rtx-pro-6000", ' ');
  for (const std::string& name : names) {
    const hardware::Silicon silicon(chip(name));
    error += std::abs(silicon.blocks.area / silicon.die_area - 1) / names.size();
  }
  EXPECT_LT(error, 0.1);
  // Six stacks and its links need nearly all of TPU v5p's estimated area for their edge.
  EXPECT_NEAR(hardware::Silicon(chip("tpu-v5p")).blocks.least_area.value, 750, 50);
}

TEST(Technology, AKeyThatAFileOmitsHasTheCataloguesValue) {
  hardware::Technology shipped = hardware::Silicon(chip("h100-sxm5")).materials.technology;
  hardware::Technology blank;
  const Keys stated = hardware::technology_keys(shipped);
  const Keys defaults = hardware::technology_keys(blank);
  for (const Key& key : defaults.all()) {
    // These follow from other keys of the same file.
    if (key.is_required || key.path.ends_with(".fp6") || key.path == "error.unanchored_area") continue;
    EXPECT_EQ(key.value(), stated.find({std::string(key.path)}).value()) << key.path;
  }
}

}  // namespace
}  // namespace tcosim::test
