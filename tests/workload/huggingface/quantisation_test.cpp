#include "helpers/command.hpp"
#include "helpers/job.hpp"
#include "tcosim/study/definition/study_set.hpp"
#include "tcosim/workload/huggingface/hugging_face.hpp"

namespace tcosim::test {
namespace {

using enum ElementType;
using testing::Contains;

/// Two layers of width 256, with four heads that share two KV heads, an MLP of 512 and 1,024 tokens.
std::string quantised_config(const std::string& more = "", const std::string& family = "llama") {
  return R"({"model_type": ")" + family + R"(", "num_hidden_layers": 2, "hidden_size": 256, "head_dim": 64,
"num_attention_heads": 4, "num_key_value_heads": 2, "intermediate_size": 512, "vocab_size": 1024)" +
         (more.empty() ? "" : ",\n" + more) + "}";
}
constexpr double table_weights = 1024 * 256;
constexpr double one_kv = 256 * 128;
constexpr double attention = 2 * (2 * 256 * 256 + 2 * one_kv);
constexpr double one_mlp_matrix = 256 * 512;
constexpr double mlps = 2 * 3 * one_mlp_matrix;
constexpr double layers = attention + mlps;

std::string quantised(const std::string& settings) { return R"("quantization_config": {)" + settings + "}"; }
workload::Model quantised_model(const std::string& more, const std::string& family = "llama") {
  return workload::parse_hugging_face({"m.json", quantised_config(more, family)});
}
std::string refusal(const std::string& more) {
  return failure_of([&] { quantised_model(more); });
}

workload::OperatorGraph graph_of(const workload::Model& of) {
  return workload::build_graph(*of.transformer, workload::counting_pass(*of.transformer));
}

/// The bytes by which its weights are smaller than in bf16.
double saved(const workload::Model& of) {
  const workload::OperatorGraph graph = graph_of(of);
  return 2.0 * graph.parameters() - workload::Numerics{}.weight_bytes(graph).value;
}
double saved(const std::string& settings) { return saved(quantised_model(quantised(settings))); }
/// What so many weights save at so many bits each.
double at_bits(double weights, double bits) { return weights * (16 - bits) / 8; }

std::string groups(const std::string& first, const std::string& second = "") {
  return R"("quant_method": "compressed-tensors", "config_groups": {"a": {)" + first +
         (second.empty() ? "" : R"(}, "b": {)" + second) + "}}";
}
const std::string int8 = R"("weights": {"num_bits": 8, "type": "int"})";
const std::string fp8_attention =
    R"("targets": ["re:.*self_attn.*"], "weights": {"num_bits": 8, "type": "float"},
    "input_activations": {"num_bits": 8, "type": "float"})";
const std::string fp4_mlps =
    R"("targets": ["re:.*mlp.*"], "weights": {"num_bits": 4, "type": "float", "group_size": 16})";
const std::string gptq = R"("quant_method": "gptq", "bits": 4, "group_size": 128)";
constexpr double gptq_bits = 4 + 20.0 / 128;

/// The type in which each operator runs on a chip that has fp8 and fp4.
std::map<std::string, ElementType> types_of(const std::string& text, const std::string& keys = "") {
  const TempFolder folder;
  const workload::Job work = job("model=" + folder.write("m.json", text) + keys);
  const hardware::Chip b200 = chip("b200").chip;
  workload::OperatorGraph graph = graph_of(work.model);
  work.numerics(work.model, b200).apply(graph, b200);
  std::map<std::string, ElementType> types;
  for (const workload::Operator& op : graph.operators()) types[op.name] = op.dtype.value_or(Fp64);
  return types;
}

TEST(Quantisation, FormatsCountTheirScalesAndZeroPoints) {
  const auto weights = [](const std::string& arguments) {
    return groups(R"("targets": ["Linear"], "weights": {)" + arguments + "}") + R"(, "ignore": ["lm_head"])";
  };
  for (const auto& [settings, bits] : std::vector<std::pair<std::string, double>>{
           {R"("quant_method": "fp8")", 8},
           {R"("quant_method": "fp8", "weight_block_size": [128, 128])", 8 + 32.0 / 128 / 128},
           {R"("quant_method": "fp8", "weight_block_size": [1, 128])", 8.25},
           {R"("quant_method": "fp8", "dequantize": true)", 16},
           {gptq, gptq_bits},
           {R"("bits": 4, "group_size": 128, "desc_act": false)", gptq_bits},
           {R"("quant_algo": "FP8", "quant_library": "modelopt", "ignore": ["lm_head"])", 8},
           {R"("quant_method": "gptq", "bits": 3, "group_size": 32)", 3 + 19.0 / 32},
           {R"("quant_method": "gptq", "bits": 8, "group_size": -1)", 8},
           {R"("quant_method": "awq", "bits": 4, "group_size": 16)", 5.25},
           {R"("quant_method": "bitsandbytes", "load_in_4bit": true, "bnb_4bit_quant_type": "nf4")", 4.5},
           {R"("quant_method": "bitsandbytes", "load_in_4bit": true, "bnb_4bit_use_double_quant": true)",
            4 + 8.0 / 64 + 32.0 / 64 / 256},
           {R"("quant_method": "modelopt", "quant_algo": "NVFP4", "group_size": 16)", 4.5},
           {R"("quant_algo": "W4A8_AWQ", "group_size": 128, "has_zero_point": false)", 4.125},
           {weights(R"("num_bits": 4, "group_size": 128)"), 4.125},
           {weights(R"("num_bits": 4, "group_size": 128, "symmetric": false)"), gptq_bits},
           {weights(R"("num_bits": 8, "type": "float", "group_size": 32)"), 8.25}})
    EXPECT_EQ(saved(settings), at_bits(layers, bits)) << settings;
  EXPECT_EQ(saved(quantised_model(R"("compression_config": {)" + weights(R"("num_bits": 8)") + "}")), layers);
}

