#include "helpers/command.hpp"
#include "kernel/triton/fixtures.hpp"

namespace tcosim::test {
namespace {

std::string line_for(const std::string& name, const std::string& flags,
                     const std::string& chip = "a100-sxm4-80gb") {
  return fmt::format("kernel {} --chip {} {}", ttir_path(name), chip, flags);
}

TEST(TritonCommands, MasksCutUsefulWorkButNotIssuedWork) {
  const std::string flags = "--arg M=100,N=90,K=40 --grid 21 --schedule warps=1";
  const Json result = ask(line_for("grouped_matmul", flags));
  EXPECT_EQ(result["macs"], 100 * 90 * 40);
  // 7 x 3 tiles of 16 x 32, with 3 steps of 16.
  EXPECT_EQ(result["issued_macs"], 112 * 96 * 48);
  EXPECT_EQ(ask(line_for("grouped_matmul", "--arg M=1,N=90,K=40 --grid 3"))["macs"], 90 * 40);
}

TEST(TritonCommands, TripCountsFollowTheProgramAndTheGrid) {
  for (const char* chip : sample_chips) {
    // In each of 3 heads, 4 programs take 2, 4, 6 and 8 steps of two products.
    EXPECT_EQ(ask(line_for("causal_attention", "--arg length=128,scale=0.25 --grid 4,3", chip))["macs"],
              3 * 20 * 2 * 32 * 16 * 16);
    // 32 tiles over 5 programs.
    EXPECT_EQ(ask(line_for("persistent_matmul", "--arg M=128,N=128,K=64 --grid 5", chip))["macs"],
              128 * 128 * 64);
  }
}

TEST(TritonCommands, ATripCountOfDataMustBeSupplied) {
  expect_refusal(line_for("ragged_sum", "--grid 64"), 2,
                 "ragged_sum.ttir:9:14: error: cannot import 'scf.for': its trip count depends on data\n"
                 "  help: give the count with --arg trips=N");
  const auto bytes = [](int trips) {
    return ask(line_for("ragged_sum", fmt::format("--grid 64 --arg trips={}", trips)))["dram_bytes"]
        .get<double>();
  };
  EXPECT_EQ(bytes(30) - bytes(10), 64 * 20 * 8 * 4);
  EXPECT_THAT(call("inspect " + ttir_path("ragged_sum") + " --arg trips=3").out,
              HasSubstr("for trip_1 < trips"));
}

TEST(TritonCommands, TheLoweredProgramRunsAlone) {
  const TempFolder folder;
  const std::string line = line_for("halves", "--arg width=6 --grid 500");
  const std::string lowered = folder.write("k.lowered", call(line + " --emit lowered").out);
  EXPECT_EQ(ask("kernel " + lowered + " --chip a100-sxm4-80gb")["time_us"], ask(line)["time_us"]);
}

TEST(TritonCommands, FlagsAreChecked) {
  const auto refuses = [](const std::string& flags, const std::string& words) {
    expect_refusal(line_for("layer_norm", flags), 2, words);
  };
  EXPECT_THAT(call(line_for("layer_norm", "--arg width=8")).out, HasSubstr("no --grid is given"));
  refuses("--grid 4", "needs a value for width");
  refuses("--arg width=8,epsilon=2", "has no size 'epsilon'");
  refuses("--arg width=8,eps=small", "small");
  refuses("--arg width=8 --grid 1,2,3,4", "at most three axes");
  refuses("--arg width=8 --grid 4,0", "'grid_y' cannot be 0");
  refuses("--arg width=8,grid_x=2 --grid 4", "grid_x");
  refuses("--arg width=8 --dtype fp8", "has its types already");
  expect_refusal("kernel gemm --chip tpu-v5e --arg m=8,n=8,k=8 --grid 4", 2, "only Triton's IR");
}

TEST(TritonCommands, AModelRunsOneOnASystolicChip) {
  const TempFolder folder;
  folder.write("attention.ttir", ttir_file("causal_attention").text);
  const std::string model = folder.write("model.yaml", R"(version: 1
name: heads
operators:
  - {name: attend, kernel: attention.ttir, sizes: {length: 128, scale: 0.25, grid_x: 4, grid_y: 3 * batch}}
)");
  const Json result = ask("run --chip tpu-v5e --task infer --arg batch=2 --model " + model);
  EXPECT_EQ(result["operators"][0]["macs"], 2 * 3 * 20 * 2 * 32 * 16 * 16);
  EXPECT_GT(result["time_us"], 0);
}

TEST(TritonCommands, AFixedGridRunsOnceForEachSample) {
  const TempFolder folder;
  std::string text = ttir_file("persistent_matmul").text;
  while (text.find("%M") != std::string::npos) text = replaced(text, "%M", "%tokens");
  folder.write("k.ttir", text);
  const std::string model = folder.write("model.yaml", R"(version: 1
name: product
operators:
  - {name: product, kernel: k.ttir, sizes: {tokens: 64, N: 64, K: 64, grid_x: 8}}
)");
  const auto time = [&](int batch) {
    return ask(fmt::format("run --chip tpu-v5e --task infer --arg batch={} --model {}", batch,
                           model))["time_us"]
        .get<double>();
  };
  EXPECT_NEAR(time(4) / time(1), 4, 0.01);
}

double dram_bytes(const std::string& name, const std::string& flags) {
  return ask(line_for(name, flags))["dram_bytes"];
}

TEST(TritonCommands, EveryKernelRunsOnEveryKindOfChipAndItsProgramRunsAlone) {
  const TempFolder folder;
  const std::map<std::string, std::string> kernels{
      {"fused_moe", "--arg N=64,K=64,routed=100 --grid 32"},
      {"grouped_gemm", "--arg groups=3,trips=2,trips_2=4 --grid 4"},
      {"paged_attention", "--arg trips=4 --grid 8"},
      {"varlen_attention", "--arg trips=4 --grid 4,2"},
      {"split_k", "--arg M=32,N=32,K=256 --grid 2,2,4"},
      {"flat_matmul", "--arg M=64,N=64,K=64 --grid 3"},
      {"four_bit_gemm", "--arg K=64"},
      {"scaled_gemm", "--arg K=128"},
      {"cross_entropy", "--arg width=100 --grid 8"},
      {"random_bits", "--arg seed=7"},
      {"functions", "--arg n=9"},
      {"locked_sum", "--grid 8"},
      {"scans", "--grid 1"},
      {"orders", "--grid 1"},
      {"batched", "--grid 1"}};
  for (const auto& [name, flags] : kernels) {
    for (const std::string chip : sample_chips) {
      const std::string line = line_for(name, flags, chip);
      const std::string lowered = folder.write("k.lowered", call(line + " --emit lowered").out);
      EXPECT_EQ(ask(fmt::format("kernel {} --chip {}", lowered, chip))["time_us"], ask(line)["time_us"])
          << line;
    }
    EXPECT_GT(ask(line_for(name, flags + " --engine detailed"))["time_us"], 0) << name;
  }
}

TEST(TritonCommands, PagesAreEachReadOnce) {
  // In each of 64 sequences, 100 more steps read 16 tokens of 16 fp16 from two tables, and 4 page numbers.
  EXPECT_NEAR(dram_bytes("paged_attention", "--arg trips=200 --grid 64") -
                  dram_bytes("paged_attention", "--arg trips=100 --grid 64"),
              64 * 100 * (2 * 16 * 16 * 2 + 4 * 4), 64 * 100 * 16);
}

TEST(TritonCommands, BlocksShareExpertsIfTheirNumberIsKnown) {
  const std::string flags = "--grid 512 --arg N=128,K=512,routed=1024";
  constexpr double expert = 128 * 512 * 2;
  EXPECT_THAT(call(line_for("fused_moe", flags)).out, HasSubstr("b_rows"));
  // Otherwise each of the 64 blocks of tokens has an expert of its own.
  EXPECT_NEAR(dram_bytes("fused_moe", flags) - dram_bytes("fused_moe", flags + ",b_rows=4"), 60 * expert,
              expert / 2);
  EXPECT_EQ(dram_bytes("fused_moe", flags + ",b_e=65536,b=262144"),
            dram_bytes("fused_moe", flags + ",b_rows=4"));
}

TEST(TritonCommands, AtomicsReadAndWriteTheirPlaceInDramOnce) {
  for (const int parts : {1, 8})
    EXPECT_EQ(dram_bytes("split_k", fmt::format("--arg M=256,N=256,K=128 --grid 16,16,{}", parts)),
              2 * 256 * 128 * 2 + 2 * 256 * 256 * 4);
}

TEST(TritonCommands, SplitPrecisionRunsSeveralProductsOnTheMatrixUnits) {
  const TempFolder folder;
  for (const auto& [precision, passes] :
       std::map<std::string, int>{{"tf32x3", 3}, {"bf16x3", 3}, {"bf16x6", 6}}) {
    const std::string line = "kernel --chip a100-sxm4-80gb " +
                             folder.write("k.ttir", replaced(ttir_file("batched").text, "tf32x3", precision));
    EXPECT_EQ(ask(line)["macs"], passes * 2 * 16 * 16 * 16);
    EXPECT_THAT(call(line + " --emit lowered").out, Not(HasSubstr("lane_product")));
  }
}

TEST(TritonCommands, ALoopsOwnStagesAndUnalignedRowsOverrideTheKnob) {
  const auto time = [](const std::string& name, const std::string& flags, int stages) -> double {
    return ask(line_for(name, fmt::format("--software triton --schedule warps=1,stages={} --arg M=16,N=32,{}",
                                          stages, flags)))["time_us"];
  };
  EXPECT_EQ(time("split_k", "K=4096", 1), time("split_k", "K=4096", 4));
  EXPECT_LT(time("grouped_matmul", "K=4096", 4), time("grouped_matmul", "K=4096", 1) / 2);
  for (const std::string odd : {"K=4088", "K=4096,a_m=4104"})
    EXPECT_GT(time("grouped_matmul", odd, 4), 2 * time("grouped_matmul", "K=4096", 4));
}

TEST(TritonCommands, ASumThatIsStoredAndClearedNeedsOneTile) {
  const std::string program = call(line_for("flat_matmul", "--arg M=64,N=64,K=64 --emit lowered")).out;
  // The other tile of that type is the copy that the store reads.
  EXPECT_EQ(std::ranges::count_if(split(program, '\n'),
                                  [](const std::string& line) {
                                    return line.find(": fp32[16, 16] in registers") != std::string::npos;
                                  }),
            2)
      << program;
}

TEST(TritonCommands, TheSearchFindsTheBestDepth) {
  const auto time = [](const std::string& pins) -> double {
    return ask(line_for("four_bit_gemm", "--software triton --arg K=4096 --grid 4096 --schedule warps=4" +
                                             pins))["full_clock_time_us"];
  };
  for (const int stages : {1, 2, 3, 4}) EXPECT_LE(time(""), time(fmt::format(",stages={}", stages)));
}

}  // namespace
}  // namespace tcosim::test
