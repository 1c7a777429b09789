#include "tcosim/kernel/blocked/text.hpp"

#include <random>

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
      "block_matmul branches causal_attention embedding grouped_matmul halves host_descriptors layer_norm "
      "persistent_matmul softmax triangle unpack_nibbles",
      ' ');
  return names;
}

std::string refusal_of(const std::string& text) {
  return failure_of([&] { kernel::import_triton({"k.ttir", text}); });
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
              AllOf(HasSubstr("size arg2\n"), HasSubstr("for trip_1 < ceil(arg2 / 4) {"),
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
    const std::string text = kernel::print_kernel(kernel::import_triton(ttir_file(name)));
    EXPECT_EQ(kernel::print_kernel(kernel_from(text)), text) << name;
  }
}

TEST(TritonText, RefusalsNameTheOperationAndItsPlace) {
  const auto with = [](const std::string& from, const std::string& to) {
    return refusal_of(replaced(numbered, from, to));
  };
  EXPECT_THAT(with("arith.addf", "tt.histogram"),
              HasSubstr("k.ttir:13:12: error: the operation 'tt.histogram' is not"));
  EXPECT_THAT(with("%5, %5", "%5, %9"),
              HasSubstr(":13:12: error: cannot import 'arith.addf': '%9' is not defined"));
  EXPECT_THAT(with("scf.for", "scf.while"),
              HasSubstr(":10:10: error: cannot import 'scf.while': its trip count"));
  EXPECT_THAT(with("%2, %arg4", "%2, %5"),
              HasSubstr(":15:7: error: cannot import 'tt.store': its address depends on data"));
  EXPECT_THAT(with("addi %arg4, %cst", "muli %arg4, %cst"), HasSubstr("its address depends on data"));
  EXPECT_THAT(with("-> tensor<4x!", "-> tensor<2x2x4x!"),
              HasSubstr("tiles have two axes, but this one is 2 x 2 x 4"));
  EXPECT_THAT(with("%arg0: !tt.ptr<f16>", "%arg0: !tt.ptr<f80>"),
              HasSubstr("the element type 'f80' is unknown"));
  EXPECT_THAT(with("#loc =", "#blocked = #ttg.blocked<{}>\n#loc ="),
              HasSubstr(":1:12: error: this is Triton's GPU IR"));
  EXPECT_THAT(refusal_of(""), HasSubstr("k.ttir:1:1: error: expected one public 'tt.func', but found 0"));
  EXPECT_THAT(refusal_of(replaced(ttir_file("triangle").text, "arith.addf", "arith.mulf")),
              HasSubstr("'tt.reduce': it is not the sum, the maximum or the minimum"));
}

TEST(TritonText, AKernelMayNotReadWhatItHasStored) {
  EXPECT_THAT(
      refusal_of(replaced(numbered, "%8 =", "%9 = tt.load %7 : tensor<4x!tt.ptr<f16>>\n%8 =")),
      HasSubstr(":16:12: error: cannot import 'tt.load': it may read what the kernel has stored to 'arg1'"));
  EXPECT_THAT(
      refusal_of(replaced(numbered, "%1, %arg4", "%2, %0")),
      HasSubstr(
          ":10:10: error: cannot import 'scf.for': each trip reads what the last has stored to 'arg1'"));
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
  EXPECT_THAT(refusal_of(replaced(numbered, "tt.return", squares)), HasSubstr("larger than 2^53"));
  EXPECT_THAT(refusal_of(replaced(numbered, "tt.return", quotients)), HasSubstr("too long to follow"));
}

const auto is_placed = testing::ContainsRegex("^k.ttir:[0-9]+:[0-9]+: error: ");

TEST(TritonText, EveryTruncationIsRefusedWithAPlace) {
  const std::string text = numbered;
  for (std::size_t length = 0; length <= text.rfind('}'); ++length)
    ASSERT_THAT(refusal_of(text.substr(0, length)), is_placed) << length;
}

TEST(TritonText, DamagedFilesAreImportedOrRefusedWithAPlace) {
  std::minstd_rand random(1);
  int imported = 0;
  for (const std::string& name : fixture_names()) {
    const std::string whole = ttir_file(name).text;
    const auto some_word = [&] {
      const std::size_t start = whole.rfind(' ', whole.find(' ') + random() % (whole.size() - 10)) + 1;
      return std::pair{start, whole.find_first_of(" \n", start) - start};
    };
    for (int round = 0; round < 200; ++round) {
      const auto [at, length] = some_word();
      const auto [from, count] = some_word();
      const std::string text = std::string(whole).replace(at, length, whole, from, count);
      const std::string outcome = refusal_of(text);
      ASSERT_THAT(outcome, testing::AnyOf("nothing was thrown", is_placed)) << text;
      imported += outcome == "nothing was thrown" ? 1 : 0;
    }
  }
  // Otherwise the damage would stop every file in the parser.
  EXPECT_GT(imported, 100);
}

}  // namespace
}  // namespace tcosim::test