TEST(Quantisation, EachMatrixIsMatchedByItsOwnName) {
  const std::string fp8 = R"("quant_method": "fp8", "modules_to_not_convert": )";
  EXPECT_EQ(saved(fp8 + R"(["model.layers.1.mlp", "gate"])"), layers - mlps / 2);
  EXPECT_EQ(saved(fp8 + R"(["down_proj"])"), layers - 2 * one_mlp_matrix);
  EXPECT_EQ(saved(fp8 + R"(["model.layers.*.self_attn.v_proj", "layers.0.mlp.up_proj"])"),
            layers - 2 * one_kv - one_mlp_matrix);
  EXPECT_EQ(saved(fp8 + R"(["re:.*layers\\.\\d+\\.self_attn.*"])"), mlps);
  EXPECT_EQ(saved(fp8 + R"(["model.visual.layers.0.mlp"])"), layers);
  EXPECT_EQ(saved(groups(int8 + R"(, "targets": ["re:.*(k|v)_proj$"])")), 4 * one_kv);
  // Other families have other names, and Phi-3 has one matrix for queries, keys and values.
  EXPECT_EQ(saved(quantised_model(quantised(fp8 + R"(["qkv_proj", "o_proj"])"), "phi3")), mlps);
  const auto gpt2 = [&](const std::string& names) {
    return saved(quantised_model(quantised(fp8 + names), "gpt2"));
  };
  EXPECT_EQ(gpt2("[]") - gpt2(R"(["transformer.h.0.mlp.c_fc"])"), 257 * 512);
}

TEST(Quantisation, ExpertsAndSharedExpertsHaveTheirOwnNames) {
  const auto moe = [](const std::string& names) {
    return quantised_model(
        R"("num_experts": 4, "num_experts_per_tok": 2, "moe_intermediate_size": 64, "shared_expert_intermediate_size": 32,
        "qkv_bias": false, )" +
            quantised(R"("quant_method": "fp8", "ignored_layers": )" + names),
        "qwen2_moe");
  };
  constexpr double experts = 2 * 4 * 3 * 256 * 64;
  EXPECT_EQ(saved(moe(R"(["self_attn", "shared_expert"])")), experts);
  EXPECT_EQ(saved(moe(R"(["self_attn", "mlp.experts"])")), 2 * 3 * 256 * 32);
  EXPECT_THAT(failure_of([&] { moe(R"(["model.layers.1.mlp.experts.3.up_proj"])"); }),
              HasSubstr("experts 0 and 3 of layer 1 are quantised differently"));
}

TEST(Quantisation, GptqHasRulesOfItsOwn) {
  EXPECT_EQ(saved(gptq + R"(, "dynamic": {"lm_head": {}, "-:.*attn.*": {}})"), at_bits(mlps, gptq_bits));
  EXPECT_EQ(saved(gptq + R"(, "dynamic": {"+:.*\\.1\\.mlp.*": {"bits": 8, "group_size": 64}})"),
            at_bits(layers - mlps / 2, gptq_bits) + at_bits(mlps / 2, 8 + 24.0 / 64));
  EXPECT_EQ(saved(gptq + R"(, "lm_head": true)"), at_bits(layers + table_weights, gptq_bits));
  EXPECT_EQ(saved(gptq + R"(, "modules_in_block_to_quantize": [["self_attn.k_proj"], ["mlp.down_proj"]])"),
            at_bits(2 * (one_kv + one_mlp_matrix), gptq_bits));
}

