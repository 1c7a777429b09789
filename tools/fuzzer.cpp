// libFuzzer's entry points, for the reader that TCOSIM_FUZZ names. `tools/fuzz` runs it.

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <random>
#include <set>

#include <onnx/onnx_pb.h>

#include "fuzz/readers.hpp"

// NOLINTBEGIN(readability-identifier-naming)
extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t most);

namespace {

const tcosim::test::FuzzedReader& chosen_reader() {
  const char* name = std::getenv("TCOSIM_FUZZ");
  for (const auto& reader : tcosim::test::fuzzed_readers())
    if (name != nullptr && reader.name == name) return reader;
  throw std::invalid_argument("TCOSIM_FUZZ names no reader");
}

/// A structure-aware mutator for ONNX. Mutating bytes seldom leaves a valid model, so this mutates its fields
/// in order to reach the shape rules.
class ModelMutator {
 public:
  void mutate(onnx::GraphProto& graph, unsigned seed) {
    random_.seed(seed);
    if (graph.node_size() == 0) return;
    onnx::NodeProto& node = any(*graph.mutable_node());
    if (seen_.size() < most_seen &&
        known_.insert(node.op_type() + std::to_string(node.attribute_size())).second)
      seen_.push_back(node);
    const onnx::NodeProto& other = any(seen_);
    switch (random_() % 8) {
      case 0: return node.set_op_type(other.op_type());
      case 1: node.set_op_type(other.op_type()); return node.mutable_attribute()->CopyFrom(other.attribute());
      case 2: return node.attribute_size() == 0 ? void() : change(any(*node.mutable_attribute()));
      case 3: return change_inputs(node, graph);
      case 4: return graph.initializer_size() == 0 ? void() : change(any(*graph.mutable_initializer()));
      case 5: return graph.input_size() == 0 ? void() : change(any(*graph.mutable_input()));
      case 6: return graph.value_info_size() == 0 ? void() : change(any(*graph.mutable_value_info()));
      default: return graph.node_size() == 1 ? void() : graph.mutable_node()->RemoveLast();
    }
  }

 private:
  static constexpr std::size_t most_seen = 1000;

  template <class List>
  auto any(List& list) -> decltype(list[0]) {
    return list[static_cast<int>(random_() % list.size())];
  }

  std::int64_t number() {
    static constexpr auto edges = std::to_array<std::int64_t>(
        {INT64_MIN, INT64_MAX, INT32_MAX, 1LL << 32, 1LL << 40, 1LL << 62, 64, 1000});
    return random_() % 4 == 0 ? any(edges) : static_cast<std::int64_t>(random_() % 12) - 4;
  }

  void change(google::protobuf::RepeatedField<std::int64_t>& numbers) {
    if (numbers.empty() || random_() % 6 == 0) return numbers.Add(number());
    if (random_() % 6 == 0) return numbers.RemoveLast();
    any(numbers) = number();
  }

  void change(onnx::TensorProto& tensor) {
    if (random_() % 2 == 0) return change(*tensor.mutable_dims());
    std::string& raw = *tensor.mutable_raw_data();
    const std::int64_t value = number();
    if (raw.size() < sizeof value) return change(*tensor.mutable_int64_data());
    std::memcpy(raw.data() + random_() % (raw.size() / sizeof value) * sizeof value, &value, sizeof value);
  }

  void change(onnx::AttributeProto& attribute) {
    if (attribute.has_t()) return change(*attribute.mutable_t());
    attribute.has_i() ? attribute.set_i(number()) : change(*attribute.mutable_ints());
  }

  void change(onnx::ValueInfoProto& value) {
    auto& axes = *value.mutable_type()->mutable_tensor_type()->mutable_shape()->mutable_dim();
    if (!axes.empty() && random_() % 6 == 0) return axes.RemoveLast();
    (axes.empty() || random_() % 6 == 0 ? *axes.Add() : any(axes)).set_dim_value(number());
  }

  void change_inputs(onnx::NodeProto& node, const onnx::GraphProto& graph) {
    const onnx::NodeProto& other = any(graph.node());
    const std::string name = other.input_size() == 0 ? "" : any(other.input());
    if (node.input_size() == 0 || random_() % 4 == 0) return node.add_input(name);
    if (random_() % 4 == 0) return node.mutable_input()->RemoveLast();
    any(*node.mutable_input()) = name;
  }

  std::mt19937 random_;
  std::set<std::string> known_;
  std::vector<onnx::NodeProto> seen_;
};

}  // namespace

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t most,
                                               unsigned seed) {
  static ModelMutator mutator;
  onnx::ModelProto model;
  if (chosen_reader().name != "onnx" || seed % 5 == 0 || !model.ParseFromArray(data, static_cast<int>(size)))
    return LLVMFuzzerMutate(data, size, most);
  mutator.mutate(*model.mutable_graph(), seed);
  const std::string bytes = model.SerializeAsString().substr(0, most);
  return std::ranges::copy(bytes, data).out - data;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  chosen_reader().survive({data, data + size});
  return 0;
}
// NOLINTEND(readability-identifier-naming)
