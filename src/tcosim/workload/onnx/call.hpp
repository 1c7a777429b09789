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
  /// The narrower type in which it lies in memory, if it was dequantised.
  std::optional<ElementType> stored;
  std::optional<Numbers> numbers;
  /// `outside` for a constant: weights, and whatever follows from them and from shapes.
  OperatorGraph::Id producer = OperatorGraph::outside;
  /// The weights that a constant is made from.
  std::set<std::size_t> weights;
  /// Nodes' constants from which it was computed. They are weights too if it is a matrix or a table.
  std::set<std::size_t> sources;
  /// Of weights that are quantised in blocks, with their scales and zero points.
  std::optional<WeightFormat> blocks;
  bool follows_shapes = false;
  /// Of a sequence, which is otherwise empty.
  std::vector<Value> members;

  bool is_constant() const { return producer == OperatorGraph::outside; }
  std::int64_t rank() const { return std::ssize(shape); }
  std::int64_t elements() const;
  ElementType stored_type() const { return stored.value_or(type.element); }
  const WeightFormat& format() const { return blocks.has_value() ? *blocks : plain_format(stored_type()); }
};

/// One walk through a file's graph, with a size for every axis.
struct Trace {
  struct Weight {
    /// 0 once an operator has counted them.
    std::int64_t uncounted;
    /// A node's constant may be a weight or a table of the exporter's. It counts only if it is used as it is.
    bool is_initializer;
  };

  const File& file;
  OperatorGraph graph;
  std::unordered_map<std::string, Value> values;
  std::vector<Weight> weights;
  std::set<std::string> assumptions;

  /// Throws if its size or its type is beyond us.
  Value tensor(const std::string& name, Shape shape, std::int64_t type) const;
  /// Makes it a weight, unless it is a single number or an index.
  void add_weight(Value& value, bool is_initializer);
};

/// A shape depends on numbers that only running the model would give.
class UnknownNumbers : public InputError {
 public:
  using InputError::InputError;
};

/// One node, as its rule sees it. Whatever a rule asks for is checked here, so that rules read plainly.
class Call {
 public:
  using Inputs = std::vector<const Value*>;

  Call(Trace& walk, const GraphNode& given);

  Trace& trace;
  const GraphNode& node;

  [[noreturn]] void fail(std::string_view cause) const;
  void require(bool holds, std::string_view cause) const;

  bool has(std::size_t input) const { return input < inputs_.size() && inputs_[input] != nullptr; }
  const Value& operator[](std::size_t input) const;
  /// Those that are given.
  Inputs inputs() const;
  const Value& with_rank(std::size_t input, std::int64_t least, std::int64_t most = most_axes) const;
  const Numbers& numbers(std::size_t input) const;

  const Attribute* attribute(std::string_view name) const;
  /// After its rule has run: notes the attributes that it did not read, but for those known to change
  /// nothing.
  void note_unread() const;
  std::int64_t integer(std::string_view name, std::int64_t fallback) const;
  std::string text(std::string_view name, std::string_view fallback) const;
  /// Later opsets give many lists as inputs, where earlier ones had attributes.
  Shape list(std::string_view name, std::size_t input = SIZE_MAX, Shape fallback = {}) const;
  /// Counted from the front.
  std::int64_t axis(std::int64_t given, std::int64_t rank) const;

  /// The product, which must be within the limit on sizes.
  std::int64_t count(std::span<const std::int64_t> sides) const;
  std::int64_t count(const Shape& shape, std::int64_t first, std::int64_t last) const;
  Shape broadcast(const Shape& a, const Shape& b) const;

  /// Adds an operator that reads `reads` and counts the weights in `holds` too. Returns its result.
  Value emit(Operator op, const Inputs& reads, const Inputs& holds, Shape shape) const;
  /// A step of these operands; or, if all are constants, another constant.
  Value step(Primitive kind, const Inputs& operands, Shape shape) const;
  /// The constant that follows from these.
  Value fold(const Inputs& operands, Shape shape) const;
  Value view(const Value& of, Shape shape) const { return step(Primitive::View, {&of}, std::move(shape)); }
  /// Sets the result at that position, if the node names one.
  void give(Value value, std::size_t output = 0) const;

 private:
  std::string placed(std::string_view cause) const;

  Inputs inputs_;
  mutable std::set<const Attribute*> read_;
};

/// Saturates, as the ends of slices are often the largest integer.
std::int64_t to_integer(double number);

/// Steps through the positions of a shape, the last axis fastest. Returns false after the last.
bool advance(Shape& position, const Shape& shape);
/// The number at a position, with broadcasting.
double number_at(const Numbers& numbers, const Shape& shape, const Shape& position);

/// Fills a small result with `at(position)`.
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
