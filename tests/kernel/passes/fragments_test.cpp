// The whole table of WMMA's loads, products and stores.

#include <random>

#include <Eigen/Core>

#include "helpers/interpret.hpp"
#include "helpers/support.hpp"
#include "tcosim/kernel/blocked/text.hpp"
#include "tcosim/kernel/lowered/text.hpp"

namespace tcosim::test {
namespace {

using enum ElementType;

constexpr int start = 32;
constexpr int room = 4096;

struct Operand {
  int rows;
  int cols;
  bool by_columns;
  bool is_shared;
  int stride;

  std::string access(const char* tensor) const {
    return fmt::format("{}[{}] fragment [{}, {}] {} stride {} in {}", tensor, start, rows, cols,
                       by_columns ? "col" : "row", stride, is_shared ? "shared" : "global");
  }
  Eigen::MatrixXd within(const std::vector<double>& memory) const {
    using Strides = Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>;
    return Eigen::Map<const Eigen::MatrixXd, 0, Strides>(
        &memory[start], rows, cols, by_columns ? Strides(stride, 1) : Strides(1, stride));
  }
};

std::string kernel_text(ElementType factors, ElementType sums, const Operand& a, const Operand& b,
                        const Operand& c) {
  return fmt::format(R"(kernel wmma
    input a: {0}[{2}]  input b: {0}[{2}]  input c: {1}[{2}]  output d: {1}[{2}]
    grid i < 1 {{ store {3}, mma(load {4}, load {5}, load {6}) }})",
                     name_of(factors), name_of(sums), room, c.access("d"), a.access("a"), b.access("b"),
                     c.access("c"));
}

/// What its maker says that a chip can do.
struct Abilities {
  std::string name;
  std::vector<ElementType> factors;
  bool has_fp16_sums;
  bool needs_a_shared_factor = false;
  bool needs_all_shared = false;

