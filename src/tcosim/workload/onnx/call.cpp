#include "tcosim/workload/onnx/call.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include <fmt/ranges.h>

#include "tcosim/kernel/expr/signature.hpp"
#include "tcosim/support/base/text.hpp"

namespace tcosim::workload::onnx {
namespace {

constexpr std::size_t source_limit = 256;

bool is_within_limits(std::span<const std::int64_t> sides) {
  double product = 1;
  for (const std::int64_t side : sides) product *= side < 0 ? HUGE_VAL : std::max<std::int64_t>(side, 1);
  return sides.size() <= most_axes && product <= kernel::size_limit;
}

std::string too_large(std::span<const std::int64_t> sides) {
  if (sides.size() > most_axes) return fmt::format("a shape has over {} axes", most_axes);
  return fmt::format("the shape [{}] is negative, or over the limit of {} elements", fmt::join(sides, ", "),
                     with_commas(kernel::size_limit));
}

}  // namespace

std::int64_t Value::elements() const {
  return std::accumulate(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies());
}

Value ImportState::tensor(const std::string& name, Shape shape, std::int64_t type) const {
  if (!is_within_limits(shape))
    throw InputError({file.path}, fmt::format("'{}': {}", name, too_large(shape)));
  const std::optional<DataType> known = data_type(type);
  if (!known)
    throw InputError(
        {file.path},
        fmt::format("'{}' is not a tensor of real or whole numbers (its type is {})", name, type));
  return {std::move(shape), *known};
}

void ImportState::add_weight(Value& value, bool is_initializer) {
  if (value.type.is_index || value.causal_window || value.rank() == 0 ||
      (!is_initializer && value.elements() == 1))
    return;
  value.weights = {weights.size()};
  value.sources.clear();
  weights.push_back({value.elements(), is_initializer});
}

Call::Call(ImportState& walk, const GraphNode& given) : trace(walk), node(given) {
  for (const std::string& name : node.inputs) {
    const auto found = trace.values.find(name);
    if (!name.empty() && found == trace.values.end()) fail(fmt::format("nothing makes its input '{}'", name));
    inputs_.push_back(name.empty() ? nullptr : &found->second);
  }
}

std::string Call::placed(std::string_view cause) const {
  return fmt::format("{} '{}': {}", node.type, node.name, cause);
}

void Call::fail(std::string_view cause) const { throw InputError({trace.file.path}, placed(cause)); }

void Call::require(bool holds, std::string_view cause) const {
  if (holds) return;
  std::vector<std::string> shapes;
  for (const Value* input : inputs()) shapes.push_back(fmt::format("[{}]", fmt::join(input->shape, ", ")));
  shapes.resize(std::min<std::size_t>(shapes.size(), 8));
  fail(fmt::format("{}; its inputs are {}", cause, fmt::join(shapes, ", ")));
}

const Value& Call::operator[](std::size_t input) const {
  if (!has(input)) fail(fmt::format("its input {} is missing", input + 1));
  return *inputs_[input];
}

Call::Inputs Call::inputs() const {
  Inputs given = inputs_;
  std::erase(given, nullptr);
  return given;
}

const Value& Call::with_rank(std::size_t input, std::int64_t least, std::int64_t most) const {
  const Value& value = (*this)[input];
  require(value.rank() >= least && value.rank() <= most && value.elements() > 0,
          "an input is empty, or has the wrong number of axes");
  return value;
}

const Numbers& Call::numbers(std::size_t input) const {
  const std::optional<Numbers>& known = (*this)[input].numbers;
  if (!known)
    throw UnknownNumbers({trace.file.path},
                         placed(fmt::format("its shape depends on '{}', whose numbers are not in the file",
                                            node.inputs[input])),
                         "export with fixed sizes, and keep small constants out of external data");
  return *known;
}

const Attribute* Call::attribute(std::string_view name) const {
  const auto found = node.attributes.find(name);
  return found == node.attributes.end() ? nullptr : *read_.insert(&found->second).first;
}

void Call::note_unread() const {
  // These attributes affect only values or rounding, or repeat what shapes say, so they may go unread. Rules
  // read some of them only where they matter.
  static const std::vector<std::string> inert = split(
      "activation_alpha activation_beta activations align_corners allowzero alpha antialias approximate "
      "auto_pad axis beta "
      "bias clip consumed_inputs coordinate_transformation_mode count_include_pad cubic_coeff_a "
      "detect_negative "
      "detect_positive direction dtype epsilon exclude_outside exclusive extrapolation_value fmod gamma "
      "hidden_size "
      "high input_forget is_test keepdims kernel_shape lambd largest linear_before_reset low max mean min "
      "mode momentum "
      "nearest_mode noop_with_empty_axes num_outputs output_dtype output_padding output_sequence p "
      "padding_mode precision "
      "ratio reduction reverse round_mode saturate scale seed select_last_index sorted spatial stash_type "
      "storage_order "
      "softmax_precision qk_matmul_output_mode interleaved rotary_interleaved mask_filter_value "
      "mask_index_type is_packed_batching past_present_share_buffer smooth_softmax softcap qk_output "
      "batch_axis time_axis then_branch else_branch upper value weight_prepacked",
      ' ');
  if (node.type == "Constant") return;
  for (const auto& [name, given] : node.attributes)
    if (!read_.contains(&given) && std::ranges::count(inert, name) == 0)
      trace.assumptions.insert(
          fmt::format("'{}' is no attribute of {} that is known, so it has no effect", name, node.type));
}

std::int64_t Call::integer(std::string_view name, std::int64_t fallback) const {
  const Shape given = list(name);
  return given.empty() ? fallback : given[0];
}

std::string Call::text(std::string_view name, std::string_view fallback) const {
  const Attribute* given = attribute(name);
  return given != nullptr ? given->text : std::string(fallback);
}

Shape Call::list(std::string_view name, std::size_t input, Shape fallback) const {
  const Attribute* given = attribute(name);
  if (given == nullptr && !has(input)) return fallback;
  Shape whole;
  if (given != nullptr) {
    for (const std::int64_t number : given->integers)
      whole.push_back(to_integer(static_cast<double>(number)));
  } else {
    std::ranges::transform(numbers(input), std::back_inserter(whole), to_integer);
  }
  return whole;
}

std::int64_t Call::axis(std::int64_t given, std::int64_t rank) const {
  require(given >= -rank && given < rank, "an axis is out of range");
  return given < 0 ? given + rank : given;
}

std::int64_t Call::count(std::span<const std::int64_t> sides) const {
  if (!is_within_limits(sides)) fail(too_large(sides));
  return std::accumulate(sides.begin(), sides.end(), std::int64_t{1}, std::multiplies());
}

std::int64_t Call::count(const Shape& shape, std::int64_t first, std::int64_t last) const {
  return count(std::span(shape).subspan(first, last - first));
}

Shape Call::broadcast(const Shape& a, const Shape& b) const {
  Shape result = a.size() > b.size() ? a : b;
  const Shape& shorter = a.size() > b.size() ? b : a;
  auto side = result.end() - std::ssize(shorter);
  for (const std::int64_t other : shorter) {
    require(*side == other || *side == 1 || other == 1, "the shapes do not broadcast");
    if (other != 1) *side = other;
    ++side;
  }
  return result;
}

Value Call::emit(Operator op, const Inputs& reads, const Inputs& holds, Shape shape) const {
  require(count(shape) > 0, "its result is empty");
  for (const auto& [name, size] : op.sizes) count(Shape{size});
  if (op.result.elements() != count(shape)) op.result.shape = {count(shape)};
  std::int64_t parameters = 0;
  const Value* largest = nullptr;
  for (const Inputs* operands : {&reads, &holds}) {
    for (const Value* operand : *operands) {
      std::set<std::size_t> weights = operand->weights;
      if (!op.weight.empty() && operands == &holds)
        weights.insert(operand->sources.begin(), operand->sources.end());
      for (const std::size_t weight : weights)
        parameters += std::exchange(trace.weights[weight].uncounted, 0);
      if (!weights.empty() && (largest == nullptr || operand->elements() > largest->elements()))
        largest = operand;
    }
  }
  op.set_parameters(parameters);
  // Constants keep their own type, whatever type most of the model has.
  if (largest != nullptr && !op.dtype) op.format = largest->format();
  std::vector<OperatorGraph::Id> producers;
  for (const Value* read : reads) producers.push_back(read->producer);
  return {.shape = std::move(shape),
          .type = reads.at(0)->type,
          .producer = trace.graph.add(std::move(op), std::move(producers))};
}

Value Call::fold(const Inputs& operands, Shape shape) const {
  count(shape);
  Value result{std::move(shape), operands.at(0)->type};
  for (const Value* operand : operands) {
    result.derived_from_shapes |= operand->derived_from_shapes;
    for (const std::size_t weight : operand->weights)
      (trace.weights[weight].is_initializer ? result.weights : result.sources).insert(weight);
    if (result.sources.size() < source_limit)
      result.sources.insert(operand->sources.begin(), operand->sources.end());
  }
  require(result.weights.size() <= source_limit, "too many weights make one constant");
  return result;
}

Value Call::step(Primitive kind, const Inputs& operands, Shape shape) const {
  const std::int64_t elements = count(shape);
  const bool moves = kind <= Primitive::Transpose;
  Value result;
  if (elements == 0 || std::ranges::all_of(operands, &Value::is_constant)) {
    result = fold(operands, std::move(shape));
    // Rearranged weights are still weights.
    if (kind <= Primitive::Copy)
      for (const Value* operand : operands)
        result.weights.insert(operand->weights.begin(), operand->weights.end());
    require(result.weights.size() <= source_limit, "too many weights make one constant");
  } else {
    Inputs reads;
    Inputs holds;
    std::int64_t vectors = 0;
    for (const Value* operand : operands) {
      const std::int64_t size = operand->elements();
      const bool is_row = size <= 1 || size * 4 <= elements || size == std::ranges::max(operand->shape);
      (operand->is_constant() && is_row ? holds : reads).push_back(operand);
      if (operand->is_constant() && is_row && size > 1) ++vectors;
    }
    result = emit(primitive(node.name, kind, elements, vectors), reads, holds, std::move(shape));
  }
  const auto is_alike = [&](const Value* operand) { return &operand->format() == &operands[0]->format(); };
  if (moves || (kind == Primitive::Copy && result.is_constant() && std::ranges::all_of(operands, is_alike))) {
    result.stored = operands[0]->stored;
    result.blocks = operands[0]->blocks;
  }
  return result;
}

void Call::give(Value value, std::size_t output) const {
  if (output >= node.outputs.size() || node.outputs[output].empty()) return;
  count(value.shape);
  // A mask stays one through layouts, casts and arithmetic with scores, and ends where the scores are used.
  static const std::set<std::string_view> keep_masks{
      "Add",    "And",      "Cast", "CastLike", "Clip", "Concat",    "Div",       "Equal",
      "Expand", "Identity", "Max",  "Min",      "Mul",  "Not",       "Reshape",   "ScatterND",
      "Slice",  "Squeeze",  "Sub",  "Tanh",     "Tile", "Transpose", "Unsqueeze", "Where"};
  if (keep_masks.contains(node.type))
    for (const Value* input : inputs())
      value.causal_window = std::max(value.causal_window, input->causal_window);
  if (!trace.values.emplace(node.outputs[output], std::move(value)).second)
    fail(fmt::format("its result '{}' is made twice", node.outputs[output]));
}

std::int64_t to_integer(double number) {
  constexpr double most = 4.0 * kernel::size_limit;
  return std::isnan(number) ? 0 : static_cast<std::int64_t>(std::clamp(number, -most, most));
}

bool advance(Shape& position, const Shape& shape) {
  for (std::size_t axis = shape.size(); axis-- > 0; position[axis] = 0)
    if (++position[axis] < shape[axis]) return true;
  return false;
}

double number_at(const Numbers& numbers, const Shape& shape, const Shape& position) {
  std::int64_t offset = 0;
  auto index = position.end() - std::ssize(shape);
  for (const std::int64_t side : shape) offset = offset * side + *index++ % side;
  return numbers.at(offset);
}

}  // namespace tcosim::workload::onnx
