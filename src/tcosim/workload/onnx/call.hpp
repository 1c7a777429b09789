#pragma once

#include <set>
#include <span>
#include <string>
#include <unordered_map>

#include "tcosim/support/base/diagnostic.hpp"
#include "tcosim/workload/graph/primitives.hpp"
#include "tcosim/workload/onnx/file.hpp"

namespace tcosim::workload::onnx {

inline constexpr std::size_t most_axes = 16;

/// What is known of a tensor before the model runs.
struct Value {
  Shape shape;
  DataType type;
  /// The quantised type in which the tensor is stored, if it was dequantised.
  std::optional<ElementType> stored;
  std::optional<Numbers> numbers;
  /// The operator that produces the tensor. `outside` for a constant: a weight, or anything computed only
  /// from weights and shapes.
  OperatorGraph::Id producer = OperatorGraph::outside;
  /// The weights that a constant is made from, as indices into `ImportState::weights`.
  std::set<std::size_t> weights;
  /// The `Constant` nodes behind this value. They count as weights if it is used as a matrix or table.
  std::set<std::size_t> sources;
  /// The format of block-quantised weights, including their scales and zero points.
  std::optional<WeightFormat> blocks;
  bool derived_from_shapes = false;
  /// Set for a causal mask, and for scores that have one: its window, or 0 if it has none.
  std::optional<std::int64_t> causal_window;
  /// The tensors of an ONNX sequence; empty for any other value.
  std::vector<Value> members;

  bool is_constant() const { return producer == OperatorGraph::outside; }
  std::int64_t rank() const { return std::ssize(shape); }
  std::int64_t elements() const;
  ElementType stored_type() const { return stored.value_or(type.element); }
  const WeightFormat& format() const { return blocks.has_value() ? *blocks : plain_format(stored_type()); }
};

/// The state of one shape-inference pass over a file's graph, with a concrete size for every axis.
struct ImportState {
  struct Weight {
    /// The weight's elements, or 0 once an operator has counted them as its parameters.
    std::int64_t uncounted;
    /// False for a `Constant` node, which may be a weight or just a table that the exporter made. It counts
    /// as parameters only if it is used unchanged.
    bool is_initializer;
  };

  const File& file;
  OperatorGraph graph;
  std::unordered_map<std::string, Value> values;
  std::vector<Weight> weights;
  std::set<std::string> assumptions;

  /// Makes a tensor. Throws if it is too large or its type is not supported.
  Value tensor(const std::string& name, Shape shape, std::int64_t type) const;
  /// Registers the value as a weight, unless it is a scalar or an index.
  void add_weight(Value& value, bool is_initializer);
};

/// Thrown when a shape depends on values that are known only at run time.
class UnknownNumbers : public InputError {
 public:
  using InputError::InputError;
};

/// One ONNX node, as its rule sees it. The accessors validate what they return, so rules need few checks.
class Call {
 public:
  using Inputs = std::vector<const Value*>;

  Call(ImportState& walk, const GraphNode& given);

  ImportState& trace;
  const GraphNode& node;

  [[noreturn]] void fail(std::string_view cause) const;
  void require(bool holds, std::string_view cause) const;

  bool has(std::size_t input) const { return input < inputs_.size() && inputs_[input] != nullptr; }
  const Value& operator[](std::size_t input) const;
  /// The inputs that are present, without omitted optional ones.
  Inputs inputs() const;
  const Value& with_rank(std::size_t input, std::int64_t least, std::int64_t most = most_axes) const;
  const Numbers& numbers(std::size_t input) const;

  const Attribute* attribute(std::string_view name) const;
  /// Called after the rule: reports attributes that it did not read, except those known to have no effect.
  void note_unread() const;
  std::int64_t integer(std::string_view name, std::int64_t fallback) const;
  std::string text(std::string_view name, std::string_view fallback) const;
  /// An integer list from the attribute `name`, or else from `input`, where later opsets put many such lists.
  Shape list(std::string_view name, std::size_t input = SIZE_MAX, Shape fallback = {}) const;
  /// Checks an axis, and converts a negative one to its index from the front.
  std::int64_t axis(std::int64_t given, std::int64_t rank) const;

  /// The element count of these dimensions. Throws if it is over the size limit.
  std::int64_t count(std::span<const std::int64_t> sides) const;
  std::int64_t count(const Shape& shape, std::int64_t first, std::int64_t last) const;
  Shape broadcast(const Shape& a, const Shape& b) const;

  /// Adds an operator with the inputs `reads`, and returns its result. Weights in `reads` and `holds` count
  /// as its parameters.
  Value emit(Operator op, const Inputs& reads, const Inputs& holds, Shape shape) const;
  /// Adds a primitive on these operands, or folds it to a constant if they are all constants.
  Value step(Primitive kind, const Inputs& operands, Shape shape) const;
  /// Constant folding: a constant derived from these operands, which tracks the weights behind them.
  Value fold(const Inputs& operands, Shape shape) const;
  Value view(const Value& of, Shape shape) const { return step(Primitive::View, {&of}, std::move(shape)); }
  /// Sets the node's output at that index, if the node names one.
  void give(Value value, std::size_t output = 0) const;

 private:
  std::string placed(std::string_view cause) const;

  Inputs inputs_;
  mutable std::set<const Attribute*> read_;
};

/// Converts with saturation, because the end of a slice is often INT64_MAX.
std::int64_t to_integer(double number);

/// Steps through the positions of a shape, the last axis fastest. Returns false after the last.
bool advance(Shape& position, const Shape& shape);
/// The number at a position, with broadcasting.
double number_at(const Numbers& numbers, const Shape& shape, const Shape& position);

/// Computes the values of a small constant, as `at(position)`. Does nothing for other tensors.
template <class At>
void evaluate(Value& result, At at) {
  if (!result.is_constant() || result.elements() > small_tensor_limit) return;
  Numbers numbers;
  Shape position(result.shape.size());
  for (bool more = result.elements() > 0; more; more = advance(position, result.shape))
    numbers.push_back(at(position));
  result.numbers = std::move(numbers);
}

}  // namespace tcosim::workload::onnx
