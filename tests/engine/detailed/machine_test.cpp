// Cycles and bytes derived by hand, on the toy chips with one DRAM channel whose rows open at once.

#include <numeric>

#include "helpers/support.hpp"
#include "tcosim/engine/detailed/simulation.hpp"
#include "tcosim/kernel/lowered/text.hpp"

namespace tcosim::test {
namespace {

engine::Simulation simulated(const std::string& text, hardware::Machine (*toy)(const std::string&),
                             const std::string& changes = "", const engine::SimulationOptions& options = {}) {
  Settings all = settings(changes);
  const std::string plain =
      std::string("dram.channels=1") + (find_setting(all, "dram.row_cycle") ? "" : ",dram.row_cycle=0 ns");
  const hardware::Machine target = toy(changes.empty() ? plain : plain + "," + changes);
  const engine::Executable executable(kernel::parse_program({"test.lowered", text}));
  return engine::simulate(executable, executable.program().signature.bind({}), target,
                          target.chip.compute.clock, options);
}

/// Each step loads for 32 cycles and waits 50, then multiplies for 100 + 16 + 30.
std::string pipeline(int depth) {
  return fmt::format(R"(program p for systolic
    input x: bf16[100, 100, 16] in dram
    grid i < 1 {{
      buffer t: bf16[100, 16] in scratchpad depth {0} steps 0 to 0
      stream load {{ for j < 100 {{ wait free distance {0}  t = load x[j, 0 +: 100, 0 +: 16]  signal full }} }}
      stream compute {{ for j < 100 {{ wait full  s: fp32[100, 16] = matrix(t, t) bf16[100, 16, 16]  signal free }} }}
    }})",
                     depth);
}

TEST(SystolicCore, ASecondBufferHidesTheLoads) {
  const engine::Simulation serial = simulated(pipeline(1), toy_systolic);
  EXPECT_NEAR(serial.estimate.cycles, 100 * (82 + 146), 1);
  EXPECT_NEAR(serial.causes[engine::Cause::Loads], 100 * 82, 1);
  EXPECT_DOUBLE_EQ(serial.causes[engine::Cause::Matrix], 100 * 146);
  EXPECT_EQ(serial.estimate.activity.dram.value, 100 * 3200);
  EXPECT_NEAR(simulated(pipeline(2), toy_systolic).estimate.cycles, 82 + 100 * 146, 0.1);
  EXPECT_EQ(simulated(pipeline(1), toy_systolic, "", {.ideal_memory = true}).estimate.cycles, 100 * 146);
}

double product_cycles(int rows, const std::string& changes) {
  return simulated(fmt::format(R"(program p for systolic
    grid i < 1 {{ stream compute {{ t: bf16[1, 1] = fill()  s: fp32[1, 1] = matrix(t, t) bf16[{}, 64, 16] }} }})",
                               rows),
                   toy_systolic, changes)
      .estimate.cycles;
}

TEST(SystolicCore, TheWeightFifoLoadsOnePassAhead) {
  const std::string fifo = "core.matrix.shadow_weights=true,core.matrix.overlapped_drain=true";
  EXPECT_EQ(product_cycles(40, ""), 4 * (16 + 40 + 30));
  EXPECT_EQ(product_cycles(40, fifo), 16 + 4 * 40 + 30);
  EXPECT_EQ(product_cycles(4, fifo), 4 * 16 + 4 + 30);
  EXPECT_EQ(product_cycles(40, fifo + ",core.matrix.count=2"), 16 + 2 * 40 + 30);
}

TEST(SystolicCore, NarrowBanksHoldTheArrayUp) {
  // A pass reads 40 x 16 inputs and 16 x 16 weights, and reads and writes 40 x 16 sums, 32 bytes at a time.
  EXPECT_EQ(product_cycles(40, "core.scratchpad.bytes_per_cycle=32"), 4 * (16 + (1280 + 512 + 5120) / 32));
}

std::string loading(int blocks, const std::string& access, int passes = 1) {
  return fmt::format(R"(program p for simt
    input x: int8[4096, 1024] in dram
    grid i < {} warps 1 {{
      stream load {{ for j < {} {{ t: int8[4096, 1024] = load x[{}] }} }}
    }})",
                     blocks, passes, access);
}

TEST(Memory, CoresQueueForOneChannel) {
  EXPECT_NEAR(simulated(loading(1, "i * 25 +: 25, 0 +: 1024"), toy_simt).estimate.cycles, 256 + 50, 0.2);
  EXPECT_NEAR(simulated(loading(4, "i * 25 +: 25, 0 +: 1024"), toy_simt).estimate.cycles, 4 * 256 + 50, 0.5);
}

TEST(Memory, NeighbouringElementsCoalesce) {
  const auto counts = [](const char* access) {
    return simulated(loading(1, access), toy_simt, "core.dma.granule=32 B").memory;
  };
  EXPECT_EQ(counts("0, 0 +: 256").dram_requests, 2);
  EXPECT_EQ(counts("0, 0 +: 256").dram_bytes, 256);
  EXPECT_EQ(counts("0, 1 +: 256").dram_bytes, 256 + 32);
  EXPECT_EQ(simulated(loading(1, "0, 0 +: 256"), toy_simt, "core.dma.granule=32 B,on_chip.line=100 B")
                .memory.dram_bytes,
            256);
  EXPECT_EQ(counts("0 +: 256, 0").dram_requests, 256);
  EXPECT_EQ(counts("0 +: 256, 0").dram_bytes, 256 * 32);
  EXPECT_EQ(counts("4090 +: 256, 0").dram_requests, 6) << "the rest lies outside";
  const std::string by_columns =
      replaced(loading(1, "0, 0"), "x[0, 0]", "x[0, 0] fragment [16, 4] col stride 64 in global");
  EXPECT_EQ(simulated(by_columns, toy_simt, "core.dma.granule=32 B").memory.dram_bytes, 4 * 32);
}

