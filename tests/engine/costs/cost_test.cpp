#include "tcosim/engine/costs/cost.hpp"

#include "helpers/support.hpp"

namespace tcosim::test {
namespace {

constexpr ElementType bf16 = ElementType::Bf16;

engine::Work systolic(const std::string& changes, std::int64_t m, std::int64_t n, std::int64_t k,
                      ElementType type = bf16) {
  return engine::matrix_work(toy_systolic(changes).chip.compute.core, {m, n, k, type}, 1);
}

TEST(SystolicCost, PlainArraysFollowTheTextbookFormulas) {
  // 40 x 20 x 50 on 16 rows and 8 columns. A fold takes 2R + C + T - 2 cycles, or R + C + T - 2 if sums stay.
  const std::string array = "core.matrix.cols=8,core.matrix.dataflow=";
  EXPECT_EQ(systolic(array + "ws", 40, 20, 50).busy, 4 * 3 * (32 + 8 + 40 - 2));
  EXPECT_EQ(systolic(array + "is", 40, 20, 50).busy, 4 * 5 * (32 + 8 + 20 - 2));
  EXPECT_EQ(systolic(array + "os", 40, 20, 50).busy, 3 * 3 * (16 + 8 + 50 - 2));
  EXPECT_EQ(systolic(array + "ws", 40, 20, 50).issued_macs, 40 * 24 * 64);
}

TEST(SystolicCost, ShadowWeightsAndOverlappedDrainHideTheirCycles) {
  EXPECT_EQ(systolic("core.matrix.shadow_weights=true", 40, 32, 16).busy, 2 * (40 + 30));
  EXPECT_EQ(systolic("core.matrix.overlapped_drain=true", 40, 32, 16).busy, 2 * (40 + 16));
  const std::string both = "core.matrix.shadow_weights=true,core.matrix.overlapped_drain=true";
  EXPECT_EQ(systolic(both, 40, 32, 16).busy, 2 * 40);
  EXPECT_EQ(systolic(both, 40, 32, 16).latency, 16 + 30);
  EXPECT_EQ(systolic(both, 4, 32, 16).busy, 2 * 16);  // Loading weights sets the pace.
  EXPECT_EQ(systolic(both + ",core.matrix.weight_rows_per_cycle=2", 4, 32, 16).busy, 2 * 8);
  EXPECT_EQ(systolic(both + ",core.matrix.count=4", 400, 32, 16).busy, 200);  // Two arrays share each pass.
  EXPECT_EQ(systolic(both + ",core.matrix.rate.int8=2", 40, 16, 64, ElementType::Int8).busy, 2 * 40);
  EXPECT_EQ(systolic(both + ",core.matrix.rate.fp32=0.25", 40, 16, 16, ElementType::Fp32).busy, 4 * 40);
}

TEST(SystolicCost, SwappingStreamsTheLongerSide) {
  EXPECT_EQ(systolic("", 1, 160, 16).busy, 10 * (1 + 16 + 30));
  EXPECT_EQ(systolic("core.matrix.swap_operands=true", 1, 160, 16).busy, 160 + 16 + 30);
}

TEST(SimtCost, TensorCoresOrSharedMemorySetTheTime) {
  const hardware::Core core = toy_simt().chip.compute.core;
  EXPECT_EQ(engine::matrix_work(core, {128, 128, 32, bf16}, 4).busy, 128 * 128 * 32 / 1024);
  EXPECT_EQ(engine::matrix_work(core, {1, 128, 20, bf16}, 4).issued_macs, 16 * 128 * 32);

  // Four warps each read 64 rows and 64 columns, 32 deep, of two bytes.
  EXPECT_EQ(engine::matrix_work(toy_simt("core.scratchpad.bytes_per_cycle=32").chip.compute.core,
                                {128, 128, 32, bf16}, 4)
                .busy,
            4 * 128 * 32 * 2 / 32);
}

TEST(SimtCost, FillsAndBarriersTakeTheirTurnInSharedMemory) {
  const hardware::Core core = toy_simt("core.scratchpad.bytes_per_cycle=32").chip.compute.core;
  const engine::MatmulShape filled{.m = 128, .n = 128, .k = 32, .type = bf16, .filled_bytes = 16'384};
  EXPECT_EQ(engine::matrix_work(core, filled, 4).busy, (32'768 + 16'384) / 32);
  EXPECT_EQ(engine::matrix_work(core, filled, 4, {.warp_cycles = 10}).busy, (32'768 + 16'384) / 32 + 4 * 10);
  EXPECT_EQ(engine::matrix_work(core, filled, 4, {.product_cycles = 10, .async_cycles = 5}).busy,
            (32'768 + 16'384) / 32 + 10);
}

TEST(SimtCost, PoorCodeExposesAShareOfItsReads) {
  // The arithmetic takes 512 cycles, and reading its operands 256.
  const hardware::Core core = toy_simt("core.scratchpad.bytes_per_cycle=128").chip.compute.core;
  const kernel::CodeQuality code{.exposed_reads = 0.25, .exposed_unbuffered = 0.5};
  engine::MatmulShape product{128, 128, 32, bf16};
  EXPECT_EQ(engine::matrix_work(core, product, 4, code).busy, 512 + 64);
  product.has_one_buffer = true;
  EXPECT_EQ(engine::matrix_work(core, product, 4, code).busy, 512 + 128);
  EXPECT_EQ(engine::matrix_work(core, product, 4).busy, 512);
}

TEST(SimtCost, AnAsynchronousInstructionRereadsItsColumnsAndHoldsNoFragments) {
  const engine::Work waiting = engine::matrix_work(toy_simt().chip.compute.core, {128, 128, 64, bf16}, 4);
  EXPECT_EQ(waiting.scratchpad_bytes, 4 * (64 + 64) * 64 * 2);
  EXPECT_EQ(waiting.fragment_bytes, 4 * (64 + 64) * 2 * 16 * 2);
  const hardware::Core core = toy_simt(
                                  "core.matrix.instruction.m=64,core.matrix.instruction.warps=4,core.matrix."
                                  "instruction.asynchronous=true")
                                  .chip.compute.core;
  const engine::Work apart = engine::matrix_work(core, {128, 128, 64, bf16}, 4);
  EXPECT_EQ(apart.scratchpad_bytes, (128 + 2 * 128) * 64 * 2);
  EXPECT_EQ(apart.fragment_bytes, 0);
}

TEST(VectorCost, PadsToRegistersAndUsesTheIssueTable) {
  const hardware::Core tpu = chip("tpu-v4i").chip.compute.core;
  EXPECT_EQ(engine::vector_work(tpu, kernel::VectorOp::Add, ElementType::Fp32, 9, 129, 1).busy, 2 * 2 / 2);
  const hardware::Core h100 = chip("h100-sxm5").chip.compute.core;
  EXPECT_EQ(engine::vector_work(h100, kernel::VectorOp::MultiplyAdd, ElementType::Fp32, 128, 128, 4).busy,
            128 * 128 / 128);
  EXPECT_EQ(engine::vector_work(h100, kernel::VectorOp::Special, ElementType::Fp32, 128, 128, 4).special,
            128 * 128 / 16);
  // Each of 128 threads sums 8 elements, then 7 exchanges each cost a shuffle of 4 cycles and an addition.
  EXPECT_EQ(engine::reduce_work(h100, ElementType::Fp32, 1, 1024, true, 4).busy, 8 + 7 * (4 + 1));
}

}  // namespace
}  // namespace tcosim::test
