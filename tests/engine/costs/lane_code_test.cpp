#include "tcosim/engine/costs/lane_code.hpp"

#include "helpers/support.hpp"

namespace tcosim::test {
namespace {

using enum hardware::IssueClass;

/// Each instruction reads the one before it, in so many chains.
std::vector<engine::Bundle> packed(const std::string& name, const std::vector<hardware::IssueClass>& kinds,
                                   std::int64_t chains, int repeats = 1) {
  std::vector<engine::LaneOp> ops;
  for (int i = 0; i < repeats; ++i)
    for (const hardware::IssueClass kind : kinds) ops.push_back({kind, chains, 0, {0, -1, -1}, 0});
  engine::Packer packer;
  const std::span<const engine::Bundle> bundles = packer.pack(chip(name).chip.compute.core, ops);
  return {bundles.begin(), bundles.end()};
}

TEST(Packer, FiveSlotsOfWhichTheLastAloneMultipliesIntegers) {
  const std::string cypress = "radeon-hd-5870";
  EXPECT_EQ(packed(cypress, {Fp32}, 1, 10).size(), 10);
  EXPECT_EQ(packed(cypress, {Fp32}, 5, 10).size(), 10);
  EXPECT_EQ(packed(cypress, {Fp32}, 10, 10).size(), 20);
  EXPECT_EQ(packed(cypress, {Int24Mul}, 20).size(), 5);
  EXPECT_EQ(packed(cypress, {IntMul, IntAdd}, 1, 10).size(), 20);
  // Each addition rides with the next multiply, but for the last.
  EXPECT_EQ(packed(cypress, {IntMul, IntAdd}, 4, 10).size(), 40 + 1);
  EXPECT_EQ(packed(cypress, {Fp32}, 1).front().cycles, 64 / 16);
}

TEST(Packer, FourSlotsThatAMultiplyFills) {
  const std::string cayman = "radeon-hd-6970";
  EXPECT_EQ(packed(cayman, {IntMul, IntAdd}, 4, 10).size(), 10 * (4 + 1));
  // A special function leaves one slot.
  EXPECT_EQ(packed(cayman, {Special, Fp32}, 8).size(), 8 + 1);
}

TEST(Packer, TheLanesWorkInTheShadowOfTheSpecialPipe) {
  const std::vector<engine::Bundle> code = packed("h100-sxm5", {Fp32, Special}, 32);
  ASSERT_EQ(code.size(), 64);
  const auto first = std::ranges::find(code, true, &engine::Bundle::is_special);
  EXPECT_EQ(first - code.begin(), 4) << "as soon as its operand is there";
  EXPECT_EQ(first->reads[0], 4);
  EXPECT_EQ(first->cycles, 8);
}

TEST(IssueClasses, EachHalfAndWidthOfAProductHasItsOwnCost) {
  const auto cost = [](const char* name, kernel::VectorOp op, ElementType type) {
    const hardware::Core core = chip(name).chip.compute.core;
    return engine::vector_work(core, op, type, 1, std::llround(core.lanes()) * 64, 4).busy / 64;
  };
  EXPECT_EQ(cost("a100-sxm4-80gb", kernel::VectorOp::Multiply, ElementType::Int24), 1);
  EXPECT_EQ(cost("a100-sxm4-80gb", kernel::VectorOp::MultiplyAdd, ElementType::Int32), 1);
  EXPECT_EQ(cost("a100-sxm4-80gb", kernel::VectorOp::MultiplyHigh, ElementType::Int32), 2);
  EXPECT_EQ(cost("mi100", kernel::VectorOp::MultiplyAdd, ElementType::Int24), 1);
  EXPECT_EQ(cost("mi100", kernel::VectorOp::MultiplyAdd, ElementType::Int32), 2 + 1);
}

TEST(Banks, ConflictsFollowThePitch) {
  const hardware::Scratchpad shared{.bytes_per_cycle = 128, .banks = 32};
  for (const auto& [pitch, passes] :
       {std::pair{16, 1}, {32, 2}, {48, 1}, {64, 4}, {128, 8}, {144, 1}, {4096, 8}})
    EXPECT_EQ(engine::bank_conflicts(shared, pitch), passes) << pitch;
}

}  // namespace
}  // namespace tcosim::test
