#include "support/support.hpp"

namespace tcosim::test {
namespace {

std::string chip_failure(const std::string& text) {
  return failure_of([&] { parse_chip({"c.yaml", text}); });
}

TEST(Chips, RecoverTheirDatasheetPeaks) {
  using enum ElementType;
  for (const auto& [name, type, tera_ops] : {std::tuple{"h100-sxm5", Bf16, 989.0},
                                             {"h100-sxm5", Fp8, 1979},
                                             {"a100-sxm4-80gb", Fp16, 312},
                                             {"a100-sxm4-80gb", Int8, 624},
                                             {"tpu-v4i", Bf16, 138},
                                             {"tpu-v5e", Bf16, 197},
                                             {"tpu-v5e", Int8, 394}})
    EXPECT_NEAR(2 * chip(name).chip.peak_macs(type) / 1e12, tera_ops, 0.005 * tera_ops) << name;
  const Chip a100 = chip("a100-sxm4-80gb").chip;
  EXPECT_NEAR(2 * a100.core.lanes() * a100.cores * a100.clock.value, 19.5e12, 0.05e12);
}

TEST(Chips, InheritThroughFilesBesideThem) {
  const TempFolder folder;
  folder.write("designs/parent.yaml", "base: TPU-v5e\nclock: 1.2 GHz\ndram: {size: 32 GiB}\n");
  const Chip child =
      load_chip({folder.write("designs/child.yaml", "base: parent.yaml\ndram.size: 48 GiB\n")}).chip;
  EXPECT_EQ(child.name, "child");
  EXPECT_EQ(child.clock, Hertz{1.2e9});
  EXPECT_EQ(child.dram.size, Bytes{48 * 0x1p30});
  EXPECT_EQ(child.core.matrix.rows, 128);
  EXPECT_THAT(failure_of([&] { load_chip({folder.write("self.yaml", "base: self.yaml\n")}); }),
              HasSubstr("back to itself"));
}

TEST(Chips, EveryKeyReadsBackWhatItPrints) {
  for (const std::string& name : catalogue_names(Shelf::Chip)) {
    ChipDescription description = chip(name);
    const Keys keys = chip_keys(description.chip);
    for (const Setting& setting : description.settings) {
      const Key& key = keys.find(setting);
      const std::string printed = key.value();
      key.assign({key.path, printed});
      EXPECT_EQ(key.value(), printed);
      if (key.is_numeric()) {
        EXPECT_DOUBLE_EQ(key.number({.text = printed}), key.number(setting)) << key.path;
      }
    }
  }
}

TEST(Chips, FaultsArePlacedWithASuggestion) {
  EXPECT_EQ(chip_failure("base: tpu-v5e\nclok: 1 GHz\n"),
            "c.yaml:2:1: error: unknown key 'clok'\n  help: did you mean 'clock'?");
  EXPECT_THAT(chip_failure("base: tpu-v5e\nclock: 1.2\n"),
              HasSubstr("c.yaml:2:8: error: '1.2' needs a unit"));
  EXPECT_THAT(chip_failure("base: tpu-v5e\nclock: 0 GHz\n"), HasSubstr("c.yaml:2:8:"));
  EXPECT_THAT(chip_failure("base: tpu-v5e\ncores: 1.5\n"), HasSubstr("whole number"));
  EXPECT_THAT(chip_failure("base: tpu-v5e\ndram.type: hbm3x\n"),
              AllOf(HasSubstr("c.yaml:2:12:"), HasSubstr("did you mean")));
  EXPECT_THAT(chip_failure("base: tpu-v5e\ncore.schedulers: 4\n"), HasSubstr("a key of simt cores"));
  EXPECT_THAT(chip_failure("base: tpu-v5e\ncore.style: simt\n"), HasSubstr("missing core.schedulers"));
  EXPECT_THAT(chip_failure("base: tpu-v5e\nprice: 1 USD\nvolume: 5\n"), HasSubstr("not both"));
  EXPECT_THAT(chip_failure("base: tpu-v5e\nversion: 2\n"), HasSubstr("c.yaml:2:10:"));
  EXPECT_THAT(chip_failure("cores: 1\n"), HasSubstr("missing process, clock"));
}

}  // namespace
}  // namespace tcosim::test