  /// A part of the reason; empty if it can.
  std::string refusal(ElementType type, ElementType sums, const Operand& a, const Operand& b,
                      const Operand& c) const {
    if (needs_all_shared && !(a.is_shared && b.is_shared && c.is_shared)) return "must be in shared";
    if (std::ranges::count(factors, type) == 0) return "has no matrix instruction for";
    const ElementType usual = type == Fp64 ? Fp64 : type == Int8 || type == Int4 ? Int32 : Fp32;
    const bool is_narrow = has_fp16_sums && sums == Fp16 && (type == Fp16 || type == Fp8);
    if (sums != usual && !is_narrow) return "sums products of";
    return needs_a_shared_factor && !a.is_shared && !b.is_shared ? "from shared memory" : "";
  }
};

class Fragments : public testing::TestWithParam<ElementType> {};

TEST_P(Fragments, ComputeTheProductAndLowerOrAreRefused) {
  const std::vector<Abilities> table{{"v100-sxm2", {Fp16}, true},
                                     {"a100-sxm4-80gb", {Fp16, Bf16, Tf32, Fp64, Int8, Int4}, true},
                                     {"h100-sxm5", {Fp16, Bf16, Tf32, Fp64, Int8, Fp8}, true, true},
                                     {"mi210", {Fp16, Bf16, Fp64, Int8}, false},
                                     {"gtx-480", {}, false},
                                     {"tpu-v5e", {Bf16, Int8, Int4}, false, false, true}};
  std::map<std::string, hardware::Machine> machines;
  for (const Abilities& each : table) machines[each.name] = machine(each.name);
  // Small whole numbers are exact in every type.
  std::mt19937 random(5);
  TensorValues inputs;
  for (const char* tensor : {"a", "b", "c"})
    std::generate_n(std::back_inserter(inputs[tensor]), room,
                    [&] { return static_cast<double>(random() % 7) - 3; });

  const ElementType factors = GetParam();
  int lowered = 0;
  for (const ElementType sums : {Fp16, Fp32, Fp64, Int32}) {
    // Three layouts, three spaces and the stride take a bit each, while WMMA's three shapes take turns.
    for (unsigned bits = 0; bits < 128; ++bits) {
      const auto [m, n] = std::array{std::pair{16, 16}, std::pair{32, 8}, std::pair{8, 32}}[bits % 3];
      const auto operand = [&](int rows, int cols, unsigned nth) {
        return Operand{rows, cols, (bits >> nth & 1) != 0, (bits >> (3 + nth) & 1) != 0, bits < 64 ? 32 : 96};
      };
      const Operand a = operand(m, 16, 0);
      const Operand b = operand(16, n, 1);
      const Operand c = operand(m, n, 2);
      const std::string text = kernel_text(factors, sums, a, b, c);
      SCOPED_TRACE(text);
      const std::string printed = kernel::print_kernel(kernel_from(text));
      const kernel::Kernel kernel = kernel_from(printed);
      ASSERT_EQ(kernel::print_kernel(kernel), printed);
      const std::vector<double> d = interpret(kernel, factors, kernel.signature.bind({}), inputs).at("d");
      ASSERT_TRUE(c.within(d) ==
                  a.within(inputs["a"]).lazyProduct(b.within(inputs["b"])) + c.within(inputs["c"]));
      ASSERT_EQ(std::ranges::count_if(d, [](double x) { return !std::isnan(x); }), m * n);

      for (const Abilities& each : table) {
        const hardware::Machine& target = machines[each.name];
        if (const std::string reason = each.refusal(factors, sums, a, b, c); !reason.empty()) {
          ASSERT_THAT(failure_of<InfeasibleError>([&] { kernel::lower(kernel, target.chip, {}).or_throw(); }),
                      HasSubstr(reason))
              << each.name;
          continue;
        }
        const engine::Mapping mapping = map_kernel(kernel, target, "");
        const std::string program =
            kernel::print_program(kernel::lower(kernel, target.chip, {}).or_throw(), mapping.symbols);
        ASSERT_EQ(kernel::print_program(kernel::parse_program({"p.lowered", program})), program);
        ASSERT_EQ(run_program(program, target).cycles, mapping.estimate.cycles);
        ASSERT_EQ(mapping.estimate.activity.matrix_macs[factors], m * n * 16);
        ++lowered;
      }
    }
  }
  EXPECT_GE(lowered, 128);
}

INSTANTIATE_TEST_SUITE_P(Types, Fragments, testing::Values(Fp16, Bf16, Tf32, Fp64, Fp8, Int8, Int4),
                         [](const auto& each) { return std::string(name_of(each.param)); });

std::string tiled(const std::string& place, int stride = 64) {
  return fmt::format(R"(kernel k
    input a: bf16[8192]  output d: fp32[4096]
    grid i < 1 threads 128 {{
      store d[0] fragment [64, 64] row stride 64 in global,
        mma(load a[0] fragment [64, 64] row stride {1} in {0}, load a[0] fragment [64, 64] col stride {1} in {0})
    }})",
                     place, stride);
}

TEST(Fragment, ItsPitchInSharedMemorySetsTheBankConflicts) {
  const hardware::Machine target = toy_simt("core.scratchpad.bytes_per_cycle=128,core.matrix.rate.bf16=64");
  const auto cycles = [&](const char* place) {
    return map_kernel(kernel_from(tiled(place)), target, "").estimate.busy[engine::Unit::Matrix];
  };
  // Four warps each read 32 rows and 32 columns of 128 bytes.
  EXPECT_EQ(cycles("shared"), 4 * 64);
  EXPECT_EQ(cycles("shared pitch 64"), 8 * 4 * 64);
  EXPECT_EQ(cycles("shared pitch (64 + 8)"), 4 * 64);
  EXPECT_EQ(cycles("global"), 4);
  const kernel::Program program =
      kernel::lower(kernel_from(tiled("shared pitch 64")), target.chip, {}).or_throw();
  EXPECT_EQ(run_program(kernel::print_program(program), target).busy[engine::Unit::Matrix], 8 * 4 * 64);
}

TEST(Fragment, BadStridesAndSpellingsAreRefused) {
  const auto fault = [](const std::string& text) {
    return failure_of([&] { map_kernel(kernel_from(text), toy_simt(), ""); });
  };
  EXPECT_THAT(fault(tiled("global", 68)),
              AllOf(HasSubstr("test.tile:5:"), HasSubstr("multiple of 16 bytes")));
  EXPECT_THAT(fault(tiled("shared pitch 32")), HasSubstr("no less than 64"));
  EXPECT_THAT(fault(tiled("local")), HasSubstr("'global' or 'shared'"));
  EXPECT_THAT(fault(replaced(tiled("global"), "d[0]", "d[0 +: 4]")),
              HasSubstr("starts at a single position"));
}

}  // namespace
}  // namespace tcosim::test
