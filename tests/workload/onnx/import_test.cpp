#include "tcosim/workload/onnx/import.hpp"

#include <random>

#include "helpers/graphs.hpp"
#include "tcosim/workload/graph/numerics.hpp"
#include "workload/onnx/writer.hpp"

namespace tcosim::test {
namespace {

using testing::Contains;

workload::Model import_bytes(const std::string& bytes, const std::string& arguments = "") {
  const TempFolder folder;
  workload::Axes axes(settings(arguments));
  return import_onnx(folder.write("m.onnx", bytes), axes);
}

workload::OperatorGraph graph_of(const OnnxWriter& file, const std::string& arguments = "",
                                 std::int64_t batch = 1) {
  const workload::Model model = import_bytes(file.bytes(), arguments);
  workload::OperatorGraph graph = model.network(batch).or_throw();
  expect_runs(graph, model.dtype);
  return graph;
}

std::string refusal(const std::string& bytes, const std::string& arguments = "") {
  return failure_of([&] { import_bytes(bytes, arguments); });
}

/// The shape of `y`, which a product that cannot take it complains of.
std::string shape_of_y(OnnxWriter file) {
  const std::string error = refusal(file.weight("odd", {9973, 1}).node("MatMul", "y odd", "z").bytes());
  const std::size_t start = error.find("inputs are [");
  return start == std::string::npos ? error : error.substr(start + 12, error.find(']', start) - start - 12);
}

OnnxWriter image() { return OnnxWriter().input("x", "1 8 14 20"); }

/// One layer, with the reshapes that an exporter computes from its input's shape.
OnnxWriter transformer() {
  OnnxWriter file;
  file.input("ids", "batch sequence", OnnxWriter::int64)
      .weight("table", {100, 64})
      .weight("gain", {64})
      .weight("small", {});
  file.list("zero", {0}).list("two", {2}).list("heads", {4, -1}).list("width", {64});
  file.node("Gather", "table ids", "x").node("Shape", "x", "shape").node("Slice", "shape zero two", "lead");
  file.node("Concat", "lead heads", "apart", integer("axis", 0))
      .node("Concat", "lead width", "whole", integer("axis", 0));
  file.node("Mul", "x x", "squares")
      .node("ReduceMean", "squares", "mean", ints("axes", {-1}))
      .node("Sqrt", "mean", "root");
  file.node("Div", "x root", "unit").node("Mul", "gain unit", "normal");
  for (const std::string name : {"q", "k", "v"}) {
    file.weight("w" + name, {64, 64})
        .node("MatMul", "normal w" + name, name + "1")
        .node("Reshape", name + "1 apart", name + "2");
    file.node("Transpose", name + "2", name,
              ints("perm", name == "k" ? Integers{0, 2, 3, 1} : Integers{0, 2, 1, 3}));
  }
  file.node("MatMul", "q k", "scores")
      .node("Mul", "scores small", "scaled")
      .node("Softmax", "scaled", "shares");
  file.node("MatMul", "shares v", "mixed").node("Transpose", "mixed", "back", ints("perm", {0, 2, 1, 3}));
  file.node("Reshape", "back whole", "joined")
      .node("Transpose", "table", "tied")
      .node("MatMul", "joined tied", "y")
      .output("y");
  return file;
}

TEST(Onnx, ATransformerFollowsItsNamedAxes) {
  const workload::OperatorGraph graph = graph_of(transformer(), "sequence=10", 3);
  EXPECT_THAT(kernels_of(graph),
              ElementsAre("gather", "rms_norm", "gemm", "gemm", "gemm", "attention_prefill", "gemm"));
  EXPECT_EQ(graph.macs(), 30 * (3 * 64 * 64 + 2 * 10 * 64 + 64 * 100));
  EXPECT_EQ(graph.parameters(), 100 * 64 + 64 + 3 * 64 * 64);
  EXPECT_EQ(graph_of(transformer(), "sequence=10,batch=3").macs(), graph.macs());
  EXPECT_THAT(refusal(transformer().bytes()), AllOf(HasSubstr("m.onnx"), HasSubstr("--arg sequence=")));
  EXPECT_THAT(failure_of<InfeasibleError>(
                  [] { import_bytes(transformer().bytes(), "sequence=10000").network(1 << 30).or_throw(); }),
              HasSubstr("limit"));
}

TEST(Onnx, FixedShapesAreOneSample) {
  // The second names its batch, but reshapes to one row.
  for (const char* axes : {"1 4 8", "N 4 8"}) {
    OnnxWriter file;
    file.input("x", axes, OnnxWriter::fp16).list("flat", {1, 32}).weight("w", {32, 5}, OnnxWriter::fp16);
    const workload::Model model =
        import_bytes(file.node("Reshape", "x flat", "row").node("MatMul", "row w", "y").bytes());
    EXPECT_EQ(model.dtype, ElementType::Fp16);
    EXPECT_THAT(model.assumptions, Contains(HasSubstr("one sample")));
    EXPECT_EQ(model.network(7).or_throw().macs(), 7 * 32 * 5);
  }
}

TEST(Onnx, GemmHonoursItsTransposes) {
  const workload::OperatorGraph graph = graph_of(
      OnnxWriter().input("a", "64 32").weight("b", {64, 16}).node("Gemm", "a b", "y", integer("transA", 1)));
  const workload::Operator& op = graph.operators().at(0);
  EXPECT_THAT((Integers{op.size("m"), op.size("n"), op.size("k")}), ElementsAre(32, 16, 64));
}

TEST(Onnx, DepthwiseConvolutionCountsEachChannelOnce) {
  OnnxWriter file;
  file.input("x", "1 32 112 112")
      .weight("w", {32, 1, 3, 3})
      .node("Conv", "x w", "y", integer("group", 32) + ints("pads", {1, 1, 1, 1}));
  EXPECT_THAT(kernels_of(graph_of(file)), ElementsAre("depthwise_conv"));
  EXPECT_EQ(graph_of(file).macs(), 3'612'672);
}

TEST(Onnx, WeightsMayBeInputsOrMadeByNodes) {
  OnnxWriter file = image().input("w", "4 8 3 1").list("sides", {4});
  file.node("ConstantOfShape", "sides", "b").node("Conv", "x w b", "y", ints("pads", {0, 0, 1, 0}));
  const workload::OperatorGraph graph = graph_of(file, "", 2);
  EXPECT_EQ(graph.parameters(), 4 * 8 * 3 + 4);
  EXPECT_EQ(graph.macs(), 2 * 13 * 20 * 4 * 8 * 3);
}

TEST(Onnx, ShapesOfWindows) {
  const auto pooled = [](const std::string& attributes) {
    return image().node("AveragePool", "x", "y", ints("kernel_shape", {3, 3}) + attributes);
  };
  const std::string by_two = ints("strides", {2, 2});
  const auto spread = [&](std::int64_t side, const std::string& attributes) {
    return image()
        .weight("w", {8, 5, side, side})
        .node("ConvTranspose", "x w", "y", by_two + ints("pads", {1, 1, 1, 1}) + attributes);
  };
  for (const auto& [file, shape] : std::vector<std::pair<OnnxWriter, std::string>>{
           {pooled(by_two), "1, 8, 6, 9"},
           {pooled(by_two + integer("ceil_mode", 1)), "1, 8, 7, 10"},
           {pooled(by_two + text("auto_pad", "SAME_UPPER")), "1, 8, 7, 10"},
           {pooled(ints("dilations", {2, 1})), "1, 8, 10, 18"},
           {pooled(ints("pads", {0, 1, 2, 0})), "1, 8, 14, 19"},
           {spread(4, ""), "1, 5, 28, 40"},
           {spread(3, ints("output_padding", {1, 0})), "1, 5, 28, 39"},
           {OnnxWriter()
                .input("x", "2 4 50")
                .weight("w", {6, 2, 5})
                .node("Conv", "x w", "y", integer("group", 2)),
            "2, 6, 46"},
           {OnnxWriter().input("x", "1 4 5 6 7").weight("w", {6, 4, 3, 3, 3}).node("Conv", "x w", "y"),
            "1, 6, 3, 4, 5"}}) {
    EXPECT_EQ(shape_of_y(file), shape);
    graph_of(file);
  }
  for (const std::int64_t side : {3, 4})
    EXPECT_EQ(graph_of(spread(side, "")).macs(), side * side * 14 * 20 * 8 * 5);
}

TEST(Onnx, ShapesOfOtherOperators) {
  for (const auto& [file, shape] : std::vector<std::pair<OnnxWriter, std::string>>{
           {image().list("p", {1, 2}).list("a", {-1}).node("Pad", "x p  a", "y"), "1, 8, 14, 23"},
           {image().list("s", {1, 8, 28, 30}).node("Resize", "x   s", "y"), "1, 8, 28, 30"},
           {image()
                .raw_list("none", {})
                .raw_list("sides", {280, -1})
                .node("Concat", "none sides", "s", integer("axis", 0))
                .node("Reshape", "x s", "y"),
            "280, 8"},
           {image().node("Split", "x", "a b y", integer("axis", 3)), "1, 8, 14, 6"},
           {image()
                .list("i", {-1}, true)
                .node("SplitToSequence", "x", "s", integer("axis", 1) + integer("keepdims", 0))
                .node("SequenceAt", "s i", "y"),
            "1, 14, 20"},
           {image()
                .list("s", {-1})
                .list("e", {INT64_MIN})
                .list("a", {2})
                .list("by", {-3})
                .node("Slice", "x s e a by", "y"),
            "1, 8, 5, 20"},
           {image()
                .node("Unsqueeze", "x", "u", ints("axes", {-1, 1}))
                .node("Squeeze", "u", "y", ints("axes", {0})),
            "1, 8, 14, 20, 1"},
           {image().node("DepthToSpace", "x", "y", integer("blocksize", 2)), "1, 2, 28, 40"},
           {image().node("ReduceMax", "x", "y", ints("axes", {1, 2}) + integer("keepdims", 0)), "1, 20"},
           {image().weight("w", {14, 3}).node("Einsum", "x w", "y", text("equation", "...hw, hk -> ...wk")),
            "1, 8, 20, 3"},
           {image().weight("w", {3, 14}).node("MatMul", "w x", "y"), "1, 8, 3, 20"},
           {image().node("Shape", "x", "s").node("ReduceProd", "s", "n").node("Reshape", "x n", "y"), "2240"},
           {image().weight("s", {2}, OnnxWriter::int64).declare(13, "y", "8 280").node("Reshape", "x s", "y"),
            "8, 280"}})
    EXPECT_EQ(shape_of_y(file), shape);
}

TEST(Onnx, ARecurrentLayerRunsInSteps) {
  OnnxWriter file;
  file.input("x", "time batch 32").weight("w", {2, 256, 32}).weight("r", {2, 256, 64}).weight("b", {2, 512});
  const workload::OperatorGraph graph =
      graph_of(file.node("LSTM", "x w r b", "y h").output("h"), "time=9", 3);
  EXPECT_EQ(graph.macs(), 9 * 3 * 2 * 256 * (32 + 64));
  EXPECT_EQ(graph.parameters(), 2 * 256 * (32 + 64 + 2));
  EXPECT_EQ(graph.operators().at(1).steps, 9);
}

TEST(Onnx, QuantisedWeightsKeepTheirWidth) {
  OnnxWriter file;
  file.input("x", "4 32")
      .weight("w", {32, 8}, OnnxWriter::int8)
      .weight("s", {})
      .node("DequantizeLinear", "w s", "wide");
  const workload::OperatorGraph weights_only = graph_of(OnnxWriter(file).node("MatMul", "x wide", "y"));
  EXPECT_EQ(weights_only.operators().at(0).format, workload::plain_format(ElementType::Int8));
  EXPECT_EQ(weights_only.parameters(), 32 * 8);
  file.node("QuantizeLinear", "x s", "q")
      .node("DequantizeLinear", "q s", "d")
      .node("MatMul", "d wide", "p")
      .node("Softmax", "p", "y");
  EXPECT_EQ(import_bytes(file.bytes()).dtype, ElementType::Int8);
  graph_of(file);
}

double weight_bytes(const OnnxWriter& file) {
  const workload::Model model = import_bytes(file.bytes());
  return workload::Numerics{.activations = model.dtype}.weight_bytes(graph_of(file)).value;
}

TEST(Onnx, TablesAndOtherConstantsHaveTheirOwnTypes) {
  const auto lookup = [](int type) {
    return OnnxWriter().input("ids", "4", OnnxWriter::int64).weight("table", {100, 32}, type).weight("s", {});
  };
  OnnxWriter wide = lookup(OnnxWriter::fp32).weight("w", {32, 8}, OnnxWriter::int8).weight("gain", {32});
  wide.node("Gather", "table ids", "x")
      .node("RMSNormalization", "x gain", "n")
      .node("QuantizeLinear", "n s", "q");
  EXPECT_EQ(weight_bytes(wide.node("MatMulInteger", "q w", "y")), 4 * 3200 + 4 * 32 + 256);
  OnnxWriter narrow = lookup(OnnxWriter::int8).weight("w", {32, 8});
  narrow.node("DequantizeLinear", "table s", "t").node("Gather", "t ids", "x");
  EXPECT_EQ(weight_bytes(narrow.node("MatMul", "x w", "y")), 3200 + 4 * 256);
}

TEST(Onnx, BlocksOfWeightsCountTheirScalesAndZeroPoints) {
  const auto packed = [](int bits, const std::string& inputs, int scales) {
    return OnnxWriter()
        .input("x", "1 128")
        .weight("w", {64, 4, std::int64_t{4} * bits}, OnnxWriter::int8)
        .weight("s", {256}, scales)
        .weight("z", {128}, OnnxWriter::int8)
        .node("com.microsoft:MatMulNBits", inputs, "y",
              integer("K", 128) + integer("N", 64) + integer("bits", bits) + integer("block_size", 32));
  };
  EXPECT_EQ(weight_bytes(packed(4, "x w s z", OnnxWriter::fp32)), 4096 + 4 * 256 + 128);
  EXPECT_EQ(weight_bytes(packed(2, "x w s", OnnxWriter::fp16)), 2048 + 2 * 256);
  OnnxWriter file =
      OnnxWriter().input("x", "1 128").weight("w", {128, 64}, OnnxWriter::int8).weight("s", {8, 64});
  file.node("DequantizeLinear", "w s", "wide", integer("axis", 0) + integer("block_size", 16));
  EXPECT_EQ(weight_bytes(file.node("MatMul", "x wide", "y")), 8192 + 4 * 512);
}

TEST(Onnx, FusedMatMulMovesBatchAxes) {
  OnnxWriter file = OnnxWriter().input("a", "10 3 4").input("b", "20 3 4");
  file.node("com.microsoft:FusedMatMul", "a b", "y",
            integer("transB", 1) + integer("transBatchA", 1) + integer("transBatchB", 1));
  EXPECT_EQ(shape_of_y(file), "3, 10, 20");
  EXPECT_EQ(graph_of(file).macs(), 3 * 10 * 20 * 4);
}

TEST(Onnx, ConstantsStayWeightsBehindOtherOperators) {
  const std::string value =
      field(5, field(1, "value") + field(5, tensor_heading("", {8, 6}, OnnxWriter::fp32)));
  const OnnxWriter start = OnnxWriter().input("x", "1 8").weight("half", {}).node("Constant", "", "w", value);
  OnnxWriter reordered = start;
  reordered.node("Split", "w", "top bottom").node("Concat", "bottom top", "v", integer("axis", 0));
  EXPECT_EQ(graph_of(reordered.node("MatMul", "x v", "y")).parameters(), 48);
  EXPECT_EQ(graph_of(OnnxWriter(start).node("Mul", "w half", "v").node("MatMul", "x v", "y")).parameters(),
            48);
}

TEST(Onnx, AttributesAreNeverIgnoredInSilence) {
  EXPECT_THAT(import_bytes(image().node("Relu", "x", "y", integer("act_size", 4)).bytes()).assumptions,
              Contains(HasSubstr("'act_size' is no attribute of Relu")));
  OnnxWriter norm = image().weight("g", {8}).weight("b", {8});
  EXPECT_THAT(
      kernels_of(graph_of(norm.node("BatchNormalization", "x g b g g", "y", integer("training_mode", 1)))),
      ElementsAre("layer_norm"));
  // The function's default axis is 3, where Flatten's own is 1.
  const std::string from_caller = field(5, field(1, "axis") + field(21, "at"));
  const std::string function = field(25, field(1, "Cut") + field(10, "mine") + field(4, "a") + field(5, "b") +
                                             field(11, field(1, "at") + number_field(3, 3)) +
                                             field(7, node_bytes("Flatten", "a", "b", from_caller)));
  OnnxWriter caller = image().weight("w", {20, 5}).node("mine:Cut", "x", "y").node("MatMul", "y w", "z");
  EXPECT_EQ(import_bytes(caller.bytes() + function).network(1).or_throw().macs(), 8 * 14 * 20 * 5);
}

TEST(Onnx, FunctionsAndKnownBranchesAreFollowed) {
  const auto function = [](const std::string& body) {
    return field(25, field(1, "Block") + field(10, "mine") + field(4, "a") + field(5, "b") +
                         field(7, node_bytes(body, "a", "b", "")));
  };
  const std::string caller = image().node("mine:Block", "x", "y").bytes();
  EXPECT_THAT(kernels_of(import_bytes(caller + function("Softmax")).network(1).or_throw()),
              ElementsAre("softmax"));
  EXPECT_THAT(refusal(caller + function("mine:Block")), HasSubstr("calls itself"));

  const std::string branch =
      field(5, field(1, "else_branch") + field(6, OnnxWriter().node("Flatten", "x", "f").output("f").graph));
  EXPECT_EQ(shape_of_y(image().list("no", {0}).node("If", "no", "y", branch)), "1, 2240");
  EXPECT_THAT(refusal(image().node("If", "x", "y", branch).bytes()), HasSubstr("depends on the data"));
}

TEST(Onnx, LargeWeightsAreNeverRead) {
  constexpr std::size_t size = 2'000'000'000;
  const std::string tensor = tensor_heading("w", {20'000, 25'000}, OnnxWriter::fp32) + field_start(9, size);
  const std::string graph = OnnxWriter().input("x", "1 20000").node("MatMul", "x w", "y").graph +
                            field_start(5, tensor.size() + size) + tensor;
  const std::string start =
      number_field(1, 8) + field(8, number_field(2, 17)) + field_start(7, graph.size() + size) + graph;
  const TempFolder folder;
  const std::string path = folder.write("m.onnx", start);
  std::filesystem::resize_file(path, start.size() + size);
  workload::Axes axes;
  EXPECT_EQ(import_onnx(path, axes).network(1).or_throw().parameters(), 500'000'000);
}

TEST(Onnx, RefusesWhatItCannotTime) {
  EXPECT_THAT(refusal(image().node("NonZero", "x", "a").node("mine:Relu", "a", "y").bytes()),
              HasSubstr("not understood: NonZero, mine.Relu"));
  EXPECT_THAT(refusal(image().node("Add", "x b", "a").node("Relu", "a", "b").bytes()), HasSubstr("cycle"));
  EXPECT_THAT(refusal(image().node("Relu", "lost", "y").bytes()), HasSubstr("'lost'"));
  EXPECT_THAT(refusal(image().list("s", {1LL << 40, 1, 1, 1, 1}).node("Expand", "x s", "y").bytes()),
              HasSubstr("limit"));
  EXPECT_THAT(refusal(image().input("s", "2", OnnxWriter::int64).node("Reshape", "x s", "y").bytes()),
              HasSubstr("depends on 's'"));
}

TEST(Onnx, CountsItsPartsBeforeItMakesThem) {
  std::string parts;
  for (int i = 0; i < 4000; ++i) parts += field(5, "");
  // Inside nodes, and inside what is otherwise passed on unread.
  for (const int list : {1, 15}) {
    OnnxWriter file = image();
    for (int i = 0; i < 1000; ++i) file.graph += field(list, parts);
    EXPECT_THAT(refusal(file.bytes()), HasSubstr("limit of 4,000,000 names"));
  }
}

TEST(Onnx, SaysWhatOtherFilesAppearToBe) {
  using namespace std::string_literals;
  const std::string whole = transformer().bytes();
  const TempFolder folder;
  for (const auto& [bytes, words] : std::vector<std::pair<std::string, std::string>>{
           {"version https://git-lfs.github.com/spec/v1\n", "Git LFS"},
           {"\x02\0\0\0\0\0\0\0{}"s, "safetensors"},
           {"GGUF\x03\0\0\0"s, "GGUF"},
           {"PK\x03\x04", "PyTorch"}}) {
    EXPECT_THAT(refusal(bytes), HasSubstr(words));
    EXPECT_THAT(failure_of([&] { read_file(folder.write("config.json", bytes)); }), HasSubstr(words));
  }
  EXPECT_THAT(refusal(" {\"a\": 1}"), HasSubstr("JSON"));
  EXPECT_THAT(refusal("<!DOCTYPE html>"), HasSubstr("HTML"));
  EXPECT_THAT(refusal(""), HasSubstr("empty"));
  for (std::size_t length = 3; length < whole.size(); length += 7)
    EXPECT_THAT(refusal(whole.substr(0, length)), HasSubstr("cut off"));
}

TEST(Onnx, ADamagedFileLoadsOrIsAnInputError) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 500; ++trial) {
    std::string bytes = transformer().bytes();
    bytes[random() % bytes.size()] = static_cast<char>(random() % 2 == 0 ? random() % 4 : random());
    EXPECT_NO_THROW(refusal(bytes, "sequence=10"));
  }
}

}  // namespace
}  // namespace tcosim::test
