#include "helpers/support.hpp"

namespace tcosim::test {
namespace {

std::string chip_failure(const std::string& text) {
  return failure_of([&] { hardware::parse_chip({"c.yaml", text}); });
}

TEST(Chips, ConstantsComeFromARelativeAndNothingElseDoes) {
  const hardware::Chip mine =
      hardware::parse_chip(
          {"c.yaml", "base: a100-sxm4-80gb\nconstants_from: h100-sxm5\ndram.latency: 1 us\n"})
          .chip;
  const hardware::Chip h100 = chip("h100-sxm5").chip;
  EXPECT_EQ(mine.compute.core.matrix.efficiency, h100.compute.core.matrix.efficiency);
  EXPECT_EQ(mine.compute.launch, h100.compute.launch);
  EXPECT_EQ(mine.memory.dram().latency, Seconds{1e-6});
  EXPECT_EQ(mine.compute.cores, 108);
  EXPECT_EQ(mine.memory.dram().bandwidth, Bandwidth{2039e9});
  EXPECT_FALSE(mine.compute.core.has_async_tensor_cores());
  EXPECT_THAT(chip_failure("base: tpu-v5e\nconstants_from: h100-sxm5\n"),
              HasSubstr("c.yaml:2:17: error: h100-sxm5 has simt cores"));
  const TempFolder folder;
  EXPECT_THAT(
      failure_of([&] {
        hardware::load_chip({folder.write("self.yaml", "base: tpu-v5e\nconstants_from: self.yaml\n")});
      }),
      HasSubstr("back to itself"));
}

TEST(Chips, InheritThroughFilesBesideThem) {
  const TempFolder folder;
  folder.write("designs/parent.yaml", "base: TPU-v5e\nclock: 1.2 GHz\ndram: {size: 32 GiB}\n");
  const hardware::Chip child =
      hardware::load_chip({folder.write("designs/child.yaml", "base: parent.yaml\ndram.size: 48 GiB\n")})
          .chip;
  EXPECT_EQ(child.name, "child");
  EXPECT_EQ(child.compute.clock, Hertz{1.2e9});
  EXPECT_EQ(child.memory.dram().size, Bytes{48 * 0x1p30});
  EXPECT_EQ(child.compute.core.matrix.rows, 128);
  EXPECT_THAT(failure_of([&] { hardware::load_chip({folder.write("self.yaml", "base: self.yaml\n")}); }),
              HasSubstr("back to itself"));
}

TEST(Chips, EveryKeyReadsBackWhatItPrints) {
  for (const std::string& name : catalogue_names(CatalogueKind::Chip)) {
    hardware::ChipDescription description = chip(name);
    const Keys keys = hardware::chip_keys(description.chip);
    for (const Setting& setting : description.settings) {
      if (&setting != find_setting(description.settings, setting.path)) continue;
      const Key& key = keys.find(setting);
      const std::string printed = key.value();
      key.assign({std::string(key.path), printed});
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

/// Caches trust each key's tag, so no tag may claim less than its key does.
TEST(Chips, AKeyChangesOnlyThePartsThatItsTagSays) {
  int changed = 0;
  for (const char* name : {"h100-sxm5", "tpu-v5e"}) {
    const hardware::Chip base = chip(name).chip;
    hardware::Chip copy = base;
    for (const Keys keys = hardware::chip_keys(copy); const Key& key : keys.all()) {
      if (!key.is_numeric()) continue;
      const std::optional<double> before = key.numeric().get();
      key.numeric().set(2 * before.value_or(0) + 1);
      const bool times_alike =
          copy.compute == base.compute && copy.memory == base.memory && copy.network == base.network;
      changed += times_alike ? 0 : 1;
      EXPECT_TRUE(times_alike || key.affects <= Affects::Capacity) << key.path;
      EXPECT_TRUE(engine::CodeTarget(copy) == engine::CodeTarget(base) || key.affects == Affects::Code)
          << key.path;
      key.numeric().set(before);
    }
  }
  EXPECT_GT(changed, 100);
}

}  // namespace
}  // namespace tcosim::test
