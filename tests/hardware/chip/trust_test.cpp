#include "helpers/support.hpp"
#include "tcosim/app/text/notes.hpp"

namespace tcosim::test {
namespace {

std::string label(const hardware::ChipDescription& design, std::optional<hardware::WorkKind> kind,
                  ElementType dtype = ElementType::Bf16) {
  return app::label_of(trust_in(design, kind, dtype));
}

TEST(Trust, HoldsForAChipAKindOfWorkAndAType) {
  EXPECT_EQ(label(chip("h100-sxm5"), hardware::WorkKind::Gemm, ElementType::Fp16), "calibrated");
  EXPECT_EQ(label(chip("h100-sxm5"), hardware::WorkKind::Gemm, ElementType::Int8), "calibrated, unvalidated");
  EXPECT_EQ(label(chip("h100-sxm5"), std::nullopt), "calibrated, unvalidated");
  EXPECT_EQ(label(chip("tpu-v6e"), hardware::WorkKind::Decode), "calibrated, unvalidated");
  EXPECT_EQ(label({keys_of(toy_simt())}, hardware::WorkKind::Gemm), "datasheet, unvalidated");
}

TEST(Trust, ADerivedChipSaysHowFarItIsFromTheMeasuredOne) {
  // 4,800 GB/s against 3,350.
  EXPECT_EQ(label(chip("h200-sxm"), hardware::WorkKind::Gemm), "derived from h100-sxm5 (1.43x)");
  EXPECT_EQ(trust_in(chip("h200-sxm"), hardware::WorkKind::Gemm, ElementType::Bf16).resource,
            "DRAM bandwidth");
  EXPECT_EQ(label(chip("h100-sxm5", "cores=33"), hardware::WorkKind::Gemm), "derived from h100-sxm5 (4.00x)");
  EXPECT_EQ(label(chip("h100-sxm5", "dram.efficiency=0.5"), hardware::WorkKind::Gemm),
            "derived from h100-sxm5 (1.00x)");
  EXPECT_EQ(label(chip("h100-sxm5", "price=1 USD,host.chips=4"), hardware::WorkKind::Gemm), "calibrated");
  EXPECT_THAT(label(chip("h800"), hardware::WorkKind::Conv),
              AllOf(HasSubstr("derived from h100-sxm5"), HasSubstr("unvalidated")));
}

TEST(Trust, ChipsWithoutMeasurementsHaveNoFittedValueOfTheirOwn) {
  int measured = 0;
  for (const std::string& name : catalogue_names(CatalogueKind::Chip)) {
    const hardware::ChipDescription design = chip(name);
    const bool has_own = std::ranges::any_of(design.settings, [&](const Setting& setting) {
      return setting.is_fitted && setting.where.file.ends_with("/" + name + ".yaml");
    });
    const bool has_no_relative = name == "gaudi3" || name == "gemmini" || name == "groq-v1" ||
                                 name == "nvdla-large" || name == "wormhole-n150" ||
                                 name.starts_with("trainium") || design.chip.compute.core.matrix.count == 0;

    EXPECT_EQ(trust_in(design, hardware::WorkKind::Gemm, ElementType::Bf16).level,
              has_own           ? hardware::Trust::Level::Calibrated
              : has_no_relative ? hardware::Trust::Level::Datasheet
                                : hardware::Trust::Level::Derived)
        << name;
    measured += has_own ? 1 : 0;
  }
  EXPECT_EQ(measured, 12);
  EXPECT_THAT(failure_of([] { chip("t4", "calibrated.gemm=fp17"); }), HasSubstr("'fp16'"));
}

}  // namespace
}  // namespace tcosim::test
