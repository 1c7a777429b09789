// Compares the reader with transformers itself, by the counts that fixtures/generate.py recorded.

#include "helpers/command.hpp"
#include "helpers/graphs.hpp"
#include "tcosim/workload/huggingface/hugging_face.hpp"
#include "tcosim/workload/layers/pass.hpp"

namespace tcosim::test {
namespace {

/// generate.py explains the edits.
Json edited(Json config, const std::string& edits) {
  for (const std::string& edit : split(edits, ' ')) {
    if (edit == "*") {
      config = {{"model_type", config["model_type"]}, {"architectures", config["architectures"]}};
    } else if (edit.starts_with('-')) {
      config.erase(edit.substr(1));
    } else if (const std::size_t sign = edit.find('='); sign != std::string::npos) {
      config[edit.substr(0, sign)] = Json::parse(edit.substr(sign + 1));
    }
  }
  return config;
}

/// Parameters, active parameters and the sum of the layers' windows; or else the error.
Json counts_of(const Json& config) {
  try {
    const workload::Model model = workload::parse_hugging_face({"m.json", config.dump()});
    const workload::Transformer& shape = *model.transformer;
    const std::int64_t parameters = workload::build_graph(shape, workload::counting_pass(shape)).parameters();
    std::int64_t windows = sum_over_attention(
        shape.decoder, [](const auto& each) { return each.shares_cache ? 0 : each.window.value_or(0); });
    for (const workload::LayerStack::Slot& slot : shape.decoder.slots)
      for (const auto& [block, count] : slot)
        if (const auto* compressed = std::get_if<workload::CompressedAttention>(&block))
          windows += count * compressed->window;
    return {parameters, parameters - shape.idle_parameters(), windows};
  } catch (const InputError& error) {
    return error.what();
  }
}

TEST(Transformers, EveryFamilyHasTheSameCounts) {
  const Json families = Json::parse(read_file(std::filesystem::path(TCOSIM_SOURCE_DIR) /
                                              "tests/workload/huggingface/fixtures/transformers.json")
                                        .text);
  std::size_t cases = 0;
  for (const Json& family : families) {
    for (const Json& row : family["cases"]) {
      const Json expected{row[0], row[1], row[2]};
      for (const Json& edits : row[3])
        EXPECT_EQ(counts_of(edited(family["config"], edits)).dump(), expected.dump())
            << family["config"]["model_type"] << " with " << edits;
      cases += row[3].size();
    }
  }
  EXPECT_GT(cases, 900);
}

TEST(Transformers, VisionTowersHaveTheSameCounts) {
  const Json towers =
      Json::parse(read_file(TCOSIM_SOURCE_DIR "/tests/workload/huggingface/fixtures/towers.json").text);
  for (const Json& row : towers) {
    const Json& config = row["config"];

    const auto parameters = [&](std::int64_t images) {
      const TempFolder folder;
      return ask(fmt::format("inspect {} --arg images={}", folder.write("m.json", config.dump()),
                             images))["parameters"]
          .get<double>();
    };
    EXPECT_NEAR((parameters(1) - parameters(0)) / row["parameters"].get<double>(), 1, 0.005)
        << config["model_type"];
  }
  EXPECT_GT(towers.size(), 10);
}

}  // namespace
}  // namespace tcosim::test
