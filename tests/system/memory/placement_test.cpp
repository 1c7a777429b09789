#include "tcosim/system/memory/placement.hpp"

#include "helpers/job.hpp"

namespace tcosim::test {
namespace {

/// Two products whose weights take 2 MiB each, and whose results take 2 KiB for each row.
workload::OperatorGraph two_layers(std::int64_t rows, std::int64_t count = 1) {
  workload::OperatorGraph graph;
  workload::Operator first = workload::linear("first", rows, 1024, 1024);
  first.count = count;
  graph.add(workload::linear("second", rows, 1024, 1024), {graph.add(first)});
  return graph;
}

/// For each operator, its calls and the tensors that do not start in DRAM.
std::string placed(const workload::OperatorGraph& graph, const hardware::Machine& target,
                   system::Keep keep = system::Keep::All) {
  std::string text;
  for (const auto& [op, id, structure] : system::place_tensors(graph, {}, target.chip, keep)) {
    text += fmt::format("{}x", op.count);
    for (const auto& [tensor, place] : structure.places)
      text += fmt::format(" {}:{}", tensor, name_of(place.placement));
    text += ";";
  }
  return text;
}

TEST(Residency, ResultsComeFirstAndWeightsGetTheRest) {
  const hardware::Machine common = machine("tpu-v4", "on_chip.size=8 MiB,on_chip.usable=1");
  EXPECT_EQ(placed(two_layers(1024), common), "1x b:on_chip c:on_chip;1x a:on_chip b:on_chip;");
  EXPECT_EQ(placed(two_layers(3072), common), "1x b:on_chip c:on_chip;1x a:on_chip;");
  EXPECT_EQ(placed(two_layers(8192), common), "1x b:on_chip;1x b:on_chip;");
  EXPECT_EQ(placed(two_layers(1024, 10), common), "3x b:on_chip c:on_chip;7x c:on_chip;1x a:on_chip;");
  EXPECT_EQ(placed(two_layers(1024), common, system::Keep::Activations), "1x c:on_chip;1x a:on_chip;");
  EXPECT_EQ(placed(two_layers(1024), common, system::Keep::Nothing), "1x;1x;");
}

TEST(Residency, ALoneCoreGivesOutItsScratchpadBesideCommonMemory) {
  // Each has 8 MiB to give.
  const hardware::Machine both = machine("tpu-v4i", "on_chip.size=8 MiB,on_chip.usable=1");
  EXPECT_EQ(placed(two_layers(1024), both), "1x b:on_chip c:scratchpad;1x a:scratchpad b:on_chip;");
  EXPECT_EQ(placed(two_layers(1024, 10), both),
            "4x b:on_chip c:scratchpad;3x b:scratchpad c:scratchpad;3x c:scratchpad;1x a:scratchpad;");
  // A result of 16 MiB passes the scratchpad by, and leaves it to the weights.
  EXPECT_EQ(placed(two_layers(8192), machine("tpu-v4i", "on_chip.size=16 MiB,on_chip.usable=1")),
            "1x b:scratchpad c:on_chip;1x a:on_chip b:scratchpad;");
}

TEST(Residency, ACacheKeepsWeightsOnlyIfAllFit) {
  EXPECT_EQ(placed(two_layers(64), machine("h100-sxm5")), "1x b:warm c:fresh;1x a:fresh b:warm;");
  EXPECT_EQ(placed(two_layers(64, 100), machine("h100-sxm5")), "100x c:fresh;1x a:fresh;");
}

TEST(Residency, WhatOthersKeepTakesRoomFromAKernel) {
  const hardware::Machine lone = machine("tpu-v5e", "core.scratchpad.size=16 MiB");
  const auto operators = system::place_tensors(two_layers(1024), {}, lone.chip, system::Keep::All);
  EXPECT_EQ(operators[0].structure.kept_bytes, 2 << 20);
  const std::string whole = "tile_m=1024,tile_n=1024,tile_k=1024,stages=1";
  const auto map = [&](std::int64_t kept) {
    map_kernel(engine::catalogue_kernel("gemm"), lone, "m=1024,n=1024,k=1024", whole, {.kept_bytes = kept});
  };
  EXPECT_NO_THROW(map(2 << 20));
  EXPECT_THROW(map(8 << 20), InfeasibleError);
}

TEST(Residency, AScratchpadKeepsNoWholeTiles) {
  EXPECT_EQ(placed(two_layers(64), machine("tpu-v1")), "1x c:scratchpad;1x a:scratchpad;");
  EXPECT_EQ(placed(two_layers(64), machine("tpu-v1", "core.matrix.whole_tiles=false")),
            "1x b:scratchpad c:scratchpad;1x a:scratchpad b:scratchpad;");
}

TEST(Residency, AModelThatFitsOnChipLeavesDramAlone) {
  const auto traffic = [](const std::string& changes) {
    const Deployed run("tpu-v4i", "model=resnet-50,batch=1,chips=1", changes);
    double bytes = 0;
    for (const system::OperatorRun& each : run->explain())
      bytes += each.timed.activity.dram.value * each.calls;
    return bytes;
  };
  EXPECT_LT(traffic(""), 5e6);
  // Half of the scratchpad, 8 MiB, may hold some too.
  EXPECT_GT(traffic("on_chip.size=1 MiB"), 2 * 25.5e6 - (9 << 20));
}

}  // namespace
}  // namespace tcosim::test