TEST(Quantisation, MlxQuantisesEmbeddingsAndHeads) {
  const auto mlx = [](const std::string& settings, const std::string& more = "") {
    return saved(quantised_model(more + R"("quantization": {)" + settings + "}"));
  };
  const std::string affine = R"("group_size": 64, "bits": 4)";
  EXPECT_EQ(mlx(affine), at_bits(layers + 2 * table_weights, 4.5));
  EXPECT_EQ(mlx(affine, R"("tie_word_embeddings": true, )"), at_bits(layers + table_weights, 4.5));
  EXPECT_EQ(mlx(R"("group_size": 32, "bits": 4, "mode": "mxfp4")"),
            at_bits(layers + 2 * table_weights, 4.25));
  EXPECT_EQ(
      mlx(affine +
          R"(, "model.embed_tokens": false, "model.layers.0.self_attn.v_proj": {"bits": 6, "group_size": 32})"),
      at_bits(layers + table_weights - one_kv, 4.5) + at_bits(one_kv, 7));
}

TEST(Quantisation, TargetsMayNameTheHeadOrTheTable) {
  EXPECT_EQ(saved(groups(int8 + R"(, "targets": ["lm_head"])")), table_weights);
  EXPECT_EQ(saved(groups(int8 + R"(, "targets": ["Linear", "Embedding"])")), layers + 2 * table_weights);
  const std::string head =
      quantised_config(quantised(groups(replaced(fp8_attention, "self_attn", "lm_head"))));
  EXPECT_EQ(types_of(head)["output_head"], Fp8);
  EXPECT_EQ(types_of(head, ",weights=int4")["output_head"], Bf16);
}

TEST(Quantisation, EachGroupKeepsItsOwnActivations) {
  const std::string fp4_both = fp4_mlps + R"(, "input_activations": {"num_bits": 4, "type": "float"})";
  for (const std::string& both : {groups(fp8_attention, fp4_both), groups(fp4_both, fp8_attention)}) {
    auto types = types_of(quantised_config(quantised(both)));
    EXPECT_EQ(types["qkv"], Fp8);
    EXPECT_EQ(types["down"], Fp4);
    EXPECT_EQ(quantised_model(quantised(both)).matmul_dtype, Fp4);
  }
  auto weight_only = types_of(quantised_config(quantised(groups(fp4_mlps, fp8_attention))));
  EXPECT_EQ(weight_only["qkv"], Fp8);
  EXPECT_EQ(weight_only["down"], Bf16);
  EXPECT_EQ(types_of(quantised_config(quantised(R"("quant_algo": "W4A8_AWQ")")))["down"], Fp8);
  // A pattern comes before a class, in whichever group it is.
  EXPECT_EQ(saved(groups(int8 + R"(, "targets": ["Linear"])", fp4_mlps) + R"(, "ignore": ["lm_head"])"),
            attention + at_bits(mlps, 4.5));
  EXPECT_EQ(saved(groups(R"("targets": ["re:.*mlp.*"], "weights": null)", fp8_attention)), attention);
}

TEST(Quantisation, MatricesOfDifferentFormatsAreNotFused) {
  const workload::Model mixed = quantised_model(quantised(R"("quant_method": "fp8", "ignore": ["k_proj"])"));
  std::map<std::string, std::int64_t> columns;
  const workload::OperatorGraph graph = graph_of(mixed);
  for (const workload::Operator& op : graph.operators())
    if (op.name.starts_with("qkv")) columns[op.name] = op.size("n");
  EXPECT_EQ(columns, (std::map<std::string, std::int64_t>{{"qkv.key", 128}, {"qkv.query", 384}}));
  EXPECT_EQ(graph.macs(), graph_of(quantised_model("")).macs());
}

TEST(Quantisation, TheCacheMayBeNamedInAnyOfThreeWays) {
  for (const char* cache :
       {R"("kv_cache_scheme": "FP8")", R"("kv_cache_scheme": "static")", R"("kv_cache_quant_algo": "FP8")",
        R"("kv_cache_scheme": {"num_bits": 8, "type": "float"})"})
    EXPECT_EQ(quantised_model(quantised(R"("quant_method": "fp8", )" + std::string(cache))).cache, Fp8)
        << cache;
  const workload::Model only_cache =
      quantised_model(quantised(R"("quant_method": "compressed-tensors", "kv_cache_scheme": "int8")"));
  EXPECT_EQ(only_cache.cache, Int8);
  EXPECT_EQ(saved(only_cache), 0);
}

