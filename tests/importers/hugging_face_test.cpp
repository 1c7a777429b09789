#include "tcosim/importers/hugging_face.hpp"

#include "support/support.hpp"

namespace tcosim::test {
namespace {

std::string config(const std::string& family, const std::string& more = "") {
  return R"({"model_type": ")" + family + R"(",
"num_hidden_layers": 4, "hidden_size": 64, "num_attention_heads": 32, "intermediate_size": 100, "vocab_size": 1000,
"rope_scaling": null, "eos_token_id": [1, 2], "_name_or_path": "a/b")" +
         (more.empty() ? "" : ",\n" + more) + "}";
}

Decoder model(const std::string& family, const std::string& more = "") {
  return parse_hugging_face({"m.json", config(family, more)});
}

std::int64_t parameters(const std::string& family, const std::string& more = "") {
  return build_graph(model(family, more), {}).parameters();
}

TEST(HuggingFace, SmallTermsFollowTheFamily) {
  const std::int64_t plain = 2 * 1000 * 64 + 64 + 4 * (4 * 64 * 64 + 3 * 64 * 100 + 2 * 64);
  EXPECT_EQ(parameters("llama"), plain);
  EXPECT_EQ(parameters("llama", R"("tie_word_embeddings": true)"), plain - 1000 * 64);
  EXPECT_EQ(parameters("llama", R"("attention_bias": true, "mlp_bias": true)"),
            plain + 4 * (4 * 64 + 2 * 100 + 64));
  EXPECT_EQ(parameters("qwen2"), plain + 4 * 3 * 64);
  EXPECT_EQ(parameters("qwen3", R"("head_dim": 2)"), plain + 4 * 2 * 2);
  EXPECT_EQ(model("qwen3").head_dim, 128);
  EXPECT_EQ(model("llama", R"("head_dim": null)").head_dim, 2);
}

TEST(HuggingFace, WindowsFollowTheFamily) {
  EXPECT_EQ(model("mistral", R"("sliding_window": 50)").windowed_layers, 4);
  EXPECT_EQ(model("mistral", R"("sliding_window": null)").windowed_layers, 0);
  EXPECT_EQ(model("llama", R"("sliding_window": 50)").windowed_layers, 0);
  EXPECT_EQ(model("qwen2", R"("sliding_window": 50, "use_sliding_window": false)").windowed_layers, 0);
  const std::string on = R"("sliding_window": 50, "use_sliding_window": true, "max_window_layers": 3)";
  EXPECT_EQ(model("qwen2", on).windowed_layers, 1);
  EXPECT_EQ(
      model(
          "qwen3",
          on +
              R"(, "layer_types": ["sliding_attention", "full_attention", "sliding_attention", "full_attention"])")
          .windowed_layers,
      2);
}

TEST(HuggingFace, SaysWhatItAssumes) {
  EXPECT_THAT(model("llama").assumptions, ElementsAre(HasSubstr("num_key_value_heads"), HasSubstr("bf16")));
  const Decoder quantised = model(
      "llama", R"("num_key_value_heads": 8, "torch_dtype": "float16", "quantization_config": {"bits": 4})");
  EXPECT_EQ(quantised.dtype, ElementType::Fp16);
  EXPECT_THAT(quantised.assumptions, ElementsAre(HasSubstr("unquantised")));
}

TEST(HuggingFace, RefusesWhatItDoesNotUnderstand) {
  EXPECT_THAT(failure_of([] { model("mixtral"); }),
              AllOf(HasSubstr("m.json:1:16: error:"), HasSubstr("'mixtral'"), HasSubstr("qwen3")));
  EXPECT_THAT(failure_of([] { model("llama", R"("num_experts": 8)"); }),
              HasSubstr("m.json:4:1: error: mixtures of experts"));
  EXPECT_THAT(failure_of([] { model("llama", R"("num_key_value_heads": 5)"); }), HasSubstr("evenly"));
  EXPECT_THAT(failure_of([] { model("llama", R"("hidden_act": "xielu")"); }), HasSubstr("'xielu'"));
  EXPECT_THAT(
      failure_of([] {
        parse_hugging_face({"m.json", replaced(config("llama"), "layers\": 4", "layers\": 1000000000")});
      }),
      HasSubstr("m.json:2:"));
  EXPECT_THAT(
      failure_of([] { parse_hugging_face({"m.json", replaced(config("llama"), "hidden_size", "width")}); }),
      HasSubstr("hidden_size"));
}

TEST(HuggingFace, AFolderNamesItsModel) {
  const TempFolder folder;
  folder.write("my-model/config.json", config("llama"));
  EXPECT_EQ(load_model({folder.path("my-model")}).name, "my-model");
}

}  // namespace
}  // namespace tcosim::test