TEST(Memory, ABankOpensOneRowAtATime) {
  const auto rows = [](int banks) {
    return simulated(loading(1, "0 +: 8, 0 +: 1024"), toy_simt,
                     fmt::format("dram.row_cycle=100 ns,dram.banks={}", banks));
  };
  EXPECT_NEAR(rows(1).estimate.cycles, 7 * 100 + 1.28 + 50, 0.1);
  EXPECT_EQ(rows(1).memory.row_hits, 64 - 8);
  EXPECT_NEAR(rows(8).estimate.cycles, 81.92 + 50, 0.1);
}

TEST(Memory, TheCacheKeepsWhatFitsAndLosesALargerLoop) {
  const auto kibibytes = [](int blocks, int rows) {
    return simulated(loading(blocks, fmt::format("0 +: {}, 0 +: 1024", rows), 3), toy_simt,
                     "on_chip.size=64 KiB,on_chip.usable=1")
               .memory.dram_bytes /
           1024;
  };
  EXPECT_EQ(kibibytes(4, 64), 64);
  // The least recently used line is always the one that is needed next.
  EXPECT_EQ(kibibytes(1, 72), 3 * 72);
}

TEST(Memory, AWarmTensorHitsUnlessItsCopiesPushedItOut) {
  const auto kibibytes = [](const char* place) {
    const std::string text = replaced(replaced(loading(1, "0 +: 16, 0 +: 1024"), "[4096, 1024] in dram",
                                               "[16, 1024] in " + std::string(place)),
                                      "j < 1", "j < 2");
    return simulated(text, toy_simt, "on_chip.size=64 KiB,on_chip.usable=1").memory.dram_bytes / 1024;
  };
  EXPECT_EQ(kibibytes("dram"), 16);
  EXPECT_EQ(kibibytes("warm"), 0);
  EXPECT_EQ(kibibytes("warm copies 3"), 0);
  EXPECT_EQ(kibibytes("warm copies 9"), 16);
}

double chain_cycles(int warps, int elements, const std::string& changes) {
  return simulated(fmt::format(R"(program p for simt
    grid i < 1 warps {0} {{ stream compute {{ x: fp32[{1}, {0} * 32] = fill()  for j < 100 {{ x = mad(x) }} }} }})",
                               warps, elements),
                   toy_simt, "core.schedulers=1" + changes)
      .estimate.cycles;
}

TEST(SimtCore, WarpsHideLatencyAndWideWavesTakeSeveralCycles) {
  EXPECT_EQ(chain_cycles(1, 1, ""), 100 * 4);
  EXPECT_NEAR(chain_cycles(4, 1, ""), 100 * 4, 3);
  EXPECT_NEAR(chain_cycles(8, 1, ""), 100 * 8, 3);
  EXPECT_NEAR(chain_cycles(8, 3, ",core.lanes=8"), 100 * 8 * 3 * 4, 3);
}

TEST(SimtCore, WithNoScalarUnitTheLanesCountTheLoop) {
  EXPECT_NEAR(chain_cycles(8, 1, ",core.scalar_unit=false"), 100 * 8 * (1 + 2), 3);
}

TEST(SimtCore, BlocksTakeTheSlotsThatFallFree) {
  const auto cycles = [](int blocks) {
    return simulated(fmt::format(R"(program p for simt
      grid i < {} warps 4 {{ stream compute {{ t: bf16[1, 1] = fill()  for j < 1 + 9 * (i == 0) {{ s: fp32[128, 128] = matrix(t, t) bf16[128, 128, 32] }} }} }})",
                                 blocks),
                     toy_simt, "core.max_blocks=1,core.matrix.instruction.latency=8")
        .estimate.cycles;
  };
  // While one core runs the long block, the other three run ten short ones each.
  EXPECT_EQ(cycles(31), 10 * 512);
  EXPECT_EQ(cycles(32), 11 * 512);
}

TEST(Engines, AgreeOnEveryKernelAndAccountForEveryCycle) {
  for (const char* name : {"a100-sxm4-80gb", "h100-sxm5", "tpu-v5e"}) {
    const hardware::Machine target = machine(name);
    double error = 0;
    for (const Case& each : library_cases) {
      SCOPED_TRACE(fmt::format("{} on {}", each.kernel, name));
      const engine::Executable executable(
          kernel::lower(engine::catalogue_kernel(each.kernel), target.chip, {}).or_throw());
      const engine::Mapping fast = map_kernel(engine::catalogue_kernel(each.kernel), target, each.sizes);
      const engine::Simulation detailed =
          engine::simulate(executable, fast.symbols, target, target.chip.compute.clock);
      const double cycles = detailed.estimate.cycles;
      EXPECT_NEAR(fast.estimate.cycles / cycles, 1, 0.3);
      error += std::abs(fast.estimate.cycles / cycles - 1) / library_cases.size();
      EXPECT_NEAR(std::reduce(detailed.causes.values.begin(), detailed.causes.values.end()), cycles,
                  1e-6 * cycles);
    }
    EXPECT_LT(error, 0.07) << name;
  }
}

}  // namespace
}  // namespace tcosim::test
