#include "helpers/support.hpp"
#include "tcosim/study/tco/chip_cost.hpp"

namespace tcosim::test {
namespace {

using enum ElementType;

struct Datasheet {
  const char* name;
  /// Dense Top/s. Those of gemmini and rtx-pro-6000 are not published, and follow from their cells and
  /// clocks.
  std::vector<std::pair<ElementType, double>> matrix;
  /// GB/s.
  double bandwidth;
  /// fp32 TFLOP/s on the lanes, not packed; 0 if none is published.
  double lanes = 0;
};

std::vector<Datasheet> datasheets() {
  return {{"a100-sxm4-80gb", {{Fp16, 312}, {Tf32, 156}, {Int8, 624}}, 2039, 19.5},
          {"a40", {{Fp16, 150}, {Int8, 299}}, 696, 37.4},
          {"b200", {{Bf16, 2250}, {Fp8, 4500}, {Fp4, 9000}}, 8000},
          {"b300", {{Bf16, 2250}, {Fp6, 4500}, {Fp4, 13'500}, {Int8, 153}}, 7750},
          {"gb200", {{Bf16, 2500}, {Fp8, 5000}, {Fp4, 10'000}}, 8000},
          {"gb300", {{Bf16, 2500}, {Fp8, 5000}, {Fp4, 15'000}}, 8000},
          {"h20", {{Bf16, 148}, {Fp8, 296}}, 4000},
          {"h800", {{Bf16, 989}, {Fp8, 1979}}, 3350},
          {"mi325x", {{Bf16, 1307}, {Fp8, 2615}}, 6000},
          {"mi355x", {{Bf16, 2516}, {Fp8, 5033}, {Fp6, 10'066}, {Fp4, 10'066}}, 8000},
          {"rtx-4090", {{Bf16, 165.2}, {Fp8, 330}, {Int8, 661}}, 1008, 82.6},
          {"rtx-5090", {{Bf16, 209.5}, {Fp8, 419}, {Fp4, 1676}}, 1792, 104.8},
          {"trainium3", {{Bf16, 8 * 79}, {Fp8, 2517}, {Fp4, 2517}}, 4900},
          {"gaudi3", {{Bf16, 1677}, {Fp8, 1677}}, 3686},
          {"gemmini", {{Int8, 0.512}}, 16},
          {"gtx-480", {}, 177, 1.345},
          {"h100-sxm5", {{Bf16, 989}, {Fp8, 1979}}, 3350},
          {"h200-sxm", {{Bf16, 989}, {Fp8, 1979}}, 4800},
          {"l4", {{Fp16, 121}, {Fp8, 242}}, 300, 30.3},
          {"l40s", {{Fp16, 362}, {Fp8, 733}}, 864, 91.6},
          {"mi100", {{Fp16, 184.6}, {Bf16, 92.3}}, 1228, 23.1},
          {"mi210", {{Fp16, 181}, {Bf16, 181}}, 1638, 22.6},
          {"mi300x", {{Bf16, 1307}, {Fp8, 2615}}, 5300, 81.7},
          {"radeon-hd-5870", {}, 154, 2.72},
          {"radeon-hd-6970", {}, 176, 2.704},
          {"rtx-pro-6000", {{Bf16, 479}}, 1597, 120},
          {"t4", {{Fp16, 65}, {Int8, 130}}, 320, 8.1},
          {"tpu-v1", {{Int8, 92}}, 34},
          {"tpu-v2", {{Bf16, 46}}, 700},
          {"tpu-v3", {{Bf16, 123}}, 900},
          {"tpu-v4", {{Bf16, 275}, {Int8, 275}}, 1200},
          {"tpu-v4i", {{Bf16, 138}, {Int8, 138}}, 614},
          {"tpu-v5e", {{Bf16, 197}, {Int8, 394}, {Int4, 788}}, 820},
          {"tpu-v5p", {{Bf16, 459}, {Int8, 918}}, 2765},
          {"tpu-v6e", {{Bf16, 918}, {Int8, 1836}}, 1638},
          {"tpu-v7x", {{Bf16, 2307}, {Fp8, 4614}}, 7380},
          {"tpu-v7x-core", {{Bf16, 2307.0 / 2}}, 7380.0 / 2},
          {"trainium2", {{Bf16, 8 * 79}, {Fp8, 8 * 158}}, 2900},
          {"v100-sxm2", {{Fp16, 125}}, 900, 15.7},
          // Groq rounds its rates up by 2%.
          {"groq-v1", {{Int8, 750 / 1.02}, {Fp16, 188 / 1.02}}, 0},
          {"nvdla-large", {{Int8, 4.096}}, 20},
          {"wormhole-n150", {{Fp16, 74}}, 288}};
}

TEST(Catalogue, EveryChipRecoversItsDatasheet) {
  EXPECT_EQ(datasheets().size(), catalogue_names(CatalogueKind::Chip).size());
  for (const Datasheet& sheet : datasheets()) {
    const hardware::Chip model = chip(sheet.name).chip;
    for (const auto& [type, peak] : sheet.matrix)
      EXPECT_NEAR(2 * model.compute.peak_macs(type) / 1e12, peak, 0.015 * peak)
          << sheet.name << ' ' << name_of(type);
    EXPECT_DOUBLE_EQ(model.memory.dram().bandwidth.value, sheet.bandwidth * 1e9) << sheet.name;
    if (sheet.lanes > 0) {
      EXPECT_NEAR(2 * model.compute.core.lanes() * model.compute.cores * model.compute.clock.value / 1e12,
                  sheet.lanes, 0.015 * sheet.lanes)
          << sheet.name;
    }
  }
}

TEST(Catalogue, ExecutedKernelsApproachEachChipsPeaksAndNeverPassThem) {
  for (const Datasheet& sheet : datasheets()) {
    const hardware::Machine target = machine(sheet.name);
    const auto [type, peak] = sheet.matrix.empty() ? std::pair{Fp32, sheet.lanes} : sheet.matrix.front();
    const engine::Estimate gemm =
        map_kernel(engine::catalogue_kernel("gemm"), target, "m=16384,n=16384,k=16384", "", {type}).estimate;
    EXPECT_THAT(2 * gemm.activity.macs / gemm.time.value / 1e12 / peak,
                AllOf(testing::Gt(0.5), testing::Le(1)))
        << sheet.name;
    if (sheet.bandwidth == 0) continue;
    const engine::Estimate copy =
        map_kernel(engine::catalogue_kernel("gather"), target, "m=16384,n=16384,entries=16384", "", {type})
            .estimate;
    EXPECT_THAT((copy.activity.dram / copy.time).value / 1e9 / sheet.bandwidth,
                AllOf(testing::Gt(0.5), testing::Le(1)))
        << sheet.name;
  }
}

TEST(Catalogue, EveryChipCanBeOwnedAndRunsEveryKernel) {
  for (const std::string& name : catalogue_names(CatalogueKind::Chip)) {
    const hardware::Silicon silicon(chip(name));
    EXPECT_EQ(reason_of(study::check_ownable(silicon, study::ChipCost(chip(name)), study::make_datacenter())),
              "feasible");
    for (const Case& each : library_cases)
      EXPECT_GT(
          map_kernel(engine::catalogue_kernel(each.kernel), silicon.machine, each.sizes).estimate.cycles, 1)
          << name;
  }
}

}  // namespace
}  // namespace tcosim::test