TEST(Quantisation, FilesBesideTheConfigCount) {
  const auto beside = [](const std::string& name, const std::string& text, const std::string& more = "",
                         const std::string& given = "") {
    const TempFolder folder;
    folder.write("m/config.json", quantised_config(more));
    folder.write("m/" + name, text);
    return job("model=" + folder.path("m" + given)).model;
  };
  const std::string modelopt = R"({"producer": {"name": "modelopt"}, "quantization":
      {"quant_algo": "FP8", "kv_cache_quant_algo": "FP8", "exclude_modules": ["lm_head", "model.layers.0.mlp*"]}})";
  for (const char* given : {"", "/config.json"}) {
    const workload::Model read = beside("hf_quant_config.json", modelopt, "", given);
    EXPECT_EQ(saved(read), layers - mlps / 2);
    EXPECT_EQ(read.cache, Fp8);
    EXPECT_THAT(read.assumptions, Contains("m is stored as hf_quant_config.json says: fp8 weights with fp8 "
                                           "activations; a KV cache in fp8."));
  }
  EXPECT_EQ(saved(beside("quantize_config.json", R"({"bits": 4, "group_size": 128, "damp_percent": 0.1})")),
            at_bits(layers, gptq_bits));
  EXPECT_EQ(saved(beside("quant_config.json", R"({"w_bit": 4, "q_group_size": 64, "zero_point": true})")),
            at_bits(layers, 4 + 20.0 / 64));
  EXPECT_EQ(saved(beside("hf_quant_config.json",
                         R"({"quantization": {"quant_algo": "MIXED_PRECISION", "quantized_layers":
      {"model.layers.0.mlp": {"quant_algo": "NVFP4"}, "model.layers.1.self_attn.k_proj": {"quant_algo": "FP8"}}}})")),
            at_bits(mlps / 2, 4.5) + one_kv);

  const workload::Model both = beside("hf_quant_config.json", modelopt, quantised(R"("quant_algo": "FP8")"));
  EXPECT_EQ(saved(both), layers - mlps / 2);
  EXPECT_EQ(both.cache, Fp8);
  EXPECT_THAT(failure_of([&] { beside("hf_quant_config.json", modelopt, quantised(gptq)); }),
              AllOf(HasSubstr("hf_quant_config.json gives fp8"),
                    HasSubstr("its quantization_config gives int4_g128")));
  EXPECT_THAT(failure_of([&] { beside("hf_quant_config.json", R"({"quantization": {"algo": "FP8"}})"); }),
              HasSubstr("no 'quant_algo'"));
}

TEST(Quantisation, AFileBesideTheConfigIsAnInputOfAStudy) {
  const TempFolder folder;
  folder.write("m/config.json", quantised_config());
  const std::string study = folder.write("study.yaml", "workloads: [{model: m}]\ndesigns: [l4]\n");
  const auto digest = [&] { return study::parse_study_set(read_file(study)).variants.at(0).work; };
  const auto without = digest();
  const std::string side = folder.write("m/hf_quant_config.json", R"({"quant_algo": "FP8"})");
  const auto with_fp8 = digest();
  EXPECT_NE(with_fp8, without);
  folder.write("m/hf_quant_config.json", R"({"quant_algo": "NVFP4"})");
  EXPECT_NE(digest(), with_fp8);
  std::filesystem::remove(side);
  EXPECT_EQ(digest(), without);
}

TEST(Quantisation, WhatIsNotModelledIsRefusedByName) {
  const std::string fp8 = R"("quant_method": "fp8", )";
  for (const auto& [settings, cause] : std::vector<std::pair<std::string, std::string>>{
           {R"("quant_method": "aqlm")", "'aqlm' is not understood"},
           {R"("bits": 4, "zero_point": true)", "no 'quant_method'"},
           {R"("quant_algo": "W2A2_NEW")", "'w2a2_new' is not understood"},
           {R"("bits": 4, "mode": "ternary")", "'ternary'"},
           {fp8 + R"("sparsity_config": {"format": "dense", "sparsity_structure": "2:4"})",
            "'sparsity_config'"},
           {fp8 + R"("kv_cache_scheme": "fp3")", "'fp3'"},
           {fp8 + R"("outlier_bits": 16)", "'outlier_bits' is not understood"},
           {fp8 + R"("transform_config": {"g": {"apply": [{"location": "input"}]}})", "'transform_config'"},
           {fp8 + R"("ignore": ["re:(.*)*x"])", "too intricate"},
           {groups(int8 + R"(, "targets": ["Conv3d"])"), "'Conv3d'"},
           {groups(fp8_attention, int8 + R"(, "targets": ["re:.*self_attn.*"])"), "two groups"}})
    EXPECT_THAT(refusal(quantised(settings)), AllOf(HasSubstr("m.json:"), HasSubstr(cause)));
  EXPECT_THAT(refusal(R"("index_topk": 2048)"), HasSubstr("m.json:3:1: error: 'index_topk'"));
  EXPECT_EQ(saved(fp8 + R"("sparsity_config": {"format": "dense", "sparsity_structure": "unstructured"})"),
            layers);
  EXPECT_THAT(quantised_model(quantised(fp8 + R"("made_on": "Monday")")).assumptions,
              Contains(HasSubstr("made_on")));
}

}  // namespace
}  // namespace tcosim::test
