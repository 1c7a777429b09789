#include "support/support.hpp"
#include "tcosim/importers/hugging_face.hpp"

namespace tcosim::test {
namespace {

TEST(Graph, OrdersByDependenceAndTracksLiveTensors) {
  OperatorGraph graph;
  const auto last = graph.add({.name = "last", .output_elements = 1});
  const auto first = graph.add({.name = "first", .output_elements = 10});
  const auto wide = graph.add({.name = "wide", .output_elements = 100}, {first});
  graph.connect(graph.add({.name = "narrow", .output_elements = 20}, {wide}), last);
  graph.connect(first, last);
  std::vector<std::string> names;
  for (const Operator& op : graph.in_order()) names.push_back(op.name);
  EXPECT_THAT(names, ElementsAre("first", "wide", "narrow", "last"));
  EXPECT_EQ(graph.peak_live_elements(), 10 + 100 + 20);
}

TEST(Decoder, CountsMatchThePublishedOnes) {
  for (const auto& [name, parameters, giga_ops, kv_kibibytes] :
       {std::tuple{"llama-3-8b", std::int64_t{8'030'261'248}, 15.01, 128},
        {"llama-3.1-70b", 70'553'706'496, 139.0, 320},
        {"llama-3.2-1b", 1'235'814'400, 2.47, 32},
        {"mistral-7b-v0.1", 7'241'732'096, 14.22, 128},
        {"qwen2.5-7b", 7'615'616'512, 14.14, 56},
        {"qwen3-8b", 8'190'735'360, 15.14, 144},
        {"qwen3-32b", 32'762'123'264, 63.97, 256}}) {
    const Decoder model = load_model({name});
    EXPECT_EQ(build_graph(model, {}).parameters(), parameters) << name;
    EXPECT_NEAR(2 * build_graph(model, {}).macs() / 1e9, giga_ops, 0.01) << name;
    EXPECT_EQ(2 * model.kv_elements(1), kv_kibibytes * 1024) << name;
  }
}

TEST(Decoder, AWindowCapsTheCacheAndTheWork) {
  const Decoder model = load_model({"mistral-7b-v0.1"});
  EXPECT_EQ(model.kv_elements(30'000), model.kv_elements(4096));
  EXPECT_EQ(build_graph(model, {1, 1, 30'000}).macs() - build_graph(model, {}).macs(),
            2.0 * 32 * 32 * 128 * 4095);
}

TEST(Decoder, TheKernelsDoTheGraphsWork) {
  const KernelLibrary library;
  const Machine target = machine("h100-sxm5");
  Mapper mapper(library, target);
  for (const Pass& pass : {Pass{1, 8000, 8000}, Pass{7, 1, 5000}}) {
    for (const Operator& op : build_graph(load_model({"mistral-7b-v0.1"}), pass).in_order()) {
      // Tiles on the edges of a mask are multiplied whole: up to 256 keys more for each 3,000 or so seen.
      const double slack = op.kernel == "attention_prefill" ? 256.0 / 3000 : 1e-9;
      EXPECT_NEAR(mapper.best(op, {}).mapping.estimate.activity.macs, op.macs, slack * op.macs) << op.name;
    }
  }
}

}  // namespace
}  // namespace tcosim::test
