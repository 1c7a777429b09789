#include <cmath>
#include <random>

#include "helpers/command.hpp"
#include "tcosim/hardware/silicon/silicon.hpp"
#include "tcosim/workload/import/scalesim.hpp"

namespace tcosim::test {
namespace {

std::string config(std::int64_t rows, std::int64_t cols, const std::string& dataflow, int kilobytes = 1024,
                   int bandwidth = 0) {
  return fmt::format(
      "[architecture_presets]\nArrayHeight: {0}\nArrayWidth: {1}\nIfmapSramSzkB: {2}\nFilterSramSzkB: {2}\n"
      "OfmapSramSzkB: {2}\nDataflow: {3}\nBandwidth: {4}\n[run_presets]\nInterfaceBandwidth: {5}\n",
      rows, cols, kilobytes, dataflow, bandwidth, bandwidth > 0 ? "USER" : "CALC");
}

hardware::ChipDescription array(const std::string& text) { return hardware::parse_chip({"array.cfg", text}); }

struct Outcome {
  double compute_cycles;
  engine::Estimate estimate;
};

Outcome run_layer(const std::string& text, const std::string& layer) {
  const hardware::Machine machine = hardware::Silicon(array(text)).machine;
  const system::GraphRunner runner(machine, {nullptr, {}});
  const workload::Operator op =
      workload::parse_topology({"net.csv", "layer," + layer}).network(1)->operators()[0];
  const engine::ScheduledKernel& mapped =
      time_alone(runner, op, {ElementType::Int8, ElementType::Int8}).plan->back();
  return {std::round(runner.compute_cycles(mapped)), mapped.mapping.estimate};
}

TEST(ScaleSimConfig, EveryVersionGivesTheSameChip) {
  for (const std::string& text : std::vector<std::string>{
           config(12, 14, "is", 64),
           "[general]\nrun_name = \"old\"\n[architecture_presets]\nArrayHeight: 12,64\nArrayWidth: 14\n"
           "IfmapSramSz: 64\nFilterSramSz: 64\nOfmapSramSz: 64\nDataflow: is\n"
           "[network_presets]\nTopologyCsvLoc = \"C:/nets/a.csv\"\n",
           "; mine\n[Architecture_Presets]\narrayheight = 12 # rows\nARRAYWIDTH=14\nifmapsramszkb=64\n"
           "filtersramszkb=64\nofmapsramszkb=64\nDataflow : IS\n[layout]\nIfmapCustomLayout: False\n"
           "[run_presets]\nInterfaceBandwidth: calc\n"}) {
    const hardware::Chip chip = array(text).chip;
    const hardware::MatrixUnits& units = chip.compute.core.matrix;
    EXPECT_THAT((std::array{units.rows, units.cols}), ElementsAre(12, 14));
    EXPECT_EQ(chip.compute.core.systolic().dataflow, hardware::Dataflow::InputStationary);
    EXPECT_FALSE(chip.compute.core.systolic().shadow_weights ||
                 chip.compute.core.systolic().overlapped_drain || units.swap_operands);
    EXPECT_EQ(chip.memory.on_chip().size.value, 64 * 1024);
  }
}

TEST(ScaleSimConfig, WhatIsAssumedIsSaid) {
  const hardware::ChipDescription design =
      array(config(8, 8, "ws", 64, 10) + "[sparsity]\nSparsitySupport: true\n");
  EXPECT_DOUBLE_EQ(design.chip.memory.dram().bandwidth.value, 10e9);
  EXPECT_THAT(design.assumptions, ElementsAre(HasSubstr("1 GHz"), HasSubstr("10 words a cycle is 10 GB/s"),
                                              HasSubstr("SparsitySupport is not followed")));
  for (const char* path : {"clock", "process", "dram.type", "dram.size", "volume"})
    EXPECT_THAT(find_setting(design.settings, path)->source, HasSubstr("assumed")) << path;
}

TEST(ScaleSimConfig, ErrorsArePlacedInTheFile) {
  const auto refusal = [](const std::string& from, const std::string& to) {
    return failure_of([&] { array(replaced(config(8, 8, "ws", 64, 10), from, to)); });
  };
  EXPECT_THAT(refusal("Width: 8", "Width: 0"), HasSubstr("array.cfg:3:13: error: 'ArrayWidth' cannot be 0"));
  EXPECT_THAT(refusal("Dataflow: ws", "Dataflow: rs"), HasSubstr("array.cfg:7:11"));
  EXPECT_THAT(refusal("Bandwidth: 10", "Bandwidth: -1"), HasSubstr("array.cfg:8:12"));
  for (const auto& [from, to] : {std::pair{"Width: 8", "Width: 1,024"}, std::pair{"kB: 64", "kB: 6,144"},
                                 std::pair{"Bandwidth: 10", "Bandwidth: 12,8"}})
    EXPECT_THAT(refusal(from, to), HasSubstr("could be within a number or between two")) << to;
  EXPECT_THAT(refusal("InterfaceBandwidth", "InterfaceBandwith"), HasSubstr("did you mean"));
  EXPECT_THAT(refusal("USER", "MINE"), HasSubstr("'InterfaceBandwidth' cannot be 'MINE'"));
  EXPECT_THAT(refusal("OfmapSramSzkB: 64\n", ""), HasSubstr("has no 'OfmapSramSzkB'"));
  EXPECT_THAT(refusal("ArrayWidth", "arrayheight"), HasSubstr("given twice"));
  EXPECT_THAT(refusal("[run_presets]", "[run_pre"), HasSubstr("array.cfg:9:1"));
}

TEST(ScaleSimConfig, CommandsAndOtherChipsTakeIt) {
  const TempFolder folder;
  for (const int side : {1, 8, 12, 32, 256})
    for (const int bandwidth : {0, 10, 100})
      EXPECT_EQ(call("cost --chip " + folder.write("a.cfg", config(side, side, "os", 8, bandwidth))).status,
                0)
          << side << ", " << bandwidth;
  EXPECT_THAT(call("inspect " + folder.path("a.cfg")).out, HasSubstr("ArrayHeight"));
  const hardware::ChipDescription child =
      hardware::load_chip({folder.write("b.yaml", "base: a.cfg\ncore.matrix.cols: 64\n")});
  EXPECT_EQ(child.chip.compute.core.matrix.cells(), 256 * 64);
  EXPECT_FALSE(child.assumptions.empty());
}

TEST(ScaleSimCycles, ByHand) {
  // An output-stationary array pays nothing to drain its sums; the others load their block first.
  EXPECT_EQ(run_layer(config(4, 4, "os"), "4,4,4").compute_cycles, 10);
  EXPECT_EQ(run_layer(config(2, 2, "os"), "2,2,2").compute_cycles, 4);
  EXPECT_EQ(run_layer(config(4, 4, "ws"), "4,4,4").compute_cycles, 14);
  EXPECT_EQ(run_layer(config(128, 128, "ws"), "256,256,768").compute_cycles, 7656);
  EXPECT_EQ(run_layer(config(128, 128, "ws"), "1,1,1,1,768,256,1").compute_cycles, 4596);
  EXPECT_EQ(run_layer(config(128, 128, "ws"), "1024,1024,1024").compute_cycles, 89'984);
}

TEST(ScaleSimCycles, RandomLayersTakeWholeFolds) {
  std::mt19937 random(7);
  const auto up_to = [&](std::int64_t most) { return 1 + static_cast<std::int64_t>(random() % most); };
  const auto spread = [&](int bits) { return up_to(std::int64_t{1} << up_to(bits)); };
  for (int trial = 0; trial < 600; ++trial) {
    const std::int64_t rows = spread(8);
    const std::int64_t cols = spread(8);
    std::int64_t m = spread(14);
    const std::int64_t n = up_to(std::min<std::int64_t>(spread(12), 500'000 / m));
    std::int64_t k = up_to(std::min<std::int64_t>(spread(14), 500'000 / std::max(m, n)));
    std::string layer = fmt::format("{},{},{}", m, n, k);
    if (trial % 2 == 1) {
      const std::int64_t filter_h = up_to(5);
      const std::int64_t filter_w = up_to(5);
      const std::int64_t spare_h = up_to(24) - 1;
      const std::int64_t spare_w = up_to(24) - 1;
      const std::int64_t channels = up_to(16);
      const std::int64_t stride = up_to(4);
      m = (ceil_div(spare_h, stride) + 1) * (ceil_div(spare_w, stride) + 1);
      k = filter_h * filter_w * channels;
      layer = fmt::format("{},{},{},{},{},{},{}", filter_h + spare_h, filter_w + spare_w, filter_h, filter_w,
                          channels, n, stride);
    }
    const std::int64_t skew = rows + cols - 2;
    const std::array expected{ceil_div(k, rows) * ceil_div(n, cols) * (rows + m + skew),
                              ceil_div(m, rows) * ceil_div(n, cols) * (k + skew),
                              ceil_div(k, rows) * ceil_div(m, cols) * (rows + n + skew)};
    const std::string text =
        config(rows, cols, all_names<hardware::Dataflow>()[trial % 3], 1024, trial % 5 == 0 ? 10 : 0);
    const Outcome outcome = run_layer(text, layer);
    ASSERT_EQ(outcome.compute_cycles, expected[trial % 3]) << text << layer;
    ASSERT_NEAR(outcome.estimate.activity.macs, m * n * k, 1e-3) << text << layer;
  }
}

TEST(ScaleSimCycles, PaddingIsIssuedButNotUseful) {
  const Outcome outcome = run_layer(config(1, 4, "ws"), "1,7,1");
  EXPECT_EQ(outcome.compute_cycles, 2 * 5);
  EXPECT_DOUBLE_EQ(outcome.estimate.activity.macs / outcome.estimate.activity.issued_macs, 0.875);
}

TEST(ScaleSimCycles, HugeLayersAndTinyMemoriesStillMap) {
  for (const char* dataflow : {"ws", "os", "is"}) {
    EXPECT_EQ(run_layer(config(128, 128, dataflow), "16384,16384,16384").estimate.activity.macs,
              4'398'046'511'104);
    EXPECT_NEAR(run_layer(config(256, 256, dataflow, 1), "27,27,5,5,96,256,1").estimate.activity.macs,
                23 * 23 * 25 * 96 * 256, 1);
  }
}

TEST(ScaleSimMemory, TrafficFallsAsSramGrows) {
  for (const char* dataflow : {"ws", "os", "is"}) {
    const auto traffic = [&](int kilobytes) {
      return run_layer(config(32, 32, dataflow, kilobytes, 10), "384,384,256").estimate.activity.dram.value;
    };
    EXPECT_GE(traffic(16), traffic(64)) << dataflow;
    EXPECT_GT(traffic(16), 1.5 * traffic(128)) << dataflow;
    EXPECT_NEAR(traffic(1024), 2 * 384 * 256 + 384 * 384, 1) << dataflow;
  }
}

TEST(ScaleSimMemory, OnlyAStatedBandwidthStalls) {
  const Outcome ample = run_layer(config(32, 32, "ws"), "512,512,512");
  EXPECT_LT(ample.estimate.cycles, 1.01 * ample.compute_cycles);
  const Outcome starved = run_layer(config(32, 32, "ws", 1024, 2), "512,512,512");
  EXPECT_EQ(starved.compute_cycles, ample.compute_cycles);
  EXPECT_GE(starved.estimate.cycles, 3 * 512 * 512 / 2);
  EXPECT_EQ(starved.estimate.bottleneck, engine::Bottleneck::Dram);
}

}  // namespace
}  // namespace tcosim::test
