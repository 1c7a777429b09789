#include "helpers/command.hpp"
#include "workload/onnx/writer.hpp"

namespace tcosim::test {
namespace {

/// fixtures/export.py wrote them.
std::string exported(const std::string& name) {
  return TCOSIM_SOURCE_DIR "/tests/workload/onnx/fixtures/" + name + ".onnx";
}

std::vector<Json> calls_of(const Json& model, const std::string& kernel) {
  std::vector<Json> sizes;
  for (const Json& op : model["operators"])
    if (op["kernel"] == kernel) sizes.push_back(op["sizes"]);
  return sizes;
}

constexpr std::array decoders{"decoder_opset23", "decoder_opset18", "decoder_torchscript"};

TEST(ExportedOnnx, EachExportersDecoderHasCausalGqa) {
  for (const char* name : decoders) {
    const Json model = ask("inspect " + exported(name) + " --arg sequence=8,past=4");
    // Each of 8 tokens sees the 4 cached ones and those up to itself, but plain products state the full
    // square. One small product makes RoPE's angles.
    const int pairs = name == std::string_view("decoder_opset23") ? 8 * 4 + 36 : 8 * 12;
    EXPECT_EQ(model["macs"], 8 * (2 * 64 * (2 * 64 + 2 * 32 + 3 * 96) + 64 * 200) + 2 * 2 * 64 * pairs + 64)
        << name;
    ASSERT_EQ(calls_of(model, "attention_prefill").size(), 2) << name;
    EXPECT_EQ(calls_of(model, "attention_prefill")[0]["causal"], 1) << name;
    EXPECT_EQ(calls_of(model, "attention_prefill")[0]["kv_heads"], 2) << name;
  }
}

TEST(ExportedOnnx, ADecoderIsServedAsItsConfigIs) {
  const TempFolder folder;
  const std::string config = folder.write(
      "m.json",
      R"({"model_type": "llama", "hidden_size": 64, "num_hidden_layers": 2, "num_attention_heads": 4,
      "num_key_value_heads": 2, "intermediate_size": 96, "vocab_size": 200})");
  const auto serve = [](const std::string& model, const std::string& plan) {
    return ask("run --chip l4 --task serve --model " + model +
               " --arg software=ideal,dtype=bf16,batch=512,prompt_tokens=8000," + plan);
  };
  for (const char* plan : {"chips=1", "chips=2,tensor_parallel=2", "chips=2,pipeline_parallel=2"})
    for (const char* name : decoders)
      EXPECT_NEAR(serve(exported(name), plan)["tokens_per_s"].get<double>() /
                      serve(config, plan)["tokens_per_s"].get<double>(),
                  1, 0.15)
          << name << " with " << plan;
  expect_refusal("run --chip l4 --task serve --arg sequence=8 --model " + exported("encoder"), 2,
                 "cannot be served");
}

TEST(ExportedOnnx, OnnxRuntimesFusionsAndQuantisationKeepTheWork) {
  for (const char* name : {"encoder", "encoder_fused", "encoder_int8"})
    EXPECT_EQ(ask("inspect " + exported(name) + " --arg sequence=8")["macs"],
              2 * 8 * 64 * (4 * 64 + 2 * 96 + 2 * 8))
        << name;
  for (const char* name : {"lstm", "lstm_int8"})
    EXPECT_EQ(ask("inspect " + exported(name))["macs"], 5 * 4 * 32 * (16 + 32)) << name;
  EXPECT_EQ(ask("inspect " + exported("lstm_int8"))["dtype"], "int8");
}

TEST(ExportedOnnx, AGivenValueChoosesTheBranchOfAnIf) {
  EXPECT_EQ(ask("inspect " + exported("gated") + " --arg rate=16000")["macs"], 64 * (32 + 16));
  EXPECT_EQ(ask("inspect " + exported("gated") + " --arg rate=8000")["macs"], 32 * 16);
  expect_refusal("inspect " + exported("gated"), 2, "add --arg rate=VALUE");
}

TEST(OnnxRuntime, AttentionAndEmbeddingOperators) {
  const auto inspect = [](OnnxWriter file) {
    const TempFolder folder;
    return ask("inspect " + folder.write("m.onnx", file.output("y").bytes()));
  };
  const auto tokens = [] { return OnnxWriter().input("x", "1 8 64"); };
  const std::string heads = integer("num_heads", 4);
  constexpr std::int64_t square = 2 * 64 * 8 * 8;
  constexpr std::int64_t triangle = 2 * 64 * 36;
  EXPECT_EQ(inspect(tokens().node("com.microsoft:MultiHeadAttention", "x x x", "y", heads))["macs"], square);
  EXPECT_EQ(inspect(tokens().node("com.microsoft:MultiHeadAttention", "x x x", "y",
                                  heads + integer("unidirectional", 1)))["macs"],
            triangle);
  EXPECT_EQ(inspect(tokens()
                        .weight("w", {64, 192})
                        .weight("b", {192})
                        .node("com.microsoft:Attention", "x w b", "y", heads))["macs"],
            8 * 64 * 192 + square);
  const Json grouped = inspect(
      tokens()
          .input("kv", "1 8 32")
          .node("com.microsoft:GroupQueryAttention", "x kv kv", "y", heads + integer("kv_num_heads", 2)));
  EXPECT_EQ(grouped["macs"], triangle);
  EXPECT_EQ(calls_of(grouped, "attention_prefill").at(0)["kv_heads"], 2);
  const Json dynamic = inspect(tokens()
                                   .weight("w", {64, 32}, OnnxWriter::int8)
                                   .weight("scale", {})
                                   .node("com.microsoft:DynamicQuantizeMatMul", "x w scale", "y"));
  EXPECT_EQ(dynamic["macs"], 8 * 64 * 32);
  EXPECT_EQ(dynamic["dtype"], "int8");
  EXPECT_EQ(inspect(OnnxWriter()
                        .input("ids", "1 8", OnnxWriter::int64)
                        .input("segments", "1 8", OnnxWriter::int64)
                        .weight("words", {100, 64})
                        .weight("positions", {20, 64})
                        .weight("kinds", {2, 64})
                        .weight("gain", {64})
                        .weight("bias", {64})
                        .node("com.microsoft:EmbedLayerNormalization",
                              "ids segments words positions kinds gain bias", "y"))["parameters"],
            124 * 64);
}

}  // namespace
}  // namespace tcosim::test
