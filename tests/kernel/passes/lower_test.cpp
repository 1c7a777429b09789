#include <regex>

#include "helpers/support.hpp"
#include "tcosim/kernel/lowered/text.hpp"
#include "tcosim/kernel/lowered/verify.hpp"

namespace tcosim::test {
namespace {

std::string lowered(const kernel::Kernel& kernel, const std::string& chip_name,
                    ElementType dtype = ElementType::Bf16) {
  return kernel::print_program(kernel::lower(kernel, chip(chip_name).chip, {dtype}).or_throw());
}

TEST(Lowering, EveryPassLeavesAProgramThatVerifiesAndParsesBack) {
  for (const char* name : sample_chips) {
    for (const Case& each : library_cases) {
      std::vector<std::string> passes;
      kernel::lower(engine::catalogue_kernel(each.kernel), chip(name).chip, {},
                    [&](std::string_view pass, const kernel::Program& program) {
                      passes.emplace_back(pass);
                      kernel::verify(program);
                      const std::string text = kernel::print_program(program);
                      EXPECT_EQ(kernel::print_program(kernel::parse_program({"p", text})), text) << pass;
                    })
          .or_throw();
      EXPECT_THAT(passes, ElementsAre("select", "fuse", "place", "pipeline", "tile"));
    }
  }
}

TEST(Lowering, APrintedProgramRunsAloneInTheSameCycles) {
  for (const char* name : sample_chips) {
    for (const Case& each : library_cases) {
      const hardware::Machine target = machine(name);
      const engine::Mapping mapping = map_kernel(engine::catalogue_kernel(each.kernel), target, each.sizes);
      const engine::Estimate again =
          run_program(kernel::print_program(
                          kernel::lower(engine::catalogue_kernel(each.kernel), target.chip, {}).or_throw(),
                          mapping.symbols),
                      target);
      EXPECT_EQ(again.cycles, mapping.estimate.cycles) << each.kernel << " on " << name;
      EXPECT_EQ(again.activity.dram, mapping.estimate.activity.dram);
    }
  }
}

TEST(Lowering, ARenamedGemmTakesTheSameCycles) {
  std::string text = open_source(CatalogueKind::Kernel, {"gemm"}).text;
  for (const char* word : {"gemm", "a", "b", "c", "m", "n", "k", "tile_m", "tile_n", "tile_k", "split_k",
                           "group_m", "partial", "sum", "In"})
    text = std::regex_replace(text, std::regex(std::string("\\b") + word + "\\b"),
                              std::string("my_") + word + "2");
  for (const char* name : {"h100-sxm5", "tpu-v5e"})
    EXPECT_EQ(
        map_kernel(kernel_from(text), machine(name), "my_m2=24,my_n2=1000,my_k2=9000").estimate.cycles,
        map_kernel(engine::catalogue_kernel("gemm"), machine(name), "m=24,n=1000,k=9000").estimate.cycles);
}

TEST(Lowering, AKernelWithTwoProductsRunsOnBothStyles) {
  for (const char* name : sample_chips) {
    const hardware::Machine target = machine(name);
    const engine::Estimate estimate =
        map_kernel(kernel_from(fused_mlp), target, "m=100000,width=128,hidden=1000").estimate;
    const double macs = 2.0 * 100'000 * 128 * 1000;
    EXPECT_NEAR(estimate.activity.macs, macs, 1) << name;
    const double share_of_peak =
        macs / estimate.time.value / target.chip.compute.peak_macs(ElementType::Bf16);
    EXPECT_GT(share_of_peak, 0.5) << name;
    EXPECT_LT(share_of_peak, 1) << name;
    // The hidden layer never leaves the core.
    EXPECT_LT(estimate.activity.dram.value, 100'000.0 * 1000 * 2) << name;
  }
}

TEST(Lowering, MissingMatrixTypesConvertOrFallToTheLanes) {
  const kernel::Kernel& gemm = engine::catalogue_kernel("gemm");
  EXPECT_THAT(lowered(gemm, "tpu-v5e", ElementType::Fp16),
              AllOf(HasSubstr("convert(a_tile)"), HasSubstr(") bf16[tile_m at")));
  EXPECT_THAT(lowered(gemm, "h100-sxm5", ElementType::Fp32), HasSubstr("lane_product("));
  EXPECT_THAT(failure_of<InfeasibleError>([&] { lowered(gemm, "tpu-v1", ElementType::Fp64); }),
              HasSubstr("no fp64 arithmetic"));
  // An A100's lanes peak at 19.5 TFLOP/s in fp32.
  const engine::Estimate lanes =
      map_kernel(gemm, machine("a100-sxm4-80gb"), "m=8192,n=8192,k=8192", "", {ElementType::Fp32}).estimate;
  EXPECT_THAT(2 * lanes.activity.macs / lanes.time.value, AllOf(testing::Gt(17e12), testing::Lt(19.5e12)));
}

TEST(Lowering, DropsDeadCodeFoldsTransposesAndFusesMultiplyAdds) {
  const kernel::Kernel kernel = kernel_from(R"(kernel t
    input x: bf16[64, 64]
    input unused: bf16[64, 64]
    output y: fp32[64, 64]
    grid i < 1 {
      a = load x[0 +: 64, 0 +: 64]
      dead = exp(load unused[0 +: 64, 0 +: 64])
      p = dot(a, transpose(a))
      store y[0 +: 64, 0 +: 64], p * p + p
    })");
  EXPECT_THAT(lowered(kernel, "h100-sxm5"),
              AllOf(HasSubstr("matrix(a, a)"), HasSubstr("mad(p, p, p)"), Not(HasSubstr("load unused")),
                    Not(HasSubstr("shuffle")), Not(HasSubstr("move"))));
}

TEST(Lowering, KeepsACopyOfAValueThatIsStillNeeded) {
  const kernel::Kernel kernel = kernel_from(R"(kernel t
    input x: fp32[8, 128]
    output y: fp32[8, 128]
    grid i < 1 {
      start = exp(load x[0 +: 8, 0 +: 128])
      grown = for j < 5 carry grown = start { yield tanh(grown) }
      store y[0 +: 8, 0 +: 128], grown + start
    })");
  EXPECT_THAT(lowered(kernel, "tpu-v5e"),
              AllOf(HasSubstr("grown = move(start)"), HasSubstr("grown = special(grown)")));
}

TEST(Lowering, TensorsThatStartOnChipSkipDram) {
  const auto traffic = [](const char* name,
                          const std::map<std::string, kernel::TensorPlacement>& placements) {
    return map_kernel(engine::catalogue_kernel("gemm"), machine(name), "m=8,n=4096,k=4096", "split_k=1",
                      {ElementType::Bf16, placements})
        .estimate.activity;
  };
  constexpr double weights = 4096 * 4096 * 2;
  EXPECT_NEAR(
      (traffic("tpu-v4i", {}).dram - traffic("tpu-v4i", {{"b", {kernel::Placement::OnChip}}}).dram).value,
      weights, 1);
  EXPECT_LT(traffic("tpu-v5e", {{"b", {kernel::Placement::Scratchpad}}}).transferred.value, weights / 10);
  EXPECT_THAT(
      failure_of<InfeasibleError>([&] { traffic("tpu-v4i", {{"b", {kernel::Placement::Scratchpad}}}); }),
      HasSubstr("scratchpad"));
  EXPECT_THAT(failure_of<InfeasibleError>([&] { traffic("tpu-v5e", {{"b", {kernel::Placement::OnChip}}}); }),
              HasSubstr("on-chip memory"));
}

}  // namespace
}  // namespace tcosim::test
