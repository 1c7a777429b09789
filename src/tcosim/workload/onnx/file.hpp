#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tcosim/support/base/element_type.hpp"

// What the importer needs of an ONNX file, without protobuf and without weights.

namespace tcosim::workload::onnx {

using Shape = std::vector<std::int64_t>;
using Numbers = std::vector<double>;

/// Values are tracked only for tensors up to this size. No shape depends on larger ones.
inline constexpr std::int64_t small_tensor_limit = 1024;

struct DataType {
  ElementType element = ElementType::Fp32;
  /// Whether it holds indices, sizes or booleans, which are never weights.
  bool is_index = false;
};
inline constexpr DataType index_type{ElementType::Int32, true};

/// The type for an ONNX data type code. None for strings, complex numbers and unknown codes.
std::optional<DataType> data_type(std::int64_t code);

struct Literal {
  std::string name;
  std::int64_t type = 0;
  Shape shape;
  /// The values, only for a small tensor whose data is in the file.
  std::optional<Numbers> numbers;
  /// For a causal mask whose data is in the file: its window, or 0 if it has none.
  std::optional<std::int64_t> causal_window;
};

/// A tensor as the file declares it. An axis has a size, or a name, or neither.
struct Declared {
  struct Axis {
    std::optional<std::int64_t> size;
    std::string name;
  };
  std::string name;
  std::int64_t type = 0;
  std::optional<std::vector<Axis>> axes;
};

struct Graph;

struct Attribute {
  std::vector<std::int64_t> integers;
  Numbers reals;
  std::string text;
  std::optional<Literal> tensor;
  std::vector<Graph> graphs;
};

struct GraphNode {
  std::string name;
  /// Empty for standard ONNX operators.
  std::string domain;
  std::string type;
  /// An empty name is an omitted optional input or output.
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  std::map<std::string, Attribute, std::less<>> attributes;
};

struct Graph {
  /// In topological order.
  std::vector<GraphNode> nodes;
  std::vector<Literal> initializers;
  std::vector<Declared> inputs;
  std::vector<Declared> outputs;
  std::vector<Declared> intermediates;
};

struct File {
  std::string path;
  std::int64_t opset = 0;
  Graph graph;
};

/// Whether a constant has the shape of an attention mask: one square, behind one or more axes of length 1.
inline bool may_be_mask(std::span<const std::int64_t> shape, bool is_boolean) {
  const std::size_t rank = shape.size();
  return rank >= (is_boolean ? 2U : 3U) && shape[rank - 1] > 1 && shape[rank - 1] == shape[rank - 2] &&
         std::ranges::all_of(shape.first(rank - 2), [](std::int64_t side) { return side == 1; });
}

/// Reads an ONNX file, and inlines its local functions.
File read(const std::filesystem::path& path);

}  // namespace tcosim::workload::onnx
