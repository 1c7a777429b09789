#include "tcosim/workload/huggingface/families.hpp"

#include "helpers/command.hpp"

namespace tcosim::test {
namespace {

constexpr const char* sizes =
    R"("hidden_size": 64, "num_hidden_layers": 2, "num_attention_heads": 4, "num_key_value_heads": 4, "intermediate_size": 100, "vocab_size": 1000)";
constexpr std::int64_t as_llama = 2 * 1000 * 64 + 64 + 2 * (4 * 64 * 64 + 3 * 64 * 100 + 2 * 64);

struct FamilyFiles : testing::Test {
  std::string inspect(const std::string& more, const std::string& family = "") const {
    const std::string config =
        folder.write("m.json", fmt::format(R"({{"model_type": "novel", {}{}}})", sizes, more));
    const bool is_file = family.find(':') != std::string::npos;
    return fmt::format("inspect {}{}{}", config, family.empty() ? "" : " --arg family=",
                       is_file ? folder.write("f.yaml", family) : family);
  }

  TempFolder folder;
};

TEST_F(FamilyFiles, ANewTypeMayBeLikeAKnownOne) {
  EXPECT_EQ(ask(inspect("", "llama"))["parameters"], as_llama);
  EXPECT_EQ(ask(inspect("", "like: llama"))["parameters"], as_llama);
  EXPECT_EQ(ask(inspect("", "like: llama\nfeatures: [qk_norm, post_norms]"))["parameters"],
            as_llama + 2 * (2 * 16 + 2 * 64));
  EXPECT_EQ(ask(inspect("", "like: qwen2\nwithout: qkv_bias"))["parameters"], as_llama);
}

TEST_F(FamilyFiles, AFileAddsBlocksUnderItsConfigsOwnNames) {
  const std::string family =
      "like: llama\nblocks: moe\nkeys: {num_local_experts: 4, num_experts_per_tok: 1}\n"
      "spellings: {num_local_experts: moe.count}\nignores: speedy";
  EXPECT_EQ(ask(inspect(R"(, "moe": {"count": 6}, "speedy": true)", family))["parameters"],
            as_llama + 2 * (5 * 3 * 64 * 100 + 6 * 64));
}

TEST_F(FamilyFiles, ARefusalNamesTheNearestFamilyAndTheKeysThatItLacks) {
  expect_refusal(inspect(R"(, "kv_lora_rank": 8, "qk_rope_head_dim": 4, "index_topk": 9, "warp_drive": 3)"),
                 2, "the nearest is deepseek_v32, which does not understand warp_drive");
  expect_refusal(inspect(""), 2, "--arg family=");
}

TEST_F(FamilyFiles, NoLayerIsSkipped) {
  expect_refusal(inspect(R"(, "conv_layers": [1])", "llama"), 2, "does not understand conv_layers");
  expect_refusal(inspect(R"(, "layer_types": ["full_attention", "hyena"])", "qwen3"), 2, "hyena");
  expect_refusal(inspect(R"(, "layer_types": ["full_attention", "mamba"])", "qwen3"), 2,
                 "layer 1 is mamba for which the qwen3 family has no block");
}

TEST_F(FamilyFiles, MistakesAreNamedWithTheirLine) {
  for (const auto& [family, words] :
       {std::pair{"like: lama", "f.yaml:1:7"},
        {"like: llama\nfeatures: [qknorm]", "did you mean 'qk_norm'"},
        {"like: llama\nkeys: {hiden_size: 3}", "f.yaml:2:8: error: 'hiden_size' is no key"},
        {"like: llama\nspellings: {depth: num_hidden_layers}", "'depth' is not among"},
        {"like: llama\nwithout: moe", "'moe' is no block"},
        {"like: f.yaml", "leads back to itself"},
        {"features: biases", "has no 'blocks'"}})
    expect_refusal(inspect("", family), 2, words);
}

TEST(Families, NoTwoAreForOneType) {
  std::set<std::string> types;
  for (const workload::Family& family : workload::families())
    for (const std::string& type : family.types) EXPECT_TRUE(types.insert(type).second) << type;
}

TEST(Families, LlavasNestedConfigsTakeTheirDefaults) {
  const TempFolder folder;
  const std::string file = folder.write(
      "m.json",
      R"({"model_type": "llava", "text_config": {"vocab_size": 32064}, "vision_config": {"hidden_size": 1024,
    "intermediate_size": 4096, "num_hidden_layers": 24, "num_attention_heads": 16, "image_size": 336, "patch_size": 14}})");
  // Llama-2-7B with 64 more tokens; and LLaVA-1.5-7B as published.
  EXPECT_EQ(ask("inspect " + file)["parameters"], 6'738'415'616 + 2 * 64 * 4096);
  EXPECT_NEAR(ask("inspect " + file + " --arg images=1")["parameters"].get<double>(), 7'063'427'072, 1e5);
  EXPECT_THAT(call("inspect " + file + " --arg images=1").out, HasSubstr("into 576 tokens"));
}

TEST(Families, LlavaNextDropsThePaddingOfItsTiles) {
  const TempFolder folder;
  const std::string file = folder.write(
      "m.json",
      R"({"model_type": "llava_next", "text_config": {}, "vision_config": {"image_size": 336, "patch_size": 14}})");
  // By transformers' LlavaNextProcessor.
  for (const auto& [size, tokens] :
       {std::pair{"1280,image_height=720", "1,948"}, {"640,image_height=480", "2,340"}, {"672", "2,928"}})
    EXPECT_THAT(call("inspect " + file + " --arg images=1,image_width=" + size).out,
                HasSubstr(fmt::format("into {} tokens", tokens)));
}

TEST(Families, AKnownTypeNamesWhatItDoesNotRead) {
  const TempFolder folder;
  const auto inspect = [&](const std::string& more) {
    return "inspect " +
           folder.write("m.json", R"({"model_type": "minimax_m2", "num_hidden_layers": 2, )" + more + "}");
  };
  EXPECT_THAT(call(inspect(R"("engram_size": 9)")).out, HasSubstr("no effect: engram_size"));
  expect_refusal(inspect(R"("attn_type_list": [1, 0])"), 2, "layer 1 is of a type for which");
  EXPECT_EQ(ask(inspect(R"("shared_intermediate_size": 10)"))["parameters"].get<std::int64_t>() -
                ask(inspect(R"("shared_intermediate_size": 0)"))["parameters"].get<std::int64_t>(),
            2 * 3 * 3072 * 10);
}

}  // namespace
}  // namespace tcosim::test
