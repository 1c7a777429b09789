#include "tcosim/workload/huggingface/hugging_face.hpp"

#include "helpers/command.hpp"
#include "helpers/graphs.hpp"
#include "helpers/job.hpp"

namespace tcosim::test {
namespace {

std::string config(const std::string& family, const std::string& more = "") {
  return R"({"model_type": ")" + family + R"(",
"num_hidden_layers": 4, "hidden_size": 64, "num_attention_heads": 32, "intermediate_size": 100, "vocab_size": 1000,
"rope_scaling": null, "eos_token_id": [1, 2], "_name_or_path": "a/b")" +
         (more.empty() ? "" : ",\n" + more) + "}";
}

workload::Model model(const std::string& family, const std::string& more = "") {
  return workload::parse_hugging_face({"m.json", config(family, more)});
}

std::int64_t parameters(const workload::Model& of) {
  return workload::build_graph(*of.transformer, workload::counting_pass(*of.transformer)).parameters();
}
std::int64_t parameters(const std::string& family, const std::string& more = "") {
  return parameters(model(family, more));
}

std::int64_t windowed(const std::string& family, const std::string& more) {
  return sum_over_attention(model(family, more).transformer->decoder,
                            [](const auto& each) { return each.window ? 1 : 0; });
}

/// Bytes on one of `chips` chips, with one byte for each element of KV cache.
double request_state(const workload::Model& of, std::int64_t positions, std::int64_t chips = 1) {
  return of.transformer->request_state({positions}, {chips}, ElementType::Int8).value;
}

constexpr std::int64_t table = 1000 * 64;
constexpr std::int64_t mlp = 3 * 64 * 100;
constexpr std::int64_t plain = 2 * table + 64 + 4 * (4 * 64 * 64 + mlp + 2 * 64);
const std::string all_heads = R"("head_dim": 2, "num_key_value_heads": 32)";

TEST(HuggingFace, SmallTermsFollowTheFamily) {
  EXPECT_EQ(parameters("llama"), plain);
  EXPECT_EQ(parameters("llama", R"("tie_word_embeddings": true)"), plain - table);
  EXPECT_EQ(parameters("llama", R"("attention_bias": true, "mlp_bias": true)"),
            plain + 4 * (4 * 64 + 2 * 100 + 64));
  EXPECT_EQ(parameters("qwen2"), plain + 4 * 3 * 64);
  EXPECT_EQ(parameters("qwen3", all_heads), plain + 4 * 2 * 2);
  EXPECT_EQ(parameters("gemma2", all_heads), plain - table + 4 * 2 * 64);
  EXPECT_EQ(parameters("gemma3_text", all_heads), plain - table + 4 * (2 * 64 + 2 * 2));
  EXPECT_EQ(sum_over_attention(model("qwen3").transformer->decoder, &workload::Attention::head_dim), 4 * 128);
}

TEST(HuggingFace, OlderFamiliesHaveBiasesAndPositions) {
  constexpr std::int64_t layers = 4 * (4 * 64 * 65 + 2 * 64 * 100 + 100 + 64 + 4 * 64);
  EXPECT_EQ(parameters("gpt2", R"("n_positions": 10)"), table + layers + 128 + 10 * 64);
  EXPECT_EQ(parameters("opt", R"("max_position_embeddings": 10)"), table + layers + 128 + 12 * 64);
  EXPECT_EQ(parameters("bloom"), table + layers + 2 * 128);
  EXPECT_EQ(parameters("bert"), table + layers + 128 + 514 * 64 + 64 * 65);
  // Five tokens of 3 x 4 x 4 pixels, the class token among them.
  EXPECT_EQ(parameters("vit", R"("image_size": 8, "patch_size": 4)"),
            layers + 128 + 49 * 64 + 64 + 5 * 64 + 64 * 65);
  const std::int64_t falcon = table + 128 + 4 * (2 * 64 * 64 + 2 * 64 * 100 + 128);
  EXPECT_EQ(parameters("falcon"), falcon + 4 * 2 * 64 * 2);
  EXPECT_EQ(
      parameters("falcon", R"("multi_query": true, "new_decoder_architecture": true, "num_kv_heads": 8)"),
      falcon + 4 * (2 * 64 * 16 + 128));
  constexpr std::int64_t attention = 4 * 64 * 64 + 64;
  EXPECT_EQ(parameters("t5", R"("d_kv": 2)"),
            table + 2 * (64 + 32 * 32) + 4 * (3 * attention + 2 * (2 * 64 * 100 + 64)));
}

TEST(HuggingFace, PublishedCounts) {
  for (const auto& [name, all, active] : {std::tuple{"llama-3-8b", 8'030'261'248L, 8'030'261'248L},
                                          {"mixtral-8x7b", 46'702'792'704L, 12'879'925'248L},
                                          {"qwen3-235b-a22b", 235'093'634'560L, 22'190'763'520L},
                                          {"deepseek-v3", 671'026'404'352L, 37'552'282'624L},
                                          {"gpt-oss-120b", 116'829'156'672L, 5'711'982'912L},
                                          {"bert-large", 335'141'888L, 335'141'888L}}) {
    const Json found = ask(std::string("inspect ") + name);
    EXPECT_EQ(found["parameters"], all) << name;
    EXPECT_EQ(found["active_parameters"], active) << name;
  }
}

TEST(HuggingFace, MixturesMayHaveDenseLayersAndSharedExperts) {
  const std::string experts =
      all_heads + R"(, "num_experts": 6, "num_experts_per_tok": 2, "moe_intermediate_size": 10)";
  constexpr std::int64_t more = 6 * 3 * 64 * 10 + 6 * 64 - mlp;
  const std::int64_t dense = parameters("qwen3", all_heads);
  EXPECT_EQ(parameters("qwen3_moe", experts), dense + 4 * more);
  EXPECT_EQ(parameters("qwen3_moe", experts + R"(, "decoder_sparse_step": 2, "mlp_only_layers": [3])"),
            dense + more);
  EXPECT_EQ(parameters("llama4_text", experts), plain + 4 * (6 * mlp + 6 * 64));
}

TEST(HuggingFace, WindowsFollowTheFamily) {
  EXPECT_EQ(windowed("mistral", R"("sliding_window": 50)"), 4);
  EXPECT_EQ(windowed("mistral", R"("sliding_window": null)"), 0);
  EXPECT_EQ(windowed("llama", R"("sliding_window": 50)"), 0);
  EXPECT_EQ(windowed("gemma2", ""), 2);
  EXPECT_EQ(
      windowed("llama4_text", R"("num_local_experts": 2, "num_experts_per_tok": 1, "no_rope_layers": [])"),
      3);
  EXPECT_EQ(windowed("qwen2", R"("sliding_window": 50, "use_sliding_window": false)"), 0);
  const std::string on = R"("sliding_window": 50, "use_sliding_window": true, "max_window_layers": 3)";
  EXPECT_EQ(windowed("qwen2", on), 1);
  EXPECT_EQ(
      windowed(
          "qwen3",
          on +
              R"(, "layer_types": ["sliding_attention", "full_attention", "sliding_attention", "full_attention"])"),
      2);
}

TEST(HuggingFace, CachesFollowTheKindOfAttention) {
  EXPECT_EQ(request_state(job("model=gpt-oss-120b").model, 65'536), 1'210'318'848);
  const workload::Job latent = job("model=deepseek-v3");
  EXPECT_EQ(request_state(latent.model, 1, 8), 61 * 576);
  // With more chips than KV heads, each still has a whole one.
  EXPECT_EQ(request_state(job("model=llama-3-8b").model, 1, 16), 32 * 2 * 128);
  const workload::Model hybrid =
      model("qwen3_5_text", all_heads + R"(, "linear_num_key_heads": 2, "linear_num_value_heads": 4,
      "linear_key_head_dim": 8, "linear_value_head_dim": 16, "linear_conv_kernel_dim": 4)");
  constexpr double recurrent = 3 * (4 * 4 * 8 * 16 + 2 * 3 * (2 * 16 + 64));
  EXPECT_EQ(request_state(hybrid, 0), recurrent);
  EXPECT_EQ(request_state(hybrid, 10), recurrent + 10 * 2 * 64);
}

TEST(HuggingFace, T5HasAHeadOfItsOwnIfEitherKeySaysSo) {
  const std::int64_t tied = parameters("t5");
  EXPECT_EQ(parameters("t5", R"("tie_word_embeddings": false)"), tied + table);
  EXPECT_EQ(parameters("t5", R"("tie_word_embeddings": true, "scale_decoder_outputs": false)"), tied + table);
  EXPECT_EQ(parameters("mt5", R"("tie_word_embeddings": false)"), parameters("mt5") + table);
}

TEST(HuggingFace, ADraftMayScoreFewerTokens) {
  const std::string fewer = R"("draft_vocab_size": 250)";
  EXPECT_EQ(parameters("llama", fewer), plain - 750 * 64);
  // EAGLE-3 projects three hidden states to one, and its attention reads rows of twice the width.
  EXPECT_EQ(parameters("llama", fewer + R"(, "architectures": ["LlamaForCausalLMEagle3"])"),
            plain - 750 * 64 + 3 * 64 * 64 + 4 * 3 * 64 * 64);
}

TEST(HuggingFace, AModelWithNoHeadScoresNothing) {
  const workload::Model bare = model("llama", R"("architectures": ["LlamaModel"])");
  EXPECT_FALSE(bare.transformer->generates());
  const auto macs = [](const workload::Model& of) {
    return workload::build_graph(*of.transformer, {.prefills = {1, 8, 8}}).macs();
  };
  EXPECT_EQ(macs(bare), macs(model("llama")) - table);
  EXPECT_EQ(model("gemma3_text", R"("use_bidirectional_attention": true)").transformer->encoder.layers, 4);
}

TEST(HuggingFace, SaysWhatItAssumes) {
  EXPECT_THAT(model("llama").assumptions,
              ElementsAre(AllOf(HasSubstr("num_key_value_heads = 32"), HasSubstr("dtype = bfloat16"))));
  const workload::Model nested = workload::parse_hugging_face(
      {"m.json", R"({"torch_dtype": "float16", "vision_config": {"hidden_size": 8}, "text_config": )" +
                     config("llama", all_heads) + "}"});
  EXPECT_EQ(nested.dtype, ElementType::Fp16);
  EXPECT_EQ(parameters(nested), plain);
  EXPECT_THAT(nested.assumptions, testing::Contains(HasSubstr("only its language model")));
  EXPECT_THAT(model("mistral", R"("attention_bias": true)").assumptions,
              testing::Contains(HasSubstr("does not read, so they have no effect: attention_bias")));
}

TEST(HuggingFace, RefusesWhatItDoesNotUnderstand) {
  const auto refusal = [](const std::string& text) {
    return failure_of([&] { workload::parse_hugging_face({"m.json", text}); });
  };
  EXPECT_THAT(refusal(config("mamba")), AllOf(HasSubstr("m.json:1:16: error:"), HasSubstr("'mamba'"),
                                              HasSubstr("the nearest is llama")));
  EXPECT_THAT(refusal(config("llama", R"("num_experts": 8)")),
              HasSubstr("m.json:4:16: error: the llama family has no experts"));
  EXPECT_THAT(refusal(config("llama", R"("num_key_value_heads": 5)")), HasSubstr("evenly"));
  EXPECT_THAT(refusal(config("llama", R"("hidden_act": "xielu")")), HasSubstr("'xielu'"));
  EXPECT_THAT(refusal(replaced(config("llama"), "layers\": 4", "layers\": 1000000000")),
              HasSubstr("m.json:2:"));
  EXPECT_THAT(refusal(replaced(config("llama"), "size\": 64", "size\": null")),
              AllOf(HasSubstr("m.json:2:"), HasSubstr("'hidden_size'")));
  EXPECT_THAT(refusal(config("llama", R"("architectures": ["LlamaForTeleportation"])")),
              HasSubstr("'architectures'"));
  EXPECT_THAT(refusal(config("gpt2", R"("n_layer": 5)")), HasSubstr("'num_hidden_layers' and 'n_layer'"));
  EXPECT_THAT(refusal(config("bert", R"("add_cross_attention": true)")), HasSubstr("'add_cross_attention'"));
  EXPECT_THAT(refusal(R"({"weight_map": {}})"), HasSubstr("appears to be an index of weights"));
}

TEST(HuggingFace, AFolderNamesItsModel) {
  const TempFolder folder;
  folder.write("my-model/config.json", config("llama"));
  EXPECT_EQ(job("model=" + folder.path("my-model")).model.name, "my-model");
}

}  // namespace
}  // namespace tcosim::test
