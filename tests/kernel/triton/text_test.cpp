#include "tcosim/kernel/blocked/text.hpp"

#include <random>

#include <fmt/format.h>

#include "kernel/triton/fixtures.hpp"

namespace tcosim::test {
namespace {

/// As Triton 3.4 prints: values are numbered, and locations have no names.
constexpr const char* numbered = R"ir(#loc = loc("odd (folder/k.py":3:0)
module {
  tt.func public @double(%arg0: !tt.ptr<f16> {tt.divisibility = 16 : i32} loc("a\")":3:0), %arg1: !tt.ptr<f16> loc(#loc), %arg2: i32 loc(#loc)) attributes {noinline = false} {
    %c0_i32 = arith.constant 0 : i32 loc(#loc1)
    %c4_i32 = arith.constant 4 : i32 loc(#loc1)
    %cst = arith.constant dense<4> : tensor<4xi32> loc(#loc1)
    %0 = tt.make_range {end = 4 : i32, start = 0 : i32} : tensor<4xi32> loc(#loc1)
    %1 = tt.splat %arg0 : !tt.ptr<f16> -> tensor<4x!tt.ptr<f16>> loc(#loc1)
    %2 = tt.splat %arg1 : !tt.ptr<f16> -> tensor<4x!tt.ptr<f16>> loc(#loc1)
    %3 = scf.for %arg3 = %c0_i32 to %arg2 step %c4_i32 iter_args(%arg4 = %0) -> (tensor<4xi32>)  : i32 {
      %4 = tt.addptr %1, %arg4 : tensor<4x!tt.ptr<f16>>, tensor<4xi32> loc(#loc1)
      %5 = tt.load %4 evictionPolicy = evict_last : tensor<4x!tt.ptr<f16>> loc(#loc1)
      %6 = arith.addf %5, %5 : tensor<4xf16> loc(callsite(#loc1 at #loc))
      %7 = tt.addptr %2, %arg4 : tensor<4x!tt.ptr<f16>>, tensor<4xi32> loc(#loc1)
      tt.store %7, %6 : tensor<4x!tt.ptr<f16>> loc(#loc1)
      %8 = arith.addi %arg4, %cst : tensor<4xi32> loc(#loc1)
      scf.yield %8 : tensor<4xi32> loc(#loc1)
    } {tt.num_stages = 3 : i32} loc(#loc1)
    tt.return loc(#loc1)
  } loc(#loc)
} loc(#loc)
#loc1 = loc(unknown)
)ir";

const std::vector<std::string>& fixture_names() {
  static const std::vector<std::string> names = split(
      "batched block_matmul branches causal_attention cross_entropy embedding flat_matmul four_bit_gemm "
      "functions fused_moe "
      "grouped_gemm grouped_matmul halves host_descriptors layer_norm locked_sum orders paged_attention "
      "persistent_matmul random_bits scaled_gemm scans softmax split_k triangle unpack_nibbles "
      "varlen_attention",
      ' ');
  return names;
}

std::string imported(const std::string& text) {
  Settings arguments = settings("trips=2,trips_2=2");
  return kernel::print_kernel(kernel::import_triton({"k.ttir", text}, arguments));
}

std::string refusal_of(const std::string& text) {
  return failure_of([&] { imported(text); });
}

TEST(TritonText, IsToldByItsNameOrItsStart) {
  EXPECT_TRUE(kernel::is_triton_ir({"k.TTIR", ""}));
  EXPECT_TRUE(kernel::is_triton_ir({"text", numbered}));
  EXPECT_FALSE(kernel::is_triton_ir({"text", fused_mlp}));
  EXPECT_FALSE(kernel::is_triton_ir({"text", "# module {\n\nmodule: 3"}));
  EXPECT_FALSE(kernel::is_triton_ir({"text", "#"}));
}

TEST(TritonText, NumberedValuesAndCarriedOffsets) {
  EXPECT_THAT(kernel::print_kernel(kernel::import_triton({"k.ttir", numbered})),
              AllOf(HasSubstr("size arg2\n"), HasSubstr("for trip_1 < ceil(arg2 / 4) stages 3 {"),
                    HasSubstr("load arg0[trip_1 * 4 +: 4]"), HasSubstr("store arg1[trip_1 * 4 +: 4], v6")));
}

TEST(TritonText, MasksBecomeShapesAndStridesAreOptional) {
  EXPECT_THAT(kernel::print_kernel(kernel::import_triton(ttir_file("grouped_matmul"))),
              AllOf(HasSubstr("input a: fp16[M, K]"), HasSubstr("input b: fp16[K, N]"),
                    HasSubstr("output c: fp32[M, N]"), HasSubstr("size a_m = 1"), Not(HasSubstr("over"))));
}

TEST(TritonText, Tf32AppliesOnlyToFp32) {
  EXPECT_THAT(kernel::print_kernel(kernel::import_triton(ttir_file("block_matmul"))),
              HasSubstr("input a: tf32[M, K]"));
  EXPECT_THAT(kernel::print_kernel(kernel::import_triton(ttir_file("persistent_matmul"))),
              Not(HasSubstr("tf32")));
}

TEST(TritonText, ImportingTakesOnlyWhatCannotBeASize) {
  Settings arguments = settings("pitch=0,height=1,width=19,grid_x=1");
  kernel::import_triton(ttir_file("softmax"), arguments);
  EXPECT_THAT(arguments,
              ElementsAre(testing::Field(&Setting::path, "width"), testing::Field(&Setting::path, "grid_x")));
}

TEST(TritonText, PrintedKernelsParseBack) {
  for (const std::string& name : fixture_names()) {
    const std::string text = imported(ttir_file(name).text);
    EXPECT_EQ(kernel::print_kernel(kernel_from(text)), text) << name;
  }
}

TEST(TritonText, RefusalsNameTheOperationAndItsPlace) {
  const auto with = [](const std::string& from, const std::string& to) {
    return refusal_of(replaced(numbered, from, to));
  };
  EXPECT_THAT(with("arith.addf", "tt.sparse_dot"),
              HasSubstr("k.ttir:13:12: error: the operation 'tt.sparse_dot' is not"));
  EXPECT_THAT(with("%5, %5", "%5, %9"),
              HasSubstr(":13:12: error: cannot import 'arith.addf': '%9' is not defined"));
  EXPECT_THAT(with("arith.addf %5, %5", "tt.extern_elementwise %5 {symbol = \"__nv_j0f\"}"),
              HasSubstr("the function '__nv_j0f' is unknown"));
  EXPECT_THAT(with("tt.load %4", "tt.load (%4"), HasSubstr(":12:12: error: a ')' is missing"));
  EXPECT_THAT(with("%arg0: !tt.ptr<f16>", "%arg0: !tt.ptr<f80>"),
              HasSubstr("the element type 'f80' is unknown"));
  EXPECT_THAT(with("#loc =", "#blocked = #ttg.blocked<{}>\n#loc ="),
              HasSubstr(":1:12: error: this is Triton's GPU IR"));
  EXPECT_THAT(refusal_of(""), HasSubstr("k.ttir:1:1: error: expected one public 'tt.func', but found 0"));
}

TEST(TritonText, ASignatureMayTakeSeveralLines) {
  EXPECT_EQ(imported(replaced(numbered, ", %arg1", ",\r\n    %arg1")), imported(numbered));
}

TEST(TritonText, AnArgumentThatIsLoadedAndStoredIsOneTensor) {
  EXPECT_THAT(imported(replaced(numbered, "%8 =", "%9 = tt.load %7 : tensor<4x!tt.ptr<f16>>\n%8 =")),
              HasSubstr("inout arg1: "));
}

TEST(TritonText, StridesThatNothingUsesDoNotCountAgainstTheLimitOfSizes) {
  std::string strides;
  for (int i = 0; i < 100; ++i) strides += fmt::format("%stride_{}: i32, ", i);
  Settings arguments = settings("stride_99=64,arg2=8");
  const kernel::Kernel kernel =
      kernel::import_triton({"k.ttir", replaced(numbered, "%arg2: i32", strides + "%arg2: i32")}, arguments);
  EXPECT_EQ(kernel.signature.bind(arguments)[kernel.signature.find_symbol("arg2")], 8);
}

TEST(TritonText, CountsGoToConditionsOnlyIfThereIsOneForEachPlace) {
  const auto with = [](const std::string& given) {
    Settings arguments = settings(given);
    return kernel::print_kernel(kernel::import_triton(ttir_file("varlen_attention"), arguments));
  };
  EXPECT_THAT(with("trips=0,trips_2=5"),
              AllOf(HasSubstr("if (0 < trips) == 0 {"), HasSubstr("for trip_1 < trips_2 ")));
  for (const char* given : {"trips=1", "trips=5,trips_2=5"})
    EXPECT_THAT(with(given), AllOf(Not(HasSubstr("if ")), HasSubstr("for trip_1 < trips ")));
}

TEST(TritonText, DepthAndLengthAreBounded) {
  std::string nested;
  std::string squares = "%n = arith.addi %arg2, %c4_i32 : i32\n";
  std::string quotients = squares;
  for (int i = 0; i < 5000; ++i) {
    nested += "module {\n";
    squares += "%n = arith.muli %n, %n : i32\n";
    quotients += "%n = arith.divsi %n, %n : i32\n";
  }
  EXPECT_THAT(refusal_of(nested), HasSubstr("nesting is deeper than the limit"));
  EXPECT_THAT(refusal_of(replaced(numbered, "tt.return", squares)), HasSubstr("at most 4000 instructions"));
  EXPECT_THAT(refusal_of(replaced(numbered, "tt.return", quotients)), HasSubstr("at most 4000 instructions"));
}

const auto is_placed = testing::ContainsRegex("^k.ttir:[0-9]+:[0-9]+: error: ");

TEST(TritonText, EveryTruncationIsRefusedWithAPlace) {
  const std::string text = numbered;
  for (std::size_t length = 0; length <= text.rfind('}'); ++length)
    ASSERT_THAT(refusal_of(text.substr(0, length)), is_placed) << length;
}

TEST(TritonText, DamagedFilesAreImportedOrRefusedWithAPlace) {
  std::minstd_rand random(1);
  int accepted = 0;
  for (const std::string& name : fixture_names()) {
    const std::string whole = ttir_file(name).text;
    const auto some_word = [&] {
      const std::size_t start = whole.rfind(' ', whole.find(' ') + random() % (whole.size() - 10)) + 1;
      return std::pair{start, whole.find_first_of(" \n", start) - start};
    };
    for (int round = 0; round < 60; ++round) {
      const auto [at, length] = some_word();
      const auto [from, count] = some_word();
      const std::string text = std::string(whole).replace(at, length, whole, from, count);
      const std::string outcome = refusal_of(text);
      ASSERT_THAT(outcome, testing::AnyOf("nothing was thrown", is_placed)) << text;
      accepted += outcome == "nothing was thrown" ? 1 : 0;
    }
  }
  // Otherwise the damage would stop every file in the parser.
  EXPECT_GT(accepted, 100);
}

}  // namespace
}  // namespace tcosim::test
